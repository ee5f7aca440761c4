//! The solutions against cozy-chess, on seeded random positions.

use cozy_chess::{BitBoard, File, Rank, Square};
use fastrand::Rng;

use super::attacks::{ENGLISH_LETTERS, PORTUGUESE_LETTERS, compute_attacks, translate_letter};
use super::programs::{BOARD, MARATONIME, P44731, WHITE_MOVES, get_stdout};

/// Returns at least `min_count` pieces on distinct squares, and the set of those squares.
fn generate_position(
    random: &mut Rng,
    letters: &str,
    min_count: usize,
) -> (Vec<(char, Square)>, BitBoard) {
    let mut squares = Square::ALL;
    random.shuffle(&mut squares);
    let max_count = random.choice([4, 8, 16, 64]).unwrap();
    let squares = &squares[..random.usize(min_count..=max_count)];
    let pieces = squares
        .iter()
        .map(|&square| (char::from(*random.choice(letters.as_bytes()).unwrap()), square));
    (pieces.collect(), squares.iter().copied().collect())
}

#[test]
fn p44731_agrees_with_the_oracle() {
    let mut random = Rng::with_seed(44731);
    let (mut input, mut expected) = ("20000\n".to_owned(), String::new());
    for number in 1..=20_000 {
        let (pieces, occupied) = generate_position(&mut random, "RBQ", 1);
        let (king, white) = (pieces[0].1, &pieces[1..]);
        input += &format!("{king} {}\n", white.len());
        input.extend(white.iter().map(|(letter, square)| format!("{letter}{square} ")));
        let attacked = white.iter().fold(BitBoard::EMPTY, |all, &(letter, square)| {
            all | compute_attacks(letter, square, occupied ^ king.bitboard())
        });
        let mut tokens: Vec<_> = (compute_attacks('k', king, occupied) & !attacked)
            .iter()
            .map(|square| square.to_string())
            .collect();
        tokens.sort();
        if tokens.is_empty() {
            tokens.push(if attacked.has(king) { "checkmate" } else { "stalemate" }.to_owned());
        }
        expected += &format!("{number}: {}\n", tokens.join(" "));
    }
    assert!(expected.contains("stalemate"));
    for (got, expected) in get_stdout(P44731, &input).split('\n').zip(expected.split('\n')) {
        assert_eq!(got, expected);
    }
}

#[test]
fn maratonime_agrees_with_the_oracle() {
    let mut random = Rng::with_seed(100_985);
    for _ in 0..3000 {
        let (pieces, occupied) = generate_position(&mut random, ENGLISH_LETTERS, 2);
        let (captured, target) = pieces[0];
        let to_portuguese = |letter| translate_letter(letter, ENGLISH_LETTERS, PORTUGUESE_LETTERS);
        let mut input = String::new();
        for rank in Rank::ALL.into_iter().rev() {
            let get_piece = |file| pieces.iter().find(|piece| piece.1 == Square::new(file, rank));
            input.extend(
                File::ALL.map(|file| get_piece(file).map_or('.', |piece| to_portuguese(piece.0))),
            );
            input.push('\n');
        }
        let is_attacked = pieces.iter().any(|&(letter, square)| {
            letter.is_lowercase() && compute_attacks(letter, square, occupied).has(target)
        });
        let expected = if is_attacked && captured.is_uppercase() { "Sim\n" } else { "Nao\n" };
        assert_eq!(
            get_stdout(MARATONIME, &format!("{input}{target}\n")),
            expected,
            "\n{input}{target}"
        );
    }
    assert_eq!(get_stdout(MARATONIME, &format!("{BOARD}e5\n")), "Nao\n");
}

#[test]
fn white_moves_agrees_with_the_oracle() {
    const DIRECTIONS: [(i32, i32); 8] =
        [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];
    let get_name = |letter: char| {
        ["rook", "bishop", "queen"]
            .into_iter()
            .find(|name| name.starts_with(letter.to_ascii_lowercase()))
            .unwrap()
    };
    let mut random = Rng::with_seed(5630);
    for _ in 0..3000 {
        let (pieces, occupied) = generate_position(&mut random, "RBQrbq", 0);
        let format_line = |&(letter, square): &(char, Square)| {
            let color = if letter.is_uppercase() { 'w' } else { 'b' };
            format!("{} {} {color} {}\n", square.file(), square.rank(), letter.to_ascii_lowercase())
        };
        let list_white_pieces = || pieces.iter().filter(|piece| piece.0.is_uppercase());
        let (mut count, mut blocks) = (0, String::new());
        for &(letter, from) in list_white_pieces() {
            let mut moves: Vec<_> = (compute_attacks(letter, from, occupied)
                - list_white_pieces().map(|piece| piece.1).collect::<BitBoard>())
            .iter()
            .collect();
            moves.sort_by_key(|to| {
                let (east, north) =
                    (to.file() as i32 - from.file() as i32, to.rank() as i32 - from.rank() as i32);
                (
                    DIRECTIONS.iter().position(|step| *step == (east.signum(), north.signum())),
                    east.abs() + north.abs(),
                )
            });
            if !moves.is_empty() {
                blocks += &format!("\nWhite {} starting on {from} can move to\n", get_name(letter));
            }
            count += moves.len();
            for to in moves {
                let captured = pieces
                    .iter()
                    .find(|piece| piece.1 == to)
                    .map(|piece| format!(" (capturing Black {})", get_name(piece.0)));
                blocks += &format!("         {to}{}\n", captured.unwrap_or_default());
            }
        }
        let input: String = pieces.iter().map(format_line).collect();
        assert_eq!(
            get_stdout(WHITE_MOVES, &input),
            format!("There are {count} legal moves for White.  They are:\n{blocks}")
        );
    }
}
