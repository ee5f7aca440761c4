//! Reads standard and full Polygon packages: `problem.xml` and its testlib programs.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use roxmltree::{Document, Node};

use super::olympiad::{self, Subtask, TestSpec, resolve_package_path};
use super::problem_builder::ProblemBuilder;
use crate::config::Config;
use crate::lang::lexer::{self, Dialect};
use crate::model::{
    ExampleSolution, Expectation, Grader, Group, JuryProgram, NamedFiles, Problem, Protocol, ROOT,
    Rule, ScoreMode, Scorer, Scoring, Source, TaskKind, TestData, TestOptions, UNGROUPED, Verdict,
    VerdictMode,
};
use crate::util::MIB;
use crate::util::paths::{get_file_name, get_file_stem};
use crate::util::text::{clean, format_path};

const DESCRIPTOR_FILE: &str = "problem.xml";

pub fn detect(directory: &Path) -> bool {
    let path = directory.join(DESCRIPTOR_FILE);
    path.is_file()
        && clean::read_prefix(&path, MIB)
            .is_ok_and(|text| memchr::memmem::find(&text, b"<judging").is_some())
}

pub fn load(directory: &Path, config: &Config) -> Result<Problem> {
    let path = directory.join(DESCRIPTOR_FILE);
    let text = String::from_utf8_lossy(&clean::read_prefix(&path, 64 * MIB)?).into_owned();
    let document = Document::parse(&text).with_context(|| format_path(&path))?;
    let package = Package { directory, root: document.root_element(), config };
    package.read_problem().with_context(|| format_path(&path))
}

struct Package<'a> {
    directory: &'a Path,
    root: Node<'a, 'a>,
    config: &'a Config,
}

