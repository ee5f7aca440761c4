//! `generator SEED SIZE [GROUP [BOARDS]]`: random boards; board and piece counts grow with SIZE.

mod rules;

use rules::Board;
use rules::chess::{self, Random, Square};

fn main() {
    let mut random = Random::from_args();
    let size = chess::parse_size_arg();
    let group = chess::parse_optional_arg::<String>(3, "GROUP");
    let choose_group = || random.choose_item(&["rooks", "bishops", "queens", "mixed", "mixed"]);
    let kinds = rules::get_allowed_kinds(group.as_deref().unwrap_or_else(choose_group));
    let boards =
        (0..chess::parse_optional_arg(4, "BOARDS").unwrap_or(size.div_ceil(2))).map(|_| {
            let mut empty_squares = Square::all();
            let king = random.remove_item(&mut empty_squares);
            // A dense board is nearly always checkmate, so most are sparse.
            let max_piece_count = random.choose_item(&[3, 6, 12, 63]).min(size);
            let piece_count = random.generate_index(max_piece_count + 1);
            let pieces = (0..piece_count)
                .map(|_| (random.choose_item(kinds), random.remove_item(&mut empty_squares)))
                .collect();
            Board { king, pieces }
        });
    rules::print_boards(&boards.collect::<Vec<_>>());
}
