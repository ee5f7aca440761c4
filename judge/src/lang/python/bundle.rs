//! Embeds the modules that a Python solution imports as strings, which a custom finder loads. Each
//! remains a separate module, so every form of `import` keeps its semantics.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::imports::{
    find_module_file, find_start_of_code, list_module_directories, parse_imports,
};
use crate::lang::SourceFiles;
use crate::lang::bundle::{Bundle, Solution};
use crate::lang::minify::is_licence_notice;
use crate::util::paths::list_directory_matching;
use crate::util::text::clean;

const MODULE_FINDER_SOURCE: &str = include_str!("module_finder.py");

/// `search_path` is the interpreter's `sys.path`.
pub fn bundle_solution(
    solution: &Solution,
    search_path: &[PathBuf],
    files: &mut SourceFiles,
) -> Result<Bundle> {
    let text = decode_text(solution.text)?;
    let (site_package_directories, stdlib_directories): (Vec<_>, Vec<_>) = search_path
        .iter()
        .cloned()
        .partition(|directory| directory.to_string_lossy().ends_with("-packages"));
    let local_directories = list_module_directories(solution.path, &text);
    let mut collector = ModuleCollector {
        solution,
        stdlib_directories,
        local_directories,
        site_package_directories,
        files,
        modules: BTreeMap::new(),
        provided_libraries: Vec::new(),
    };
    collector.add_imports(&text, "")?;
    let ModuleCollector { modules, provided_libraries, .. } = collector;
    if modules.is_empty() {
        return Ok(Bundle { provided_libraries, ..Bundle::from_text(solution.text) });
    }
    let (head, rest) = text.split_at(find_start_of_code(&text));
    let render_bundle = |transform: fn(&str) -> String| {
        let format_entry = |(name, Module { is_package, source }): (&String, &Module)| {
            let source = transform(source).replace('\\', "\\\\").replace("'''", "\\'\\'\\'");
            format!(
                "_Bundled.sources[\"{name}\"] = ({}, '''\\\n{source}\n''')\n",
                if *is_package { "True" } else { "False" }
            )
        };
        format!(
            "{head}{MODULE_FINDER_SOURCE}{}\n{rest}",
            modules.iter().map(format_entry).collect::<String>()
        )
        .into_bytes()
    };
    Ok(Bundle {
        candidates: vec![render_bundle(strip_docs_and_tests), render_bundle(str::to_owned)],
        provided_libraries,
        unsupported_reason: None,
        largest_library: modules
            .iter()
            .max_by_key(|(_, module)| module.source.len())
            .map(|(name, _)| name.clone()),
    })
}

struct Module {
    is_package: bool,
    source: String,
}

struct ModuleCollector<'a> {
    solution: &'a Solution<'a>,
    stdlib_directories: Vec<PathBuf>,
    local_directories: Vec<PathBuf>,
    site_package_directories: Vec<PathBuf>,
    files: &'a mut SourceFiles,
    /// The modules to embed, by qualified name.
    modules: BTreeMap<String, Module>,
    provided_libraries: Vec<PathBuf>,
}

