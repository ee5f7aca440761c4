//! `validator --group G < INPUT`

mod rules;

use rules::chess;

fn main() {
    let group = chess::parse_group_arg();
    let allowed_kinds = rules::get_allowed_kinds(&group);
    let board = chess::read_input(rules::parse_input);
    for &(letter, square) in &board.pieces {
        if letter.is_ascii_lowercase() && !allowed_kinds.contains(letter) {
            chess::exit_with_error(
                1,
                &format!("the `{letter}` on {square} is not allowed in group `{group}`"),
            );
        }
        let max_count = rules::get_max_count(letter);
        if board.pieces.iter().filter(|piece| piece.0 == letter).count() > max_count {
            chess::exit_with_error(1, &format!("the count of `{letter}` exceeds {max_count}"));
        }
    }
    if !matches!(board.get_piece(board.target), Some('A'..='Z')) {
        chess::exit_with_error(1, &format!("there is no uppercase piece on {}", board.target));
    }
}
