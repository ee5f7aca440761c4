//! Each combination of piece, offset and blocker decides the answer of some stored test, so a
//! solution that mishandles only that combination fails.

use std::collections::BTreeSet;
use std::fmt::Debug;

use cozy_chess::{BitBoard, Square, get_between_rays, get_king_moves};

use super::attacks::{ENGLISH_LETTERS, compute_attacks};
use super::stored_boards::{
    Board, read_maratonime_boards, read_p44731_boards, read_white_moves_boards,
};

/// (file delta, rank delta), from the attacker to the target.
type Offset = (i8, i8);

fn compute_offset(from: Square, to: Square) -> Offset {
    (to.file() as i8 - from.file() as i8, to.rank() as i8 - from.rank() as i8)
}

fn compute_direction(from: Square, to: Square) -> Offset {
    let offset = compute_offset(from, to);
    (offset.0.signum(), offset.1.signum())
}

/// Returns every `(kind, from, to)` with `from != to`.
fn list_placements(kinds: &str) -> impl Iterator<Item = (char, Square, Square)> {
    kinds.chars().flat_map(|kind| {
        BitBoard::FULL
            .iter()
            .flat_map(move |from| (!from.bitboard()).iter().map(move |to| (kind, from, to)))
    })
}

/// Whether `kind` on `from` attacks `to` on an empty board.
fn is_attack(&(kind, from, to): &(char, Square, Square)) -> bool {
    compute_attacks(kind, from, BitBoard::EMPTY).has(to)
}

fn list_attacks(kinds: &str) -> impl Iterator<Item = (char, Square, Square)> {
    list_placements(kinds).filter(is_attack)
}

fn get_offset_key((kind, from, to): (char, Square, Square)) -> (char, Offset) {
    (kind, compute_offset(from, to))
}

#[track_caller]
fn assert_covered<T: Ord + Debug>(required: impl IntoIterator<Item = T>, covered: &BTreeSet<T>) {
    let required: BTreeSet<_> = required.into_iter().collect();
    let missing: Vec<_> = required.difference(covered).collect();
    assert!(!required.is_empty() && missing.is_empty(), "no stored test covers {missing:?}");
}

/// The pieces that decide whether a target is attacked, by kind and offset.
#[derive(Default)]
struct TargetCoverage {
    /// The only capturer of a target.
    captures: BTreeSet<(char, Offset)>,
    /// A piece with no blocker, while nothing attacks the target.
    misses: BTreeSet<(char, Offset)>,
    /// A piece with a single blocker, while nothing attacks the target, and the blocker's offset.
    blockers: BTreeSet<((char, Offset), Offset)>,
    /// The same, by kind, direction and the blocker's letter.
    blocker_letters: BTreeSet<(char, Offset, char)>,
}

impl TargetCoverage {
    fn add_target(&mut self, board: &Board, target: Square) {
        let (capturers, occupied) = (board.find_capturers(target), board.get_occupied());
        for (kind, from) in board.list_attackers().filter(|piece| piece.1 != target) {
            let key = get_offset_key((kind, from, target));
            let blockers = get_between_rays(from, target) & occupied;
            if capturers == from.bitboard() {
                self.captures.insert(key);
            } else if capturers.is_empty() && blockers.is_empty() {
                self.misses.insert(key);
            } else if capturers.is_empty() && blockers.len() == 1 {
                let blocker = blockers.next_square().unwrap();
                self.blockers.insert((key, compute_offset(from, blocker)));
                let letter = board.get_letter(blocker).unwrap();
                self.blocker_letters.insert((kind, compute_direction(from, target), letter));
            }
        }
    }
}

/// Returns every `(kind, from, to)` that is an attack, with each square between `from` and `to`.
fn list_blocked_attacks(kinds: &str) -> impl Iterator<Item = ((char, Square, Square), Square)> {
    list_attacks(kinds).flat_map(|attack| {
        get_between_rays(attack.1, attack.2).iter().map(move |blocker| (attack, blocker))
    })
}

fn get_blocker_key(
    (attack, blocker): ((char, Square, Square), Square),
) -> ((char, Offset), Offset) {
    (get_offset_key(attack), compute_offset(attack.1, blocker))
}

