//! Chess: <https://jutge.org/problems/P44731_en>
//!
//! Where may a lone black king move, among white rooks, bishops and queens?
//!
//! Algorithm: a set of squares is a `u64` bitboard, so all pieces slide along a direction at once.
//! A ray includes its blocker, so a defended piece counts as attacked. The king is not a blocker,
//! because it vacates its square when it moves.
//!
//! Complexity: O(m) to read a board of m pieces, and O(1) to solve it.

use std::io::{self, Read, Write};
use std::process;

/// Bit `8 * column + row`, so that ascending bits are in alphabetical order.
type Bitboard = u64;

const ROW_1: Bitboard = 0x0101_0101_0101_0101;
const ROW_8: Bitboard = ROW_1 << 7;

/// (column delta, row delta)
type Direction = (i32, i32);

const STRAIGHT: [Direction; 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
const DIAGONAL: [Direction; 4] = [(1, 1), (1, -1), (-1, -1), (-1, 1)];

/// Shifts `squares` by one step, discarding those that go out of bounds.
fn shift_squares(squares: Bitboard, (column_delta, row_delta): Direction) -> Bitboard {
    let moved = match row_delta {
        1 => (squares & !ROW_8) << 1,
        -1 => (squares & !ROW_1) >> 1,
        _ => squares,
    };
    match column_delta {
        1 => moved << 8,
        -1 => moved >> 8,
        _ => moved,
    }
}

/// Returns the squares that `pieces` attack, up to and including the first occupied one.
fn compute_attacks(pieces: Bitboard, direction: Direction, occupied: Bitboard) -> Bitboard {
    let mut reached = shift_squares(pieces, direction);
    for _ in 1..7 {
        reached |= shift_squares(reached & !occupied, direction);
    }
    reached
}

struct Board {
    king: Bitboard,
    /// Rooks and queens.
    straight: Bitboard,
    /// Bishops and queens.
    diagonal: Bitboard,
}

impl Board {
    fn get_white_pieces(&self) -> Bitboard {
        self.straight | self.diagonal
    }

    fn write_answer(&self, output: &mut Vec<u8>) {
        let (mut attacked, mut neighbors) = (0, 0);
        for (pieces, directions) in [(self.straight, STRAIGHT), (self.diagonal, DIAGONAL)] {
            for direction in directions {
                attacked |= compute_attacks(pieces, direction, self.get_white_pieces());
                neighbors |= shift_squares(self.king, direction);
            }
        }
        let mut safe = neighbors & !attacked;
        if safe == 0 {
            let is_in_check = self.king & attacked != 0;
            output.extend(if is_in_check { b" checkmate" } else { b" stalemate" });
        }
        while safe != 0 {
            let square = safe.trailing_zeros() as u8;
            output.extend([b' ', b'a' + square / 8, b'1' + square % 8]);
            safe &= safe - 1;
        }
        output.push(b'\n');
    }
}

struct Reader<'a> {
    text: &'a [u8],
    /// The span of the last token read.
    start: usize,
    end: usize,
}

impl<'a> Reader<'a> {
    /// Returns an empty slice at the end of the input.
    fn read_token(&mut self) -> &'a [u8] {
        let rest = &self.text[self.end..];
        self.start = self.end + rest.iter().take_while(|&&byte| byte <= b' ').count();
        let rest = &self.text[self.start..];
        self.end = self.start + rest.iter().take_while(|&&byte| byte > b' ').count();
        &self.text[self.start..self.end]
    }

    /// Formats the error for a last token that is not the `expected` one.
    #[cold]
    fn format_error(&self, expected: &str) -> String {
        let line_number = 1 + self.text[..self.start].iter().filter(|&&byte| byte == b'\n').count();
        match String::from_utf8_lossy(&self.text[self.start..self.end.min(self.start + 20)]) {
            token if token.is_empty() => {
                format!("line {line_number}: expected {expected}, found end of input")
            }
            token => format!("line {line_number}: expected {expected}, found {token:?}"),
        }
    }

    fn read_number(&mut self, expected: &str, max_value: usize) -> Result<usize, String> {
        let number = std::str::from_utf8(self.read_token()).ok().and_then(|text| text.parse().ok());
        number.filter(|&number| number <= max_value).ok_or_else(|| self.format_error(expected))
    }

    fn parse_square(&self, name: &[u8]) -> Result<Bitboard, String> {
        match *name {
            [column @ b'a'..=b'h', row @ b'1'..=b'8'] => {
                Ok(1 << (8 * (column - b'a') + (row - b'1')))
            }
            _ => Err(self.format_error("a square from a1 to h8")),
        }
    }

    fn read_board(&mut self) -> Result<Board, String> {
        let king = self.read_token();
        let mut board = Board { king: self.parse_square(king)?, straight: 0, diagonal: 0 };
        for _ in 0..self.read_number("a number of pieces from 0 to 63", 63)? {
            let (kind, square) = match self.read_token().split_first() {
                Some((&kind, name)) if matches!(kind, b'R' | b'B' | b'Q') => {
                    (kind, self.parse_square(name)?)
                }
                _ => return Err(self.format_error("a piece (R, B or Q, then its square)")),
            };
            if square & (board.king | board.get_white_pieces()) != 0 {
                return Err(self.format_error("a piece on a square that is not occupied"));
            }
            board.straight |= if kind == b'B' { 0 } else { square };
            board.diagonal |= if kind == b'R' { 0 } else { square };
        }
        Ok(board)
    }
}

fn solve() -> Result<(), String> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).map_err(|error| error.to_string())?;
    let text = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&input);
    let mut reader = Reader { text, start: 0, end: 0 };
    let mut output = Vec::new();
    for number in 1..=reader.read_number("the number of boards", usize::MAX)? {
        let board = reader.read_board().map_err(|error| format!("board {number}, {error}"))?;
        write!(output, "{number}:").map_err(|error| error.to_string())?;
        board.write_answer(&mut output);
    }
    io::stdout().write_all(&output).map_err(|error| error.to_string())
}

fn main() {
    if let Err(error) = solve() {
        eprintln!("error: {error}");
        process::exit(1);
    }
}
