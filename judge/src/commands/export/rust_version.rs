//! Checks a submission against the site's Rust version, if that is older than the installed one.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::build::{BuildRequest, Builder, ExtraSettings};
use crate::engine::{Engine, Event};
use crate::model::Verdict;
use crate::util::paths::list_directory;

const LINT: &str = "clippy::incompatible_msrv";

/// Sets `request` to use the compiler of `version` if it is installed. Otherwise returns an error
/// message for each use of an API that is newer than `version`.
pub fn enforce_version(
    version: &str,
    engine: &Engine,
    request: &mut BuildRequest,
) -> Result<Vec<String>> {
    let (default_version, site_compiler) =
        engine.with_builder(engine.get_current_worker()?, |builder| {
            let default_version =
                which::which("rustc").ok().and_then(|compiler| query_version(builder, &compiler));
            Ok((
                default_version,
                list_compilers()
                    .find(|compiler| query_version(builder, compiler) == parse_version(version)),
            ))
        })?;
    if default_version <= parse_version(version) {
        return Ok(Vec::new());
    }
    if site_compiler.is_some() {
        request.extras.tool = site_compiler;
        return Ok(Vec::new());
    }
    let extras = ExtraSettings {
        tool: Some("clippy-driver".into()),
        flags: ["--error-format=short", "--force-warn", LINT].map(str::to_owned).to_vec(),
        compile_env: vec![("CARGO_PKG_RUST_VERSION".to_owned(), version.to_owned())],
        ..request.extras.clone()
    };
    let program = match engine
        .build_programs(vec![BuildRequest { extras, ..request.clone() }])?
        .into_values()
        .next()
    {
        Some(Ok(program)) => program,
        Some(Err(failure)) if failure.get_verdict() == Verdict::CompileError => {
            return Ok(Vec::new());
        }
        _ => {
            engine.emit_event(Event::Diagnostic(format!(
                "the site has Rust {version}; install that version or Clippy to detect newer APIs"
            )));
            return Ok(Vec::new());
        }
    };
    let lines: Vec<_> =
        std::fs::read_to_string(&request.source.path)?.lines().map(str::to_owned).collect();
    let format_api_error = |warning: &str| {
        let (location, message) = warning.split_once(": warning: ")?;
        let required_version =
            message.rsplit_once("since ").filter(|_| message.contains("MSRV"))?.1.trim_matches('`');
        let mut indexes =
            location.rsplit(':').map(|number| number.parse::<usize>().ok()?.checked_sub(1));
        let (column, line) = (indexes.next()??, indexes.next()??);
        let code = lines.get(line)?.chars().skip(column);
        let name: String = code
            .take_while(|character| character.is_alphanumeric() || "_:".contains(*character))
            .collect();
        Some(format!(
            "line {} uses `{name}`, which needs Rust {required_version}, and the site has {version}",
            line + 1
        ))
    };
    Ok(program.warnings.lines().filter_map(format_api_error).collect())
}

/// Lists the `rustc` of each rustup toolchain, then each `rustc` on `PATH`.
fn list_compilers() -> impl Iterator<Item = PathBuf> {
    let toolchains = crate::build::get_rustup_home()
        .into_iter()
        .flat_map(|home| list_directory(&home.join("toolchains")));
    toolchains
        .map(|toolchain| toolchain.join("bin/rustc"))
        .chain(which::which_all("rustc").into_iter().flatten())
}

fn query_version(builder: &Builder, compiler: &Path) -> Option<(u32, u32)> {
    parse_version(builder.query_tool(compiler, &["--version"])?.split(' ').nth(1)?)
}

fn parse_version(version: &str) -> Option<(u32, u32)> {
    let mut parts = version.split('.').map(|part| part.parse().ok());
    Some((parts.next()??, parts.next()??))
}
