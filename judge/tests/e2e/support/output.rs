//! Assertions on the output of a finished command.

use std::process::Command;

use serde_json::Value;

#[derive(Debug)]
pub struct CommandOutput {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let decode = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: decode(output.stdout),
            stderr: decode(output.stderr),
        }
    }

    #[track_caller]
    pub fn assert_exit_code(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_stdout_contains(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text),
            "stdout does not contain {text:?}:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn assert_stderr_contains(&self, text: &str) -> &Self {
        assert!(
            self.stderr.contains(text),
            "stderr does not contain {text:?}:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn assert_error(&self, text: &str) -> &Self {
        self.assert_exit_code(2).assert_stderr_contains(text)
    }

    #[track_caller]
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not one JSON object: {self:?}"))
    }

    #[track_caller]
    pub fn get_tests(&self) -> Vec<Value> {
        let groups = self.parse_json()["groups"].as_array().unwrap().clone();
        groups.iter().flat_map(|group| group["tests"].as_array().unwrap().clone()).collect()
    }

    #[track_caller]
    fn assert_test_fields(&self, key: &str, expected: &str) -> &Self {
        let values: Vec<_> =
            self.get_tests().iter().map(|test| test[key].as_str().unwrap().to_owned()).collect();
        assert_eq!(values.join(" "), expected, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts the verdicts of all tests, in order: `AC WA SKIP`.
    #[track_caller]
    pub fn assert_verdicts(&self, expected: &str) -> &Self {
        self.assert_test_fields("verdict", expected)
    }

    #[track_caller]
    pub fn assert_test_names(&self, expected: &str) -> &Self {
        self.assert_test_fields("name", expected)
    }

    /// Asserts the overall verdict and score, as in `WA 20/100`, and the matching exit code.
    #[track_caller]
    pub fn assert_result(&self, expected: &str) -> &Self {
        let json = self.parse_json();
        let verdict = json["verdict"].as_str().unwrap();
        assert_eq!(
            format!("{verdict} {}/{}", json["score"], json["max_score"]),
            expected,
            "\n{}{}",
            self.stdout,
            self.stderr
        );
        self.assert_exit_code(match verdict {
            "AC" => 0,
            "JE" => 2,
            _ => 1,
        })
    }

    /// Returns stdout without the time and memory columns.
    pub fn strip_measurements(&self) -> String {
        let strip_columns = |line: &str| {
            let is_row =
                line.starts_with("  ") && (line.ends_with(" MiB") || line.ends_with(" memory"));
            let mut line = line;
            if is_row {
                for _ in 0..2 {
                    line = line.rsplit_once("  ").unwrap().0.trim_end();
                }
            }
            format!("{line}\n")
        };
        self.stdout.lines().map(strip_columns).collect()
    }
}