#[test]
fn maratonime_covers_captures_misses_and_blockers() {
    let mut coverage = TargetCoverage::default();
    for (board, target) in read_maratonime_boards() {
        coverage.add_target(&board, target);
    }
    assert_covered(list_attacks("pnkrbq").map(get_offset_key), &coverage.captures);

    // A board has one king and one queen, so only their near and wrap-around offsets are required.
    let is_required = |&(kind, offset): &(char, Offset)| {
        let get_wrapped_distance = |delta: i8| delta.abs().min(8 - delta.abs());
        let distances = [offset.0, offset.1].map(get_wrapped_distance);
        !"kq".contains(kind)
            || distances.iter().all(|&distance| distance <= 1)
            || offset.0.abs().max(offset.1.abs()) <= 3
    };
    let misses = list_placements("pnkrbq").filter(|placement| !is_attack(placement));
    assert_covered(misses.map(get_offset_key).filter(is_required), &coverage.misses);

    let blocked_attacks = list_blocked_attacks("rbq").filter(|&((kind, from, to), blocker)| {
        kind != 'q' || (get_king_moves(from) | get_king_moves(to)).has(blocker)
    });
    assert_covered(blocked_attacks.map(get_blocker_key), &coverage.blockers);

    let blocker_letters = list_blocked_attacks("rbq").flat_map(|((kind, from, to), blocker)| {
        let is_decisive =
            move |&letter: &char| letter.is_uppercase() || !is_attack(&(letter, blocker, to));
        ENGLISH_LETTERS
            .chars()
            .filter(is_decisive)
            .map(move |letter| (kind, compute_direction(from, to), letter))
    });
    assert_covered(blocker_letters, &coverage.blocker_letters);
}

#[test]
fn p44731_covers_every_offset_and_blocker_for_moves_captures_and_checks() {
    let [mut moves, mut captures, mut checks] = std::array::from_fn(|_| TargetCoverage::default());
    for (board, king) in read_p44731_boards() {
        for square in get_king_moves(king) {
            let coverage =
                if board.get_occupied().has(square) { &mut captures } else { &mut moves };
            coverage.add_target(&board, square);
        }
        if get_king_moves(king).iter().all(|square| !board.find_capturers(square).is_empty()) {
            checks.add_target(&board, king);
        }
    }
    for coverage in [&moves, &captures, &checks] {
        assert_covered(list_attacks("rbq").map(get_offset_key), &coverage.captures);
        assert_covered(list_blocked_attacks("rbq").map(get_blocker_key), &coverage.blockers);
    }
    for coverage in [&moves, &checks] {
        let misses = list_placements("rbq").filter(|placement| !is_attack(placement));
        assert_covered(misses.map(get_offset_key), &coverage.misses);
    }
}

#[test]
fn white_moves_covers_every_end_of_every_ray() {
    let mut covered = BTreeSet::new();
    for board in read_white_moves_boards() {
        for (kind, from) in board.list_attackers() {
            for to in compute_attacks(kind, from, board.get_occupied()) {
                let (offset, step) = (compute_offset(from, to), compute_direction(from, to));
                let letter = board.get_letter(to);
                // Ignoring a blocker adds a move if the next square is empty.
                let is_decisive = match (letter, to.try_offset(step.0, step.1)) {
                    (None, next) => next.is_none(),
                    (Some(_), Some(next)) => board.get_letter(next).is_none(),
                    (Some(_), None) => offset.0.abs().max(offset.1.abs()) == 7,
                };
                covered.extend(is_decisive.then_some(((kind, offset), letter)));
            }
        }
    }
    let required = list_attacks("rbq")
        .map(get_offset_key)
        .flat_map(|key| "rbqRBQ".chars().map(Some).chain([None]).map(move |letter| (key, letter)));
    assert_covered(required, &covered);
}

#[test]
fn stored_tests_reach_the_extreme_counts() {
    let boards = read_white_moves_boards();
    let count_moves = |board: &Board| {
        let white: BitBoard = board.list_attackers().map(|piece| piece.1).collect();
        let moves = board
            .list_attackers()
            .map(|(kind, from)| compute_attacks(kind, from, board.get_occupied()) - white);
        moves.map(BitBoard::len).sum()
    };
    // With queens on the border, each of the 36 inner squares is reached from all 8 directions.
    assert_covered([0, 36 * 8], &boards.iter().map(count_moves).collect());
    let count_sides = |board: &Board| (board.list_attackers().count(), board.pieces.len());
    assert_covered([(0, 0), (1, 64), (64, 64)], &boards.iter().map(count_sides).collect());

    let count_pieces = |(board, _): (Board, Square)| board.pieces.len();
    assert_covered(0..=63, &read_p44731_boards().into_iter().map(count_pieces).collect());
    assert_covered([2, 32], &read_maratonime_boards().into_iter().map(count_pieces).collect());
}
