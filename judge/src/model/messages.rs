//! Formats failure reasons and expectation failures. All report formats use these messages.

use super::{
    ActualResult, CheckerScoreMode, Expectation, ExpectationFailure, FailureReason, Hint,
    JuryError, JuryRole, Mismatch, Report, ScoreError, Signal, SystemError, Termination,
    TestResult, TextElement, Verdict, figures,
};
use crate::util::MIB;
use crate::util::text::{escape_control_chars, format_path, format_suggestion, truncate};

/// Formats the reason and hint of `result`. Returns `None` if it has no reason.
pub fn format_message(result: &TestResult) -> Option<String> {
    let hint =
        result.hint.as_deref().map(|hint| format!("; {}", format_hint(hint))).unwrap_or_default();
    result.reason.as_ref().map(|reason| format_reason(reason) + &hint)
}

fn format_hint(hint: &Hint) -> String {
    match hint {
        Hint::NearMiss { letter_case, tolerance } => {
            let case_difference =
                letter_case.then(|| ("letter case", "--ignore-case".to_owned(), "ignore_case"));
            let rounding_difference = tolerance
                .map(|bound| ("rounding", format!("--tolerance {bound:.0e}"), "tolerance"));
            let (mut differences, mut flags, mut keys) = (Vec::new(), Vec::new(), Vec::new());
            for (difference, flag, key) in case_difference.into_iter().chain(rounding_difference) {
                differences.push(difference);
                flags.push(flag);
                keys.push(format!("`{key}`"));
            }
            format!(
                "it differs only in {}: if the site allows that, use {} or set {}",
                differences.join(" and "),
                flags.join(" "),
                keys.join(" and ")
            )
        }
        Hint::WroteFile(name) => format!(
            "it wrote the file {name} and not stdout: if the site requires that, set `output_file` and `input_file`"
        ),
    }
}

pub fn format_reason(reason: &FailureReason) -> String {
    match reason {
        FailureReason::Mismatch { first, later: None } => format_mismatch(first),
        FailureReason::Mismatch { first, later: Some(later) } => {
            format!(
                "{}; and apart from spacing and case, {}",
                format_mismatch(first),
                format_mismatch(later)
            )
        }
        FailureReason::InvalidCharacter(byte) => {
            format!("the byte {byte:#04x} is not printable ASCII: Jutge's verdict is IC")
        }
        FailureReason::NoOutputFile(name) => format!("did not write {name}"),
        FailureReason::Crash { termination, error_line, location } => {
            let explanation = match (termination, error_line) {
                (Termination::Signal(Signal::SegmentationFault), _) => {
                    ": a bad memory access, or a stack overflow".into()
                }
                (Termination::Signal(Signal::ArithmeticError), _) => {
                    ": likely a division by zero".into()
                }
                (_, Some(line)) => {
                    format!(": {}", truncate(&escape_control_chars(line.trim()), 200))
                }
                (_, None) => String::new(),
            };
            let location =
                location.as_ref().map(|(file, line)| format!("{}:{line}: ", format_path(file)));
            location.unwrap_or_default() + &format_exit_status(*termination) + &explanation
        }
        FailureReason::StackOverflow(termination) => {
            format_exit_status(*termination) + ": likely a stack overflow"
        }
        FailureReason::Killed => "killed by SIGKILL: the machine may be out of memory".to_owned(),
        FailureReason::MemoryLimitExceeded(limit) => format!("used more than {} MiB", limit / MIB),
        FailureReason::HeapExhausted => "the heap is full".to_owned(),
        FailureReason::OutputLimitExceeded(limit) => {
            format!("wrote more than {} MiB", *limit as f64 / MIB as f64)
        }
        FailureReason::TimeLimitExceeded(limit) => {
            format!("used more than {} s of CPU time", limit.as_secs_f64())
        }
        FailureReason::IdleTimeout(wall) => {
            format!(
                "still running after {:.1} s, mostly idle: is it asleep or deadlocked?",
                wall.as_secs_f64()
            )
        }
        FailureReason::Deadlock => "both sides were waiting: is a flush missing?".to_owned(),
        FailureReason::BrokenPipe => "ended before it had read what the manager wrote".to_owned(),
        FailureReason::InteractorOverload => {
            "sent more than the interactor could answer in time: is it in an endless loop?"
                .to_owned()
        }
        FailureReason::NoExit => "did not exit after the interaction ended".to_owned(),
        FailureReason::JuryError { role, error, stderr_tail } => {
            let role = match role {
                JuryRole::Checker => "checker",
                JuryRole::Interactor => "interactor",
                JuryRole::Manager => "manager",
                JuryRole::Validator => "validator",
            };
            let is_already_quoted = matches!(error, JuryError::Contradiction(_));
            let stderr_tail = stderr_tail
                .as_ref()
                .filter(|_| !is_already_quoted)
                .map(|stderr_tail| format!(": {stderr_tail}"));
            format!("the {role} {}{}", format_jury_error(error), stderr_tail.unwrap_or_default())
        }
        FailureReason::ScoreError(error) => format_score_error(error),
        FailureReason::SystemError(error) => format_system_error(error),
        FailureReason::ModifiedDuringRun(file) => {
            format!("{} was saved while it was being judged; judge it again", format_path(file))
        }
        FailureReason::JuryMessage(text)
        | FailureReason::CompilerLog(text)
        | FailureReason::Unsupported(text)
        | FailureReason::Error(text) => text.clone(),
    }
}

