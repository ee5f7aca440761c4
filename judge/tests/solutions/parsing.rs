//! The solutions on irregular and malformed input.

use super::programs::{BOARD, MARATONIME, P44731, WHITE_MOVES, get_stdout, run_program};

#[test]
fn whitespace_line_endings_and_bom_do_not_change_the_output() {
    let board = format!("{BOARD}c5\n");
    for (program, canonical) in [
        (P44731, "2\na4 1 Rb8\nh3 2 Rh1 Rg4\n"),
        (MARATONIME, &board),
        (WHITE_MOVES, "b 3 w r\nh 3 b q\n"),
    ] {
        let variants = [
            canonical.replace('\n', "\r\n"),
            format!("\n{}", canonical.replace('\n', "\n\n")),
            format!("  {}", canonical.replace(' ', " \t ").replace('\n', "  \n ")),
            format!("\u{feff}{canonical}"),
            canonical.trim_end().to_owned(),
        ];
        variants.iter().for_each(|input| {
            assert_eq!(get_stdout(program, input), get_stdout(program, canonical), "{input:?}")
        });
    }
    assert_eq!(get_stdout(WHITE_MOVES, "B 3 W R\n"), get_stdout(WHITE_MOVES, "b 3 w r\n"));
}

#[test]
fn malformed_input_gets_a_one_line_error_with_its_line_number() {
    let cases: [(&str, Vec<u8>, &str); 14] = [
        (P44731, "1\ni9 0".into(), "line 2: expected a square from a1 to h8, found \"i9\""),
        (P44731, "1\na1 1 Nb2".into(), "line 2: expected a piece"),
        (
            P44731,
            "1\na1 2 Rb2\nQb2".into(),
            "line 3: expected a piece on a square that is not occupied",
        ),
        (
            P44731,
            "2\na1 0".into(),
            "board 2, line 2: expected a square from a1 to h8, found end of input",
        ),
        (P44731, "1 a1 64".into(), "from 0 to 63"),
        (P44731, b"\xff\xfe1".into(), "line 1: expected the number of boards"),
        (MARATONIME, format!("{BOARD}c9").into(), "line 9: expected a square"),
        (MARATONIME, BOARD.replace('p', "q").into(), "line 5: unknown piece 'q'"),
        (MARATONIME, BOARD.replace('R', "").into(), "line 4: expected 8 squares in a row, found 7"),
        (MARATONIME, BOARD.into(), "line 8: expected the target square, found end of input"),
        (WHITE_MOVES, "a 9 w r".into(), "line 1: expected a row"),
        (WHITE_MOVES, "a 1 w k".into(), "line 1: expected a piece"),
        (WHITE_MOVES, "a 1 w r\na 1 b q".into(), "line 2: a1 is already occupied"),
        (WHITE_MOVES, "a 1 w r\nb 2".into(), "line 2: expected COLUMN ROW COLOR PIECE"),
    ];
    for (program, input, expected_message) in cases {
        let output = run_program(program, &input);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), stderr.lines().count()), (Some(1), 1), "{stderr}");
        assert!(stderr.contains(expected_message), "{stderr}");
    }
}
