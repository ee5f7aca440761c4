//! JSON Lines output with one object per verified problem. `docs/reports.md` specifies the schema.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::messages::format_skipped_checks;
use crate::model::{CheckerDefect, ProbeOutput, TestReport, TimedTest, Verification, messages};
use crate::report::json::{Run, convert_report, to_milliseconds};
use crate::util::text::shorten_path;

#[derive(Serialize)]
struct VerificationJson<'a> {
    #[serde(rename = "version")]
    version: u32,
    #[serde(rename = "problem")]
    problem: &'a str,
    #[serde(rename = "passed")]
    passed: bool,
    #[serde(rename = "errors")]
    errors: &'a [String],
    #[serde(rename = "validated_inputs")]
    validated_count: Option<usize>,
    #[serde(rename = "invalid_inputs")]
    invalid_inputs: Vec<InvalidInputJson<'a>>,
    #[serde(rename = "confirmed_answers")]
    confirmed_count: Option<usize>,
    #[serde(rename = "disputed_answers")]
    brute_mismatches: Vec<BruteMismatchJson<'a>>,
    #[serde(rename = "solutions")]
    solutions: Vec<SolutionJson<'a>>,
    #[serde(rename = "skipped")]
    skipped_checks: Vec<String>,
    #[serde(rename = "reused")]
    reused_count: usize,
    #[serde(rename = "slowest_accepted")]
    slowest_accepted: Option<TimedTestJson<'a>>,
    #[serde(rename = "fastest_too_slow")]
    fastest_too_slow: Option<TimedTestJson<'a>>,
    #[serde(rename = "duplicates")]
    duplicates: &'a [Vec<String>],
    #[serde(rename = "caught_once")]
    single_test_failures: Vec<SingleTestFailureJson<'a>>,
    #[serde(rename = "checker_flaws")]
    checker_defects: Vec<CheckerDefectJson<'a>>,
}

#[derive(Serialize)]
struct InvalidInputJson<'a> {
    #[serde(rename = "file")]
    file: Cow<'a, str>,
    #[serde(rename = "message")]
    message: String,
}

#[derive(Serialize)]
struct BruteMismatchJson<'a> {
    #[serde(rename = "test")]
    test: &'a str,
    #[serde(rename = "verdict")]
    verdict: &'static str,
    #[serde(rename = "message")]
    message: Option<String>,
}

#[derive(Serialize)]
struct SolutionJson<'a> {
    #[serde(rename = "mismatch")]
    mismatch: Option<String>,
    #[serde(rename = "run")]
    run: Run<'a>,
}

#[derive(Serialize)]
struct TimedTestJson<'a> {
    #[serde(rename = "solution")]
    solution: Cow<'a, str>,
    #[serde(rename = "test")]
    test: &'a str,
    #[serde(rename = "time_ms")]
    time_ms: f64,
    #[serde(rename = "limit_ms")]
    limit_ms: f64,
    #[serde(rename = "stopped")]
    was_stopped: bool,
}

#[derive(Serialize)]
struct SingleTestFailureJson<'a> {
    #[serde(rename = "solution")]
    solution: Cow<'a, str>,
    #[serde(rename = "test")]
    test: &'a str,
}

#[derive(Serialize)]
struct CheckerDefectJson<'a> {
    #[serde(rename = "test")]
    test: &'a str,
    #[serde(rename = "output")]
    output: ProbeOutput,
    #[serde(rename = "verdict")]
    verdict: &'static str,
    #[serde(rename = "message")]
    message: Option<String>,
}

pub fn write(out: &mut dyn Write, verification: &Verification) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &convert_verification(verification))?;
    writeln!(out)
}

fn convert_verification(verification: &Verification) -> VerificationJson<'_> {
    let audit = &verification.audit;
    let invalid_inputs = verification.invalid_inputs.iter().map(|(file, reason)| {
        InvalidInputJson { file: convert_path(file), message: messages::format_reason(reason) }
    });
    let solutions = verification.solutions.iter().map(|(report, failure)| SolutionJson {
        mismatch: failure.as_ref().map(messages::format_expectation_failure),
        run: convert_report(report),
    });
    let single_test_failures = audit
        .single_test_failures
        .iter()
        .map(|(solution, test)| SingleTestFailureJson { solution: convert_path(solution), test });
    VerificationJson {
        version: 1,
        problem: &verification.problem,
        passed: verification.is_successful() && verification.errors.is_empty(),
        errors: &verification.errors,
        validated_count: verification.validated_count,
        invalid_inputs: invalid_inputs.collect(),
        confirmed_count: verification.confirmed_count,
        brute_mismatches: verification.brute_mismatches.iter().map(convert_mismatch).collect(),
        solutions: solutions.collect(),
        skipped_checks: format_skipped_checks(verification),
        reused_count: verification.reused_count,
        slowest_accepted: audit.slowest_accepted.as_ref().map(convert_timed_test),
        fastest_too_slow: audit.fastest_too_slow.as_ref().map(convert_timed_test),
        duplicates: &audit.duplicates,
        single_test_failures: single_test_failures.collect(),
        checker_defects: audit.checker_defects.iter().map(convert_checker_defect).collect(),
    }
}

fn convert_mismatch(TestReport { test, result }: &TestReport) -> BruteMismatchJson<'_> {
    BruteMismatchJson {
        test: &test.label,
        verdict: result.verdict.as_code(),
        message: messages::format_message(result),
    }
}

fn convert_timed_test(test: &TimedTest) -> TimedTestJson<'_> {
    TimedTestJson {
        solution: convert_path(&test.solution),
        test: &test.test,
        time_ms: to_milliseconds(test.time),
        limit_ms: to_milliseconds(test.limit),
        was_stopped: test.was_stopped,
    }
}

fn convert_checker_defect(defect: &CheckerDefect) -> CheckerDefectJson<'_> {
    CheckerDefectJson {
        test: &defect.test,
        output: defect.output,
        verdict: defect.result.verdict.as_code(),
        message: messages::format_message(&defect.result),
    }
}

fn convert_path(path: &Path) -> Cow<'_, str> {
    shorten_path(path).to_string_lossy()
}
