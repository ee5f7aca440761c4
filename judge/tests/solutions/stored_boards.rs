//! Parses the inputs in `testdata/`. Letters are English, and lowercase for the attacking side.

use std::fs;
use std::path::Path;

use cozy_chess::{BitBoard, File, Rank, Square};

use super::attacks::{ENGLISH_LETTERS, PORTUGUESE_LETTERS, compute_attacks, translate_letter};

pub struct Board {
    /// In the order of the input.
    pub pieces: Vec<(char, Square)>,
}

impl Board {
    pub fn get_letter(&self, square: Square) -> Option<char> {
        self.pieces.iter().find(|piece| piece.1 == square).map(|piece| piece.0)
    }

    pub fn get_occupied(&self) -> BitBoard {
        self.pieces.iter().map(|piece| piece.1).collect()
    }

    pub fn list_attackers(&self) -> impl Iterator<Item = (char, Square)> {
        self.pieces.iter().copied().filter(|piece| piece.0.is_lowercase())
    }

    /// Returns the squares of the lowercase pieces that attack `target`.
    pub fn find_capturers(&self, target: Square) -> BitBoard {
        let occupied = self.get_occupied();
        let capturers = self
            .list_attackers()
            .filter(|&(kind, from)| compute_attacks(kind, from, occupied).has(target));
        capturers.map(|piece| piece.1).collect()
    }
}

fn read_inputs(problem: &str) -> impl Iterator<Item = String> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(problem);
    let paths =
        walkdir::WalkDir::new(directory).into_iter().map(|entry| entry.unwrap().into_path());
    let input_paths =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "in"));
    input_paths.map(|path| fs::read_to_string(path).unwrap())
}

/// Returns each board with its target.
pub fn read_maratonime_boards() -> Vec<(Board, Square)> {
    let parse_input = |input: String| {
        let lines: Vec<_> = input.lines().collect();
        let squares = Rank::ALL
            .into_iter()
            .rev()
            .flat_map(|rank| File::ALL.map(|file| Square::new(file, rank)));
        let cells =
            lines.iter().flat_map(|line| line.chars()).zip(squares).filter(|cell| cell.0 != '.');
        let pieces = cells.map(|(letter, square)| {
            (translate_letter(letter, PORTUGUESE_LETTERS, ENGLISH_LETTERS), square)
        });
        (Board { pieces: pieces.collect() }, lines[8].parse().unwrap())
    };
    read_inputs("maratonime").map(parse_input).collect()
}

/// Returns each board with the square of its king, which is not among the pieces.
pub fn read_p44731_boards() -> Vec<(Board, Square)> {
    let mut boards = Vec::new();
    for input in read_inputs("p44731") {
        let input = input.to_lowercase();
        let mut tokens = input.split_whitespace().skip(1);
        while let Some(king) = tokens.next() {
            let piece_count = tokens.next().unwrap().parse().unwrap();
            let pieces = tokens.by_ref().take(piece_count);
            let pieces =
                pieces.map(|token| (char::from(token.as_bytes()[0]), token[1..].parse().unwrap()));
            boards.push((Board { pieces: pieces.collect() }, king.parse().unwrap()));
        }
    }
    boards
}

pub fn read_white_moves_boards() -> Vec<Board> {
    let parse_line = |line: &str| {
        let tokens: Vec<_> = line.split_whitespace().collect();
        let letter = char::from(tokens[3].as_bytes()[0]);
        let square = tokens[..2].concat().parse().unwrap();
        (if tokens[2] == "w" { letter } else { letter.to_ascii_uppercase() }, square)
    };
    read_inputs("white-moves")
        .map(|input| Board { pieces: input.lines().map(parse_line).collect() })
        .collect()
}