impl Package<'_> {
    fn read_problem(&self) -> Result<Problem> {
        let judging =
            *find_elements(self.root, "judging").first().context("there is no <judging>")?;
        let testset = find_elements(judging, "testset")
            .into_iter()
            .find(|set| set.attribute("name") == Some("tests"))
            .context("there is no testset `tests`")?;
        ensure!(
            judging.attribute("run-count").is_none_or(|count| count == "1"),
            "problems that run a solution twice are not supported"
        );
        ensure!(
            find_elements(self.root, "assets/scorer").is_empty(),
            "problems with a scorer are not supported"
        );

        let mut problem = olympiad::create_package_problem(self.directory, "codeforces");
        let names = find_elements(self.root, "names/name");
        let english_name = names.iter().find(|name| name.attribute("language") == Some("english"));
        problem.title = english_name
            .or(names.first())
            .and_then(|name| name.attribute("value"))
            .map(str::to_owned);
        let parse_limit = |name: &str, unit: f64| {
            get_element_text(testset, name)?.parse::<f64>().ok().map(|value| value / unit)
        };
        olympiad::set_limits(
            &mut problem,
            parse_limit("time-limit", 1000.0),
            parse_limit("memory-limit", MIB as f64),
            DESCRIPTOR_FILE,
        )?;
        let get_named_file = |key: &str| {
            judging
                .attribute(key)
                .filter(|name| !["", "stdin", "stdout"].contains(name))
                .map(|name| get_file_name(Path::new(name)))
        };
        problem.named_files = NamedFiles {
            input: get_named_file("input-file"),
            output: get_named_file("output-file"),
            are_optional: false,
        };
        let in_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
        self.read_programs(Protocol::Polygon { in_percent }, &mut problem)?;

        let nodes = find_elements(testset, "tests/test");
        let group_names: HashSet<_> = nodes.iter().map(|node| node.attribute("group")).collect();
        olympiad::check_plan_size(group_names.len(), nodes.len())?;
        let mut tests = self.read_tests(testset, &nodes, &problem)?;
        if problem
            .programs
            .checkers
            .iter()
            .any(|checker| uses_group_arguments(&checker.source.path))
        {
            // An interactor receives `checker_args` too, and testlib rejects these flags there.
            ensure!(
                problem.task.get_interactor_or_manager().is_none(),
                "an interactive problem whose checker reads its group or testset is not supported"
            );
            for (test, node) in tests.iter_mut().zip(&nodes) {
                let mut args = vec!["--testset", "tests"];
                if let Some(group) = node.attribute("group") {
                    args.extend(["--group", group]);
                }
                test.options.checker_args = args.into_iter().map(str::to_owned).collect();
            }
        }
        let mut builder = ProblemBuilder::new(problem);
        if let Some(test_directory) = tests.iter().find_map(|test| test.input.get_file().parent())
            && test_directory.ends_with("tests")
        {
            builder.add_denied_path(test_directory);
        }
        builder.add_denied_path(&self.directory.join("statements"));
        add_groups(&mut builder, testset, &nodes, &mut tests, in_percent)?;
        Ok(builder.finish())
    }

    fn read_source(&self, node: Node) -> Result<Source> {
        let source = find_elements(node, "source").first().copied().unwrap_or(node);
        let path = resolve_package_path(
            self.directory,
            source.attribute("path").context("a program has no source")?,
        )?;
        let source_type = source.attribute("type").unwrap_or_default();
        let language =
            [("python.2", "python2"), ("python.pypy2", "python2"), ("python.pypy3", "pypy")]
                .iter()
                .find(|(prefix, _)| source_type.starts_with(prefix));
        Ok(Source { language: language.map(|(_, name)| (*name).to_owned()), ..path.into() })
    }

    fn read_programs(&self, protocol: Protocol, problem: &mut Problem) -> Result<()> {
        let read_jury_programs = |path: &str| {
            find_elements(self.root, path)
                .into_iter()
                .map(|node| Ok(JuryProgram { source: self.read_source(node)?, protocol }))
                .collect::<Result<Vec<_>>>()
        };
        problem.programs.checkers = read_jury_programs("assets/checker")?;
        problem.programs.validators = [
            read_jury_programs("assets/validators/validator")?,
            read_jury_programs("assets/validator")?,
        ]
        .concat();
        if let Some(interactor) = read_jury_programs("assets/interactor")?.pop() {
            problem.task = TaskKind::Interactive { interactor };
        }
        ensure!(!problem.programs.checkers.is_empty(), "there is no checker");
        let has_named_element = |file: &Node, path: &str, name: &str| {
            find_elements(*file, path).iter().any(|node| node.attribute("name") == Some(name))
        };
        for file in find_elements(self.root, "files/resources/file")
            .iter()
            .filter(|file| has_named_element(file, "assets/asset", "solution"))
        {
            let source_type = file
                .attribute("for-types")
                .unwrap_or_default()
                .split(['.', '*', ';'])
                .next()
                .unwrap_or_default();
            let language = self
                .config
                .languages
                .keys()
                .find(|name| source_type.trim_end_matches(char::is_numeric) == *name)
                .cloned();
            let graders = &mut problem.programs.graders;
            if graders.iter().all(|grader| grader.language != language) && language.is_some() {
                graders.push(Grader {
                    language: language.clone(),
                    solution_stem: Some("solution".to_owned()),
                    ..Grader::default()
                });
            }
            let path = self.read_source(*file)?.path;
            for grader in graders.iter_mut().filter(|grader| grader.language == language) {
                grader.entry_point = grader
                    .entry_point
                    .take()
                    .or(self.config.is_source(&path).then(|| get_file_stem(&path)));
                grader.files.push(path.clone());
            }
        }
        for node in find_elements(self.root, "assets/solutions/solution") {
            let (source, tag) =
                (self.read_source(node)?, node.attribute("tag").unwrap_or_default());
            let mut expectations = get_tag_expectations(tag, None);
            for extra_tag in find_elements(node, "extra-tags/extra-tag") {
                if let Some(group_tag) = extra_tag.attribute("tag")
                    && let Some(group) = extra_tag.attribute("group")
                {
                    expectations.extend(get_tag_expectations(group_tag, Some(group)));
                }
            }
            if tag == "main" {
                problem.solutions.push(source.clone());
            }
            problem.examples.push(ExampleSolution { source, expectations: Ok(expectations) });
        }
        Ok(())
    }

    fn read_tests(
        &self,
        testset: Node,
        nodes: &[Node],
        problem: &Problem,
    ) -> Result<Vec<TestSpec>> {
        let generators = find_elements(self.root, "files/executables/executable")
            .into_iter()
            .map(|node| self.read_source(node))
            .collect::<Result<Vec<_>>>()?;
        let read_test = |(number, node): (usize, &Node)| {
            let resolve_pattern = |key: &str| {
                resolve_package_path(
                    self.directory,
                    &format_path_pattern(
                        get_element_text(testset, key)
                            .with_context(|| format!("there is no <{key}>"))?,
                        number,
                    ),
                )
            };
            let parse_generator_call = || {
                let command = node
                    .attribute("cmd")
                    .filter(|_| node.attribute("method") == Some("generated"))
                    .context("it is a manual test")?;
                let mut tokens = shlex::split(command).unwrap_or_default().into_iter();
                let name = tokens.next().unwrap_or_default();
                let generator = generators
                    .iter()
                    .find(|source| source.path.file_stem().is_some_and(|stem| *stem == *name));
                let generator =
                    generator.with_context(|| format!("the package has no generator `{name}`"))?;
                Ok(TestData::from_generator_call(
                    generator.clone(),
                    tokens.collect(),
                    node.attribute("from-file").map(str::to_owned),
                ))
            };
            let files =
                [resolve_pattern("input-path-pattern")?, resolve_pattern("answer-path-pattern")?];
            let name = get_file_name(&files[0]);
            let (input, answer) = olympiad::resolve_test_data(
                files,
                parse_generator_call,
                problem.solutions.first(),
                true,
            )?;
            Ok(TestSpec { name, input, answer, options: TestOptions::default() })
        };
        (1..).zip(nodes).map(read_test).collect()
    }
}

