//! Parsing `problem.toml`.

use crate::test_files::{create_echo_problem, list_encodings};

#[test]
fn settings_are_read_in_every_encoding() {
    for encoded in list_encodings("title = 'é'\n[[group]]\nname = 'g'\npoints = 7\n") {
        create_echo_problem("")
            .write("problems/p/problem.toml", encoded)
            .write_test("g/1", "1", "1")
            .run_json("p")
            .assert_result("AC 7/7");
    }
}

#[test]
fn invalid_settings_are_reported_with_their_line() {
    let format_group = |name: &str, required: &str| {
        format!("[[group]]\nname = '{name}'\nrequires = [{required}]\n")
    };
    let cases = [
        ("title = 'a'\ntime_limit = ".to_owned(), "problems/p/problem.toml:2: "),
        (
            "\n\ntime_limt = 1".to_owned(),
            "problem.toml:3: unknown key `time_limt`; did you mean `time_limit`?",
        ),
        (
            "[[group]]\nname = 'a'\npoint = 1".to_owned(),
            "problem.toml:3: unknown key `point`; did you mean `points`?",
        ),
        ("[[group]]\nname = 'a'\ntime_limit = 1".to_owned(), "move it above the first [[group]]"),
        ("[group]".to_owned(), "double brackets"),
        ("site = 'cf'".to_owned(), "choose from `"),
        ("time_limit = -1".to_owned(), "problem.toml:1: `time_limit` must be from"),
        ("memory_limit = nan".to_owned(), "problem.toml:1: `memory_limit` must be from"),
        ("time_limit = '1s'".to_owned(), "expected a number"),
        ("site = 'jutje'".to_owned(), "did you mean `jutge`?"),
        ("compare = 'token'".to_owned(), "did you mean `tokens`?"),
        ("input_file = '../x'".to_owned(), "without a directory"),
        (
            format_group("a", "") + &format_group("a", ""),
            "problem.toml:5: the group `a` is declared twice",
        ),
        (
            format_group("a", "'b'") + &format_group("b", "'a'"),
            "problem.toml:6: a cycle of `requires`",
        ),
        (format_group("a", "'a'"), "problem.toml:3: a cycle"),
        (format_group("ab", "'b'"), "problem.toml:3: no [[group]] is named `b`"),
        ("#".repeat(2 << 20), "over the limit of 1 MiB"),
    ];
    for (settings, expected) in cases {
        create_echo_problem(&settings)
            .write_test("a/1", "1", "1")
            .run_json("p")
            .assert_error(expected);
    }
}
