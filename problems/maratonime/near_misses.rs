//! `near_misses GROUP INDEX`: `Nao` boards. One false capture makes the answer wrong, so each
//! board combines as many cases as the piece limits allow.

#[path = "../packing.rs"]
mod packing;
mod rules;

use packing::{Case, EMPTY, Pattern};
use rules::chess::{self, Random, Square, Step};
use rules::{Board, CorrectRules, Rules};

/// The placeholder for the target in a pattern.
const TARGET: char = '*';

/// Returns `letter` on `from` and the target on `target`, with empty squares between them.
fn create_pattern(letter: char, (from, target): (Square, Square)) -> Pattern {
    // A knight that wrongly repeats its step has a path too.
    let mut knight_rays = rules::KNIGHT_STEPS.iter().map(|&step| from.cast_ray(step));
    let ray = knight_rays.find(|ray| letter == 'c' && ray.contains(&target));
    let squares = ray.unwrap_or_else(|| from.list_between(target)).into_iter();
    let path = squares.take_while(|&square| square != target).map(|square| (EMPTY, square));
    [(TARGET, target), (letter, from)].into_iter().chain(path).collect()
}

fn create_case(letter: char, offset: Step) -> Case {
    chess::list_placements(offset).into_iter().map(|pair| create_pattern(letter, pair)).collect()
}

fn create_board(pattern: &Pattern, target_letter: char) -> Board {
    let target = pattern.iter().find(|cell| cell.0 == TARGET).expect("a pattern has a target").1;
    let pieces = pattern.iter().filter(|cell| ![EMPTY, TARGET].contains(&cell.0));
    Board { pieces: pieces.copied().chain([(target_letter, target)]).collect(), target }
}

fn is_miss(pattern: &Pattern) -> bool {
    !CorrectRules.can_capture(&create_board(pattern, 'P'))
}

/// A board has only one king and one queen, so each of their offsets costs a file. They get the
/// offsets that are near, on a line, or one step away across an edge.
fn is_offset_tested(kind: char, offset: Step) -> bool {
    let (column_distance, row_distance) = (offset.0.abs(), offset.1.abs());
    let (min, max) = (column_distance.min(row_distance), column_distance.max(row_distance));
    let is_wrap = max == 7 && !(3..6).contains(&min);
    rules::get_max_count(kind) > 1 || max <= 3 || is_wrap || chess::split_offset(offset).is_some()
}

/// Each kind at each offset from the target. The large offsets are the wrap-arounds.
fn list_offset_cases(kind: char) -> Vec<Case> {
    let offsets = chess::list_offsets().into_iter();
    let offsets = offsets.filter(|&offset| is_offset_tested(kind, offset));
    offsets.map(|offset| create_case(kind, offset)).collect()
}

/// Each step that crosses an edge after `distance - 1` steps in bounds, with the target on the
/// square to which `map_index` maps the out-of-bounds indices.
fn list_edge_cases(kind: char, distance: i32, map_index: fn(i32) -> i32) -> Vec<Case> {
    let mut cases = Vec::new();
    for &step in rules::get_steps(kind) {
        for crossed_axes in [(true, false), (false, true), (true, true)] {
            let place_piece = |from: Square| {
                let last = from.add_step(chess::scale_step(step, distance - 1))?;
                let (column, row) = (last.column + step.0, last.row + step.1);
                let target = Square { column: map_index(column), row: map_index(row) };
                let is_match = (target.column != column, target.row != row) == crossed_axes;
                let mut pattern = create_pattern(kind, (from, target));
                pattern.extend((last != from).then_some((EMPTY, last)));
                (is_match && target != from && target != last).then_some(pattern)
            };
            cases.push(Square::all().into_iter().filter_map(place_piece).collect());
        }
    }
    cases
}

/// The double step, en passant and promotion depend on the row, so each row gets each near offset.
fn list_pawn_row_cases() -> Vec<Case> {
    let offsets = chess::list_offsets().into_iter();
    let offsets = offsets.filter(|offset| offset.0.abs() <= 2 && (0..=2).contains(&offset.1));
    let list_cases = |offset| {
        (0..8).map(move |row| {
            let placements = chess::list_placements(offset).into_iter();
            placements
                .filter(|pair| pair.0.row == row)
                .map(|pair| create_pattern('p', pair))
                .collect()
        })
    };
    offsets.flat_map(list_cases).collect()
}

