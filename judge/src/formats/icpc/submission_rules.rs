//! Reads the restrictions on submissions in `problem.yaml`: languages, source size and output.

use anyhow::{Result, ensure};

use super::metadata::Version;
use crate::formats::yaml::Yaml;
use crate::model::SubmissionRules;

const DEFAULT_CODE_LIMIT_KIB: f64 = 128.0;

pub fn read_submission_rules(
    yaml: &Yaml,
    version: Version,
    is_output_only: bool,
) -> Result<SubmissionRules> {
    let codes = yaml.get("languages").to_tokens();
    let is_restricted = !codes.is_empty() && !codes.iter().any(|code| code == "all");
    let mut languages: Vec<_> = codes.iter().map(|code| translate_language(code)).collect();
    // Kattis runs Python 3 with PyPy.
    if languages.iter().any(|name| name == "python") {
        languages.push("pypy".to_owned());
    }
    let code_limit = yaml.get("limits").get_number("code")?.unwrap_or(DEFAULT_CODE_LIMIT_KIB);
    ensure!(code_limit > 0.0, "{}: `code` must be positive, not {code_limit}", yaml.file);
    Ok(SubmissionRules {
        languages: is_restricted.then_some(languages),
        source_limit: (!is_output_only).then_some((code_limit * 1024.0) as u64),
        counts_stderr_as_output: version != Version::Legacy,
        // Without this key, the format leaves the choice to the judging system.
        forbids_file_writing: yaml.get_bool("allow_file_writing") == Some(false),
        ..SubmissionRules::default()
    })
}

/// Translates an ICPC language `code` to a language name in the config.
pub fn translate_language(code: &str) -> String {
    let name = match code {
        "python3" | "python3numpy" => "python",
        "cgmp" => "c",
        "cppgmp" => "cpp",
        "javaalgs4" => "java",
        other => other,
    };
    name.to_owned()
}
