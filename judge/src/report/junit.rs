//! JUnit XML output with one suite per report and one case per test.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::text;
use crate::model::{ProblemOutcome, Report, Verdict, messages};
use crate::util::text::{escape_control_chars, escape_lines, format_path};

pub struct TestSuite {
    pub name: String,
    pub cases: Vec<TestCase>,
}

pub struct TestCase {
    class_name: String,
    name: String,
    seconds: f64,
    verdict: Verdict,
    message: String,
    details: String,
}

pub fn write(out: &mut dyn Write, outcomes: &[ProblemOutcome]) -> io::Result<()> {
    write_suites(out, &outcomes.iter().flat_map(create_suites).collect::<Vec<_>>())
}

pub fn write_suites(out: &mut dyn Write, suites: &[TestSuite]) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;

    let mut root = xml.create_element("testsuites");
    for (key, value) in compute_totals(suites.iter().flat_map(|suite| &suite.cases)) {
        root = root.with_attribute((key, &*value));
    }
    root.write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))?;
    writeln!(xml.into_inner())
}

fn write_suite(
    xml: &mut Writer<impl Write>,
    TestSuite { name, cases }: &TestSuite,
) -> io::Result<()> {
    let totals = compute_totals(cases.iter());
    let element = xml.create_element("testsuite").with_attribute(("name", &**name));
    element
        .with_attributes(totals.iter().map(|(key, value)| (*key, &**value)))
        .write_inner_content(|xml| {
            for case in cases {
                let seconds = format!("{:.6}", case.seconds);
                let element = xml.create_element("testcase").with_attributes([
                    ("classname", &*case.class_name),
                    ("name", &case.name),
                    ("time", &seconds),
                ]);
                let Some(element_name) = get_element_name(case.verdict) else {
                    element.write_empty()?;
                    continue;
                };
                element.write_inner_content(|xml| {
                    let mut element = xml.create_element(element_name);
                    if case.verdict != Verdict::Skipped {
                        element = element.with_attributes([
                            ("type", case.verdict.as_code()),
                            ("message", &case.message),
                        ]);
                    }
                    element.write_text_content(BytesText::new(&case.details)).map(drop)
                })?;
            }
            Ok(())
        })?;
    Ok(())
}

fn get_element_name(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Accepted => None,
        Verdict::Skipped => Some("skipped"),
        Verdict::JudgeError => Some("error"),
        _ => Some("failure"),
    }
}

fn compute_totals<'a>(
    cases: impl Iterator<Item = &'a TestCase> + Clone,
) -> [(&'static str, String); 5] {
    let count_elements = |element_name: &str| {
        cases
            .clone()
            .filter(|case| get_element_name(case.verdict) == Some(element_name))
            .count()
            .to_string()
    };
    [
        ("tests", cases.clone().count().to_string()),
        ("failures", count_elements("failure")),
        ("errors", count_elements("error")),
        ("skipped", count_elements("skipped")),
        ("time", format!("{:.6}", cases.clone().map(|case| case.seconds).sum::<f64>())),
    ]
}

fn create_suites(outcome: &ProblemOutcome) -> Vec<TestSuite> {
    let create_suite = |report: &Report| TestSuite {
        name: format!(
            "{} {}",
            escape_control_chars(&report.problem),
            format_path(&report.solution)
        ),
        cases: create_cases(report),
    };
    match outcome {
        ProblemOutcome::Judged(reports) => reports.iter().map(create_suite).collect(),
        ProblemOutcome::Failed { problem, error } => {
            vec![TestSuite {
                name: escape_control_chars(problem),
                cases: vec![create_synthetic_case(
                    problem,
                    "(problem)",
                    Verdict::JudgeError,
                    error,
                )],
            }]
        }
    }
}

/// A case for a result that belongs to no test. Without it, a compile error would produce only
/// skipped cases, which CI treats as success.
pub fn create_synthetic_case(
    problem: &str,
    name: &str,
    verdict: Verdict,
    details: &str,
) -> TestCase {
    let (class_name, name, details) =
        (escape_control_chars(problem), escape_control_chars(name), escape_lines(details));
    TestCase { class_name, name, seconds: 0.0, verdict, message: verdict.to_string(), details }
}

fn create_cases(report: &Report) -> Vec<TestCase> {
    let mut cases = Vec::new();
    let has_test_with_verdict =
        report.iter_tests().any(|test| test.result.verdict == report.verdict);
    if !has_test_with_verdict && report.verdict != Verdict::Accepted {
        let details = report.reason.as_ref().map(messages::format_reason).unwrap_or_default();
        cases.push(create_synthetic_case(&report.problem, "(solution)", report.verdict, &details));
    }
    for group in &report.groups {
        cases.extend(group.tests.iter().map(|test| {
            let failure = report.failures.iter().find(|failure| failure.label == test.test.label);
            TestCase {
                class_name: escape_control_chars(format!("{}.{}", report.problem, group.name)),
                name: escape_control_chars(test.test.get_relative_name(&group.name)),
                seconds: test.result.usage.cpu.as_secs_f64(),
                verdict: test.result.verdict,
                message: escape_control_chars(
                    messages::format_message(&test.result)
                        .unwrap_or(test.result.verdict.to_string()),
                ),
                details: failure
                    .map(|failure| {
                        anstream::adapter::strip_str(&text::format_failure(failure)).to_string()
                    })
                    .unwrap_or_default(),
            }
        }));
    }
    cases
}
