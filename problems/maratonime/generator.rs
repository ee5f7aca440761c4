//! `generator SEED SIZE`: a random board whose maximum piece count grows with SIZE.

mod rules;

use rules::Board;
use rules::chess::{self, Random, Square};

fn main() {
    let mut random = Random::from_args();
    let size = chess::parse_size_arg();
    let mut empty_squares = Square::all();
    let mut board = Board { pieces: Vec::new(), target: empty_squares[0] };
    for letters in [rules::PIECE_SET.to_owned(), rules::PIECE_SET.to_uppercase()] {
        let mut letters: Vec<char> = letters.chars().collect();
        for _ in 0..=random.generate_index(letters.len().min(2 + size / 6)) {
            // The last piece placed is uppercase.
            board.target = random.remove_item(&mut empty_squares);
            board.pieces.push((random.remove_item(&mut letters), board.target));
        }
    }
    rules::print_board(&board);
}
