//! `rays GROUP INDEX`: every kind, direction and distance, with every end of the ray: an edge, or
//! a piece of each kind and color. In a pattern, White's letters are uppercase.

#[path = "../packing.rs"]
mod packing;
mod rules;

use packing::{Case, EMPTY, Pattern};
use rules::Piece;
use rules::chess::{self, Random, Square, Step};

fn get_letter(name: &str, is_white: bool) -> char {
    let letter = char::from(name.as_bytes()[0]);
    if is_white { letter.to_ascii_uppercase() } else { letter }
}

fn create_piece((letter, square): (char, Square)) -> Piece {
    let is_white = letter.is_ascii_uppercase();
    let name = rules::NAMES.iter().find(|name| get_letter(name, is_white) == letter);
    Piece { square, is_white, name: name.expect("a pattern contains only piece letters") }
}

/// Returns `mover` on `from`, with `contents` on consecutive squares in the direction of `step`.
fn create_pattern(mover: char, from: Square, step: Step, contents: &[char]) -> Pattern {
    [(mover, from)].into_iter().chain(contents.iter().copied().zip(from.cast_ray(step))).collect()
}

/// The ray ends on `blocker`. Up to `tail_length` squares behind it are empty, so passing the
/// blocker adds a move.
fn create_blocker_case(
    mover: char,
    step: Step,
    distance: usize,
    blocker: char,
    tail_length: usize,
) -> Case {
    let contents = [vec![EMPTY; distance - 1], vec![blocker], vec![EMPTY; tail_length]].concat();
    let origins = Square::all().into_iter();
    let origins = origins.filter(|from| from.cast_ray(step).len() >= contents.len().min(7));
    origins.map(|from| create_pattern(mover, from, step, &contents)).collect()
}

/// The ray ends at an edge, after `distance` empty squares.
fn create_edge_case(mover: char, step: Step, distance: usize) -> Case {
    let origins = Square::all().into_iter().filter(|from| from.cast_ray(step).len() == distance);
    origins.map(|from| create_pattern(mover, from, step, &[EMPTY; 7])).collect()
}

/// `mover` is on `from`, and has a move along one of `steps`.
fn create_origin_case(mover: char, from: Square, steps: &[Step]) -> Case {
    let steps = steps.iter().filter(|&&step| from.add_step(step).is_some());
    steps.map(|&step| create_pattern(mover, from, step, &[EMPTY])).collect()
}

/// Returns `mover` on `from`, with the squares around `from` and `center` empty.
fn create_open_pattern(mover: char, from: Square, center: Square) -> Pattern {
    let is_near = |square: Square, other: Square| {
        square.column.abs_diff(other.column) <= 1 && square.row.abs_diff(other.row) <= 1
    };
    let squares = Square::all().into_iter();
    let squares = squares.filter(|&square| is_near(square, from) || is_near(square, center));
    squares.map(|square| (if square == from { mover } else { EMPTY }, square)).collect()
}

/// The first step crosses an edge, and the squares that wrapping or clamping gives are empty.
fn list_wrap_cases(mover: char, step: Step) -> Vec<Case> {
    let create_case = |crossed_axes| {
        let place_piece = |from: Square| {
            let (column, row) = (from.column + step.0, from.row + step.1);
            let wrapped = Square { column: column.rem_euclid(8), row: row.rem_euclid(8) };
            // A flat array also shifts the other index by one, which must stay in bounds.
            let is_valid = |index: i32, is_crossed| {
                if is_crossed { !(0..8).contains(&index) } else { (2..6).contains(&index) }
            };
            let (is_column_crossed, is_row_crossed) = crossed_axes;
            (is_valid(column, is_column_crossed) && is_valid(row, is_row_crossed))
                .then(|| create_open_pattern(mover, from, wrapped))
        };
        Square::all().into_iter().filter_map(place_piece).collect::<Case>()
    };
    let cases = [(true, false), (false, true), (true, true)].map(create_case);
    cases.into_iter().filter(|case| !case.is_empty()).collect()
}

/// `mixed` gets only the cases that no other group allows: white blockers of another kind.
fn list_cases(name: &str, is_mixed: bool) -> Vec<Case> {
    let mover = get_letter(name, true);
    let letters = rules::NAMES
        .iter()
        .flat_map(|name| [true, false].map(|is_white| get_letter(name, is_white)));
    let blockers: Vec<_> = letters
        .filter(|&letter| is_mixed == (letter.is_ascii_uppercase() && letter != mover))
        .collect();
    let mut cases = Vec::new();
    let steps = rules::get_directions(name);
    for &step in steps {
        for distance in 1..=7 {
            for (index, &blocker) in blockers.iter().enumerate() {
                // A board has only two long diagonals, so one blocker per distance gets a full ray.
                let is_full_ray = !is_mixed && index == distance % blockers.len();
                let tail_length = if is_full_ray { 7 } else { 1 };
                cases.push(create_blocker_case(mover, step, distance, blocker, tail_length));
            }
        }
        if !is_mixed {
            cases.extend((1..=7).map(|distance| create_edge_case(mover, step, distance)));
            cases.extend(list_wrap_cases(mover, step));
        }
    }
    if !is_mixed {
        cases.extend(Square::all().into_iter().map(|from| create_origin_case(mover, from, steps)));
    }
    cases
}

fn main() {
    let group: String = chess::parse_required_arg(1, "GROUP");
    let names = rules::get_allowed_names(&group, true);
    let cases = names.iter().flat_map(|name| list_cases(name, names.len() > 1)).collect();
    let mut random = Random::new(0);
    let pattern = chess::select_by_index_arg(2, packing::pack_cases(cases, &mut random, |_| 64));
    let pieces = pattern.into_iter().map(create_piece).collect();
    rules::print_pieces(&random.shuffle_items(pieces));
}
