//! JUnit XML output of `verify`, with one suite per problem and one case per check.

use std::io::{self, Write};

use super::messages::{format_disputed_answers, format_invalid_inputs, format_skipped_checks};
use crate::model::{Verdict, Verification, messages};
use crate::report::junit::{TestSuite, create_synthetic_case, write_suites};
use crate::util::text::{escape_control_chars, format_path};

pub fn write(out: &mut dyn Write, verifications: &[Verification]) -> io::Result<()> {
    write_suites(out, &verifications.iter().map(create_suite).collect::<Vec<_>>())
}

fn create_suite(verification: &Verification) -> TestSuite {
    let create_case = |name: &str, failure_verdict: Verdict, errors: Vec<String>| {
        let verdict = if errors.is_empty() { Verdict::Accepted } else { failure_verdict };
        create_synthetic_case(&verification.problem, name, verdict, &errors.join("\n"))
    };
    let mut cases =
        vec![create_case("(problem)", Verdict::JudgeError, verification.errors.clone())];
    if verification.validated_count.is_some() {
        cases.push(create_case(
            "(inputs)",
            Verdict::WrongAnswer,
            format_invalid_inputs(verification),
        ));
    }
    if verification.confirmed_count.is_some() {
        cases.push(create_case(
            "(answers)",
            Verdict::WrongAnswer,
            format_disputed_answers(verification),
        ));
    }
    if let Some(defect) = verification.find_accepted_garbage() {
        let message = format!("it accepts garbage on {}", defect.test);
        cases.push(create_case("(checker)", Verdict::WrongAnswer, vec![message]));
    }
    cases.extend(verification.solutions.iter().map(|(report, failure)| {
        create_case(
            &format_path(&report.solution),
            Verdict::WrongAnswer,
            failure.iter().map(messages::format_expectation_failure).collect(),
        )
    }));
    cases.extend(
        format_skipped_checks(verification)
            .into_iter()
            .map(|reason| create_case("(skipped)", Verdict::Skipped, vec![reason])),
    );
    TestSuite { name: escape_control_chars(&verification.problem), cases }
}
