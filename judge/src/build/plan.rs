//! Resolves a `BuildRequest` to a language, source files and flags.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::placeholders::Placeholders;
use super::program::BuildFailure;
use super::request::BuildRequest;
use crate::cache::{AccessKind, Dependencies};
use crate::config::{Config, Language, Syntax};
use crate::lang::c::includes;
use crate::lang::c::relocation::absolutize_includes;
use crate::lang::java::{dependencies, syntax};
use crate::lang::lexer::{self, Dialect};
use crate::lang::rust::cargo_package::{MANIFEST, collect_path_roots};
use crate::lang::rust::crate_requirements::CrateRequirements;
use crate::lang::{SourceFiles, find_imported_files, search_paths, strip_bom};
use crate::model::FailureReason;
use crate::util::MIB;
use crate::util::text::{clean, format_path};

const MAX_SOURCE_SIZE: u64 = 64 * MIB;
const MAX_PROGRAM_FILES: usize = 1000;
/// This is the largest stack that a JVM accepts.
const MAX_RUNTIME_STACK: u64 = 1024 * MIB;

pub struct BuildPlan<'a> {
    pub request: &'a BuildRequest,
    pub language: Language,
    pub flags: Vec<String>,
    /// The flags for automatically detected libraries. They affect only precompiled headers that
    /// include such a library.
    pub library_flags: Vec<String>,
    pub crates: Option<CrateRequirements>,
    /// The entry point file. `main_text` is its content at the start of the build.
    pub main: PathBuf,
    pub main_text: Vec<u8>,
    /// The files in the program's language.
    pub sources: Vec<PathBuf>,
    /// All files of a program that is a directory.
    pub files: Vec<PathBuf>,
    /// The root directory of the user's package hierarchy.
    pub source_root: PathBuf,
    /// The placeholders that do not depend on the output directory.
    pub placeholders: Placeholders,
}

