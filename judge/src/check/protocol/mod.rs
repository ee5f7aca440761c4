//! The calling conventions and output formats of checkers, interactors and validators.
//!
//! Each protocol has one file that implements `CheckerProtocol`, and an arm in
//! `get_checker_protocol`. Ambiguous or malformed output is a judge error, never AC.

mod cargo_compete;
mod cms;
mod cph;
mod crash;
mod icpc;
mod interface;
mod jutge;
mod testlib;

#[cfg(test)]
mod tests;

pub use crash::has_crashed;
pub use interface::{CheckerFiles, CheckerOutput, CheckerProtocol};

use crate::model::{FailureReason, JuryError, JuryRole, Protocol, Termination, TestResult};
use interface::format_last_lines;

pub fn get_checker_protocol(protocol: &Protocol) -> &dyn CheckerProtocol {
    match protocol {
        Protocol::Testlib => &testlib::Testlib::Fraction,
        Protocol::Polygon { in_percent: true } => &testlib::Testlib::Percent,
        Protocol::Polygon { in_percent: false } => &testlib::Testlib::Points,
        Protocol::Cms => &cms::Cms,
        Protocol::Jutge(checker) => checker,
        Protocol::Icpc(score_files) => score_files,
        Protocol::Cph => &cph::Cph,
        Protocol::CargoCompete => &cargo_compete::CargoCompete,
    }
}

/// Parses the verdict of a checker or an interactor. A protocol violation gives JE.
pub fn parse_checker_output(
    protocol: &Protocol,
    role: JuryRole,
    output: &CheckerOutput,
) -> TestResult {
    let result = match output.execution.get_termination() {
        Termination::Exited(exit_code) => {
            get_checker_protocol(protocol).parse_verdict(exit_code, output)
        }
        other => Err(JuryError::Terminated(other)),
    };
    let stderr_tail =
        format_last_lines(&output.execution.stderr).or_else(|| format_last_lines(output.stdout));
    match result.and_then(|result| crash::check_for_crash(result, output)) {
        Ok(result) if !result.can_lose_points() => TestResult { reason: None, ..result },
        Ok(result) => TestResult {
            reason: result.reason.or(stderr_tail.map(FailureReason::JuryMessage)),
            ..result
        },
        Err(error) => {
            TestResult::from_judge_error(FailureReason::JuryError { role, error, stderr_tail })
        }
    }
}

/// The reason that a validator rejected its input, or `None` if the input is valid.
pub fn parse_validation_error(
    protocol: &Protocol,
    output: &CheckerOutput,
) -> Option<FailureReason> {
    let termination = output.execution.get_termination();
    let is_valid =
        termination == Termination::Exited(get_checker_protocol(protocol).get_valid_exit_code());
    if is_valid && !has_crashed(output.execution) {
        return None;
    }
    let (role, error) = (JuryRole::Validator, JuryError::Terminated(termination));
    let stderr_tail =
        format_last_lines(&output.execution.stderr).or_else(|| format_last_lines(output.stdout));
    Some(stderr_tail.map_or(
        FailureReason::JuryError { role, error, stderr_tail: None },
        FailureReason::JuryMessage,
    ))
}
