//! Parses the `import` statements of a Python source and resolves them to files.

use std::path::{Path, PathBuf};

use crate::lang::search_paths::split_env_paths;

pub struct Import {
    /// The dotted name, with its leading dots. The last component may be an attribute of a module.
    pub name: String,
    /// Whether the import is at the start of a `try` block, so that its failure may be handled.
    pub is_optional: bool,
}

pub fn parse_imports(text: &str) -> Vec<Import> {
    let without_comments: Vec<_> = text
        .lines()
        .map(|line| line.split('#').next().unwrap_or(line).trim())
        .filter(|line| !line.is_empty())
        .collect();
    let text =
        without_comments.join("\n").replace("\\\n", " ").replace("(\n", " ").replace(",\n", ", ");
    let mut imports = Vec::new();
    let mut is_optional = false;
    for statement in
        text.split(['\n', ';', ':']).map(str::trim).filter(|statement| !statement.is_empty())
    {
        let parse_names = |list: &str| -> Vec<String> {
            let items = list.split(',').filter_map(|item| {
                item.split([' ', '\t', '(', ')']).find(|token| !token.is_empty())
            });
            items.map(str::to_owned).collect()
        };
        let from_clause =
            statement.strip_prefix("from").and_then(|rest| rest.split_once(" import"));
        let modules = match (statement.strip_prefix("import "), from_clause) {
            (Some(list), _) => parse_names(list),
            (_, Some((package, list))) => {
                let dot = if package.ends_with('.') { "" } else { "." };
                parse_names(list)
                    .iter()
                    .map(|name| format!("{}{dot}{name}", package.trim()))
                    .collect()
            }
            _ => Vec::new(),
        };
        let is_import = !modules.is_empty();
        imports.extend(modules.into_iter().map(|name| Import { name, is_optional }));
        is_optional = statement == "try" || (is_optional && is_import);
    }
    imports
}

/// Returns the search path for the local modules of `script`: its directory, `PYTHONPATH`, then
/// heuristic entries. Those are path literals in `text` and ancestor directories, which scripts
/// often add to `sys.path`.
pub fn list_module_directories(script: &Path, text: &str) -> Vec<PathBuf> {
    let ancestors: Vec<_> = script.ancestors().skip(1).take(5).map(Path::to_owned).collect();
    let lines = text.lines().filter(|line| line.contains("path"));
    let literal_paths = lines.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    let literal_paths = literal_paths.flat_map(|name| {
        ancestors
            .iter()
            .map(move |directory| directory.join(name.trim_start_matches('/')))
            .chain([name.into()])
    });
    let literal_paths =
        literal_paths.filter(|directory| directory.is_absolute() && directory.is_dir());
    ancestors
        .iter()
        .take(1)
        .cloned()
        .chain(split_env_paths("PYTHONPATH"))
        .chain(literal_paths)
        .chain(ancestors.iter().skip(1).cloned())
        .collect()
}

/// The file of the module at `path`, which has no extension. A package's is its `__init__.py`.
pub fn find_module_file(path: &Path) -> Option<PathBuf> {
    [path.join("__init__.py"), path.with_extension("py")].into_iter().find(|file| file.is_file())
}

/// The offset after the shebang and the `__future__` imports, which have to come first.
pub fn find_start_of_code(text: &str) -> usize {
    let (mut offset, mut start, mut is_in_parentheses) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        let is_prologue = is_in_parentheses
            || line.starts_with("from __future__")
            || (offset == 0 && line.starts_with("#!"));
        offset += line.len();
        if is_prologue {
            is_in_parentheses = (is_in_parentheses || line.contains('(')) && !line.contains(')');
            start = offset;
        }
    }
    start
}
