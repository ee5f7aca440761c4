//! `offsets SEED TARGET GROUP`: a board for each kind of piece at each offset from a target square,
//! on which that piece alone decides whether the square is attacked. The large offsets are the
//! wrap-arounds. Only in `mixed` can a blocker matter, so that group gets each blocker position
//! instead of the offsets that are not attacks.

mod rules;

use std::str::FromStr;

use rules::chess::{self, Random, Square, Step};
use rules::{Board, CorrectRules, Rules};

const MAX_ATTEMPT_COUNT: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// An empty neighbor of the king.
    Empty,
    /// A neighbor of the king with a white piece on it.
    Occupied,
    /// The neighbor that the piece attacks through the king.
    Behind,
    /// The square of a king that has no move, which decides between checkmate and stalemate.
    King,
}

impl FromStr for Target {
    type Err = ();

    fn from_str(name: &str) -> Result<Target, ()> {
        match name {
            "empty" => Ok(Target::Empty),
            "occupied" => Ok(Target::Occupied),
            "behind" => Ok(Target::Behind),
            "king" => Ok(Target::King),
            _ => Err(()),
        }
    }
}

#[derive(Clone, Copy)]
struct Case {
    kind: char,
    offset: Step,
    /// The blocker's kind, and its index in the path from the piece to the target.
    blocker: Option<(char, usize)>,
    /// The kind of piece on the target square.
    occupant: Option<char>,
}

fn list_cases(target: Target, kinds: &[char]) -> Vec<Case> {
    let is_mixed = kinds.len() > 1;
    let mut cases = Vec::new();
    for &kind in kinds {
        for offset in chess::list_offsets() {
            let case = Case { kind, offset, blocker: None, occupant: None };
            let attack = chess::split_offset(offset)
                .filter(|line| rules::get_directions(kind).contains(&line.0));
            match (attack, target) {
                (None, Target::Empty | Target::King) if !is_mixed => cases.push(case),
                (None, _) | (Some((_, 1)), Target::Behind) => {}
                (Some((step, distance)), _) => {
                    cases.push(case);
                    if is_mixed && target != Target::Behind {
                        // Any other kind of blocker would attack the target itself.
                        let blocker = if chess::ROOK_STEPS.contains(&step) { 'B' } else { 'R' };
                        let indices = 0..distance as usize - 1;
                        cases.extend(
                            indices.map(|index| Case { blocker: Some((blocker, index)), ..case }),
                        );
                    }
                }
            }
        }
    }
    if target != Target::Occupied {
        return cases;
    }
    let add_occupants =
        |case: Case| kinds.iter().map(move |&kind| Case { occupant: Some(kind), ..case });
    cases.into_iter().flat_map(add_occupants).collect()
}

/// Adds pieces outside `path`, none of which gives check. Returns whether the king has no move.
fn remove_king_moves(
    board: &mut Board,
    path: &[Square],
    kinds: &[char],
    random: &mut Random,
) -> bool {
    let mut move_count = CorrectRules.list_moves(board).len();
    for square in random.shuffle_items(Square::all()) {
        let piece = (random.choose_item(kinds), square);
        if move_count == 0
            || square == board.king
            || path.contains(&square)
            || board.get_piece(square).is_some()
            || CorrectRules.is_in_check(&Board { king: board.king, pieces: vec![piece] })
        {
            continue;
        }
        board.pieces.insert(random.generate_index(board.pieces.len() + 1), piece);
        match CorrectRules.list_moves(board).len() {
            count if count < move_count => move_count = count,
            _ => board.pieces.retain(|&other| other != piece),
        }
    }
    move_count == 0
}

/// Returns `None` if the randomly chosen squares do not fit `case`.
fn generate_board(
    case: Case,
    target: Target,
    kinds: &[char],
    random: &mut Random,
) -> Option<Board> {
    let (from, square) = random.choose_item(&chess::list_placements(case.offset));
    let path = from.list_between(square);
    let king = match target {
        Target::King => square,
        Target::Behind => *path.last()?,
        Target::Empty | Target::Occupied => square
            .add_step(random.choose_item(chess::QUEEN_STEPS))
            .filter(|king| *king != from && !path.contains(king))?,
    };
    let mut pieces = vec![(case.kind, from)];
    pieces.extend(case.blocker.map(|(kind, index)| (kind, path[index])));
    pieces.extend(case.occupant.map(|kind| (kind, square)));
    let mut board = Board { king, pieces: random.shuffle_items(pieces) };
    (target != Target::King || remove_king_moves(&mut board, &path, kinds, random)).then_some(board)
}

fn main() {
    let mut random = Random::from_args();
    let target = chess::parse_required_arg(2, "TARGET");
    let kinds = rules::get_allowed_kinds(&chess::parse_required_arg::<String>(3, "GROUP"));
    let boards = list_cases(target, kinds).into_iter().map(|case| {
        let board =
            (0..MAX_ATTEMPT_COUNT).find_map(|_| generate_board(case, target, kinds, &mut random));
        board.unwrap_or_else(|| {
            chess::exit_with_error(
                1,
                &format!("found no board for {} at offset {:?}", case.kind, case.offset),
            )
        })
    });
    rules::print_boards(&boards.collect::<Vec<_>>());
}