impl ModuleCollector<'_> {
    /// Relative imports in `text` are resolved against `package`.
    fn add_imports(&mut self, text: &str, package: &str) -> Result<()> {
        for import in parse_imports(text) {
            let name = import.name.trim_start_matches('.');
            let mut parts: Vec<_> = package.split('.').filter(|_| name != import.name).collect();
            parts.truncate((parts.len() + 1).saturating_sub(import.name.len() - name.len()));
            parts.extend(name.split('.'));
            let Some(mut path) = self.find_package_root(&parts, import.is_optional)? else {
                continue;
            };
            for length in 1..=parts.len() {
                path.push(parts[length - 1]);
                self.add_module(parts[..length].join("."), &path)?;
            }
        }
        Ok(())
    }

    /// Returns the directory that contains the top-level package, if the module must be bundled.
    fn find_package_root(&mut self, parts: &[&str], is_optional: bool) -> Result<Option<PathBuf>> {
        let Some(&top_level_name) =
            parts.first().filter(|top_level_name| !top_level_name.is_empty())
        else {
            return Ok(None);
        };
        let list_matching_entries = |directory: &PathBuf| {
            list_directory_matching(directory, |name| {
                name.split('.').next() == Some(top_level_name)
            })
        };
        if self
            .stdlib_directories
            .iter()
            .any(|directory| !list_matching_entries(directory).is_empty())
        {
            return Ok(None);
        }
        // A directory without `__init__.py` is a namespace package if it contains the module.
        let contains_module = |directory: &&PathBuf| {
            (1..=parts.len()).any(|length| {
                find_module_file(&directory.join(parts[..length].join("/"))).is_some()
            })
        };
        let local_directory = self
            .local_directories
            .iter()
            .find(contains_module)
            .filter(|directory| !self.site_package_directories.contains(directory))
            .cloned();
        if self.solution.language.provides.iter().any(|name| name == top_level_name) {
            self.provided_libraries
                .extend(local_directory.iter().chain(&self.site_package_directories).cloned());
            return Ok(None);
        }
        let installed_directory = self
            .site_package_directories
            .iter()
            .find(|directory| !list_matching_entries(directory).is_empty());
        let has_native_extension = |directory: &&PathBuf| {
            let mut files =
                list_matching_entries(directory).into_iter().flat_map(WalkDir::new).flatten();
            files.any(|file| file.path().extension().is_some_and(|extension| extension == "so"))
        };
        match (
            installed_directory.filter(|_| local_directory.is_none()).filter(has_native_extension),
            self.solution.site,
        ) {
            (None, _) => return Ok(local_directory.or(installed_directory.cloned())),
            (Some(_), None) => {
                self.provided_libraries.extend(self.site_package_directories.clone())
            }
            (Some(_), Some(_)) if is_optional => {}
            (Some(_), Some(site)) => bail!(
                "`{top_level_name}` holds compiled code, which cannot be inlined, and {site} is not known to have it; if it has, add it to `provides` in config.toml"
            ),
        }
        Ok(None)
    }

    fn add_module(&mut self, name: String, path: &Path) -> Result<()> {
        let file = find_module_file(path);
        if self.modules.contains_key(&name) || (file.is_none() && !path.is_dir()) {
            return Ok(());
        }
        let is_package = file.as_ref().is_none_or(|file| file.ends_with("__init__.py"));
        let text = decode_text(
            &file.map(|file| self.files.read(&file, 0)).transpose()?.unwrap_or_default(),
        )?;
        self.modules.insert(name.clone(), Module { is_package, source: text.clone() });
        let package = if is_package {
            &name
        } else {
            name.rsplit_once('.').map_or("", |(package, _)| package)
        };
        self.add_imports(&strip_docs_and_tests(&text), package)
    }
}

fn decode_text(bytes: &[u8]) -> Result<String> {
    Ok(String::from_utf8_lossy(&clean::read_all(bytes)?).into_owned())
}

/// Removes docstrings and the `if __name__ == "__main__":` block.
fn strip_docs_and_tests(text: &str) -> String {
    let mut output_lines: Vec<String> = Vec::new();
    let (mut allows_docstring, mut is_in_main) = (true, false);
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        // A multi-line string belongs to the statement on whose line it starts.
        let mut statement = line.to_owned();
        let quotes = ["\"\"\"", "'''"]
            .into_iter()
            .filter(|quotes| line.contains(quotes))
            .min_by_key(|quotes| line.find(quotes));
        let code = line.trim_start();
        while let Some(quotes) = quotes.filter(|_| !code.starts_with('#'))
            && statement.matches(quotes).count() % 2 == 1
            && let Some(next) = lines.next()
        {
            statement = statement + "\n" + next;
        }
        let is_code = !code.is_empty() && !code.starts_with('#');
        if is_code && code == line {
            is_in_main =
                line.replace('\'', "\"").replace(' ', "").starts_with("if__name__==\"__main__\":");
        }
        let is_docstring = allows_docstring
            && quotes.is_some_and(|quotes| {
                code.trim_start_matches('r').starts_with(quotes)
                    && statement.trim_end().ends_with(quotes)
            })
            && !is_licence_notice(statement.as_bytes());
        if is_code {
            let is_definition_header =
                code.starts_with("class ") || code.starts_with("def ") || code.starts_with(')');
            allows_docstring = is_definition_header && code.trim_end().ends_with(':');
        }
        match (is_in_main, is_docstring) {
            (true, _) if is_code && code == line => output_lines.push("if False: pass".to_owned()),
            (true, _) => {}
            (false, true) => output_lines.push(format!("{}\"\"", &line[..line.len() - code.len()])),
            (false, false) => output_lines.push(statement),
        }
    }
    output_lines.join("\n")
}