impl<'a> BuildPlan<'a> {
    /// Returns `None` if the source matches no language.
    pub fn new(config: &Config, request: &'a BuildRequest) -> Result<Option<Self>, BuildFailure> {
        let (source, site) = (&request.source, request.site.as_deref());
        let mut files = list_program_files(&source.path)?;
        let configured_language = source.language.as_deref();
        if let Some(name) = configured_language.filter(|name| !config.languages.contains_key(*name))
        {
            let source = format_path(&source.path);
            return Err(BuildFailure::from_unsupported_reason(format!(
                "{source} is in `{name}`, which is not a known language"
            )));
        }
        let compute_rank = |file: &&PathBuf| {
            let (name, stem) =
                (file.file_name().unwrap_or_default(), file.file_stem().unwrap_or_default());
            let is_entry_point = source
                .entry_point
                .as_deref()
                .is_some_and(|entry_point| name == entry_point || stem == entry_point);
            // A relative path identifies one file, even if others have its name.
            let is_entry_path =
                source.entry_point.as_ref().is_some_and(|path| **file == source.path.join(path));
            let matches_language = configured_language
                .is_none_or(|name| config.detect_languages(file).contains(&name));
            (
                !is_entry_path,
                !is_entry_point,
                !matches_language,
                !stem.eq_ignore_ascii_case("main") && stem != "__main__",
            )
        };
        let is_candidate = |file: &&PathBuf| {
            config.is_source(file) || (configured_language.is_some() && files.len() == 1)
        };
        let Some(main) = files.iter().filter(is_candidate).min_by_key(compute_rank).cloned() else {
            return Ok(None);
        };
        files.extend(request.extras.sources.iter().cloned());
        let allowed_languages = request.rules.languages.as_deref();
        let name =
            select_language_name(config, &main, configured_language, site, allowed_languages);
        if let Some(allowed_languages) = allowed_languages
            && !config.is_language_allowed(name, allowed_languages)
        {
            return Err(BuildFailure(FailureReason::CompilerLog(format!(
                "this problem does not accept the language `{name}`, only: {}",
                allowed_languages.join(", ")
            ))));
        }
        let mut language = config.resolve_language(name, site)?;
        if let Some(flags) = request.rules.flags.get(name) {
            language.flags.clone_from(flags);
        }
        let extras = &request.extras;
        if let Some(tool) = &extras.tool {
            language.tool = tool.to_string_lossy().into_owned();
        }
        language.compile_variables.extend(extras.compile_env.iter().cloned());
        language.append += &extras.appended_source;
        let has_same_language =
            |file: &&PathBuf| **file == main || config.detect_languages(file).contains(&name);
        let sources: Vec<_> = files.iter().filter(has_same_language).cloned().collect();
        let main_text = read_source(&main)?;
        check_forbidden_code(&language, &main_text, site.unwrap_or_default())?;
        let profile = [
            (request.profile.debug, &language.debug_flags),
            (request.profile.local, &language.local_flags),
        ];
        let profile_flags =
            profile.into_iter().filter(|(is_enabled, _)| *is_enabled).flat_map(|(_, flags)| flags);
        let mut flags: Vec<_> = language
            .flags
            .iter()
            .chain(&language.more_flags)
            .chain(profile_flags)
            .chain(&extras.flags)
            .cloned()
            .collect();
        let is_rust = language.syntax == Syntax::Rust;
        let crates = is_rust
            .then(|| CrateRequirements::from_source(&main, &language, request.may_use_package))
            .transpose()?;
        // A source that uses no package dependency is submitted unchanged, so it keeps the site's
        // edition.
        if let Some(CrateRequirements { package: Some(package), uses_package, .. }) = &crates
            && (*uses_package
                || (site.is_none() && main.starts_with(package.directory.join("src"))))
        {
            set_edition(&mut flags, &package.edition);
        }
        let origin = extras.origin.as_ref().unwrap_or(&main);
        let atcoder_directory = match language.syntax {
            Syntax::C => search_paths::find_atcoder_library(origin, &config.directory),
            _ => None,
        };
        let library_flags = atcoder_directory
            .iter()
            .map(|directory| format!("-idirafter{}", directory.display()))
            .collect();

        let original = extras.staged_from.as_ref().unwrap_or(&main);
        let source_root = match language.syntax {
            Syntax::Java => dependencies::find_source_root(original, &main_text),
            _ => original.with_file_name(""),
        };

        let mut placeholders = Placeholders::default();
        placeholders.set("source_root", &source_root);
        placeholders.set("source", &main);
        placeholders.set_list("sources", &sources);
        placeholders.set_list("flags", &flags);
        placeholders.set("memory_mib", (request.memory_limit / MIB).max(1).to_string());
        // A runtime that checks its own stack limit needs headroom on the native stack.
        let stack = request.memory_limit.min(MAX_RUNTIME_STACK) / 1024 / 16 * 15;
        let stack = language.stack.map_or(stack, |mebibytes| u64::from(mebibytes) * 1024);
        placeholders.set("stack_kib", stack.to_string());
        if language.run.iter().any(|arg| arg.contains("{main_class}")) {
            let classes = syntax::parse_classes(&main_text);
            let find_other_main_class = || {
                sources.iter().find_map(|file| syntax::parse_classes(&fs::read(file).ok()?).main)
            };
            let main_class = source.entry_point.clone().filter(|class| !class.ends_with(".java"));
            placeholders.set(
                "main_class",
                main_class.or(classes.main).or_else(find_other_main_class).unwrap_or("Main".into()),
            );
            placeholders.set("public_class", classes.public.unwrap_or("Main".into()));
        }
        Ok(Some(Self {
            request,
            language,
            flags,
            library_flags,
            crates,
            main,
            main_text,
            sources,
            files,
            source_root,
            placeholders,
        }))
    }

    /// Whether the sources refer to an existing file that is not one of the program's own.
    pub fn has_other_dependencies(&self) -> bool {
        let mut dependencies = Dependencies::default();
        self.scan_dependencies(&mut dependencies);
        dependencies
            .iter_paths()
            .any(|path| path.is_file() && !self.files.iter().any(|file| file == path))
    }