/// Explains a failing verdict with a full score, which would otherwise look inconsistent.
pub fn describe_unscored_failure(report: &Report) -> Option<String> {
    let is_full_score =
        report.max_score.is_some_and(|maximum| maximum > 0.0 && report.score >= maximum);
    let failure =
        report.failures.first().filter(|_| is_full_score && report.verdict != Verdict::Accepted)?;
    Some(format!(
        "{} carries no points, but the solution fails it: the full score is not to be trusted",
        failure.label
    ))
}

/// Formats `termination` as a verb phrase, such as "exited with code 1".
pub fn describe_termination(termination: Termination) -> String {
    match termination {
        Termination::Exited(code) => format!("exited with code {code}"),
        Termination::Signal(signal) => format!("was killed by {signal}"),
        Termination::TimedOut(wall) => format!("was stopped after {:.0} s", wall.as_secs_f64()),
        Termination::OutOfMemory => "used too much memory".to_owned(),
        Termination::Stopped => "was stopped".to_owned(),
    }
}

/// Formats `failure` as "expected X, got Y".
pub fn format_expectation_failure(failure: &ExpectationFailure) -> String {
    let actual = match &failure.actual {
        ActualResult::Verdict(verdict) => verdict.to_string(),
        ActualResult::TestVerdict { verdict, test } => format!("{verdict} on {test}"),
        ActualResult::Score { score, max_score } => figures::format_score(*score, *max_score),
        ActualResult::Time { time, .. } => figures::format_time(*time),
        ActualResult::NoSuchScope { groups } => {
            format!(
                "no such group{}",
                format_suggestion(
                    failure
                        .expectation
                        .as_ref()
                        .and_then(Expectation::get_scope)
                        .unwrap_or_default(),
                    groups
                )
            )
        }
    };
    let bound = match failure.actual {
        ActualResult::Time { bound, .. } => figures::format_time(bound),
        _ => "the limit".to_owned(),
    };
    let format_alternatives = |verdicts: &[Verdict]| {
        verdicts.iter().map(|verdict| verdict.as_code()).collect::<Vec<_>>().join(" or ")
    };
    let Some(expectation) = &failure.expectation else {
        return format!("expected it to run, got {actual}");
    };
    let expected = match expectation {
        Expectation::Verdict { verdict, .. } => verdict.to_string(),
        // An exact score is stored as a range with a small tolerance.
        Expectation::Score { low, high, .. } if high - low < 0.021 => {
            format!("{} points", figures::format_points(((low + high) * 500.0).round() / 1000.0))
        }
        Expectation::Score { low, high, .. } => {
            format!(
                "{} to {} points",
                figures::format_points(low + 1e-6),
                figures::format_points(*high)
            )
        }
        Expectation::Permitted { verdicts, .. } => {
            format!("only {}", format_alternatives(verdicts))
        }
        Expectation::Required { verdicts, .. } => format!("some {}", format_alternatives(verdicts)),
        Expectation::JudgeMessage { text, .. } => {
            format!("`{}` in a judgemessage.txt", escape_control_chars(text))
        }
        Expectation::ScorerVerdict(verdict) => format!("the grader's {verdict}"),
        Expectation::FullScore => "the full score".to_owned(),
        Expectation::AllAccepted { is_expected: true, .. } => "the full score".to_owned(),
        Expectation::AllAccepted { is_expected: false, .. } => {
            "less than the full score".to_owned()
        }
        Expectation::NotFullyAccepted => "a failure".to_owned(),
        Expectation::Fast { .. } => format!("at most {bound}"),
        Expectation::Slow { .. } => format!("at least {bound}"),
    };
    let scope_suffix =
        expectation.get_scope().map(|scope| format!(" in {scope}")).unwrap_or_default();
    format!("expected {expected}{scope_suffix}, got {actual}")
}