/// An uppercase piece one step away in each direction, which must not count as an attacker.
fn list_uppercase_cases(kind: char) -> Vec<Case> {
    let steps = rules::get_steps(if kind == 'p' { 'b' } else { kind });
    steps.iter().map(|&step| create_case(kind.to_ascii_uppercase(), step)).collect()
}

/// For each direction: each distance and index of a single blocker, cycling through its letters.
fn list_blocker_cases(kind: char) -> Vec<Case> {
    // Pairs of distances to the blocker, from the attacker and from the target. Those adjacent to
    // the target come first, because a lowercase king or pawn there would itself capture.
    let gaps: Vec<(i32, i32)> =
        (1..7).flat_map(|after| (1..=7 - after).map(move |before| (before, after))).collect();
    let steps = rules::get_steps(kind);
    let mut cases = Vec::new();
    for (step_index, &step) in steps.iter().enumerate() {
        let mut letters: Vec<_> =
            rules::KINDS.chars().chain(rules::KINDS.to_uppercase().chars()).collect();
        letters.rotate_left(step_index);
        for (gap_index, &(before, after)) in gaps.iter().enumerate() {
            // Each queen case costs a file, so an interior blocker gets only one direction.
            if kind == 'r' && before > 1 && after > 1 && gap_index % steps.len() != step_index {
                continue;
            }
            let create_blocked_case = |blocker| {
                let mut case = create_case(kind, chess::scale_step(step, before + after));
                // The path starts at index 2 of a pattern.
                case.iter_mut().for_each(|pattern| pattern[before as usize + 1].0 = blocker);
                case
            };
            let index = letters.iter().position(|&letter| is_miss(&create_blocked_case(letter)[0]));
            let blocker = letters.remove(index.expect("an uppercase blocker always gives a miss"));
            letters.push(blocker);
            cases.push(create_blocked_case(blocker));
        }
    }
    cases
}

fn list_cases(group: &str) -> Vec<Case> {
    let mut cases = match group {
        "pawns" => list_pawn_row_cases(),
        "knights" => list_edge_cases('c', 1, |index| index.rem_euclid(8)),
        "mixed" => {
            let mut cases: Vec<_> = "rtb".chars().flat_map(list_blocker_cases).collect();
            cases.extend(list_pawn_row_cases());
            for kind in rules::KINDS.chars() {
                cases.extend(list_offset_cases(kind));
                for distance in 1..=rules::get_range(kind).min(2) as i32 {
                    // Saturating and absolute-value arithmetic.
                    cases.extend(list_edge_cases(kind, distance, |index| index.clamp(0, 7)));
                    cases.extend(list_edge_cases(kind, distance, |index| {
                        index.abs().min(14 - index)
                    }));
                }
                cases.extend(list_uppercase_cases(kind));
            }
            cases
        }
        _ => {
            chess::exit_with_error(2, &format!("expected pawns, knights or mixed, found {group:?}"))
        }
    };
    cases.iter_mut().for_each(|case| case.retain(is_miss));
    cases.retain(|case| !case.is_empty());
    cases
}

fn main() {
    let group: String = chess::parse_required_arg(1, "GROUP");
    let mut random = Random::new(0);
    let get_max_count = |letter| if letter == TARGET { 1 } else { rules::get_max_count(letter) };
    let patterns = packing::pack_cases(list_cases(&group), &mut random, get_max_count);
    // En passant captures only a pawn.
    let letters = if group == "pawns" { "P".to_owned() } else { rules::KINDS.to_uppercase() };
    let boards = patterns.iter().map(|pattern| {
        let is_available = |&letter: &char| {
            pattern.iter().filter(|cell| cell.0 == letter).count() < rules::get_max_count(letter)
        };
        let available_letters: Vec<_> = letters.chars().filter(is_available).collect();
        create_board(pattern, random.choose_item(&available_letters))
    });
    rules::print_board(&chess::select_by_index_arg(2, boards.collect()));
}
