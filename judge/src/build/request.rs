//! The parameters of a build.

use std::path::PathBuf;

use crate::model::{Grader, Source, SubmissionRules};
use crate::process::{ReadPolicy, TrustLevel};
use crate::util::MIB;

#[derive(Clone)]
pub struct BuildRequest {
    pub source: Source,
    pub role: Role,
    /// The site whose compiler flags apply.
    pub site: Option<String>,
    pub profile: Profile,
    /// The memory limit in bytes, which some runtimes take as an argument.
    pub memory_limit: u64,
    /// What the compiler and the program may read, besides the program's own files.
    pub read_policy: ReadPolicy,
    /// Whether a Rust source may use the dependencies of its enclosing Cargo package.
    pub may_use_package: bool,
    /// An untrusted source is compiled with stricter limits and without the user's environment.
    pub trust: TrustLevel,
    /// Whether this is the only solution being judged, which enables incremental compilation.
    pub is_single_solution: bool,
    pub graders: Vec<Grader>,
    pub rules: SubmissionRules,
    /// Whether a directory or zip archive is treated as an output-only submission.
    pub may_be_outputs: bool,
    pub extras: ExtraSettings,
}

/// One file can be built twice, as when the brute is judged like any other solution.
pub type BuildId = (Source, Role);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Solution,
    /// A checker, generator or other jury program, which is never submitted to the site.
    JuryProgram,
}

/// How a build differs from the site's, which is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// Enables assertions, overflow checks and sanitizers.
    pub debug: bool,
    /// Defines `LOCAL` and enables more warnings.
    pub local: bool,
}

/// Per-request additions to the language's settings.
#[derive(Clone, Debug, Default)]
pub struct ExtraSettings {
    /// Overrides the language's compiler.
    pub tool: Option<PathBuf>,
    pub flags: Vec<String>,
    pub compile_env: Vec<(String, String)>,
    /// This text is compiled as if the source ended with it.
    pub appended_source: String,
    /// Disables the warm interpreter for a jury program.
    pub starts_cold: bool,
    /// The original of a copied source, from which version files and libraries are searched.
    pub origin: Option<PathBuf>,
    /// The source is a copy of this file, whose Java and Python siblings it may use.
    pub staged_from: Option<PathBuf>,
    /// These files are compiled together with the source.
    pub sources: Vec<PathBuf>,
}

impl BuildRequest {
    pub fn from_jury_program(source: &Source) -> Self {
        Self {
            source: source.clone(),
            role: Role::JuryProgram,
            site: None,
            profile: Profile::default(),
            memory_limit: 2048 * MIB,
            read_policy: ReadPolicy::allow_all(),
            may_use_package: true,
            trust: TrustLevel::Trusted,
            is_single_solution: false,
            graders: Vec::new(),
            rules: SubmissionRules::default(),
            may_be_outputs: false,
            extras: ExtraSettings::default(),
        }
    }

    pub fn get_id(&self) -> BuildId {
        (self.source.clone(), self.role)
    }
}
