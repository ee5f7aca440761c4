//! `visualizer INPUT OUTPUT ANSWER`: draws the first board whose line is wrong.

mod rules;

use rules::chess::{self, Square};

fn main() {
    let (boards, output, answer) = chess::read_files(rules::parse_input);
    let mut printed_lines = output.lines().filter(|line| !line.trim().is_empty());
    for ((number, board), expected) in (1..).zip(&boards).zip(answer.lines()) {
        let printed = printed_lines.next().unwrap_or_default();
        if printed.split_whitespace().eq(expected.split_whitespace()) {
            continue;
        }
        let parse_squares = |line: &str| -> Vec<Square> {
            line.split([' ', ':']).filter_map(|token| Square::parse(token).ok()).collect()
        };
        let get_letter =
            |square| if square == board.king { Some('k') } else { board.get_piece(square) };
        println!("board {number}, with k for the black king");
        return chess::draw_move_diff(
            get_letter,
            &parse_squares(printed),
            &parse_squares(expected),
        );
    }
}