    /// Adds the files that the sources and the flags refer to, and the paths searched for them.
    pub fn scan_dependencies(&self, dependencies: &mut Dependencies) {
        for file in &self.files {
            dependencies.add_file(file);
        }
        let args = self.get_compiler_args();
        match self.language.syntax {
            Syntax::C => includes::add_header_candidates(dependencies, &args, self.sources.len()),
            Syntax::Java => {
                for source in &self.sources {
                    dependencies::add_class_candidates(dependencies, source, &self.source_root);
                }
            }
            _ => {
                for file in self.list_rust_files().into_iter().chain(self.list_runtime_files()) {
                    dependencies.add_file(&file);
                }
            }
        }
        // These are libraries, and directories of them.
        for path in search_paths::list_library_paths(&args) {
            dependencies.add_access(&path, AccessKind::Open);
            for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
                dependencies.add_file(&entry.path());
            }
        }
    }

    /// The user's files that a script imports as it runs.
    pub fn list_runtime_files(&self) -> Vec<PathBuf> {
        if self.has_run_placeholder("{source}") {
            find_imported_files(&self.main, self.language.syntax)
        } else {
            Vec::new()
        }
    }

    /// A Rust program's modules, its manifest, and the files of the user's crates that it names.
    fn list_rust_files(&self) -> Vec<PathBuf> {
        let Some(crates) = &self.crates else { return Vec::new() };
        let mut roots = vec![self.main.clone()];
        roots.extend(crates.list_local_directories().map(|directory| directory.join("src/lib.rs")));
        roots.extend(crates.library.iter().map(|(_, root)| root.clone()));
        let mut files = SourceFiles::default();
        for root in roots {
            collect_path_roots(&root, &mut files);
        }
        files.paths.extend(crates.package.iter().map(|package| package.directory.join(MANIFEST)));
        files.paths
    }

    /// Whether the user's Rust code could have undefined behaviour, or define one of libc's symbols.
    pub fn has_unsafe_rust(&self) -> bool {
        let keywords = ["unsafe", "no_mangle", "export_name", "link_section"];
        self.list_rust_files().iter().any(|file| {
            let text = fs::read(file).unwrap_or_default();
            let tokens = lexer::tokenize(&text, Dialect::Rust);
            tokens.iter().any(|token| keywords.iter().any(|keyword| token.has_text(keyword)))
        })
    }

    /// Whether the main file still holds `main_text`.
    pub fn is_main_unchanged(&self) -> bool {
        fs::read(&self.main).is_ok_and(|text| text == self.main_text)
    }

    pub fn has_run_placeholder(&self, placeholder: &str) -> bool {
        self.language.run.iter().any(|arg| arg.contains(placeholder))
    }

    /// Returns the path from which version files and libraries are searched.
    pub fn get_origin(&self) -> &Path {
        self.request.extras.origin.as_ref().unwrap_or(&self.main)
    }

    /// Returns the content of the copy to compile for `text`, the possibly masked source. Appends
    /// the language's `append`; for C, also preserves the file name and include resolution.
    pub fn render_source_copy(&self, text: &[u8]) -> Vec<u8> {
        let (text, mut line_directive) = (strip_bom(text), String::new());
        let mut relocated_text = None;
        if self.language.syntax == Syntax::C {
            let name = self
                .main
                .to_string_lossy()
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\n', "\\n");
            line_directive = format!("#line 1 \"{name}\"\n");
            relocated_text = self.rewrite_includes(text);
        }
        [
            line_directive.as_bytes(),
            relocated_text.as_deref().unwrap_or(text),
            b"\n\n",
            self.language.append.as_bytes(),
        ]
        .concat()
    }

    /// Whether `render_source_copy` can rewrite the includes of a C source to absolute paths.
    pub fn is_relocatable(&self) -> bool {
        self.rewrite_includes(&self.main_text).is_some()
    }

    fn rewrite_includes(&self, text: &[u8]) -> Option<Vec<u8>> {
        absolutize_includes(text, &self.main.with_file_name(""), &[])
    }

    /// Returns the arguments that may name headers, libraries and their directories.
    pub fn get_compiler_args(&self) -> Vec<String> {
        [&self.flags[..], &self.library_flags, &self.language.compile].concat()
    }

    /// The language's `compile_variables`, given the directory that `{tool_cache}` stands for.
    pub fn get_compile_env(&self, tool_cache: &Path) -> Vec<(OsString, Option<OsString>)> {
        let mut placeholders = self.placeholders.clone();
        placeholders.set("tool_cache", tool_cache);
        let env = self.language.compile_variables.iter();
        env.map(|(name, value)| (name.into(), Some(placeholders.expand_arg(value)))).collect()
    }
}

