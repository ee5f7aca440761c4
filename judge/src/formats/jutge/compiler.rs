//! Reads the build settings in `handler.yml`: `compilers`, `source_modifier` and `solution`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::build_unsupported_error;
use crate::config::Config;
use crate::formats::olympiad::{find_graders, find_program};
use crate::formats::sources::find_sources_by_stem;
use crate::formats::yaml::Yaml;
use crate::model::{Grader, Problem, Source};
use crate::util::paths::list_directory;
use crate::util::text::clean;

/// The id and source extension of each supported Jutge compiler. `MyPy`, `Codon`, `MakePRO2`,
/// `RunHaskell` and `RunClojure` require build steps that are not implemented.
const EXTENSIONS: [(&str, &str); 34] = [
    ("GCC", "c"),
    ("Clang", "c"),
    ("G++", "cc"),
    ("G++11", "cc"),
    ("G++17", "cc"),
    ("Clang++17", "cc"),
    ("P1++", "cc"),
    ("PRO2", "cc"),
    ("Python3", "py"),
    ("RunPython", "py"),
    ("JDK", "java"),
    ("Kotlin", "kt"),
    ("Rust", "rs"),
    ("Go", "go"),
    ("nodejs", "js"),
    ("Chicken", "scm"),
    ("CLISP", "lisp"),
    ("Clojure", "clj"),
    ("F2C", "f"),
    ("FBC", "bas"),
    ("FPC", "pas"),
    ("GDC", "d"),
    ("GFortran", "f"),
    ("GHC", "hs"),
    ("GNAT", "ada"),
    ("GObjC", "m"),
    ("Lua", "lua"),
    ("Nim", "nim"),
    ("Perl", "pl"),
    ("PHP", "php"),
    ("R", "R"),
    ("Ruby", "rb"),
    ("Stalin", "scm"),
    ("Zig", "zig"),
];

/// The C++ compilers whose flags differ from those of the site `jutge`.
const CPP_FLAGS: [(&str, &str); 4] = [
    ("G++", "-DNDEBUG -std=gnu++17"),
    ("G++11", "-DNDEBUG -std=c++11"),
    ("P1++", "-DNDEBUG -std=gnu++17 -Wall -Wextra -Werror -Wno-sign-compare -Wshadow"),
    ("PRO2", "-D_GLIBCXX_DEBUG -std=c++11 -Wall -Wextra -Werror -Wno-sign-compare"),
];

/// Runs the test's input as the last part of the module `work`, as `RunPython` does. `pread` finds
/// the code even if the solution has consumed stdin. On Jutge, `sys.exit` is an error too.
const RUN_PYTHON_SUFFIX: &str = r#"
def _judge_run_input(scope):
    import builtins, os, sys
    sys.modules["work"] = sys.modules["__main__"]
    code = builtins.compile(os.pread(0, os.fstat(0).st_size, 0), "<input>", "exec")
    try:
        builtins.exec(code, scope)
    except builtins.SystemExit as error:
        raise builtins.RuntimeError("the program exited before the end of the test") from error
_judge_run_input(globals())
"#;

pub struct Compilers<'a> {
    handler: &'a Yaml,
    config: &'a Config,
    /// The ids of the permitted compilers. If empty, every compiler is permitted.
    ids: Vec<String>,
    /// The names of the languages that those compilers accept.
    languages: Vec<String>,
}

impl<'a> Compilers<'a> {
    pub fn read(handler: &'a Yaml, config: &'a Config) -> Result<Self> {
        // The tests of a `Run*` solution are source code, so no other compiler can pass them.
        let is_implied = !handler.has_key("compilers")
            && handler.get_string("solution").is_some_and(|language| language.starts_with("Run"));
        let key = if is_implied { "solution" } else { "compilers" };
        let ids = handler.get(key).to_tokens().into_iter().filter(|id| id != "any");
        let ids: Vec<_> = ids.map(|id| id.trim_end_matches(',').replace("XX", "++")).collect();
        let mut languages = Vec::new();
        for id in &ids {
            let (_, extension) = EXTENSIONS
                .iter()
                .find(|(known_id, _)| known_id == id)
                .with_context(|| build_unsupported_error(handler, key))?;
            let names = config.detect_languages(&Path::new("program").with_extension(extension));
            languages.extend(names.into_iter().filter(|name| *name != "python2").map(Into::into));
        }
        ensure!(
            ids.is_empty() || !languages.is_empty(),
            "{}: `{key}: {}` needs a language that is not in config.toml",
            handler.file,
            ids.join(" ")
        );
        Ok(Self { handler, config, ids, languages })
    }

