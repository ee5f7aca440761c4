//! `visualizer INPUT OUTPUT ANSWER`: draws the target and the pieces that can capture it.

mod rules;

use rules::{CorrectRules, Rules, chess};

fn main() {
    let (board, ..) = chess::read_files(rules::parse_input);
    let capturers = CorrectRules.find_capturers(&board);
    chess::draw_board(|square| board.get_piece(square), &[board.target], &capturers);
    let legend =
        if capturers.is_empty() { "no piece can capture it" } else { "( ) can capture it" };
    println!("[ ] the target, {}; {legend}", board.target);
}
