//! The data types that the other modules share. They are independent of the package format, and
//! perform no file I/O.

mod comparison;
mod expectation;
mod failure_reason;
pub mod figures;
mod gradebook;
mod group;
mod ids;
mod limits;
pub mod messages;
mod problem;
mod programs;
mod report;
mod result;
mod signal;
mod submission_rules;
mod task;
mod test;
mod verdict;
mod verification;

pub use comparison::{
    Comparison, Difference, Excerpt, JutgeComparison, Mismatch, Spacing, TextElement, Tolerance,
};
pub use expectation::{ExampleSolution, Expectation};
pub use failure_reason::{
    FailureReason, Hint, JuryError, JuryRole, ScoreError, SystemError, Termination,
};
pub use gradebook::{Grade, Gradebook, StudentGrades, Submission};
pub use group::{
    CheckerScoreMode, Group, Item, Rule, ScoreMode, Scorer, Scoring, StopPolicy, UNGROUPED,
    VerdictMode, round_score,
};
pub use ids::{GroupId, ROOT, TestId};
pub use limits::{Limits, ReferenceTimeLimit, TimeLimit, TimeMargins};
pub use problem::Problem;
pub use programs::{
    Grader, JuryProgram, JutgeChecker, Programs, Protocol, ScoreFiles, Source, Substitutions,
};
pub use report::{Failure, GroupReport, ProblemOutcome, Report, TestReport};
pub use result::{CheckerScore, FailureDetails, TestResult, Usage};
pub use signal::Signal;
pub use submission_rules::SubmissionRules;
pub use task::{Communication, NamedFiles, TaskKind};
pub use test::{
    EmbeddedText, Generated, GeneratedTestSpec, GeneratorCall, Test, TestData, TestOptions,
    ValidatorArguments, ValidatorCall, ValidatorTest, strip_directory_prefix,
};
pub use verdict::Verdict;
pub use verification::{
    ActualResult, Audit, CheckerDefect, ExpectationFailure, ProbeOutput, SkippedCheck, TimedTest,
    Verification,
};
