//! Simplified chess, a prerequisite exercise of CMU 05-630. It has no online judge to link to;
//! the statement is in `problems/white-moves/statement.md`.
//!
//! List every legal move of White's rooks, bishops and queens.
//!
//! Algorithm: cast a ray from each white piece in each of its directions, stopping before a white
//! piece or on a black one.
//!
//! Complexity: O(pieces + moves).

use std::io::{self, Read, Write};
use std::process;

/// (column, row), both 0-based; also a step between two squares.
type Square = (i32, i32);

/// N, E, S and W, then NE, SE, SW and NW.
const DIRECTIONS: [Square; 8] =
    [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];

#[derive(Clone, Copy)]
struct Piece {
    square: Square,
    is_white: bool,
    name: &'static str,
    directions: &'static [Square],
}

#[derive(Default)]
struct Board {
    /// In the order of the input.
    pieces: Vec<Piece>,
    by_square: [[Option<Piece>; 8]; 8],
}

impl Board {
    fn add_piece(&mut self, piece: Piece) -> Result<(), String> {
        let (column, row) = piece.square;
        self.pieces.push(piece);
        match self.by_square[column as usize][row as usize].replace(piece) {
            Some(_) => Err(format!("{} is already occupied", format_square(piece.square))),
            None => Ok(()),
        }
    }

    /// Returns `None` if the square is out of bounds.
    fn get_cell(&self, (column, row): Square) -> Option<Option<Piece>> {
        self.by_square.get(column as usize)?.get(row as usize).copied()
    }

    fn list_moves(&self, piece: &Piece) -> Vec<String> {
        let mut moves = Vec::new();
        for step in piece.directions {
            for distance in 1.. {
                let square =
                    (piece.square.0 + distance * step.0, piece.square.1 + distance * step.1);
                match self.get_cell(square) {
                    Some(None) => moves.push(format_square(square)),
                    Some(Some(other)) if !other.is_white => {
                        moves.push(format!(
                            "{} (capturing Black {})",
                            format_square(square),
                            other.name
                        ));
                        break;
                    }
                    _ => break,
                }
            }
        }
        moves
    }

    fn format_output(&self) -> String {
        let (mut move_count, mut blocks) = (0, String::new());
        for piece in self.pieces.iter().filter(|piece| piece.is_white) {
            let moves = self.list_moves(piece);
            if !moves.is_empty() {
                let start = format_square(piece.square);
                blocks += &format!("\nWhite {} starting on {start} can move to\n", piece.name);
            }
            move_count += moves.len();
            blocks.extend(moves.iter().map(|text| format!("         {text}\n")));
        }
        format!("There are {move_count} legal moves for White.  They are:\n{blocks}")
    }
}

fn format_square((column, row): Square) -> String {
    format!("{}{}", char::from(b'a' + column as u8), row + 1)
}

fn parse_piece(line: &str) -> Result<Piece, String> {
    let line = line.to_ascii_lowercase();
    let tokens: Vec<&str> = line.split_whitespace().collect();
    if tokens.len() != 4 {
        return Err(format!("expected COLUMN ROW COLOR PIECE, found {:?}", line.trim()));
    }
    // Returns the offset in `letters` of the one-letter token at `index`.
    let parse_token =
        |index: usize, expected: &str, letters: &str| match letters.find(tokens[index]) {
            Some(offset) if tokens[index].len() == 1 => Ok(offset),
            _ => Err(format!("expected {expected}, found {:?}", tokens[index])),
        };
    let column = parse_token(0, "a column from a to h", "abcdefgh")?;
    let row = parse_token(1, "a row from 1 to 8", "12345678")?;
    let is_white = parse_token(2, "a color, w or b", "wb")? == 0;
    let kinds =
        [("rook", &DIRECTIONS[..4]), ("bishop", &DIRECTIONS[4..]), ("queen", &DIRECTIONS[..])];
    let (name, directions) = kinds[parse_token(3, "a piece, r, b or q", "rbq")?];
    Ok(Piece { square: (column as i32, row as i32), is_white, name, directions })
}

fn solve() -> Result<(), String> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).map_err(|error| error.to_string())?;
    let text = String::from_utf8_lossy(&input);
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let mut board = Board::default();
    for (line_number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let result = parse_piece(line).and_then(|piece| board.add_piece(piece));
        result.map_err(|error| format!("line {line_number}: {error}"))?;
    }
    io::stdout().write_all(board.format_output().as_bytes()).map_err(|error| error.to_string())
}

fn main() {
    if let Err(error) = solve() {
        eprintln!("error: {error}");
        process::exit(1);
    }
}
