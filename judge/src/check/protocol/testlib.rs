//! testlib's protocol: `checker INPUT OUTPUT ANSWER`, with the verdict in the exit code.

use std::ffi::OsString;

use super::interface::{CheckerFiles, CheckerOutput, CheckerProtocol};
use crate::model::{
    CheckerScore, JuryError, Termination, TestResult, UNGROUPED, ValidatorArguments, Verdict,
};
use crate::process::Execution;

const FAIL_EXIT_CODE: i32 = 3;
const POINTS_EXIT_CODE: i32 = 7;
/// The first words of a rejection on stdout, from checkers of protocols that always exit with 0.
const STDOUT_REJECTION_WORDS: [&str; 14] = [
    "wa",
    "pe",
    "no",
    "wrong",
    "incorrect",
    "rejected",
    "false",
    "fail",
    "failed",
    "invalid",
    "presentation",
    "partial",
    "partially",
    "points",
];
/// The stderr prefixes with which testlib and CMS checkers report a result other than AC.
const STDERR_REJECTION_PREFIXES: [&str; 4] =
    ["wrong answer", "wrong output format", "translate:", "FAIL "];

/// The unit of the argument of `quitp`.
pub enum Testlib {
    Fraction,
    Percent,
    Points,
}

impl CheckerProtocol for Testlib {
    fn get_file_args(&self, files: &CheckerFiles) -> Vec<OsString> {
        vec![files.input.into(), files.output.into(), files.answer.into()]
    }

    fn parse_verdict(
        &self,
        exit_code: i32,
        output: &CheckerOutput,
    ) -> Result<TestResult, JuryError> {
        let stderr = String::from_utf8_lossy(&output.execution.stderr);
        // `_pc(n)` exits with n itself, so its exit code looks like any other verdict's.
        if stderr.lines().any(|line| line.starts_with("partially correct (")) {
            return Err(JuryError::UnscaledScore);
        }
        let verdict = match exit_code {
            0 => match find_contradiction(&String::from_utf8_lossy(output.stdout), &stderr) {
                Some(line) => return Err(JuryError::Contradiction(line)),
                None => Verdict::Accepted,
            },
            1 => Verdict::WrongAnswer,
            2 | 4 | 8 => Verdict::Presentation,
            FAIL_EXIT_CODE => return Err(JuryError::ReportedFailure),
            POINTS_EXIT_CODE => return parse_points(&stderr, self),
            other => return Err(JuryError::Terminated(Termination::Exited(other))),
        };
        Ok(TestResult::new(verdict))
    }

    /// After an early exit of the solution, a testlib interactor reports PE, and a simpler one
    /// crashes on EOF. Neither is a judge error.
    fn is_error_after_early_exit(&self, interactor: &Execution) -> bool {
        interactor.exit == Termination::Exited(FAIL_EXIT_CODE) || interactor.stop_reason.is_some()
    }

    fn get_validator_args(&self, _: &str, group: &str, _: &ValidatorArguments) -> Vec<String> {
        vec!["--group".to_owned(), if group == UNGROUPED { "" } else { group }.to_owned()]
    }
}

/// Finds a line of output that contradicts exit code 0: a score or a rejection message.
fn find_contradiction(stdout: &str, stderr: &str) -> Option<String> {
    let mut lines = stdout.lines().map(str::trim).filter(|line| !line.is_empty());
    let score = lines.clone().next().filter(|line| line.parse::<f64>().is_ok());
    let is_rejection = |line: &&str| {
        let first_word =
            line.split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
        // "No" also begins sentences such as "no errors found".
        let is_unambiguous =
            first_word.len() == line.len() || !first_word.eq_ignore_ascii_case("no");
        is_unambiguous
            && STDOUT_REJECTION_WORDS.iter().any(|word| first_word.eq_ignore_ascii_case(word))
    };
    let find_stderr_rejection = || {
        stderr
            .lines()
            .find(|line| STDERR_REJECTION_PREFIXES.iter().any(|prefix| line.starts_with(prefix)))
    };
    score.or_else(|| lines.find(is_rejection)).or_else(find_stderr_rejection).map(str::to_owned)
}

fn parse_points(stderr: &str, scale: &Testlib) -> Result<TestResult, JuryError> {
    let points_token =
        stderr.lines().find_map(|line| line.strip_prefix("points ")?.split_whitespace().next());
    let divisor = if matches!(scale, Testlib::Percent) { 100.0 } else { 1.0 };
    match points_token
        .and_then(|points_token| points_token.parse::<f64>().ok())
        .map(|number| number / divisor)
    {
        Some(0.0) => Ok(TestResult::new(Verdict::WrongAnswer)),
        Some(points @ 0.0..=1e6) if matches!(scale, Testlib::Points) => Ok(TestResult {
            checker_score: Some(CheckerScore::Points(points)),
            ..TestResult::new(Verdict::Accepted)
        }),
        Some(fraction @ 0.0..=1.0) => Ok(TestResult::with_fraction(fraction)),
        _ => Err(JuryError::NoFraction),
    }
}
