//! The command-line interface: flags, help and shell completions.

use std::process::Command;

use crate::support::{CommandOutput, TestWorkspace, require_tool};

#[test]
fn completions_include_problem_ids() {
    let workspace = TestWorkspace::new();
    workspace
        .write("testdata/zebra/1.in", "")
        .create_symlink("bin/judge", env!("CARGO_BIN_EXE_judge"));
    let scripts = [
        (
            "bash",
            "source <(judge completions bash); COMP_WORDS=(judge run ze); COMP_CWORD=2; _clap_complete_judge judge ze run; echo $COMPREPLY",
        ),
        ("fish", "judge completions fish | source; complete -C 'judge run ze'"),
        (
            "zsh",
            "compdef() { f=$1 }; _describe() { echo ${(P)${@[(r)other]}} }; source <(judge completions zsh); words=(judge run ze); CURRENT=3; $f",
        ),
    ];
    for (shell, script) in scripts {
        if !require_tool(shell) {
            continue;
        }
        let path =
            format!("{}:{}", workspace.get_path("bin").display(), std::env::var("PATH").unwrap());
        CommandOutput::capture(
            Command::new(shell)
                .args(["-c", script])
                .current_dir(workspace.get_path(""))
                .env("PATH", path),
        )
        .assert_stdout_contains("zebra");
    }
}

#[test]
fn every_commands_help_has_an_example() {
    for command in list_commands(&TestWorkspace::new()) {
        TestWorkspace::new()
            .run_judge(&format!("{command} --help"))
            .assert_exit_code(0)
            .assert_stdout_contains("Example");
    }
}

/// Returns the sorted first capture groups of `pattern` in `text`.
fn find_names(pattern: &str, text: &str) -> Vec<String> {
    let pattern = regex_lite::Regex::new(pattern).unwrap();
    let mut names: Vec<_> =
        pattern.captures_iter(text).map(|captures| captures[1].to_owned()).collect();
    names.sort();
    names
}

/// Lists an empty name for the top level, then the subcommands in `judge -h`.
fn list_commands(workspace: &TestWorkspace) -> Vec<String> {
    let help = workspace.run_judge("-h").stdout;
    let section = help.split("\n\n").find(|section| section.starts_with("Commands:")).unwrap();
    let mut commands = find_names(r"(?m)^  ([a-z-]+)", section);
    commands.retain(|command| command != "help");
    commands.insert(0, String::new());
    commands
}

/// Scripts depend on these names, so a line that leaves the snapshot is a breaking change.
#[test]
fn commands_flags_and_formats_keep_their_names() {
    let workspace = TestWorkspace::new();
    let mut contract = String::new();
    for command in list_commands(&workspace) {
        contract += format!("judge {command}").trim_end();
        contract += "\n";
        let help = workspace.run_judge(&format!("{command} -h"));
        let flag_pattern = r"(?m)^ {2,6}(-\w, --[\w-]+|--[\w-]+|-\w)";
        for flag in find_names(flag_pattern, &help.assert_exit_code(0).stdout) {
            contract += &format!("  {flag}\n");
            if flag.ends_with("--format") {
                let error = workspace.run_judge(&format!("{command} --format ?")).stderr;
                let values = &find_names(r"\[possible values: ([^\]]+)\]", &error)[0];
                contract += &format!("    {values}\n");
            }
        }
    }
    snapbox::assert_data_eq!(contract, snapbox::file!["snapshots/command-line.txt"].raw());
}
