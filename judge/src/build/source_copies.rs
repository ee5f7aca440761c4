//! The copies of a solution's main source that a build compiles or runs instead of the original.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::placeholders::Placeholders;
use super::plan::BuildPlan;
use crate::config::Syntax;
use crate::lang::c::relocation::{fill_mirror_directory, get_mirror_directory};
use crate::lang::decode_source;

/// Writes the copies of the source that the build needs. Returns the one that is compiled instead
/// of the source, if the language requires a file name or has text appended.
pub fn write_source_copies(
    plan: &BuildPlan,
    staging_directory: &Path,
    placeholders: &mut Placeholders,
) -> io::Result<Option<PathBuf>> {
    let BuildPlan { language, main, main_text, sources, request, .. } = plan;
    let is_appended = !language.append.is_empty();
    let mut text = if is_appended { plan.render_source_copy(main_text) } else { main_text.clone() };
    if plan.has_run_placeholder("{source}") || plan.has_run_placeholder("{copy}") {
        fs::create_dir(staging_directory.join("script"))?;
        fs::write(get_script_copy_path(plan, staging_directory), &text)?;
        return Ok(None);
    }
    // Go, for one, requires all of a program's sources to be in one directory.
    let may_rename =
        sources.len() == 1 || (language.syntax == Syntax::Java && request.source.path == *main);
    let name = match &language.copy_as {
        Some(name) if may_rename => {
            text = decode_source(&text);
            placeholders.expand_arg(name)
        }
        _ if is_appended => main.file_name().unwrap_or_default().to_owned(),
        _ => return Ok(None),
    };
    let (root, original_directory) = (staging_directory.join("copy"), main.with_file_name(""));
    let is_mirrored = needs_mirror(plan);
    let directory = if is_mirrored {
        get_mirror_directory(&root, main_text, &original_directory)
    } else {
        root.clone()
    };
    let copy = directory.join(name);
    fs::create_dir_all(&directory)?;
    fs::write(&copy, text)?;
    if is_mirrored {
        fill_mirror_directory(&root, &directory, &original_directory)?;
    }
    placeholders.set("source", &copy);
    placeholders.set_list(
        "sources",
        sources.iter().map(|source| if source == main { &copy } else { source }),
    );
    Ok(Some(copy))
}

/// Whether a C source has to be copied, although its includes cannot be rewritten.
pub fn needs_mirror(plan: &BuildPlan) -> bool {
    let language = &plan.language;
    language.syntax == Syntax::C
        && (language.copy_as.is_some() || (!language.append.is_empty() && !plan.is_relocatable()))
}

pub fn get_script_copy_path(plan: &BuildPlan, directory: &Path) -> PathBuf {
    directory.join("script").join(plan.main.file_name().unwrap_or_default())
}
