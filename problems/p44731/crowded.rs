//! `crowded SEED GROUP`: boards of up to 63 pieces, of which the last ones decide the answer.

mod rules;

use rules::chess::{self, Random, Square};
use rules::{Board, CorrectRules, Rules};

/// Whether a piece, if it were alone, would attack a square adjacent to the king.
fn is_threat(king: Square, piece: (char, Square)) -> bool {
    let board = Board { king, pieces: vec![piece] };
    let mut neighbors = chess::QUEEN_STEPS.iter().filter_map(|&step| king.add_step(step));
    neighbors.any(|square| CorrectRules.is_attacked(&board, square))
}

fn main() {
    let mut random = Random::from_args();
    let kinds = rules::get_allowed_kinds(&chess::parse_required_arg::<String>(2, "GROUP"));
    // Most boards keep only a few threats, so that not every answer is checkmate.
    let boards = [1, 1, 2, 2, 3, 4, 6, 8, 16, 63, 63].map(|max_threat_count| {
        let mut empty_squares = Square::all();
        let king = random.remove_item(&mut empty_squares);
        let (threats, mut pieces): (Vec<_>, Vec<_>) = (0..empty_squares.len())
            .map(|_| (random.choose_item(kinds), random.remove_item(&mut empty_squares)))
            .partition(|&piece| is_threat(king, piece));
        // The threats come last, so that a solution with too small a capacity drops them.
        pieces.extend(threats.into_iter().take(max_threat_count));
        Board { king, pieces }
    });
    rules::print_boards(&boards);
}
