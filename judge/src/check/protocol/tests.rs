//! Each protocol's argument order, and its parsing of accepting, rejecting and malformed output.

use std::assert_matches;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use super::*;
use crate::model::{CheckerScore, JutgeChecker, ScoreFiles, Usage, Verdict};
use crate::process::Execution;

const JUTGE: Protocol = Protocol::Jutge(JutgeChecker { timeout: Duration::from_secs(1) });
const ICPC: Protocol =
    Protocol::Icpc(ScoreFiles { allowed: true, required: false, tolerated_on_rejection: false });

/// The simulated exit code, output and CPU time of a checker.
#[derive(Default)]
struct CheckerRun<'a> {
    exit_code: i32,
    stdout: &'a str,
    stderr: &'a str,
    /// The name and the content of a file in the feedback directory.
    feedback_file: Option<(&'a str, &'a str)>,
    cpu_time: Duration,
}

impl<'a> CheckerRun<'a> {
    fn from_exit_code(exit_code: i32) -> Self {
        Self { exit_code, ..Self::default() }
    }

    fn from_stdout(stdout: &'a str) -> Self {
        Self { stdout, ..Self::default() }
    }

    fn parse_result(&self, protocol: Protocol) -> TestResult {
        let directory = tempfile::tempdir().unwrap();
        if let Some((name, content)) = self.feedback_file {
            std::fs::write(directory.path().join(name), content).unwrap();
        }
        let execution = Execution {
            exit: Termination::Exited(self.exit_code),
            stop_reason: None,
            usage: Usage { cpu: self.cpu_time, ..Usage::default() },
            stderr: self.stderr.into(),
            stderr_size: self.stderr.len() as u64,
            insufficient_stack_size: None,
            was_suspended: false,
            file_accesses: None,
        };
        let output = CheckerOutput {
            execution: &execution,
            stdout: self.stdout.as_bytes(),
            feedback_directory: directory.path(),
            is_in_output: &|_| false,
        };
        parse_checker_output(&protocol, JuryRole::Checker, &output)
    }

    #[track_caller]
    fn assert_verdict(&self, protocol: Protocol, expected: Verdict) {
        assert_eq!(self.parse_result(protocol).verdict, expected);
    }

    #[track_caller]
    fn expect_error(&self, protocol: Protocol) -> JuryError {
        let result = self.parse_result(protocol);
        assert_eq!(result.verdict, Verdict::JudgeError);
        match result.reason {
            Some(FailureReason::JuryError { error, .. }) => error,
            other => panic!("expected a jury error, got {other:?}"),
        }
    }
}

fn get_file_args(protocol: Protocol) -> Vec<OsString> {
    get_checker_protocol(&protocol).get_file_args(&CheckerFiles {
        input: Path::new("input"),
        output: Path::new("output"),
        answer: Path::new("answer"),
        feedback_directory: Path::new("feedback"),
    })
}

#[test]
fn each_protocol_passes_files_in_its_documented_order() {
    assert_eq!(get_file_args(Protocol::Testlib), ["input", "output", "answer"]);
    assert_eq!(get_file_args(Protocol::Cms), ["input", "answer", "output"]);
    assert_eq!(get_file_args(ICPC), ["input", "answer", "feedback/"]);
    assert_eq!(get_file_args(JUTGE), ["input", "output", "answer"]);
    assert_eq!(get_file_args(Protocol::Cph), ["input", "output"]);
    // The first three arguments are `-c`, the script and `$0`.
    assert_eq!(get_file_args(Protocol::CargoCompete)[3..], ["input", "output", "answer"]);
}

#[test]
fn testlib_reads_the_verdict_from_the_exit_code() {
    CheckerRun::from_stdout("no errors found").assert_verdict(Protocol::Testlib, Verdict::Accepted);
    CheckerRun::from_exit_code(1).assert_verdict(Protocol::Testlib, Verdict::WrongAnswer);
    CheckerRun::from_exit_code(2).assert_verdict(Protocol::Testlib, Verdict::Presentation);
}

#[test]
fn testlib_scales_points_by_protocol_variant() {
    let run = CheckerRun { stderr: "points 0.5", ..CheckerRun::from_exit_code(7) };
    for (protocol, expected) in [
        (Protocol::Testlib, CheckerScore::Fraction(0.5)),
        (Protocol::Polygon { in_percent: true }, CheckerScore::Fraction(0.005)),
        (Protocol::Polygon { in_percent: false }, CheckerScore::Points(0.5)),
    ] {
        assert_eq!(run.parse_result(protocol).checker_score, Some(expected));
    }
}

