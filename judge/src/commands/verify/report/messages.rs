//! The messages of `verify` that all report formats share.

use std::path::Path;

use crate::model::{
    CheckerDefect, ProbeOutput, SkippedCheck, TestReport, TimedTest, Verdict, Verification,
    figures, messages,
};
use crate::report::solutions_table::get_solution_names;
use crate::util::text::{format_path, pluralize, truncate_list};

/// The maximum number of listed invalid inputs, and separately of disputed answers.
const MAX_FINDINGS: usize = 20;
/// The maximum number of listed items per audit topic.
const MAX_AUDIT_ITEMS: usize = 4;

pub fn format_findings(verification: &Verification) -> Vec<String> {
    let skipped =
        format_skipped_checks(verification).into_iter().map(|reason| format!("skipped: {reason}"));
    let findings = [format_invalid_inputs(verification), format_disputed_answers(verification)]
        .map(|lines| lines.into_iter().take(MAX_FINDINGS));
    findings.into_iter().flatten().chain(skipped).collect()
}

pub fn format_invalid_inputs(verification: &Verification) -> Vec<String> {
    let invalid = verification.invalid_inputs.iter();
    invalid
        .map(|(file, reason)| {
            format!("{} is invalid: {}", format_path(file), messages::format_reason(reason))
        })
        .collect()
}

pub fn format_disputed_answers(verification: &Verification) -> Vec<String> {
    let format_line = |TestReport { test, result }: &TestReport| {
        format!(
            "brute gets {} on {}: {}",
            result.verdict,
            test.label,
            messages::format_message(result).unwrap_or_default()
        )
    };
    verification.brute_mismatches.iter().map(format_line).collect()
}

pub fn format_skipped_checks(verification: &Verification) -> Vec<String> {
    let (mut reasons, mut too_large_count) = (Vec::new(), 0);
    for check in &verification.skipped_checks {
        match check {
            SkippedCheck::Program(reason) => reasons.push(messages::format_reason(reason)),
            SkippedCheck::Solution(file) => {
                reasons.push(format!("{} has no expected result", format_path(file)))
            }
            SkippedCheck::Answer(test) if test.result.verdict == Verdict::Skipped => {
                too_large_count += 1
            }
            SkippedCheck::Answer(test) => reasons.push(format!(
                "the answer to {}: brute {}",
                test.test.label,
                messages::format_message(&test.result).unwrap_or_default()
            )),
        }
    }
    if too_large_count > 0 {
        reasons
            .push(format!("brute was not tried on {}", pluralize(too_large_count, "larger input")));
    }
    reasons
}

pub fn format_audit(verification: &Verification) -> Vec<String> {
    let reports: Vec<_> = verification.iter_reports().collect();
    let names = get_solution_names(&reports);
    let format_name = |solution: &Path| {
        let position = reports.iter().position(|report| report.solution == solution);
        format_path(position.map_or(solution, |index| names[index]))
    };
    let format_timing =
        |description: &str, TimedTest { solution, test, time, limit, was_stopped }: &TimedTest| {
            let time_prefix = if *was_stopped { "over " } else { "" };
            format!(
                "time: the {description}, {}, takes {time_prefix}{} on {test}, {:.0}% of the limit",
                format_name(solution),
                figures::format_time(*time),
                100.0 * time.div_duration_f64(*limit)
            )
        };
    let audit = &verification.audit;
    let mut lines: Vec<_> =
        audit.slowest_accepted.iter().map(|test| format_timing("slowest accepted", test)).collect();
    lines.extend(audit.fastest_too_slow.iter().map(|test| format_timing("fastest too slow", test)));
    if let (Some(fast), Some(slow)) = (&audit.slowest_accepted, &audit.fastest_too_slow) {
        // `low` is rounded up and `high` down, so that both are valid time limits.
        let (low, high) = (
            (fast.time.as_secs_f64() * 100.0).ceil() / 100.0,
            (slow.time.as_secs_f64() * 100.0).floor() / 100.0,
        );
        let limit_prefix = if slow.was_stopped { "at least " } else { "" };
        lines.push(if fast.was_stopped {
            "time: no limit is known to part them, as an accepted solution was stopped".to_owned()
        } else if low <= high {
            format!("time: any limit from {low} s to {limit_prefix}{high} s parts them")
        } else {
            "time: no limit parts them".to_owned()
        });
    }
    let duplicates = audit.duplicates.iter().map(|labels| {
        format!(
            "the same input is in {}",
            truncate_list(labels.clone(), MAX_AUDIT_ITEMS).join(", ")
        )
    });
    let single_test_failures = audit
        .single_test_failures
        .iter()
        .map(|(solution, test)| format!("only {test} catches {}", format_name(solution)));
    for (topic, items) in [
        ("duplicates", duplicates.collect()),
        ("weak tests", single_test_failures.collect()),
        ("checker", format_checker_defects(&audit.checker_defects)),
    ] {
        lines.extend(
            truncate_list(items, MAX_AUDIT_ITEMS)
                .into_iter()
                .map(|line| format!("{topic}: {line}")),
        );
    }
    lines
}

/// One line for each `ProbeOutput` that revealed a defect.
fn format_checker_defects(defects: &[CheckerDefect]) -> Vec<String> {
    let format_line = |output: ProbeOutput| {
        let mut matching_defects = defects.iter().filter(|defect| defect.output == output);
        let (CheckerDefect { test, result, .. }, other_count) =
            (matching_defects.next()?, matching_defects.count());
        let verb = match result.verdict {
            Verdict::JudgeError => "fails on",
            verdict if verdict.is_passing() => "accepts",
            _ => "rejects",
        };
        let output_name = match output {
            ProbeOutput::Answer => "the answer",
            ProbeOutput::Empty => "an empty output",
            ProbeOutput::Garbage => "rubbish",
        };
        let suffix =
            if other_count > 0 { format!(" and {other_count} more") } else { String::new() };
        let message = messages::format_message(result)
            .map(|message| format!(": {message}"))
            .unwrap_or_default();
        Some(format!("it {verb} {output_name} on {test}{suffix}{message}"))
    };
    [ProbeOutput::Answer, ProbeOutput::Empty, ProbeOutput::Garbage]
        .into_iter()
        .filter_map(format_line)
        .collect()
}

pub fn format_summary(verification: &Verification) -> String {
    let inputs = match (verification.validated_count, verification.invalid_inputs.len()) {
        (None, _) => "inputs not validated".to_owned(),
        (Some(count), 0) => format!("{} valid", pluralize(count, "input")),
        (_, invalid) => format!("{} invalid", pluralize(invalid, "input")),
    };
    let answers = match (verification.confirmed_count, verification.brute_mismatches.len()) {
        (None, _) => String::new(),
        (Some(count), 0) => format!(", {} confirmed by brute", pluralize(count, "answer")),
        (_, disputed) => format!(", {} disputed by brute", pluralize(disputed, "answer")),
    };
    let checker = if verification.find_accepted_garbage().is_some() {
        ", the checker accepts garbage"
    } else {
        ""
    };
    let (solution_count, mismatch_count) =
        (verification.solutions.len(), verification.count_mismatches());
    let reused = match verification.reused_count {
        0 => String::new(),
        count => format!("; {} reused", pluralize(count, "earlier result")),
    };
    format!(
        "{}: {inputs}{answers}{checker}, {} of {} as expected{reused}",
        verification.problem,
        solution_count - mismatch_count,
        pluralize(solution_count, "solution")
    )
}
