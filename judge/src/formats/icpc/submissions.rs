//! Reads the example submissions, with expectations from their directory and `submissions.yaml`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::metadata::{Metadata, is_program};
use super::submission_rules::translate_language;
use crate::formats::problem_builder::ProblemBuilder;
use crate::formats::sources::is_build_artifact;
use crate::formats::yaml::Yaml;
use crate::model::{ExampleSolution, Expectation, Source, Verdict};
use crate::util::paths::{get_file_name, list_directory};
use crate::util::text::{Glob, format_path};

/// `message` and `entrypoint` are the legacy names of `judge_message` and `main_file`.
const RULE_KEYS: [&str; 11] = [
    "permitted",
    "required",
    "score",
    "judge_message",
    "message",
    "use_for_time_limit",
    "language",
    "main_file",
    "entrypoint",
    "authors",
    "model_solution",
];

pub fn add_submissions(
    builder: &mut ProblemBuilder,
    directory: &Path,
    metadata: &Metadata,
    has_scorers: bool,
) -> Result<()> {
    let mut rules = Vec::new();
    for (pattern, rule) in Yaml::read(&directory.join("submissions.yaml"))?.iter_entries() {
        let expectations = read_expectations(&rule, None, &mut builder.problem.diagnostics)?;
        rules.push((Glob::new(pattern), rule, expectations));
    }
    for category_directory in list_directory(directory) {
        let category = get_file_name(&category_directory);
        let predefined_expectations =
            match get_legacy_expectations(&category).filter(|_| has_scorers) {
                Some(expectations) => expectations,
                None => read_expectations(&get_predefined_rule(&category), None, &mut Vec::new())?,
            };
        for mut source in
            list_directory(&category_directory).into_iter().map(Source::from).filter(is_program)
        {
            let name = format!("{category}/{}", get_file_name(&source.path));
            builder.add_denied_path(&source.path);
            if !metadata.version.allows_path(&name) {
                let diagnostic = format!(
                    "ignoring {}, as its format does not allow that name",
                    format_path(&source.path)
                );
                builder.problem.diagnostics.push(diagnostic);
                continue;
            }
            let mut expectations = predefined_expectations.clone();
            for (_, rule, rule_expectations) in
                rules.iter().filter(|(glob, ..)| glob.matches_path_or_ancestor(&name))
            {
                expectations.extend_from_slice(rule_expectations);
                source.entry_point = rule
                    .get_string("main_file")
                    .or(rule.get_string("entrypoint"))
                    .or(source.entry_point);
                source.language = rule
                    .get_string("language")
                    .as_deref()
                    .map(translate_language)
                    .or(source.language);
            }
            if category == "accepted" && !is_build_artifact(&source.path) {
                builder.problem.solutions.push(source.clone());
            }
            // The format does not define the default validator's messages.
            let is_judge_message =
                |expectation: &Expectation| matches!(expectation, Expectation::JudgeMessage { .. });
            if !metadata.has_checker && expectations.iter().any(is_judge_message) {
                expectations.retain(|expectation| !is_judge_message(expectation));
                builder.problem.diagnostics.push(format!(
                    "{name}: `judge_message` is not supported with the default output validator"
                ));
            }
            builder
                .problem
                .examples
                .push(ExampleSolution { source, expectations: Ok(expectations) });
        }
    }
    Ok(())
}

/// In a legacy package, the directory name `category` specifies the scorer's verdict.
fn get_legacy_expectations(category: &str) -> Option<Vec<Expectation>> {
    let accepted = Expectation::ScorerVerdict(Verdict::Accepted);
    Some(match category {
        "accepted" => vec![accepted, Expectation::FullScore, Expectation::Fast { scope: None }],
        "partially_accepted" => vec![accepted, Expectation::NotFullyAccepted],
        "wrong_answer" => vec![Expectation::ScorerVerdict(Verdict::WrongAnswer)],
        "time_limit_exceeded" => vec![Expectation::ScorerVerdict(Verdict::TimeLimit)],
        "run_time_error" => vec![Expectation::ScorerVerdict(Verdict::RuntimeError)],
        _ => return None,
    })
}

/// The rule for the directory named `category`. It applies in addition to `submissions.yaml`.
fn get_predefined_rule(category: &str) -> Yaml {
    let value = match category {
        "accepted" => json!({"permitted": "AC", "use_for_time_limit": "lower"}),
        "rejected" => json!({"required": "RTE TLE WA"}),
        "wrong_answer" => json!({"permitted": "AC WA", "required": "WA"}),
        "time_limit_exceeded" => {
            json!({"permitted": "AC TLE", "required": "TLE", "use_for_time_limit": "upper"})
        }
        "run_time_error" => json!({"permitted": "AC RTE", "required": "RTE"}),
        "brute_force" => json!({"permitted": "AC RTE TLE", "required": "RTE TLE"}),
        _ => json!({}),
    };
    Yaml { file: String::new(), value }
}

/// The expectations of `rule`. A key that is not in `RULE_KEYS` is a scope with a nested rule.
fn read_expectations(
    rule: &Yaml,
    scope: Option<&str>,
    diagnostics: &mut Vec<String>,
) -> Result<Vec<Expectation>> {
    let get_scope = || scope.map(str::to_owned);
    let mut expectations = Vec::new();
    if rule.has_key("permitted") {
        expectations.push(Expectation::Permitted {
            scope: get_scope(),
            verdicts: parse_verdicts(&rule.get("permitted"))?,
        });
    }
    if rule.has_key("required") {
        expectations.push(Expectation::Required {
            scope: get_scope(),
            verdicts: parse_verdicts(&rule.get("required"))?,
        });
    }
    match rule.get_string("use_for_time_limit").as_deref() {
        None => {}
        Some("lower") => expectations.push(Expectation::Fast { scope: get_scope() }),
        Some("upper") => expectations.push(Expectation::Slow { scope: get_scope() }),
        Some(other) => diagnostics.push(format!(
            "{}: ignoring `use_for_time_limit: {other}`, which is neither lower nor upper",
            rule.file
        )),
    }
    let message = rule.get_string("judge_message").or(rule.get_string("message"));
    if let Some(text) = message.filter(|text| !text.is_empty()) {
        expectations.push(Expectation::JudgeMessage { scope: get_scope(), text });
    }
    if rule.has_key("score") {
        let bounds: Result<Vec<f64>, _> =
            rule.get("score").to_tokens().iter().map(|bound| bound.parse()).collect();
        let Ok(&[low @ high] | &[low, high]) = bounds.as_deref() else {
            bail!("{}: `score` must be a number, or a list of two", rule.file);
        };
        // A package's score is that of its secret data.
        let scope = get_scope().filter(|scope| scope != "secret");
        expectations.push(Expectation::Score { scope, low: low - 1e-6, high: high + 1e-6 });
    }
    for (key, scoped_rule) in
        rule.iter_entries().filter(|(key, _)| !RULE_KEYS.contains(&key.as_str()))
    {
        if scoped_rule.value.is_object() {
            expectations.extend(read_expectations(&scoped_rule, Some(key), diagnostics)?);
        } else {
            diagnostics.push(format!("{}: ignoring the unknown key `{key}`", rule.file));
        }
    }
    Ok(expectations)
}

fn parse_verdicts(list: &Yaml) -> Result<Vec<Verdict>> {
    let parse_verdict = |code: String| {
        Verdict::from_code(&code)
            .with_context(|| format!("{}: `{code}` is not a verdict", list.file))
    };
    list.to_tokens().into_iter().map(parse_verdict).collect()
}
