//! `validator --group G < INPUT`

mod rules;

use rules::chess;

fn main() {
    let group = chess::parse_group_arg();
    for piece in chess::read_input(rules::parse_input) {
        if !rules::get_allowed_names(&group, piece.is_white).contains(&piece.name) {
            chess::exit_with_error(
                1,
                &format!(
                    "the white {} on {} is not allowed in group `{group}`",
                    piece.name, piece.square
                ),
            );
        }
    }
}
