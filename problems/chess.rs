//! Geometry, arguments and I/O shared by the three problems' programs. It is deliberately naive,
//! and valid in Rust 2015 because the programs of p44731 are compiled with Jutge's flags.
#![allow(dead_code)] // Each program uses a subset of this module.

use std::io::{self, Read};
use std::str::FromStr;
use std::{env, fmt, fs, process};

/// (column delta, row delta)
pub type Step = (i32, i32);

pub const ROOK_STEPS: &[Step] = &[(0, 1), (1, 0), (0, -1), (-1, 0)];
pub const BISHOP_STEPS: &[Step] = &[(1, 1), (1, -1), (-1, -1), (-1, 1)];
pub const QUEEN_STEPS: &[Step] =
    &[(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];

/// Ordered alphabetically.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square {
    pub column: i32,
    pub row: i32,
}

impl Square {
    pub fn all() -> Vec<Square> {
        (0..64).map(|index| Square { column: index / 8, row: index % 8 }).collect()
    }

    pub fn parse(name: &str) -> Result<Square, String> {
        match *name.as_bytes() {
            [column @ b'a'..=b'h', row @ b'1'..=b'8'] => {
                Ok(Square { column: i32::from(column - b'a'), row: i32::from(row - b'1') })
            }
            _ => Err(format!("expected a square from a1 to h8, found {name:?}")),
        }
    }

    /// Returns `None` if the result is out of bounds.
    pub fn add_step(self, step: Step) -> Option<Square> {
        let (column, row) = (self.column + step.0, self.row + step.1);
        ((0..8).contains(&column) && (0..8).contains(&row)).then_some(Square { column, row })
    }

    /// Models a flat array without a column bounds check: `step` wraps into the adjacent row.
    pub fn add_step_wrapping(self, step: Step) -> Option<Square> {
        let index = 8 * (self.row + step.1) + self.column + step.0;
        (0..64).contains(&index).then_some(Square { column: index % 8, row: index / 8 })
    }

    /// Returns the squares from `self` (exclusive) to the edge, in the direction of `step`.
    pub fn cast_ray(self, step: Step) -> Vec<Square> {
        std::iter::successors(self.add_step(step), |square| square.add_step(step)).collect()
    }

    /// Returns the squares strictly between `self` and `other`, starting next to `self`. There are
    /// none unless the two share a row, a column or a diagonal.
    pub fn list_between(self, other: Square) -> Vec<Square> {
        let ray = split_offset((other.column - self.column, other.row - self.row))
            .map_or_else(Vec::new, |(step, _)| self.cast_ray(step));
        ray.into_iter().take_while(|&square| square != other).collect()
    }
}

impl fmt::Display for Square {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", char::from(b'a' + self.column as u8), self.row + 1)
    }
}

/// Returns all 224 offsets from one square to another.
pub fn list_offsets() -> Vec<Step> {
    let offsets = (-7..=7).flat_map(|column| (-7..=7).map(move |row| (column, row)));
    offsets.filter(|&offset| offset != (0, 0)).collect()
}

/// Returns the direction and the distance of `offset`, if it is along a row, column or diagonal.
pub fn split_offset(offset: Step) -> Option<(Step, i32)> {
    let step = (offset.0.signum(), offset.1.signum());
    let distance = offset.0.abs().max(offset.1.abs());
    (distance > 0 && scale_step(step, distance) == offset).then_some((step, distance))
}

pub fn scale_step(step: Step, distance: i32) -> Step {
    (step.0 * distance, step.1 * distance)
}

/// Returns every pair of squares `(from, to)` with `to` at `offset` from `from`, alphabetically.
pub fn list_placements(offset: Step) -> Vec<(Square, Square)> {
    Square::all().into_iter().filter_map(|from| Some((from, from.add_step(offset)?))).collect()
}

/// Whether `target` is on `ray` with no blocker before it.
pub fn is_reachable(ray: &[Square], target: Square, is_blocker: impl Fn(Square) -> bool) -> bool {
    ray.iter().find(|&&square| square == target || is_blocker(square)) == Some(&target)
}

/// Parses the argument at the 1-based `index`. Returns `None` if it is missing.
pub fn parse_optional_arg<T: FromStr>(index: usize, name: &str) -> Option<T> {
    let arg = env::args().nth(index)?;
    Some(
        arg.parse()
            .unwrap_or_else(|_| exit_with_error(2, &format!("{arg:?} is not a valid {name}"))),
    )
}

