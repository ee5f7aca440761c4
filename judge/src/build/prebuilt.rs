//! Programs that need no build: binaries, shell scripts, and scripts that start with `#!`.

use std::path::Path;

use super::builder::{Builder, resolve_executable};
use super::plan::read_source;
use super::program::{BuildFailure, BuildResult, Program, ScriptSnapshot};
use super::request::BuildRequest;
use crate::cache::{FileFingerprint, FileMode};
use crate::config::Syntax;
use crate::lang::find_imported_files;
use crate::util::platform;
use crate::util::text::{clean, escape_control_chars, format_path};

/// The magic numbers of native executables: ELF, or Mach-O and universal binaries on macOS.
const NATIVE_MAGIC_NUMBERS: &[&[u8]] = if cfg!(target_vendor = "apple") {
    &[b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"]
} else {
    &[b"\x7fELF"]
};

pub fn load_program(builder: &Builder, request: &BuildRequest) -> BuildResult {
    let path = &request.source.path;
    let prefix = clean::read_prefix(path, 256).unwrap_or_default();
    let is_executable = platform::is_executable(&path.metadata()?);
    let is_script = prefix.starts_with(b"#!");
    let is_native =
        NATIVE_MAGIC_NUMBERS.iter().any(|magic_number| prefix.starts_with(magic_number));
    // Packages' generators and solutions are often such scripts, and rarely marked as executable.
    let needs_shell = path.extension().is_some_and(|extension| extension == "sh")
        && !(is_executable && is_script);
    if !needs_shell && (!is_executable || !(is_script || is_native)) {
        let description = if prefix.contains(&0) && !is_native {
            "a binary for another system"
        } else {
            "neither in a known language nor executable"
        };
        return Err(BuildFailure::from_unsupported_reason(format!(
            "{} is {description}",
            format_path(path)
        )));
    }
    let args = if needs_shell {
        resolve_executable(vec!["bash".into(), path.into()])?
    } else {
        vec![path.into()]
    };
    let mut program = Program::new(request, args);
    if is_native {
        program.track_file(path.clone());
        return Ok(program);
    }
    let source_fingerprint = FileFingerprint::read(path);
    let text = read_source(path)?;
    if !needs_shell {
        check_interpreter(path, &text)?;
    }
    let imports = find_imported_files(path, Syntax::Other);
    if imports.is_empty() {
        let name = path.file_name().unwrap_or_default();
        let entry = builder.cache.store_files(&[(name, text)], FileMode::Executable)?;
        let copy = entry.path.join(name);
        program.snapshot = Some(ScriptSnapshot { source: path.clone(), source_fingerprint, copy });
        program.dependencies.add_file(path);
        program.add_cache_entry(entry);
    } else {
        for file in imports.into_iter().chain([path.clone()]) {
            program.track_file(file);
        }
    }
    Ok(program)
}

/// Fails if the interpreter in the `#!` line is missing, which would otherwise look like a crash.
fn check_interpreter(path: &Path, text: &[u8]) -> Result<(), BuildFailure> {
    let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let Some(command) = first_line.strip_prefix(b"#!") else {
        return Err(BuildFailure::from_unsupported_reason(format!(
            "{} has a byte-order mark before `#!`; save it as UTF-8 without one",
            format_path(path)
        )));
    };
    let mut args = command.split(|byte| b" \t".contains(byte)).filter(|arg| !arg.is_empty());
    let mut interpreter = args.next().unwrap_or_default();
    if interpreter.ends_with(b"/env") {
        let is_program = |arg: &&[u8]| !arg.starts_with(b"-") && !arg.contains(&b'=');
        interpreter = args.find(is_program).unwrap_or(interpreter);
    }
    if which::which(platform::decode_path(interpreter)).is_ok() {
        return Ok(());
    }
    let reason = if interpreter.ends_with(b"\r") {
        "its `#!` line ends in CRLF; save it with LF"
    } else {
        "that is not installed, or not on PATH"
    };
    Err(BuildFailure::from_unsupported_reason(format!(
        "{} needs the interpreter `{}`, but {reason}",
        format_path(path),
        escape_control_chars(interpreter)
    )))
}