fn format_mismatch(Mismatch { line, token, expected, actual }: &Mismatch) -> String {
    let format_element = |element: &TextElement| match element {
        TextElement::Token(token) => format!("\"{}\"", truncate(&escape_control_chars(token), 40)),
        TextElement::Whitespace(b' ') => "a space".to_owned(),
        TextElement::Whitespace(b'\t') => "a tab".to_owned(),
        TextElement::Whitespace(b'\r') => "a carriage return".to_owned(),
        TextElement::Whitespace(other) => format!("\"{}\"", escape_control_chars([*other])),
        TextElement::EndOfLine => "the end of the line".to_owned(),
        TextElement::EndOfOutput => "the end of the output".to_owned(),
    };
    format!(
        "line {line}, token {token}: expected {}, got {}",
        format_element(expected),
        format_element(actual)
    )
}

fn format_exit_status(termination: Termination) -> String {
    match termination {
        Termination::Exited(code) => format!("exit code {code}"),
        other => describe_termination(other).trim_start_matches("was ").to_owned(),
    }
}

fn format_jury_error(error: &JuryError) -> String {
    let message = match error {
        JuryError::Terminated(termination) => return describe_termination(*termination),
        JuryError::InvalidIcpcExitCode(code) => {
            return format!("exited with code {code}, not 42 or 43");
        }
        JuryError::FractionOutOfRange(value) => {
            return format!("gave the fraction {value}, which is not from 0 to 1");
        }
        JuryError::Contradiction(line) => {
            let line = truncate(&escape_control_chars(line), 80);
            return format!(
                "exited with 0, which in testlib's protocol accepts, but printed `{line}`"
            );
        }
        JuryError::Crashed => "crashed",
        JuryError::ReportedFailure => "failed",
        JuryError::UnscaledScore => "used `_pc`, whose score has no scale here; use `quitp`",
        JuryError::NoFraction => "gave no `points X` with X from 0 to 1",
        JuryError::NoOutcome => "printed no number from 0 to 1",
        JuryError::NoVerdict => "printed no verdict, such as AC or WA",
        JuryError::PassAfterRejection => "rejected the output, but asked for another pass",
        JuryError::TooManyPasses(limit) => return format!("asked for more than {limit} passes"),
        JuryError::NoScore => "wrote no score.txt",
        JuryError::UnexpectedScore => "wrote a score, but the problem takes none",
        JuryError::ScoredRejection => "scored an output that it rejected",
        JuryError::ConflictingScores => "wrote both a score and a multiplier",
        JuryError::NonNumericScore => "wrote a score that is not a number",
    };
    message.to_owned()
}

fn format_score_error(error: &ScoreError) -> String {
    let format_prefix = |group: &str| {
        format!("cannot score {}", if group.is_empty() { "the total" } else { group })
    };
    match error {
        ScoreError::UnexpectedFraction => {
            "the checker gave a multiplier, which this problem does not take".to_owned()
        }
        ScoreError::ScoreInPassFailGroup => {
            "the checker scored a test of a pass-fail group".to_owned()
        }
        ScoreError::CheckerScoreModeViolation(mode) => {
            let requirement = match mode {
                CheckerScoreMode::Points => "a score.txt",
                CheckerScoreMode::Fraction => "a score_multiplier.txt",
                CheckerScoreMode::Forbidden | CheckerScoreMode::Ignored => "no score",
            };
            format!("the group's `score_mode` requires {requirement} from the checker")
        }
        ScoreError::PointsOutOfRange(points) => {
            format!("the checker's score, {points}, is outside what the test is worth")
        }
        ScoreError::UnboundedTestWithoutScore => {
            "a test with no maximum score needs a score from the checker".to_owned()
        }
        ScoreError::AboveMaximum { group, score, maximum } => {
            format!("{}: the score {score} is above the maximum of {maximum}", format_prefix(group))
        }
        ScoreError::ScorerFailed { group, error } => {
            format!("{}: the grader failed: {error}", format_prefix(group))
        }
    }
}

fn format_system_error(error: &SystemError) -> String {
    match error {
        SystemError::DiskFull(directory) => {
            format!("the disk that contains {} is full", format_path(directory))
        }
        SystemError::OutOfMemory => {
            "the machine ran out of memory, and killed the program".to_owned()
        }
        SystemError::StackLimitTooLow(size) => format!(
            "the program overflowed the stack of {} MiB that this system's hard limit allows (`ulimit -Hs`); \
             online it would have the whole memory limit",
            size / MIB
        ),
        SystemError::AddressSpaceLimitTooLow(size) => {
            format!(
                "the program failed under this system's hard limit of {} MiB of memory (`ulimit -Hv`)",
                size / MIB
            )
        }
    }
}
