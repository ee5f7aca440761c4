//! `piece_counts SEED GROUP`: a board for each piece count, as far up as a search gets, whose
//! answer changes if its last piece is dropped.

mod rules;

use rules::chess::{self, Random, Square};
use rules::{Board, CorrectRules, Rules};

const ATTEMPT_COUNT: usize = 200;

fn is_last_piece_decisive(board: &Board) -> bool {
    let mut truncated = board.clone();
    truncated.pieces.pop();
    CorrectRules.format_answer(board) != CorrectRules.format_answer(&truncated)
}

/// Returns boards with 1, 2, 3, ... pieces, each prepending a piece to the previous board.
fn generate_boards(kinds: &[char], random: &mut Random) -> Vec<Board> {
    let mut empty_squares = Square::all();
    let mut board = Board { king: random.remove_item(&mut empty_squares), pieces: Vec::new() };
    let mut boards = Vec::new();
    // A square that is rejected once may become usable after other pieces are added.
    for square in random.shuffle_items(empty_squares.repeat(2 * kinds.len())) {
        if board.get_piece(square).is_none() {
            board.pieces.insert(0, (random.choose_item(kinds), square));
            if is_last_piece_decisive(&board) {
                boards.push(board.clone());
            } else {
                board.pieces.remove(0);
            }
        }
    }
    boards
}

fn main() {
    let mut random = Random::from_args();
    let kinds = rules::get_allowed_kinds(&chess::parse_required_arg::<String>(2, "GROUP"));
    let attempts = (0..ATTEMPT_COUNT).map(|_| generate_boards(kinds, &mut random));
    rules::print_boards(&attempts.max_by_key(Vec::len).unwrap());
}
