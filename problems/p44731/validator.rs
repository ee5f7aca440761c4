//! `validator --group G < INPUT`

mod rules;

use rules::chess;

fn main() {
    let group = chess::parse_group_arg();
    let allowed_kinds = rules::get_allowed_kinds(&group);
    for (number, board) in (1..).zip(chess::read_input(rules::parse_input)) {
        if let Some((kind, square)) =
            board.pieces.iter().find(|piece| !allowed_kinds.contains(&piece.0))
        {
            chess::exit_with_error(
                1,
                &format!("board {number}: {kind}{square} is not allowed in group `{group}`"),
            );
        }
    }
}
