//! MaratonIME plays Chess: <https://codeforces.com/gym/100985/problem/D>
//!
//! Can a lowercase piece capture the uppercase piece on a given square in one move?
//!
//! Algorithm: cast a ray from the target in each of the eight directions, where only the nearest
//! piece can capture, then test the eight knight steps. The letters are Portuguese: `t` rook,
//! `c` knight, `b` bishop, `r` queen, `k` king, `p` pawn.
//!
//! Complexity: O(1), at most 35 squares.

use std::io::{self, Read, Write};
use std::process;

/// (column, row), both 0-based; also a step between two squares.
type Square = (i32, i32);

const DIRECTIONS: [Square; 8] =
    [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];
const KNIGHT_STEPS: [Square; 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
const EMPTY: char = '.';

/// Row 1 comes first.
struct Board(Vec<Vec<char>>);

impl Board {
    /// Returns `None` if the square is out of bounds.
    fn get_cell(&self, (column, row): Square) -> Option<char> {
        self.0.get(row as usize)?.get(column as usize).copied()
    }

    /// Returns the first piece on the ray from `from` along `step`, and its distance.
    fn find_nearest_piece(&self, from: Square, step: Square) -> Option<(char, i32)> {
        let mut ray = (1..).map_while(|distance| {
            let square = (from.0 + distance * step.0, from.1 + distance * step.1);
            Some((self.get_cell(square)?, distance))
        });
        ray.find(|&(piece, _)| piece != EMPTY)
    }

    fn can_capture(&self, target: Square) -> bool {
        let is_attacked_on_ray = DIRECTIONS.iter().any(|&step| {
            let is_diagonal = step.0 != 0 && step.1 != 0;
            match self.find_nearest_piece(target, step) {
                Some(('r', _)) | Some(('k', 1)) => true,
                Some(('t', _)) => !is_diagonal,
                Some(('b', _)) => is_diagonal,
                // Pawns capture toward row 8, so the pawn is one row below the target.
                Some(('p', 1)) => is_diagonal && step.1 == -1,
                _ => false,
            }
        });
        let is_attacked_by_knight = KNIGHT_STEPS
            .iter()
            .any(|step| self.get_cell((target.0 + step.0, target.1 + step.1)) == Some('c'));
        matches!(self.get_cell(target), Some('A'..='Z'))
            && (is_attacked_on_ray || is_attacked_by_knight)
    }
}

fn parse_row(text: &str) -> Result<Vec<char>, String> {
    let row: Vec<char> = text.chars().collect();
    match row.iter().find(|&&piece| !".tcbrkpTCBRKP".contains(piece)) {
        Some(unknown) => Err(format!("unknown piece {unknown:?}")),
        None if row.len() != 8 => Err(format!("expected 8 squares in a row, found {}", row.len())),
        None => Ok(row),
    }
}

fn parse_square(text: &str) -> Result<Square, String> {
    match *text.as_bytes() {
        [column @ b'a'..=b'h', row @ b'1'..=b'8'] => {
            Ok((i32::from(column - b'a'), i32::from(row - b'1')))
        }
        _ => Err(format!("expected a square from a1 to h8, found {text:?}")),
    }
}

fn parse_input(input: &str) -> Result<(Board, Square), String> {
    let stripped_lines = input.lines().map(|line| line.split_whitespace().collect::<String>());
    let mut lines = (1..).zip(stripped_lines).filter(|(_, text)| !text.is_empty());
    let last_line_number = input.lines().count().max(1);
    let mut read_line = |expected: &str| {
        lines
            .next()
            .ok_or(format!("line {last_line_number}: expected {expected}, found end of input"))
    };
    let mut rows = Vec::new();
    for row in (1..=8).rev() {
        let (line_number, text) = read_line(&format!("row {row}"))?;
        rows.insert(0, parse_row(&text).map_err(|error| format!("line {line_number}: {error}"))?);
    }
    let (line_number, text) = read_line("the target square")?;
    Ok((Board(rows), parse_square(&text).map_err(|error| format!("line {line_number}: {error}"))?))
}

fn solve() -> Result<(), String> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).map_err(|error| error.to_string())?;
    let (board, target) =
        parse_input(String::from_utf8_lossy(&input).trim_start_matches('\u{feff}'))?;
    let answer = if board.can_capture(target) { "Sim" } else { "Nao" };
    writeln!(io::stdout(), "{answer}").map_err(|error| error.to_string())
}

fn main() {
    if let Err(error) = solve() {
        eprintln!("error: {error}");
        process::exit(1);
    }
}