/// Whether `checker` uses testlib's `--testset` or `--group`. Other checkers are not passed these
/// flags, because testlib versions before 2022 reject them.
fn uses_group_arguments(checker: &Path) -> bool {
    let read_file = |path: &Path| clean::read_prefix(path, MIB).unwrap_or_default();
    let (source, header) = (read_file(checker), read_file(&checker.with_file_name("testlib.h")));
    let tokens = lexer::tokenize(&source, Dialect::C);
    let contains_tokens = |texts: &[&str]| {
        tokens.windows(texts.len()).any(|window| lexer::starts_with(window, texts))
    };
    // If `testlib.h` does not contain `name`, the checker defines that function itself.
    let calls_testlib = |name: &str| {
        contains_tokens(&[name, "(", ")"])
            && memchr::memmem::find(&header, name.as_bytes()).is_some()
    };
    contains_tokens(&["checker", ".", "group"])
        || contains_tokens(&["checker", ".", "testset"])
        || calls_testlib("getGroup")
        || calls_testlib("getTestset")
}

fn add_groups(
    builder: &mut ProblemBuilder,
    testset: Node,
    nodes: &[Node],
    tests: &mut [TestSpec],
    in_percent: bool,
) -> Result<()> {
    let parse_points = |node: &Node| {
        node.attribute("points")
            .and_then(|text| text.parse::<f64>().ok())
            .filter(|points| (0.0..=1e9).contains(points))
    };
    let group_nodes = find_elements(testset, "groups/group");
    let has_points =
        nodes.iter().chain(&group_nodes).filter_map(parse_points).any(|points| points > 0.0);
    let mut jury_sources = builder
        .problem
        .programs
        .checkers
        .iter()
        .chain(builder.problem.task.get_interactor_or_manager())
        .flat_map(|program| std::fs::read(&program.source.path));
    let is_scored_by_checker = !has_points
        && !in_percent
        && jury_sources.any(|text| memchr::memmem::find(&text, b"quitp").is_some());
    let mut names: Vec<&str> = Vec::new();
    for name in nodes.iter().map(|node| node.attribute("group").unwrap_or(UNGROUPED)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let find_group_node =
        |name: &str| group_nodes.iter().find(|group| group.attribute("name") == Some(name));
    let mut subtasks = Vec::new();
    for &name in &names {
        let test_indices: Vec<_> = (0..nodes.len())
            .filter(|&index| nodes[index].attribute("group").unwrap_or(UNGROUPED) == name)
            .collect();
        let total_points =
            test_indices.iter().filter_map(|&index| parse_points(&nodes[index])).sum::<f64>();
        let group = match find_group_node(name)
            .filter(|group| group.attribute("points-policy") == Some("complete-group"))
        {
            _ if is_scored_by_checker => {
                let scorer = Scorer::BuiltIn {
                    verdict: VerdictMode::FirstError,
                    score: ScoreMode::Sum,
                    only_last_item: false,
                    accept_if_any_accepted: false,
                };
                Group::new(
                    name,
                    Rule::Scored(Scoring { accept_score: 0.0, reject_score: 0.0, scorer }),
                    None,
                )
            }
            _ if !has_points => {
                Group::new(name, Rule::WorstTest, Some(if names.len() == 1 { 100.0 } else { 0.0 }))
            }
            // Polygon does not define absolute checker points in a `complete-group` group.
            Some(group_node) => Group::new(
                name,
                if in_percent { Rule::WorstTest } else { Rule::PassFail },
                parse_points(group_node).filter(|points| *points > 0.0).or(Some(total_points)),
            ),
            None => {
                for &index in &test_indices {
                    tests[index].options.points = parse_points(&nodes[index]).or(Some(0.0));
                }
                Group::new(name, Rule::Sum, Some(total_points))
            }
        };

        subtasks.push(Subtask::new(group, test_indices));
    }
    if has_points || is_scored_by_checker {
        builder.problem.groups[ROOT] =
            Group::new_sum_root(subtasks.iter().map(|subtask| subtask.group.points).sum());
    }
    let ids = olympiad::add_subtasks(builder, tests, subtasks);
    for (name, &id) in names.iter().zip(&ids) {
        let Some(group_node) = find_group_node(name) else { continue };
        let dependencies = find_elements(*group_node, "dependencies/dependency");
        for required in dependencies.iter().filter_map(|node| node.attribute("group")) {
            match names.iter().position(|name| *name == required).map(|index| ids[index]) {
                Some(required_id) if required_id < id => {
                    builder.problem.groups[id].requires.push(required_id)
                }
                Some(_) => bail!(
                    "the group `{name}` depends on `{required}`, whose tests come later, which is not supported"
                ),
                None => {}
            }
        }
    }
    Ok(())
}

/// The expectations that a solution's `tag` implies, for `group` or for the whole problem.
fn get_tag_expectations(tag: &str, group: Option<&str>) -> Vec<Expectation> {
    use Verdict::{Accepted, RuntimeError, TimeLimit, WrongAnswer};
    let get_scope = || group.map(globset::escape);
    let require_verdicts = |verdicts: &[Verdict]| {
        vec![Expectation::Required { scope: get_scope(), verdicts: verdicts.to_vec() }]
    };
    match tag {
        "main" | "accepted" => {
            vec![Expectation::Verdict { group: group.map(str::to_owned), verdict: Accepted }]
        }
        "rejected" if group.is_none() => vec![Expectation::NotFullyAccepted],
        "rejected" => require_verdicts(&[WrongAnswer, TimeLimit, RuntimeError]),
        "wrong-answer" | "presentation-error" => require_verdicts(&[WrongAnswer]),
        "time-limit-exceeded" => require_verdicts(&[TimeLimit]),
        "memory-limit-exceeded" => require_verdicts(&[RuntimeError]),
        "time-limit-exceeded-or-memory-limit-exceeded" => {
            require_verdicts(&[TimeLimit, RuntimeError])
        }
        "time-limit-exceeded-or-accepted" => {
            vec![Expectation::Permitted { scope: get_scope(), verdicts: vec![Accepted, TimeLimit] }]
        }
        // `do-not-run` implies no expectation, and tools interpret `failed` inconsistently.
        _ => Vec::new(),
    }
}

/// The descendants of `node` that match `path`, a `/`-separated list of tag names.
fn find_elements<'a>(node: Node<'a, 'a>, path: &str) -> Vec<Node<'a, 'a>> {
    path.split('/').fold(vec![node], |nodes, name| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    })
}