    pub fn accepts_file(&self, file: &Path) -> bool {
        let names = self.config.detect_languages(file);
        self.ids.is_empty() || self.languages.iter().any(|name| names.contains(&name.as_str()))
    }

    /// The solution that generates the missing answers.
    pub fn find_model_solution(&self, directory: &Path) -> Option<Source> {
        let mut candidates = find_sources_by_stem(&list_directory(directory), "solution");
        candidates.retain(|file| self.accepts_file(file));
        let language = self.handler.get_string("solution").unwrap_or_default().to_lowercase();
        let language = match language.trim_start_matches("run").trim_end_matches('3') {
            "" | "c++" if self.ids.is_empty() => {
                return find_program(directory, "solution", self.config);
            }
            _ if self.ids.len() == 1 => return candidates.into_iter().next().map(Source::from),
            "" | "c++" => "cpp",
            other => other,
        };
        let is_in_language =
            |file: &PathBuf| self.config.detect_languages(file).contains(&language);
        candidates.into_iter().find(is_in_language).map(Source::from)
    }

    /// Sets the problem's permitted languages, its flags and its drivers.
    pub fn configure_problem(&self, directory: &Path, problem: &mut Problem) -> Result<()> {
        let file = &self.handler.file;
        let rules = &mut problem.submission_rules;
        rules.languages = (!self.ids.is_empty()).then(|| self.languages.clone());
        // If several C++ compilers are permitted, use the least strict one, as a user would.
        let cpp_id = ["G++17", "Clang++17", "G++", "G++11", "P1++", "PRO2"]
            .into_iter()
            .find(|id| self.is_permitted(id));
        if let Some((_, flags)) = CPP_FLAGS.iter().find(|(id, _)| Some(*id) == cpp_id) {
            let flags = ["-D_JUDGE_", "-O2"].into_iter().chain(flags.split(' '));
            rules.flags.insert("cpp".to_owned(), flags.map(str::to_owned).collect());
        }
        let has_driver = match self.handler.get_string("source_modifier").as_deref() {
            None | Some("none") => false,
            Some("no_main" | "structs") => true,
            Some(_) => bail!(build_unsupported_error(self.handler, "source_modifier")),
        };
        // `RunPython` and `PRO2` ignore `source_modifier`.
        if self.is_permitted("RunPython") {
            ensure!(self.ids.len() == 1, build_unsupported_error(self.handler, "compilers"));
            let prelude = clean::read_config_text(&directory.join("judge.py"))?.unwrap_or_default();
            problem.programs.graders.push(Grader {
                language: Some("python".to_owned()),
                solution_stem: Some("work".to_owned()),
                is_appended: true,
                appended_text: format!("\n__name__ = 'work'\n{prelude}\n{RUN_PYTHON_SUFFIX}"),
                ..Grader::default()
            });
        } else if cpp_id == Some("PRO2") {
            for name in ["public.tar", "private.tar", "solution.hh"] {
                ensure!(
                    !directory.join(name).exists(),
                    "{file}: `compilers: PRO2` with {name} is not supported"
                );
            }
        } else if has_driver {
            // Jutge applies `-Werror` to the solution alone, in a separate compilation.
            ensure!(
                cpp_id != Some("P1++"),
                "{file}: `compilers: P1++` with `source_modifier` is not supported; \
                 `compilers: G++` judges the same program, without the check for warnings"
            );
            // Jutge compiles C with its driver without any flag, so `assert` is active.
            rules.flags.insert("c".to_owned(), Vec::new());
            problem.programs.graders = find_drivers(directory, self.config);
            ensure!(
                !problem.programs.graders.is_empty(),
                "{file}: there is no main.* in C, C++, Java or Python to add to a solution"
            );
        }
        Ok(())
    }

    fn is_permitted(&self, id: &str) -> bool {
        self.ids.iter().any(|permitted_id| permitted_id == id)
    }
}

fn find_drivers(directory: &Path, config: &Config) -> Vec<Grader> {
    let convert_to_driver = |mut grader: Grader| {
        let is_appended = match grader.language.as_deref()? {
            "c" | "cpp" | "python" => true,
            "java" => false,
            _ => return None,
        };
        let files = grader.files.pop().into_iter().collect();
        Some(Grader { files, entry_point: None, is_appended, ..grader })
    };
    find_graders(directory, "main", "program", config)
        .into_iter()
        .filter_map(convert_to_driver)
        .collect()
}
