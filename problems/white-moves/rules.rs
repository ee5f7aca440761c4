//! The problem's input and rules. Each wrong solution overrides one method of `Rules`.
#![allow(dead_code)] // Each program uses a subset of this module.

#[path = "../chess.rs"]
pub mod chess;

use self::chess::{Random, Square, Step};

pub const INDENT: &str = "         ";
pub const NAMES: &[&str] = &["rook", "bishop", "queen"];

#[derive(Clone, Copy)]
pub struct Piece {
    pub square: Square,
    pub is_white: bool,
    pub name: &'static str,
}

impl Piece {
    /// Returns a piece of a random kind that is valid in `group`.
    pub fn generate_random(
        random: &mut Random,
        group: &str,
        square: Square,
        is_white: bool,
    ) -> Piece {
        Piece { square, is_white, name: random.choose_item(get_allowed_names(group, is_white)) }
    }

    /// Formats the piece as a line of the input.
    pub fn format_line(&self) -> String {
        let square = self.square.to_string();
        let (column, row) = square.split_at(1);
        let color = if self.is_white { 'w' } else { 'b' };
        format!("{column} {row} {color} {}", &self.name[..1])
    }

    pub fn format_heading(&self) -> String {
        format!("White {} starting on {} can move to", self.name, self.square)
    }
}

/// Returns the piece names that are valid for a color in `group`. No group restricts Black.
pub fn get_allowed_names(group: &str, is_white: bool) -> &'static [&'static str] {
    match NAMES.iter().find(|&&name| group.strip_suffix('s') == Some(name)) {
        Some(name) if is_white => std::slice::from_ref(name),
        _ => NAMES,
    }
}

pub fn get_piece(pieces: &[Piece], square: Square) -> Option<Piece> {
    pieces.iter().copied().find(|piece| piece.square == square)
}

pub fn parse_input(input: &str) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    for line in input.to_lowercase().lines().filter(|line| !line.trim().is_empty()) {
        let tokens: Vec<_> = line.split_whitespace().collect();
        let name = NAMES.iter().find(|name| tokens.last() == Some(&&name[..1]));
        let piece = match (&tokens[..], name) {
            (&[column, row, color @ ("w" | "b"), _], Some(name)) => Piece {
                square: Square::parse(&format!("{column}{row}"))?,
                is_white: color == "w",
                name,
            },
            _ => return Err(format!("{line:?} is not COLUMN ROW COLOR PIECE")),
        };
        if get_piece(&pieces, piece.square).is_some() {
            return Err(format!("two pieces are on {}", piece.square));
        }
        pieces.push(piece);
    }
    Ok(pieces)
}

/// Prints `pieces` in the format that `parse_input` reads.
pub fn print_pieces(pieces: &[Piece]) {
    pieces.iter().for_each(|piece| println!("{}", piece.format_line()));
}

pub fn get_directions(name: &str) -> &'static [Step] {
    match name {
        "rook" => chess::ROOK_STEPS,
        "bishop" => chess::BISHOP_STEPS,
        _ => chess::QUEEN_STEPS,
    }
}

pub trait Rules {
    fn load_pieces(&self, pieces: Vec<Piece>) -> Vec<Piece> {
        pieces
    }

    fn is_listed(&self, piece: Piece) -> bool {
        piece.is_white
    }

    fn get_directions(&self, name: &str) -> &[Step] {
        get_directions(name)
    }

    fn cast_ray(&self, from: Square, step: Step) -> Vec<Square> {
        from.cast_ray(step)
    }

    fn is_blocker(&self, _other: Piece) -> bool {
        true
    }

    fn can_capture(&self, _mover: Piece, other: Piece) -> bool {
        !other.is_white
    }

    fn format_capture(&self, _mover: Piece, captured: Piece) -> String {
        format!(" (capturing Black {})", captured.name)
    }

    fn get_indent(&self) -> &str {
        INDENT
    }

    fn count_moves(&self, moves: &[Vec<String>]) -> usize {
        moves.iter().map(Vec::len).sum()
    }

    /// Returns how many moves can be stored, over all pieces.
    fn get_move_capacity(&self) -> usize {
        usize::MAX
    }

    fn list_moves(&self, pieces: &[Piece], mover: Piece) -> Vec<String> {
        let is_blocker =
            |square| get_piece(pieces, square).into_iter().any(|other| self.is_blocker(other));
        let is_reached = |target: &Square| {
            self.get_directions(mover.name).iter().any(|&step| {
                chess::is_reachable(&self.cast_ray(mover.square, step), *target, is_blocker)
            })
        };
        let format_move = |target: Square| match get_piece(pieces, target) {
            None => Some(target.to_string()),
            Some(captured) => self
                .can_capture(mover, captured)
                .then(|| format!("{target}{}", self.format_capture(mover, captured))),
        };
        Square::all().into_iter().filter(is_reached).filter_map(format_move).collect()
    }

    /// Unlike the solution, sorts moves alphabetically and prints empty blocks, which exercises
    /// the checker.
    fn solve(&self) {
        let pieces = self.load_pieces(chess::read_input(parse_input));
        let movers: Vec<_> =
            pieces.iter().copied().filter(|&piece| self.is_listed(piece)).collect();
        let mut moves: Vec<_> =
            movers.iter().map(|&mover| self.list_moves(&pieces, mover)).collect();
        let mut capacity = self.get_move_capacity();
        for piece_moves in &mut moves {
            piece_moves.truncate(capacity);
            capacity -= piece_moves.len();
        }
        println!("There are {} legal moves for White.  They are:", self.count_moves(&moves));
        for (mover, moves) in movers.iter().zip(moves) {
            println!("\n{}", mover.format_heading());
            moves.iter().for_each(|text| println!("{}{text}", self.get_indent()));
        }
    }
}

pub struct CorrectRules;

impl Rules for CorrectRules {}
