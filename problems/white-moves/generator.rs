//! `generator SEED SIZE [GROUP]`: a random board whose maximum piece count grows with SIZE.

mod rules;

use rules::Piece;
use rules::chess::{self, Random, Square};

fn main() {
    let mut random = Random::from_args();
    let group: String = chess::parse_optional_arg(3, "GROUP").unwrap_or_default();
    let mut empty_squares = Square::all();
    for _ in 0..=random.generate_index(empty_squares.len().min(2 + chess::parse_size_arg() * 2 / 3))
    {
        let (square, is_white) =
            (random.remove_item(&mut empty_squares), random.choose_item(&[true, false]));
        println!("{}", Piece::generate_random(&mut random, &group, square, is_white).format_line());
    }
}
