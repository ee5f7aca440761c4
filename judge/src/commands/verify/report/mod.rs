//! The report of `judge verify` in each format.

mod html;
mod json;
mod junit;
mod messages;
mod table;
mod text;

use std::io::{self, Write};

use crate::model::Verification;
use crate::report::Format;

pub fn write(
    format: Format,
    out: &mut dyn Write,
    verifications: &[Verification],
) -> io::Result<()> {
    match format {
        Format::Text => verifications.iter().try_for_each(|verification| {
            out.write_all(text::format_verification(verification).as_bytes())
        }),
        Format::Json => {
            verifications.iter().try_for_each(|verification| json::write(out, verification))
        }
        Format::Junit => junit::write(out, verifications),
        Format::Html => html::write(out, verifications),
    }
}
