//! `checker INPUT OUTPUT ANSWER`: the answer's moves, in any order of pieces and of moves.

mod listing;
mod rules;

use listing::Listing;
use rules::{Piece, chess};

const WRONG_ANSWER: i32 = 1;
const PRESENTATION_ERROR: i32 = 2;

fn check_moves(pieces: &[Piece], printed: &Listing, expected: &Listing) -> Result<(), String> {
    let headings: Vec<_> =
        pieces.iter().filter(|piece| piece.is_white).map(Piece::format_heading).collect();
    for (index, (heading, moves)) in printed.blocks.iter().enumerate() {
        if !headings.contains(heading) {
            let line = if heading.is_empty() { &moves[0] } else { heading };
            return Err(format!("{line:?} is not the heading of a white piece"));
        }
        if printed.blocks[..index].iter().any(|block| block.0 == *heading) {
            return Err(format!("{heading:?} is printed twice"));
        }
    }
    for heading in headings.iter().chain(expected.blocks.iter().map(|block| &block.0)) {
        let (printed_moves, expected_moves) =
            (printed.get_moves(heading), expected.get_moves(heading));
        let piece = heading.trim_end_matches(" can move to").replace("starting ", "");
        if let Some(extra) = printed_moves.iter().find(|text| !expected_moves.contains(text)) {
            return Err(format!("{piece}: {extra:?} is not among its moves"));
        }
        if let Some(missing) = expected_moves.iter().find(|text| !printed_moves.contains(text)) {
            return Err(format!("{piece}: {missing:?} is missing"));
        }
        if printed_moves.len() != expected_moves.len() {
            return Err(format!("{piece}: a move is printed twice"));
        }
    }
    if printed.header != expected.header {
        return Err(format!("expected {:?}, got {:?}", expected.header, printed.header));
    }
    Ok(())
}

fn check_spacing(output: &str, printed: &Listing) -> Result<(), String> {
    let mut expected_lines = vec![printed.header.replace(". ", ".  ")];
    for (heading, moves) in &printed.blocks {
        expected_lines.extend([String::new(), heading.clone()]);
        expected_lines.extend(moves.iter().map(|text| format!("{}{text}", rules::INDENT)));
    }
    let mut lines = (1..).zip(expected_lines.iter().zip(output.lines()));
    match lines.find(|(_, (expected, line))| *expected != line.trim_end()) {
        Some((number, (expected, line))) => {
            Err(format!("line {number}: expected {expected:?}, got {line:?}"))
        }
        None => Ok(()),
    }
}

fn main() {
    let (pieces, output, answer) = chess::read_files(rules::parse_input);
    let printed = Listing::parse(&output);
    if let Err(error) = check_moves(&pieces, &printed, &Listing::parse(&answer)) {
        chess::exit_with_error(WRONG_ANSWER, &error);
    }
    if let Err(error) = check_spacing(&output, &printed) {
        chess::exit_with_error(PRESENTATION_ERROR, &error);
    }
}
