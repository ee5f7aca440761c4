//! Terminal output: reports and the event stream on stdout; progress and diagnostics on stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::engine::Event;
use crate::process::park_if_interrupted;
use crate::report::Format;
use crate::report::events::{self, DiagnosticLevel, EventRecord};
use crate::util::text::{escape_lines, truncate_list};

static PROGRESS_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
static IS_EVENT_STREAM_ENABLED: AtomicBool = AtomicBool::new(false);

/// From now on, also prints builds, test results and diagnostics to stdout, for `--format events`.
pub fn enable_event_stream() {
    IS_EVENT_STREAM_ENABLED.store(true, Ordering::Relaxed);
}

/// Calls `create_record` only if the event stream is enabled, and flushes the resulting line.
fn print_event<'a>(create_record: impl FnOnce() -> EventRecord<'a>) {
    if !IS_EVENT_STREAM_ENABLED.load(Ordering::Relaxed) {
        return;
    }
    let record = create_record();
    // An observer cannot fail. A persistent write error is reported when `run_finished` is printed.
    let print_record = || _ = print_raw(|out| events::write_record(out, &record));
    let progress_bar = lock_progress_bar().clone();
    match progress_bar {
        Some(bar) if io::stdout().is_terminal() => bar.suspend(print_record),
        _ => print_record(),
    }
}

/// Prints `text` to stdout, stripping ANSI colors where they are unsupported or disabled.
pub fn print_text(text: &str) -> Result<()> {
    park_if_interrupted();
    ignore_broken_pipe(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// Like `print_text`, but to stderr, for commands whose stdout is reserved for data.
pub fn print_to_stderr(text: &str) {
    park_if_interrupted();
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Prints the output of `write` to stdout unmodified, and flushes it.
pub fn print_raw(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    park_if_interrupted();
    let mut out = io::BufWriter::with_capacity(64 << 10, io::stdout().lock());
    ignore_broken_pipe(write(&mut out).and_then(|()| out.flush()))
}

/// Prints a report. ANSI colors are stripped only if `is_text`.
pub fn print_report(
    is_text: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    park_if_interrupted();
    if is_text {
        ignore_broken_pipe(write(&mut anstream::stdout().lock()))
    } else {
        print_raw(write)
    }
}

/// Prints each problem's report immediately, or buffers all of them for a single-document format.
pub struct ReportPrinter<T, W> {
    format: Format,
    write: W,
    pending_reports: Vec<T>,
    is_first: bool,
}

impl<T, W: Fn(&mut dyn Write, &[T]) -> io::Result<()>> ReportPrinter<T, W> {
    pub fn new(format: Format, write: W) -> Self {
        Self { format, write, pending_reports: Vec::new(), is_first: true }
    }

    pub fn add(&mut self, report: T) -> Result<()> {
        if self.format.is_single_document() {
            self.pending_reports.push(report);
            return Ok(());
        }
        let is_text = self.format == Format::Text;
        if is_text && !self.is_first {
            print_text("\n")?;
        }
        self.is_first = false;
        print_report(is_text, |out| (self.write)(out, &[report]))
    }

    pub fn finish(self) -> Result<()> {
        if self.format.is_single_document() {
            print_raw(|out| (self.write)(out, &self.pending_reports))
        } else {
            Ok(())
        }
    }
}

/// Prints `line` with control characters escaped, because it may contain untrusted text.
pub fn print_line(line: impl AsRef<[u8]>) -> Result<()> {
    print_text(&format!("{}\n", escape_lines(line)))
}

/// Ignores a closed pipe, as with `| head`, so that the exit status still reflects the verdict.
fn ignore_broken_pipe(write_result: io::Result<()>) -> Result<()> {
    match write_result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

pub fn print_note(message: impl AsRef<[u8]>) {
    print_diagnostic(DiagnosticLevel::Note, message.as_ref());
}

pub fn print_error(message: impl AsRef<[u8]>) {
    print_diagnostic(DiagnosticLevel::Error, message.as_ref());
}

/// Prints `messages` as errors, truncated to `MAX_ERRORS`.
pub fn print_errors(messages: &[impl AsRef<str>]) {
    const MAX_ERRORS: usize = 20;
    let messages = messages.iter().map(|message| message.as_ref().to_owned());
    for message in truncate_list(messages, MAX_ERRORS) {
        print_error(message);
    }
}

fn print_diagnostic(level: DiagnosticLevel, message: &[u8]) {
    let (style, label) = match level {
        DiagnosticLevel::Note => (Style::new().dimmed(), "note:"),
        DiagnosticLevel::Error => (AnsiColor::Red.on_default().bold(), "error:"),
    };
    handle_event(Event::Idle);
    print_event(|| EventRecord::from_diagnostic(level, message));
    print_to_stderr(&format!("{style}{label}{style:#} {}\n", escape_lines(message)));
}

pub fn handle_event(event: Event) {
    match event {
        Event::Diagnostic(message) => print_note(message),
        Event::Started(phase, step_count) if io::stderr().is_terminal() => {
            let template = if step_count == 0 {
                "{msg} {pos}, {elapsed}"
            } else {
                "{msg} [{bar:30}] {pos}/{len}"
            };
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            handle_event(Event::Idle);
            let bar = ProgressBar::new(step_count as u64)
                .with_style(style.progress_chars("=> "))
                .with_message(phase);
            bar.enable_steady_tick(Duration::from_millis(100));
            *lock_progress_bar() = Some(bar);
        }
        Event::Started(..) | Event::DependenciesFound(_) => {}
        Event::StepCompleted => {
            if let Some(bar) = &*lock_progress_bar() {
                bar.inc(1);
            }
        }
        Event::Idle => {
            if let Some(bar) = lock_progress_bar().take() {
                bar.finish_and_clear();
            }
        }
        Event::BuildFinished(build) => print_event(|| EventRecord::from_build(&build)),
        Event::TestFinished(test) => print_event(|| EventRecord::from_test(&test)),
    }
}

fn lock_progress_bar() -> MutexGuard<'static, Option<ProgressBar>> {
    PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner)
}
