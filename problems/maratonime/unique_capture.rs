//! `unique_capture GROUP INDEX`: `Sim` boards on which exactly one piece captures, one for each
//! direction and distance. A second capture would hide a missing one, so each needs its own board.

mod rules;

use rules::chess::{self, Random, Square};
use rules::{Board, CorrectRules, Rules};

struct Capture {
    kind: char,
    from: Square,
    target: Square,
    /// The index of the direction among the steps of `kind`.
    step_index: usize,
    /// Distinguishes the captures in one direction, to vary the rest of their boards.
    variant: usize,
}

/// Returns the captures of all kinds together, so that their targets cover the board.
fn list_captures() -> Vec<Capture> {
    let mut captures: Vec<Capture> = Vec::new();
    for kind in rules::KINDS.chars() {
        for (step_index, &step) in rules::get_steps(kind).iter().enumerate() {
            // The first and last placements put both the attacker and the target on an edge.
            let placements = chess::list_placements(step);
            let mut pairs = vec![placements[0], placements[placements.len() - 1]];
            if kind == 'p' {
                // One pawn in each row and column, along a long diagonal.
                let start_column = if step.0 > 0 { 0 } else { 7 };
                let is_on_diagonal = |from: Square| from.column == start_column + step.0 * from.row;
                pairs.extend(placements.iter().filter(|pair| is_on_diagonal(pair.0)));
                pairs.sort();
                pairs.dedup();
            }
            for (variant, (from, target)) in pairs.into_iter().enumerate() {
                captures.push(Capture { kind, from, target, step_index, variant });
            }
        }
    }
    for distance in (2..=7).rev() {
        for kind in "btr".chars() {
            for (step_index, &step) in rules::get_steps(kind).iter().enumerate() {
                // Choosing the least used target makes every square a target.
                let placements = chess::list_placements(chess::scale_step(step, distance));
                let count_uses = |pair: &(Square, Square)| {
                    let target_count =
                        captures.iter().filter(|other| other.target == pair.1).count();
                    (target_count, captures.iter().filter(|other| other.from == pair.0).count())
                };
                let (from, target) = placements.into_iter().min_by_key(count_uses).unwrap();
                captures.push(Capture {
                    kind,
                    from,
                    target,
                    step_index,
                    variant: distance as usize,
                });
            }
        }
    }
    captures
}

/// Returns all squares, in the order in which to fill them.
fn list_fill_order(capture: &Capture, random: &mut Random) -> Vec<Square> {
    let mut squares = random.shuffle_items(Square::all());
    let from = capture.from;
    match capture.variant % 4 {
        // Surrounds the attacker, so that a knight has to jump.
        0 => squares.sort_by_key(|square| {
            square.column.abs_diff(from.column) + square.row.abs_diff(from.row)
        }),
        // These two make the attacker the last of its kind in a scan by rows.
        1 => squares.sort_by_key(|square| square.row),
        2 => squares.sort_by_key(|square| -square.row),
        _ => {}
    }
    squares
}

/// Adds every remaining piece that `group` allows, keeping `capture` as the only one.
fn fill_board(capture: &Capture, group: &str, random: &mut Random) -> Board {
    let uppercase_letters = rules::KINDS.to_uppercase();
    let target_letter =
        uppercase_letters.chars().cycle().nth(capture.step_index + capture.variant).unwrap();
    let pieces = vec![(capture.kind, capture.from), (target_letter, capture.target)];
    let mut board = Board { pieces, target: capture.target };
    for letter in rules::get_allowed_kinds(group).chars().chain(uppercase_letters.chars()) {
        for square in list_fill_order(capture, random) {
            let count = board.pieces.iter().filter(|piece| piece.0 == letter).count();
            if count < rules::get_max_count(letter) && board.get_piece(square).is_none() {
                board.pieces.push((letter, square));
                if CorrectRules.find_capturers(&board) != [capture.from] {
                    board.pieces.pop();
                }
            }
        }
    }
    board
}

fn main() {
    let group: String = chess::parse_required_arg(1, "GROUP");
    let mut captures = list_captures();
    if group == "mixed" {
        // All 32 pieces, with the attacker in a corner: first or last in any scan order.
        captures.retain(|capture| capture.from.column % 7 == 0 && capture.from.row % 7 == 0);
        captures.sort_by_key(|capture| (capture.kind, capture.from));
        captures.dedup_by_key(|capture| (capture.kind, capture.from));
    } else {
        captures.retain(|capture| rules::get_allowed_kinds(&group).starts_with(capture.kind));
    }
    let (seed, capture) = chess::select_by_index_arg(2, (0..).zip(captures).collect());
    rules::print_board(&fill_board(&capture, &group, &mut Random::new(seed)));
}
