//! The ICPC protocol: `checker INPUT ANSWER FEEDBACK/ < OUTPUT`, which exits with 42 or 43 and may
//! write a message and a score to the feedback directory.

use std::ffi::OsString;

use super::interface::{CheckerFiles, CheckerOutput, CheckerProtocol, format_last_lines};
use crate::model::{
    CheckerScore, FailureReason, JuryError, ScoreFiles, TestResult, ValidatorArguments, Verdict,
};
use crate::util::text::clean;

const ACCEPTED: i32 = 42;
const REJECTED: i32 = 43;
const MAX_JUDGE_MESSAGE_SIZE: u64 = 64 << 10;

impl CheckerProtocol for ScoreFiles {
    fn get_file_args(&self, files: &CheckerFiles) -> Vec<OsString> {
        vec![files.input.into(), files.answer.into(), files.feedback_directory.join("").into()]
    }

    fn parse_verdict(
        &self,
        exit_code: i32,
        output: &CheckerOutput,
    ) -> Result<TestResult, JuryError> {
        let read_file = |name: &str, max_size: u64| {
            let file = Some(output.feedback_directory.join(name)).filter(|file| file.is_file())?;
            clean::read_prefix(&file, max_size).ok()
        };
        let read_short_file = |name: &str| read_file(name, 4096);
        let parse_number = |text: Vec<u8>| {
            let parsed = String::from_utf8_lossy(&text).trim().parse::<f64>().ok();
            parsed.filter(|number| number.is_finite()).ok_or(JuryError::NonNumericScore)
        };
        let result = match (
            exit_code,
            read_short_file("score.txt"),
            read_short_file("score_multiplier.txt"),
        ) {
            (REJECTED, score, None) if score.is_none() || self.tolerated_on_rejection => {
                TestResult::new(Verdict::WrongAnswer)
            }
            (REJECTED, ..) => return Err(JuryError::ScoredRejection),
            (ACCEPTED, None, None) if self.required => return Err(JuryError::NoScore),
            (ACCEPTED, None, None) => TestResult::new(Verdict::Accepted),
            (ACCEPTED, ..) if !self.allowed => return Err(JuryError::UnexpectedScore),
            (ACCEPTED, Some(_), Some(_)) => return Err(JuryError::ConflictingScores),
            (ACCEPTED, Some(score), None) => TestResult {
                checker_score: Some(CheckerScore::Points(parse_number(score)?)),
                ..TestResult::new(Verdict::Accepted)
            },
            (ACCEPTED, None, Some(multiplier)) => match parse_number(multiplier)? {
                fraction @ 0.0..=1.0 => TestResult::with_fraction(fraction),
                other => return Err(JuryError::FractionOutOfRange(other)),
            },
            (other, ..) => return Err(JuryError::InvalidIcpcExitCode(other)),
        };
        let message = ["judgemessage.txt", "teammessage.txt"]
            .iter()
            .find_map(|name| format_last_lines(&read_short_file(name)?));
        let judge_message = read_file("judgemessage.txt", MAX_JUDGE_MESSAGE_SIZE)
            .map(|text| String::from_utf8_lossy(&text).into());
        Ok(TestResult { reason: message.map(FailureReason::JuryMessage), judge_message, ..result })
    }

    fn get_validator_args(&self, name: &str, _: &str, args: &ValidatorArguments) -> Vec<String> {
        args.by_name.get(name).into_iter().flatten().chain(&args.common).cloned().collect()
    }

    fn get_valid_exit_code(&self) -> i32 {
        ACCEPTED
    }
}
