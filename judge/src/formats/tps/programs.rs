//! Reads a tps problem's task type, manager, checker and graders.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use crate::config::Config;
use crate::formats::olympiad::{find_graders, find_program};
use crate::formats::yaml::Yaml;
use crate::lang::lexer::{self, Dialect};
use crate::model::{Communication, Grader, JuryProgram, NamedFiles, Problem, Protocol, TaskKind};
use crate::util::MIB;
use crate::util::paths::{get_file_name, has_extension, list_directory};
use crate::util::text::{clean, format_path};

pub fn read_programs(
    directory: &Path,
    settings: &Yaml,
    is_exported: bool,
    config: &Config,
    problem: &mut Problem,
) -> Result<()> {
    let grader_directory = directory.join(if is_exported { "graders" } else { "grader" });
    let find_jury_program = |program_directory: &Path, stem| {
        find_program(program_directory, stem, config)
            .map(|source| JuryProgram { source, protocol: Protocol::Cms })
    };
    let manager = find_jury_program(&grader_directory, "manager");
    let task_type = settings
        .get_string("type")
        .or(settings.get_string("task_type"))
        .unwrap_or(if manager.is_some() { "Communication" } else { "Batch" }.to_owned());
    let parameters = read_task_parameters(settings, &task_type);
    let get_parameter =
        |name: &str| parameters.get_string(&format!("task_type_parameters_{task_type}_{name}"));
    let is_compiled_alone = get_parameter("compilation").as_deref() == Some("alone");
    if settings.get_bool("has_grader").unwrap_or(task_type != "OutputOnly" && !is_compiled_alone) {
        let grader_directories = if is_exported {
            vec![grader_directory.clone()]
        } else {
            list_directory(&grader_directory)
        };
        let name = settings
            .get_string(if is_exported { "code" } else { "name" })
            .map_or(problem.id.clone(), |name| get_file_name(Path::new(&name)));
        let stems = settings
            .get_string("grader_name")
            .map_or(vec!["grader".to_owned(), "stub".to_owned()], |stem| vec![stem]);
        problem.programs.graders = grader_directories
            .iter()
            .flat_map(|grader_directory| {
                stems.iter().flat_map(|stem| find_graders(grader_directory, stem, &name, config))
            })
            .collect();
    }
    problem.task = match task_type.as_str() {
        "Batch" => {
            let [input, output] = ["io_0_inputfile", "io_1_outputfile"].map(|name| {
                get_parameter(name)
                    .map(|path| get_file_name(path.as_ref()))
                    .filter(|name| !name.is_empty())
            });
            problem.named_files = NamedFiles { input, output, are_optional: false };
            TaskKind::Batch
        }
        "TwoSteps" => TaskKind::TwoSteps,
        "OutputOnly" => TaskKind::OutputOnly,
        "Communication" => {
            let process_count = settings
                .get_number("num_processes")?
                .or(parameters.get_number("task_type_parameters_Communication_num_processes")?)
                .unwrap_or(1.0);
            ensure!(
                (1.0..=64.0).contains(&process_count),
                "{}: `num_processes` must be from 1 to 64",
                settings.file
            );
            let manager = manager
                .with_context(|| format!("{} has no manager", format_path(&grader_directory)))?;
            let uses_stdio = match settings.get_string("user_io").or(get_parameter("user_io")) {
                Some(user_io) => user_io == "std_io",
                None if is_exported => !problem.programs.graders.iter().any(reads_fifo_paths),
                None => has_stdio_run_script(directory),
            };
            TaskKind::Communication(Communication {
                manager,
                instance_count: process_count as usize,
                uses_stdio,
            })
        }
        other => bail!("{}: the type `{other}` is not supported", settings.file),
    };
    if settings.get_bool("has_checker") != Some(false) {
        problem.programs.checkers.extend(find_jury_program(&directory.join("checker"), "checker"));
        let is_checker_optional =
            is_exported || (task_type == "Communication" && !settings.has_key("has_checker"));
        ensure!(
            is_checker_optional || !problem.programs.checkers.is_empty(),
            "{} requires a checker, but there is none",
            settings.file
        );
    }
    Ok(())
}

/// The parameters of `task_type`, under the keys of export protocol 1. Protocol 1 stores them as a
/// JSON object inside a string, and protocol 2 as CMS's positional list.
fn read_task_parameters(settings: &Yaml, task_type: &str) -> Yaml {
    let key = if settings.has_key("task_type_params") {
        "task_type_params"
    } else {
        "task_type_parameters"
    };
    let parsed = settings.get_string(key).and_then(|text| serde_json::from_str(&text).ok());
    let value = parsed.unwrap_or_else(|| settings.value[key].clone());
    settings.with_value(&match task_type {
        "Batch" if value.is_array() => json!({
            "task_type_parameters_Batch_compilation": value[0],
            "task_type_parameters_Batch_io_0_inputfile": value[1][0],
            "task_type_parameters_Batch_io_1_outputfile": value[1][1],
        }),
        "Communication" if value.is_array() => json!({
            "task_type_parameters_Communication_num_processes": value[0],
            "task_type_parameters_Communication_compilation": value[1],
            "task_type_parameters_Communication_user_io": value[2],
        }),
        _ => value,
    })
}

/// Whether `stub` reads `argv[2]`. CMS imports an archive with `std_io`, where a solution has at
/// most one argument. Earlier CMS releases passed two FIFO paths, and only the stub identifies an
/// archive made for them.
fn reads_fifo_paths(stub: &Grader) -> bool {
    let reads_second_argument = |text: Vec<u8>| {
        let tokens = lexer::tokenize(&text, Dialect::C);
        tokens.windows(4).any(|window| lexer::starts_with(window, &["argv", "[", "2", "]"]))
    };
    // Skip the headers: they include the manager's testlib.h, which also reads `argv[2]`.
    let sources = stub.files.iter().filter(|file| has_extension(file, &["c", "cc", "cpp"]));
    sources.flat_map(|file| clean::read_prefix(file, MIB)).any(reads_second_argument)
}

/// Some tps versions redirect a solution's stdin and stdout to the FIFOs, which only the run script
/// shows.
fn has_stdio_run_script(directory: &Path) -> bool {
    let script =
        clean::read_prefix(&directory.join("scripts/templates/run.judge.communication.sh"), MIB);
    String::from_utf8_lossy(&script.unwrap_or_default()).contains(r#"< "${pipe_mgr2sol"#)
}
