//! The reasons for a test's or a run's verdict. `messages` formats them as text.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CheckerScoreMode, Mismatch, Signal};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FailureReason {
    /// The output differs from the answer. If `first` differs only in whitespace or letter case,
    /// `later` is the first mismatch that differs in more than that.
    Mismatch {
        first: Box<Mismatch>,
        later: Option<Box<Mismatch>>,
    },
    /// The output contains this byte, which Jutge accepts only in an exact copy of the answer.
    InvalidCharacter(u8),
    /// A checker or an interactor gave this reason for its verdict.
    JuryMessage(String),
    /// The solution did not write the file of this name.
    NoOutputFile(String),
    /// The solution crashed. `error_line` is its runtime's error message, and `location` is the
    /// file and line number of the innermost frame in the user's code.
    Crash {
        termination: Termination,
        error_line: Option<String>,
        location: Option<(PathBuf, u32)>,
    },
    StackOverflow(Termination),
    /// Something other than the judge killed the solution.
    Killed,
    MemoryLimitExceeded(u64),
    /// The language's runtime could not grow its heap.
    HeapExhausted,
    OutputLimitExceeded(u64),
    TimeLimitExceeded(Duration),
    /// The solution used little CPU time, but had not ended after this long.
    IdleTimeout(Duration),
    /// The solution and its interactor were each waiting for the other.
    Deadlock,
    /// The solution kept sending to its interactor, which could not finish in time.
    InteractorOverload,
    /// The solution kept waiting after its interactor had accepted it.
    NoExit,
    /// The solution ended, or closed its input, while its manager was still writing to it.
    BrokenPipe,
    /// The source did not compile. Contains the compiler's output.
    CompilerLog(String),
    /// The source's language is unknown or not installed. Contains the error message.
    Unsupported(String),
    /// A jury program returned no valid result.
    JuryError {
        role: JuryRole,
        error: JuryError,
        stderr_tail: Option<String>,
    },
    ScoreError(ScoreError),
    SystemError(SystemError),
    /// A runtime dependency of the program was modified during judging.
    ModifiedDuringRun(PathBuf),
    /// An internal error or an invalid problem. Contains the error message.
    Error(String),
}

/// Suggests a setting under which a wrong answer might be accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hint {
    /// The output differs only in letter case, in numbers that are within this tolerance, or both.
    NearMiss { letter_case: bool, tolerance: Option<f64> },
    /// The solution printed nothing, but wrote the file of this name.
    WroteFile(String),
}

/// How a process terminated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Termination {
    Exited(i32),
    Signal(Signal),
    /// The judge stopped it after this much wall time.
    TimedOut(Duration),
    /// The judge stopped it for exceeding the memory limit.
    OutOfMemory,
    /// The judge stopped it for another reason, such as too much output.
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JuryRole {
    Checker,
    Interactor,
    Manager,
    Validator,
}

/// A jury program's violation of its protocol.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum JuryError {
    /// Its protocol does not define this termination.
    Terminated(Termination),
    /// It exited with this code, where the ICPC protocol has only 42 and 43.
    InvalidIcpcExitCode(i32),
    /// Its stderr shows an uncaught error.
    Crashed,
    /// It reported an error in itself or in the jury's answer.
    ReportedFailure,
    /// Its exit code means accepted, but it printed this line, which indicates a rejection.
    Contradiction(String),
    /// It gave a partial score whose scale its protocol does not define.
    UnscaledScore,
    NoFraction,
    /// It printed no score fraction, which the CMS protocol requires.
    NoOutcome,
    /// It printed no verdict, which the Jutge protocol requires.
    NoVerdict,
    PassAfterRejection,
    TooManyPasses(u32),
    NoScore,
    UnexpectedScore,
    ScoredRejection,
    ConflictingScores,
    NonNumericScore,
    FractionOutOfRange(f64),
}

/// An error in computing a score from test results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ScoreError {
    UnexpectedFraction,
    ScoreInPassFailGroup,
    /// The checker's score, or its absence, violates this mode.
    CheckerScoreModeViolation(CheckerScoreMode),
    PointsOutOfRange(f64),
    UnboundedTestWithoutScore,
    AboveMaximum {
        group: String,
        score: f64,
        maximum: f64,
    },
    ScorerFailed {
        group: String,
        error: String,
    },
}

/// A failure of the system, which is not attributed to the solution.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SystemError {
    /// The file system that contains this directory is full.
    DiskFull(PathBuf),
    OutOfMemory,
    /// The system allows a stack of only this many bytes, which is less than the memory limit.
    StackLimitTooLow(u64),
    /// The system allows only this many bytes of address space.
    AddressSpaceLimitTooLow(u64),
}
