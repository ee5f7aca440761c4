//! The values of `--format`, and the dispatch to each format's writer.

use std::io::{self, Write};

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::{events, html, json, junit, text};
use crate::model::ProblemOutcome;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    #[value(name = "text")]
    Text,
    #[value(name = "json")]
    Json,
    #[value(name = "junit")]
    Junit,
    #[value(name = "html")]
    Html,
}

impl Format {
    /// Whether all problems form one document, which can only be written at the end.
    pub fn is_single_document(self) -> bool {
        matches!(self, Self::Junit | Self::Html)
    }

    /// Whether the report shows failure details, which include visualizations.
    pub fn has_failure_details(self, solution_count: usize) -> bool {
        self.is_single_document() || (self == Self::Text && solution_count == 1)
    }
}

/// The formats of `judge run`: those that it shares with other commands, and the event stream.
#[derive(Clone, Copy, PartialEq)]
pub enum RunFormat {
    Report(Format),
    Events,
}

impl RunFormat {
    /// The format of the final reports. The event stream embeds JSON reports.
    pub fn get_report_format(self) -> Format {
        match self {
            Self::Report(format) => format,
            Self::Events => Format::Json,
        }
    }

    /// With `verbose`, the text format shows each group's first failure in full.
    pub fn write(
        self,
        out: &mut dyn Write,
        outcomes: &[ProblemOutcome],
        verbose: bool,
    ) -> io::Result<()> {
        match self {
            Self::Report(Format::Text) => text::write(out, outcomes, verbose),
            Self::Report(Format::Json) => json::write(out, outcomes),
            Self::Report(Format::Junit) => junit::write(out, outcomes),
            Self::Report(Format::Html) => html::write(out, outcomes),
            Self::Events => events::write(out, outcomes),
        }
    }
}

impl ValueEnum for RunFormat {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Report(Format::Text),
            Self::Report(Format::Json),
            Self::Report(Format::Junit),
            Self::Report(Format::Html),
            Self::Events,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Report(format) => format.to_possible_value(),
            Self::Events => Some(PossibleValue::new("events")),
        }
    }
}
