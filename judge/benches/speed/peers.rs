//! The same workload for other local judges.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::workspace::{BenchWorkspace, Candidate, WORKER_COUNT, run_command};

/// Returns a candidate per peer on PATH. With `edit`, each run first edits and builds the source.
pub fn create_candidates<'a>(
    workspace: &'a BenchWorkspace,
    id: &str,
    inputs: &[PathBuf],
    edit_source: Option<&'a dyn Fn(&str)>,
) -> Vec<Candidate<'a>> {
    let binary = workspace.compile_source(&format!("solutions/{id}.cpp"));
    // The two ICPC tools have no version of the package format in common.
    let command_lines = [
        (
            "oj",
            None,
            format!("oj test -j {WORKER_COUNT} -d testdata/{id} -c '{}'", binary.display()),
        ),
        (
            "bt",
            Some("2025-09"),
            format!("bt run -j {WORKER_COUNT} --no-generate --no-bar --problem bt/{id}"),
        ),
        (
            "verifyproblem",
            Some("2023-07-draft"),
            format!("verifyproblem verifyproblem/{id} -p submissions -j {WORKER_COUNT}"),
        ),
    ];
    let installed_peers = command_lines.into_iter().filter(|(tool, ..)| which::which(tool).is_ok());
    let create_candidate =
        |(tool, version, command_line): (&'a str, Option<&'a str>, String)| -> Candidate<'a> {
            let source = version.map_or(format!("solutions/{id}.cpp"), |version| {
                write_package(workspace, tool, id, version, inputs)
            });
            let run_once = move || {
                if let Some(edit_source) = edit_source {
                    edit_source(&source);
                    // The ICPC tools build for themselves.
                    if version.is_none() {
                        workspace.compile_source(&source);
                    }
                }
                run_command(&mut workspace.create_command(&command_line), 0);
            };
            (tool, Box::new(run_once))
        };
    disable_update_check(workspace);
    installed_peers
        .map(create_candidate)
        .chain(create_task_maker_candidate(workspace, id, inputs, edit_source))
        .collect()
}

fn create_task_maker_candidate<'a>(
    workspace: &'a BenchWorkspace,
    id: &str,
    inputs: &[PathBuf],
    edit_source: Option<&'a dyn Fn(&str)>,
) -> Option<Candidate<'a>> {
    let directory = format!("task-maker/{id}");
    // It reuses its build, as the other peers do, but must rerun the tests.
    let command_line =
        format_task_maker_command(workspace, &directory)? + " --no-cache=evaluation,checking";

    workspace.write(
        &format!("{directory}/task.yaml"),
        "name: a\ntitle: A\ntime_limit: 2\nmemory_limit: 256\ninfile: ''\noutfile: ''\n",
    );
    for (number, input) in inputs.iter().enumerate() {
        for (extension, kind) in [("in", "input"), ("out", "output")] {
            workspace.write(
                &format!("{directory}/{kind}/{kind}{number}.txt"),
                fs::read(input.with_extension(extension)).unwrap(),
            );
        }
    }
    let source = format!("{directory}/sol/a.cpp");
    workspace.write(&source, fs::read(workspace.get_path(&format!("solutions/{id}.cpp"))).unwrap());

    Some((
        "task-maker",
        Box::new(move || {
            if let Some(edit_source) = edit_source {
                edit_source(&source);
            }
            run_command(&mut workspace.create_command(&command_line), 0);
        }),
    ))
}

/// Returns the path of its submission.
fn write_package(
    workspace: &BenchWorkspace,
    tool: &str,
    id: &str,
    version: &str,
    inputs: &[PathBuf],
) -> String {
    let uuid = format!("0b0e2b7e-3f0a-4c55-9d57-{}", &blake3::hash(id.as_bytes()).to_hex()[..12]);
    let metadata = format!("name: Bench\nuuid: {uuid}\nlimits: {{time_limit: 2, output: 64}}");
    workspace.write(
        &format!("{tool}/{id}/problem.yaml"),
        format!("problem_format_version: {version}\n{metadata}\n"),
    );
    workspace.write(&format!("{tool}/{id}/statement/problem.en.tex"), "\\problemname{Bench}\n");
    for (number, input) in inputs.iter().enumerate() {
        for (from, to) in [("in", "in"), ("out", "ans")] {
            workspace.write(
                &format!("{tool}/{id}/data/secret/{number:04}.{to}"),
                fs::read(input.with_extension(from)).unwrap(),
            );
        }
    }
    let submission = format!("{tool}/{id}/submissions/accepted/a.cpp");
    workspace
        .write(&submission, fs::read(workspace.get_path(&format!("solutions/{id}.cpp"))).unwrap());
    submission
}

/// oj queries PyPI for its latest version unless it has a recent cached response.
fn disable_update_check(workspace: &BenchWorkspace) {
    let response = serde_json::json!({"time": SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs(), "version": "0.0.0"});
    let responses =
        serde_json::json!({"online-judge-tools": response, "online-judge-api-client": response});
    workspace.write("cache/online-judge-tools/pypi.json", responses.to_string());
}

/// The command with which task-maker judges the task in `directory`, if it is on PATH.
pub fn format_task_maker_command(workspace: &BenchWorkspace, directory: &str) -> Option<String> {
    which::which("task-maker-rust").ok()?;
    let task = workspace.get_path(directory).display().to_string();
    Some(format!(
        "task-maker-rust -t '{task}' --ui silent --no-statement --num-cores {WORKER_COUNT}"
    ))
}