#[test]
fn testlib_reports_malformed_output_and_crashes() {
    let get_error = |run: CheckerRun| run.expect_error(Protocol::Testlib);
    assert_matches!(get_error(CheckerRun::from_exit_code(3)), JuryError::ReportedFailure);
    assert_matches!(get_error(CheckerRun::from_exit_code(7)), JuryError::NoFraction);
    assert_matches!(get_error(CheckerRun::from_stdout("WA")), JuryError::Contradiction(_));
    let stderr = "Traceback (most recent call last):";
    let crash = CheckerRun { stderr, ..CheckerRun::from_exit_code(1) };
    assert_matches!(get_error(crash), JuryError::Crashed);
}

#[test]
fn cms_reads_the_fraction_from_stdout() {
    CheckerRun::from_stdout("1.0\n").assert_verdict(Protocol::Cms, Verdict::Accepted);
    CheckerRun::from_stdout("0\n").assert_verdict(Protocol::Cms, Verdict::WrongAnswer);
    let result = CheckerRun::from_stdout("0.25\n").parse_result(Protocol::Cms);
    assert_eq!(result.verdict, Verdict::Partial);
    assert_eq!(result.checker_score, Some(CheckerScore::Fraction(0.25)));
}

#[test]
fn cms_reports_malformed_output() {
    let get_error = |run: CheckerRun| run.expect_error(Protocol::Cms);
    assert_matches!(get_error(CheckerRun::from_stdout("ok")), JuryError::NoOutcome);
    assert_matches!(get_error(CheckerRun::from_stdout("1.5")), JuryError::FractionOutOfRange(_));
    let nonzero_exit = CheckerRun { exit_code: 1, ..CheckerRun::from_stdout("1") };
    assert_matches!(get_error(nonzero_exit), JuryError::Terminated(Termination::Exited(1)));
}

fn create_icpc_run(exit_code: i32, score: &str) -> CheckerRun<'_> {
    CheckerRun { exit_code, feedback_file: Some(("score.txt", score)), ..CheckerRun::default() }
}

#[test]
fn icpc_reads_the_exit_code_and_the_score_file() {
    CheckerRun::from_exit_code(42).assert_verdict(ICPC, Verdict::Accepted);
    CheckerRun::from_exit_code(43).assert_verdict(ICPC, Verdict::WrongAnswer);
    let result = create_icpc_run(42, "12.5\n").parse_result(ICPC);
    assert_eq!(result.checker_score, Some(CheckerScore::Points(12.5)));
}

#[test]
fn icpc_reports_invalid_exit_codes_and_scores() {
    let error = CheckerRun::from_exit_code(0).expect_error(ICPC);
    assert_matches!(error, JuryError::InvalidIcpcExitCode(0));
    assert_matches!(create_icpc_run(42, "nan").expect_error(ICPC), JuryError::NonNumericScore);
    assert_matches!(create_icpc_run(43, "1").expect_error(ICPC), JuryError::ScoredRejection);
    let unscored = Protocol::Icpc(ScoreFiles::default());
    assert_matches!(create_icpc_run(42, "1").expect_error(unscored), JuryError::UnexpectedScore);
}

#[test]
fn jutge_reads_stdout_and_ignores_the_exit_code() {
    let run = CheckerRun { exit_code: 1, ..CheckerRun::from_stdout("AC\n") };
    run.assert_verdict(JUTGE, Verdict::Accepted);
    CheckerRun::from_stdout("WA\n").assert_verdict(JUTGE, Verdict::WrongAnswer);
    CheckerRun::from_stdout("PE\n").assert_verdict(JUTGE, Verdict::Presentation);
}

#[test]
fn jutge_reports_malformed_output_and_timeouts() {
    assert_matches!(CheckerRun::from_stdout("OK").expect_error(JUTGE), JuryError::NoVerdict);
    let run = CheckerRun { cpu_time: Duration::from_secs(2), ..CheckerRun::from_stdout("AC") };
    assert_matches!(run.expect_error(JUTGE), JuryError::Terminated(Termination::TimedOut(_)));
}

#[test]
fn cph_rejects_on_any_nonzero_exit_code_except_after_a_crash() {
    CheckerRun::from_exit_code(0).assert_verdict(Protocol::Cph, Verdict::Accepted);
    CheckerRun::from_exit_code(127).assert_verdict(Protocol::Cph, Verdict::WrongAnswer);
    let stderr = "Traceback (most recent call last):";
    let crash = CheckerRun { stderr, ..CheckerRun::from_exit_code(1) };
    assert_matches!(crash.expect_error(Protocol::Cph), JuryError::Crashed);
}

#[test]
fn cargo_compete_distinguishes_rejections_from_shell_errors() {
    CheckerRun::from_exit_code(0).assert_verdict(Protocol::CargoCompete, Verdict::Accepted);
    CheckerRun::from_exit_code(125).assert_verdict(Protocol::CargoCompete, Verdict::WrongAnswer);
    let error = CheckerRun::from_exit_code(126).expect_error(Protocol::CargoCompete);
    assert_matches!(error, JuryError::Terminated(Termination::Exited(126)));
}
