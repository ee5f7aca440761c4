//! `surrounded SEED GROUP`: one white piece and 63 black ones, of which it can capture the last.

mod rules;

use rules::Piece;
use rules::chess::{self, Random, Square};

fn main() {
    let mut random = Random::from_args();
    let group: String = chess::parse_required_arg(2, "GROUP");
    let center = Square { column: 3, row: 3 };
    let squares = random.shuffle_items(Square::all()).into_iter();
    let mut pieces: Vec<_> = squares
        .map(|square| Piece::generate_random(&mut random, &group, square, square == center))
        .collect();
    let mover = rules::get_piece(&pieces, center).expect("every square has a piece");
    let last_square = center.add_step(random.choose_item(rules::get_directions(mover.name)));
    pieces.sort_by_key(|piece| Some(piece.square) == last_square);
    rules::print_pieces(&pieces);
}
