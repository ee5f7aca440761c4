//! Packs many test cases into few boards, for problems whose input is a single board.

use crate::rules::chess::{Random, Square};

pub const EMPTY: char = '.';

/// A partial board: the required letter, or `EMPTY`, for each of some squares.
pub type Pattern = Vec<(char, Square)>;

/// Alternative patterns, of which one must occur on some board.
pub type Case = Vec<Pattern>;

/// Indexed by `8 * column + row`, with `None` for an unconstrained square.
type Grid = [Option<char>; 64];

/// Returns `None` if `pattern` conflicts with `grid` or exceeds a letter's maximum count.
fn merge_pattern(
    mut grid: Grid,
    pattern: &Pattern,
    get_max_count: impl Fn(char) -> usize,
) -> Option<Grid> {
    for &(letter, square) in pattern {
        let is_valid = match grid[(8 * square.column + square.row) as usize].replace(letter) {
            Some(previous) => previous == letter,
            None if letter == EMPTY => true,
            None => {
                grid.iter().filter(|&&cell| cell == Some(letter)).count() <= get_max_count(letter)
            }
        };
        if !is_valid {
            return None;
        }
    }
    Some(grid)
}

/// First-fit packing, starting with the cases that have the fewest alternatives. Returns the
/// pieces of each board.
pub fn pack_cases(
    cases: Vec<Case>,
    random: &mut Random,
    get_max_count: impl Fn(char) -> usize,
) -> Vec<Pattern> {
    let mut cases: Vec<_> = cases.into_iter().map(|case| random.shuffle_items(case)).collect();
    cases.sort_by_key(Vec::len);
    let mut grids: Vec<Grid> = Vec::new();
    for case in &cases {
        let merge_case =
            |grid| case.iter().find_map(|pattern| merge_pattern(grid, pattern, &get_max_count));
        match grids.iter_mut().find_map(|grid| Some((merge_case(*grid)?, grid))) {
            Some((merged, grid)) => *grid = merged,
            None => grids.push(merge_case([None; 64]).expect("every case fits an empty board")),
        }
    }
    let list_pieces = |grid: Grid| {
        let cells = grid.into_iter().zip(Square::all());
        cells
            .filter_map(|(cell, square)| Some((cell.filter(|&letter| letter != EMPTY)?, square)))
            .collect()
    };
    grids.into_iter().map(list_pieces).collect()
}
