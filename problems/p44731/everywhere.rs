//! `everywhere GROUP`: one white piece on every square in turn, for each of five kings.

mod rules;

use rules::Board;
use rules::chess::{self, Square};

/// These cover a corner, both kinds of edge, the centre and a square adjacent to two edges.
const KINGS: [&str; 5] = ["a1", "d1", "d4", "h5", "g7"];

fn main() {
    let mut boards = Vec::new();
    for &kind in rules::get_allowed_kinds(&chess::parse_required_arg::<String>(1, "GROUP")) {
        for king in KINGS.map(|name| Square::parse(name).unwrap()) {
            let empty_squares = Square::all().into_iter().filter(|&square| square != king);
            boards.extend(empty_squares.map(|square| Board { king, pieces: vec![(kind, square)] }));
        }
    }
    rules::print_boards(&boards);
}