/// Fails if `text` contains a token sequence from the language's `forbids`.
fn check_forbidden_code(language: &Language, text: &[u8], site: &str) -> Result<(), BuildFailure> {
    for forbidden in &language.forbids {
        let (tokens, forbidden_tokens) =
            (lexer::tokenize(text, Dialect::C), lexer::tokenize(forbidden.as_bytes(), Dialect::C));
        if tokens.windows(forbidden_tokens.len().max(1)).any(|window| {
            window
                .iter()
                .map(|token| token.text)
                .eq(forbidden_tokens.iter().map(|token| token.text))
        }) {
            return Err(BuildFailure(FailureReason::CompilerLog(format!(
                "{site} rejects a source with `{forbidden}`"
            ))));
        }
    }
    Ok(())
}

fn set_edition(flags: &mut Vec<String>, edition: &str) {
    if let Some(index) = flags.iter().position(|flag| flag.starts_with("--edition")) {
        let end = (index + if flags[index] == "--edition" { 2 } else { 1 }).min(flags.len());
        flags.drain(index..end);
    }
    flags.push(format!("--edition={edition}"));
}

/// Selects the language of `file` by shebang, then user preference, then site preference.
/// `configured_language` is overridden only by a variant that the site prefers.
fn select_language_name<'a>(
    config: &'a Config,
    file: &Path,
    configured_language: Option<&'a str>,
    site: Option<&str>,
    allowed_languages: Option<&[String]>,
) -> &'a str {
    let site_preferences =
        site.and_then(|site| config.sites.get(site)).into_iter().flat_map(|site| &site.prefer);
    let is_installed = |name: &&String| which::which(&config.languages[*name].tool).is_ok();
    let candidates: Vec<_> = match configured_language {
        Some(configured_language) => {
            let is_variant = |name: &&String| {
                config.languages[*name].like.as_deref() == Some(configured_language)
            };
            let variants = site_preferences.clone().filter(is_variant).filter(is_installed);
            [configured_language].into_iter().chain(variants.map(String::as_str)).collect()
        }
        None => config.detect_languages(file),
    };
    let prefix = if candidates.len() > 1 {
        clean::read_prefix(file, 200).unwrap_or_default()
    } else {
        Vec::new()
    };
    let prefix = String::from_utf8_lossy(&prefix);
    let shebang = prefix.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    let compute_rank = |name: &&str| {
        let pattern = config.languages[*name].shebang.as_deref();
        let site_preferences =
            site_preferences.clone().filter(|preferred| preferred == name).filter(is_installed);
        let preference =
            config.prefer.iter().chain(site_preferences).position(|preferred| preferred == name);
        let is_forbidden = allowed_languages
            .is_some_and(|allowed_languages| !config.is_language_allowed(name, allowed_languages));
        (
            !pattern.is_some_and(|pattern| shebang.contains(pattern)),
            is_forbidden,
            preference.unwrap_or(usize::MAX),
        )
    };
    candidates.into_iter().min_by_key(compute_rank).unwrap_or_default()
}

/// The file itself, or the files in a directory.
pub fn list_program_files(path: &Path) -> Result<Vec<PathBuf>> {
    let walker = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let visible_entries = walker.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let files = visible_entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path());
    let files: Vec<_> = files.take(MAX_PROGRAM_FILES + 1).collect();
    ensure!(
        files.len() <= MAX_PROGRAM_FILES,
        "{} contains more than {MAX_PROGRAM_FILES} files",
        format_path(path)
    );
    Ok(files)
}

pub fn read_source(path: &Path) -> Result<Vec<u8>> {
    let name = format_path(path);
    ensure!(
        path.metadata()?.len() <= MAX_SOURCE_SIZE,
        "{name} is over the limit of 64 MiB for a source file"
    );
    crate::util::test_file::reject_lfs_pointer(path)?;
    fs::read(path).with_context(|| format!("cannot read {name}"))
}
