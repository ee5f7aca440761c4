//! Attack sets from cozy-chess, which shares no code with the solutions or the generators.

use cozy_chess::{BitBoard, Color, Square};

/// The letters of `maratonime`, and the English ones in the same order.
pub const PORTUGUESE_LETTERS: &str = "pcktbrPCKTBR";
pub const ENGLISH_LETTERS: &str = "pnkrbqPNKRBQ";

/// Returns the letter of `to` at the index that `letter` has in `from`.
pub fn translate_letter(letter: char, from: &str, to: &str) -> char {
    char::from(to.as_bytes()[from.find(letter).unwrap()])
}

/// `letter` is the English letter of a piece, in either case. A pawn attacks toward rank 8.
pub fn compute_attacks(letter: char, square: Square, occupied: BitBoard) -> BitBoard {
    match letter.to_ascii_lowercase() {
        'r' => cozy_chess::get_rook_moves(square, occupied),
        'b' => cozy_chess::get_bishop_moves(square, occupied),
        'q' => compute_attacks('r', square, occupied) | compute_attacks('b', square, occupied),
        'n' => cozy_chess::get_knight_moves(square),
        'k' => cozy_chess::get_king_moves(square),
        _ => cozy_chess::get_pawn_attacks(square, Color::White),
    }
}