pub fn parse_required_arg<T: FromStr>(index: usize, name: &str) -> T {
    parse_optional_arg(index, name)
        .unwrap_or_else(|| exit_with_error(2, &format!("expected {name} as argument {index}")))
}

/// Parses SIZE in `generator SEED SIZE`, clamped to 1..=100.
pub fn parse_size_arg() -> usize {
    parse_required_arg::<usize>(2, "SIZE").clamp(1, 100)
}

/// Returns the item of `items` that the 1-based INDEX argument at `arg_index` selects.
pub fn select_by_index_arg<T>(arg_index: usize, mut items: Vec<T>) -> T {
    let index: usize = parse_required_arg(arg_index, "INDEX");
    if !(1..=items.len()).contains(&index) {
        exit_with_error(2, &format!("expected INDEX from 1 to {}, found {index}", items.len()));
    }
    items.swap_remove(index - 1)
}

/// SplitMix64.
pub struct Random {
    state: u64,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random { state: seed }
    }

    /// Takes the seed from a generator's first argument.
    pub fn from_args() -> Random {
        Random::new(parse_required_arg(1, "SEED"))
    }

    pub fn generate_index(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn choose_item<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.generate_index(choices.len())]
    }

    /// Removes and returns a random item of `choices`.
    pub fn remove_item<T>(&mut self, choices: &mut Vec<T>) -> T {
        let index = self.generate_index(choices.len());
        choices.swap_remove(index)
    }

    pub fn shuffle_items<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (0..items.len()).map(|_| self.remove_item(&mut items)).collect()
    }
}

pub fn exit_with_error(code: i32, message: &str) -> ! {
    eprintln!("{message}");
    process::exit(code)
}

/// Reads and parses stdin. Exits with code 1 on an error.
pub fn read_input<T>(parse: impl Fn(&str) -> Result<T, String>) -> T {
    let mut text = String::new();
    let result = io::stdin().read_to_string(&mut text).map_err(|error| error.to_string());
    result.and_then(|_| parse(&text)).unwrap_or_else(|error| exit_with_error(1, &error))
}

/// Returns the value of a validator's `--group` argument.
pub fn parse_group_arg() -> String {
    env::args().skip_while(|arg| arg != "--group").nth(1).unwrap_or_default()
}

/// Reads the INPUT, OUTPUT and ANSWER files of a checker or a visualizer.
pub fn read_files<T>(parse: impl Fn(&str) -> Result<T, String>) -> (T, String, String) {
    let read_file = |index: usize| match env::args_os().nth(index).map(fs::read) {
        Some(Ok(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => exit_with_error(3, "expected the files INPUT OUTPUT ANSWER"),
    };
    (
        parse(&read_file(1)).unwrap_or_else(|error| exit_with_error(3, &error)),
        read_file(2),
        read_file(3),
    )
}

/// Prints a board, with `[ ]` around `bracketed` squares and `( )` around `parenthesized` ones.
pub fn draw_board(
    get_letter: impl Fn(Square) -> Option<char>,
    bracketed: &[Square],
    parenthesized: &[Square],
) {
    for row in (0..8).rev() {
        let cells = (0..8).map(|column| Square { column, row }).map(|square| {
            let letter = get_letter(square).unwrap_or('.');
            match (bracketed.contains(&square), parenthesized.contains(&square)) {
                (true, _) => format!("[{letter}]"),
                (_, true) => format!("({letter})"),
                _ => format!(" {letter} "),
            }
        });
        println!("{} {}", row + 1, cells.collect::<String>().trim_end());
    }
    println!("   a  b  c  d  e  f  g  h");
}

/// Draws the symmetric difference of the `printed` and `legal` moves.
pub fn draw_move_diff(
    get_letter: impl Fn(Square) -> Option<char>,
    printed: &[Square],
    legal: &[Square],
) {
    let subtract = |squares: &[Square], excluded: &[Square]| -> Vec<Square> {
        squares.iter().copied().filter(|square| !excluded.contains(square)).collect()
    };
    let (illegal, missing) = (subtract(printed, legal), subtract(legal, printed));
    draw_board(get_letter, &illegal, &missing);
    for (squares, legend) in
        [(illegal, "[ ] printed, but not legal:"), (missing, "( ) legal, but not printed:")]
    {
        if !squares.is_empty() {
            println!(
                "{legend} {}",
                squares.iter().map(Square::to_string).collect::<Vec<_>>().join(" ")
            );
        }
    }
}
