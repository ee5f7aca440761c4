//! `full SEED WHITES GROUP`: a piece on every square, of which WHITES are white.

mod rules;

use rules::Piece;
use rules::chess::{self, Random, Square};

fn main() {
    let mut random = Random::from_args();
    let white_count: usize = chess::parse_required_arg(2, "WHITES");
    let group: String = chess::parse_required_arg(3, "GROUP");
    let mut colors: Vec<_> = (0..64).map(|index| index < white_count).collect();
    for square in Square::all() {
        let is_white = random.remove_item(&mut colors);
        println!("{}", Piece::generate_random(&mut random, &group, square, is_white).format_line());
    }
}
