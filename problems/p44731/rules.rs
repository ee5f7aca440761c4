//! The problem's input and rules. Each wrong solution overrides one method of `Rules`.
#![allow(dead_code)] // Each program uses a subset of this module.

#[path = "../chess.rs"]
pub mod chess;

use self::chess::{Square, Step};

#[derive(Clone)]
pub struct Board {
    pub king: Square,
    pub pieces: Vec<(char, Square)>,
}

impl Board {
    pub fn get_piece(&self, square: Square) -> Option<char> {
        self.pieces.iter().find(|piece| piece.1 == square).map(|piece| piece.0)
    }
}

pub fn parse_input(input: &str) -> Result<Vec<Board>, String> {
    let mut tokens = input.split_whitespace();
    let mut next_token = || tokens.next().ok_or_else(|| "unexpected end of input".to_owned());
    let parse_count =
        |token: &str| token.parse::<usize>().map_err(|_| format!("{token:?} is not a count"));
    let mut boards = Vec::new();
    for number in 1..=parse_count(next_token()?)? {
        let mut board = Board { king: Square::parse(next_token()?)?, pieces: Vec::new() };
        for _ in 0..parse_count(next_token()?)? {
            let token = next_token()?;
            let kind = token.chars().next().filter(|kind| "RBQ".contains(*kind));
            let kind = kind.ok_or(format!("board {number}: {token:?} is not a piece"))?;
            let square = Square::parse(&token[1..])?;
            if square == board.king || board.get_piece(square).is_some() {
                return Err(format!("board {number}: two pieces are on {square}"));
            }
            board.pieces.push((kind, square));
        }
        boards.push(board);
    }
    match next_token() {
        Ok(token) => Err(format!("unexpected token {token:?} after the last board")),
        Err(_) => Ok(boards),
    }
}

/// Prints boards in the format that `parse_input` reads.
pub fn print_boards(boards: &[Board]) {
    println!("{}", boards.len());
    for board in boards {
        let pieces = board.pieces.iter().map(|(kind, square)| format!(" {kind}{square}"));
        println!("{} {}{}", board.king, board.pieces.len(), pieces.collect::<String>());
    }
}

/// Returns the kinds of white piece that are valid in `group`.
pub fn get_allowed_kinds(group: &str) -> &'static [char] {
    match group {
        "rooks" => &['R'],
        "bishops" => &['B'],
        "queens" => &['Q'],
        _ => &['R', 'B', 'Q'],
    }
}

pub fn get_directions(kind: char) -> &'static [Step] {
    match kind {
        'R' => chess::ROOK_STEPS,
        'B' => chess::BISHOP_STEPS,
        _ => chess::QUEEN_STEPS,
    }
}

pub trait Rules {
    fn load_boards(&self, boards: Vec<Board>) -> Vec<Board> {
        boards
    }

    fn get_directions(&self, kind: char) -> &[Step] {
        get_directions(kind)
    }

    fn cast_ray(&self, from: Square, step: Step) -> Vec<Square> {
        from.cast_ray(step)
    }

    fn is_blocker(&self, board: &Board, square: Square) -> bool {
        board.get_piece(square).is_some()
    }

    fn is_attacked(&self, board: &Board, target: Square) -> bool {
        board.pieces.iter().any(|&(kind, from)| {
            let mut rays = self.get_directions(kind).iter().map(|&step| self.cast_ray(from, step));
            rays.any(|ray| {
                chess::is_reachable(&ray, target, |square| self.is_blocker(board, square))
            })
        })
    }

    fn is_safe(&self, board: &Board, square: Square) -> bool {
        !self.is_attacked(board, square)
    }

    fn get_neighbor(&self, king: Square, step: Step) -> Option<Square> {
        king.add_step(step)
    }

    fn sort_moves(&self, moves: &mut [Square]) {
        moves.sort();
    }

    fn is_in_check(&self, board: &Board) -> bool {
        self.is_attacked(board, board.king)
    }

    fn format_line(&self, number: usize, answer: &str) -> String {
        format!("{number}: {answer}")
    }

    fn list_moves(&self, board: &Board) -> Vec<Square> {
        let neighbors =
            chess::QUEEN_STEPS.iter().filter_map(|&step| self.get_neighbor(board.king, step));
        let mut moves: Vec<_> = neighbors.filter(|&square| self.is_safe(board, square)).collect();
        self.sort_moves(&mut moves);
        moves
    }

    fn format_answer(&self, board: &Board) -> String {
        let moves: Vec<_> = self.list_moves(board).iter().map(Square::to_string).collect();
        if moves.is_empty() {
            if self.is_in_check(board) { "checkmate" } else { "stalemate" }.to_owned()
        } else {
            moves.join(" ")
        }
    }

    fn solve(&self) {
        for (number, board) in (1..).zip(self.load_boards(chess::read_input(parse_input))) {
            println!("{}", self.format_line(number, &self.format_answer(&board)));
        }
    }
}

pub struct CorrectRules;

impl Rules for CorrectRules {}