fn get_element_text<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    find_elements(node, name).first()?.text().map(str::trim)
}

/// Substitutes `number` into a printf-style `pattern` such as `tests/%02d.a`.
fn format_path_pattern(pattern: &str, number: usize) -> String {
    let (prefix, rest) = pattern.split_once('%').unwrap_or((pattern, ""));
    let (width, suffix) = rest.split_once('d').unwrap_or(("", rest));
    format!("{prefix}{number:0width$}{suffix}", width = width.parse().unwrap_or(0).min(20))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::fixture::{Fixture, list_group_points, list_test_labels};

    const DESCRIPTOR: &str = r#"<problem>
        <judging><testset name="tests">
            <time-limit>1500</time-limit>
            <memory-limit>67108864</memory-limit>
            <input-path-pattern>tests/%02d</input-path-pattern>
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests><test group="small" points="30"/><test group="large" points="70"/></tests>
            <groups><group name="large" points-policy="complete-group">
                <dependencies><dependency group="small"/></dependencies>
            </group></groups>
        </testset></judging>
        <assets><checker><source path="check.cpp"/></checker></assets>
    </problem>"#;

    #[test]
    fn groups_have_points_policy_and_dependencies() {
        let package = Fixture::new(&[
            (DESCRIPTOR_FILE, DESCRIPTOR),
            ("tests/01", ""),
            ("tests/01.a", ""),
            ("tests/02", ""),
            ("tests/02.a", ""),
        ]);
        assert!(detect(&package.root));
        let problem = package.load_problem(load).unwrap();
        assert_eq!(problem.memory_limit, 64 * MIB);
        assert_eq!(list_test_labels(&problem), ["small/01", "large/02"]);
        assert_eq!(list_group_points(&problem), [("small", Some(30.0)), ("large", Some(70.0))]);
        let large_group = problem.groups.last().unwrap();
        assert_eq!(large_group.rule, Rule::PassFail);
        assert_eq!(large_group.requires, [problem.tests.first().unwrap().group]);
    }

    #[test]
    fn missing_manual_test_is_an_error() {
        let package = Fixture::new(&[(DESCRIPTOR_FILE, DESCRIPTOR)]);
        let error = format!("{:#}", package.load_problem(load).unwrap_err());
        assert!(error.contains("tests/01 is missing, and cannot be generated"), "{error}");
    }
}
