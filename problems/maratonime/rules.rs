//! The problem's input and rules. Each wrong solution overrides one method of `Rules`.
#![allow(dead_code)] // Each program uses a subset of this module.

#[path = "../chess.rs"]
pub mod chess;

use self::chess::{Square, Step};

pub const KINDS: &str = "pctbrk";
/// The maximum multiset of pieces of one side.
pub const PIECE_SET: &str = "ppppppppccttbbrk";
pub const KNIGHT_STEPS: &[Step] =
    &[(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

#[derive(Clone)]
pub struct Board {
    pub pieces: Vec<(char, Square)>,
    pub target: Square,
}

impl Board {
    pub fn get_piece(&self, square: Square) -> Option<char> {
        self.pieces.iter().find(|piece| piece.1 == square).map(|piece| piece.0)
    }
}

pub fn parse_input(input: &str) -> Result<Board, String> {
    let lines: Vec<_> = input.split_whitespace().collect();
    if lines.len() != 9 {
        return Err("expected eight rows and a square".to_owned());
    }
    let mut board = Board { pieces: Vec::new(), target: Square::parse(lines[8])? };
    for (row, line) in (0..8).rev().zip(lines) {
        if line.len() != 8
            || !line
                .chars()
                .all(|letter| letter == '.' || PIECE_SET.contains(letter.to_ascii_lowercase()))
        {
            return Err(format!(
                "row {}: expected 8 piece letters or dots, found {line:?}",
                row + 1
            ));
        }
        let squares = line.chars().zip((0..).map(|column| Square { column, row }));
        board.pieces.extend(squares.filter(|piece| piece.0 != '.'));
    }
    Ok(board)
}

/// Prints `board` in the format that `parse_input` reads.
pub fn print_board(board: &Board) {
    for row in (0..8).rev() {
        let letters = (0..8).map(|column| board.get_piece(Square { column, row }).unwrap_or('.'));
        println!("{}", letters.collect::<String>());
    }
    println!("{}", board.target);
}

/// Returns the lowercase letters that are valid in `group`, starting with the group's own kind.
pub fn get_allowed_kinds(group: &str) -> &'static str {
    match group {
        "pawns" => "p",
        "knights" => "cp",
        "kings" => "kp",
        "rooks" => "tp",
        "bishops" => "bp",
        "queens" => "rp",
        _ => KINDS,
    }
}

/// Returns how many copies of `letter` a board may contain.
pub fn get_max_count(letter: char) -> usize {
    PIECE_SET.matches(letter.to_ascii_lowercase()).count()
}

pub fn get_steps(kind: char) -> &'static [Step] {
    match kind {
        'p' => &[(-1, 1), (1, 1)],
        'c' => KNIGHT_STEPS,
        't' => chess::ROOK_STEPS,
        'b' => chess::BISHOP_STEPS,
        _ => chess::QUEEN_STEPS,
    }
}

pub fn get_range(kind: char) -> usize {
    if "tbr".contains(kind) { 7 } else { 1 }
}

pub trait Rules {
    fn get_target(&self, board: &Board) -> Square {
        board.target
    }

    /// Returns the kind of piece that `letter` moves as, or `None` if it cannot capture.
    fn get_kind(&self, letter: char) -> Option<char> {
        Some(letter).filter(char::is_ascii_lowercase)
    }

    fn get_steps(&self, kind: char) -> &[Step] {
        get_steps(kind)
    }

    fn get_range(&self, kind: char) -> usize {
        get_range(kind)
    }

    /// Returns the square that a piece of `kind` on `square` reaches with one `step`.
    fn add_step(&self, _kind: char, square: Square, step: Step) -> Option<Square> {
        square.add_step(step)
    }

    fn is_blocker(&self, _letter: char) -> bool {
        true
    }

    fn find_capturers(&self, board: &Board) -> Vec<Square> {
        let is_blocker =
            |square| board.get_piece(square).into_iter().any(|letter| self.is_blocker(letter));
        let is_capturer = |&(kind, from): &(char, Square)| {
            self.get_steps(kind).iter().any(|&step| {
                let ray = std::iter::successors(self.add_step(kind, from, step), |&square| {
                    self.add_step(kind, square, step)
                });
                chess::is_reachable(
                    &ray.take(self.get_range(kind)).collect::<Vec<_>>(),
                    self.get_target(board),
                    is_blocker,
                )
            })
        };
        let attackers = board
            .pieces
            .iter()
            .filter_map(|&(letter, square)| Some((self.get_kind(letter)?, square)));
        attackers.filter(is_capturer).map(|piece| piece.1).collect()
    }

    fn can_capture(&self, board: &Board) -> bool {
        !self.find_capturers(board).is_empty()
    }

    fn format_answer(&self, can_capture: bool) -> &str {
        if can_capture { "Sim" } else { "Nao" }
    }

    fn solve(&self) {
        println!("{}", self.format_answer(self.can_capture(&chess::read_input(parse_input))));
    }
}

pub struct CorrectRules;

impl Rules for CorrectRules {}
