//! Loads the problem of a single source from the files of all testers and from `STEM.tests`.
//!
//! `STEM.tests` is a directory in the native format, where new tests are saved. A `problem.toml`
//! and jury programs in it override the tester's settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::listings::ListingCache;
use super::tester_data::{TestOverrides, TesterData};
use super::{atcoder_cli, atcoder_tools, cargo_compete, competitest, cph, cph_ng, same_stem};
use crate::config::problem_file::PROBLEM_FILE;
use crate::config::{Config, Site};
use crate::formats::native::reader::{self, ProblemDirectories};
use crate::formats::native::settings::resolve_comparison;
use crate::formats::native::unread_files;
use crate::formats::problem_builder::ProblemBuilder;
use crate::formats::sources::has_jury_program_name;
use crate::model::{
    Comparison, Group, Limits, Problem, ROOT, Spacing, TaskKind, Test, TestData, TestOptions,
    TimeLimit,
};
use crate::util::MIB;
use crate::util::paths::{self, get_file_name, get_file_stem};
use crate::util::text::{compare_natural, format_path};

const MAX_ENTRIES: usize = 200_000;

type TesterReader = fn(&Path, &ListingCache, &Config) -> Result<Option<TesterData>>;

/// Each tester's tests form a group with its name. The first tester with data provides the
/// settings.
const TESTERS: &[(&str, TesterReader)] = &[
    ("cargo-compete", cargo_compete::read),
    ("atcoder-tools", atcoder_tools::read),
    ("atcoder-cli", atcoder_cli::read),
    ("cph-ng", cph_ng::read),
    ("cph", cph::read),
    ("competitest", competitest::read),
    ("files", same_stem::read),
];

/// Whether a tester has files for `source`. A read error counts, so that loading reports it.
pub fn has_stored_tests(source: &Path, listings: &ListingCache, config: &Config) -> bool {
    get_test_directory(source).is_dir()
        || TESTERS.iter().any(|(_, read)| !matches!(read(source, listings, config), Ok(None)))
}

/// Finds the sources with stored tests, up to `depth` levels under `directory`.
pub fn find_sources_with_tests(
    directory: &Path,
    depth: usize,
    config: &Config,
) -> Result<Vec<PathBuf>> {
    let (listings, mut sources) = (ListingCache::default(), Vec::new());
    let is_searched = |entry: &walkdir::DirEntry| {
        paths::is_user_entry(entry)
            && entry.path().extension().is_none_or(|extension| extension != "tests")
    };
    for (index, entry) in WalkDir::new(directory)
        .min_depth(1)
        .max_depth(depth)
        .into_iter()
        .filter_entry(is_searched)
        .flatten()
        .enumerate()
    {
        ensure!(
            index < MAX_ENTRIES,
            "{} is over the limit of {MAX_ENTRIES} files; name a source or a smaller directory",
            format_path(directory)
        );
        let path = entry.into_path();
        if config.is_source(&path)
            && !has_jury_program_name(&path)
            && path.is_file()
            && has_stored_tests(&path, &listings, config)
        {
            sources.push(path);
        }
    }
    sources.sort_by(|a, b| compare_natural(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(sources)
}

/// The problem has no tests if nothing is stored for the source.
pub fn load_source_problem(
    source: &Path,
    listings: &ListingCache,
    config: &Config,
) -> Result<Problem> {
    let mut tester_data = Vec::new();
    for (name, read) in TESTERS {
        tester_data.extend(read(source, listings, config)?.map(|data| (*name, data)));
    }
    let (test_directory, source_directory) =
        (get_test_directory(source), source.with_file_name(""));
    let has_dedicated_directory = tester_data.iter().any(|(_, data)| data.has_dedicated_directory);
    let mut id = get_file_stem(source);
    if has_dedicated_directory && id.eq_ignore_ascii_case("main") {
        id = get_file_name(&source_directory);
    }
    let mut builder = ProblemBuilder::new(Problem::new(id, Group::new_all_or_nothing_root()));
    builder.set_solutions(vec![source.to_owned()]);
    let primary_data = tester_data.first().map(|(_, data)| data);
    if let Some(data) = primary_data {
        apply_settings(data, config, &mut builder.problem);
    }
    let programs = if has_dedicated_directory { &source_directory } else { &test_directory };
    reader::populate_problem(
        &mut builder,
        ProblemDirectories {
            programs,
            tests: &test_directory,
            built_in_tests: None,
            denied_paths: vec![],
        },
        config,
    )?;
    if let Some(data) = primary_data {
        apply_jury_programs(data, programs, &mut builder.problem);
    }
    for (name, data) in tester_data {
        add_tests(name, data, &mut builder);
    }
    let mut problem = reader::finalize_problem(builder);
    if !programs.join(PROBLEM_FILE).exists() {
        unread_files::mark_unsupported_if_present(&mut problem, &[programs], Some(source), config);
        // In a directory of several problems, the file may belong to another one.
        let siblings = listings.find_unread_files(&source_directory, config);
        if !has_dedicated_directory
            && !problem.tests.is_empty()
            && let Some(file) =
                siblings.iter().find(|file| !file.is_superseded_in(&problem) && file.path != source)
        {
            problem.diagnostics.push(file.format_message(programs));
        }
    }
    Ok(problem)
}

fn get_test_directory(source: &Path) -> PathBuf {
    source.with_extension("tests")
}

fn apply_settings(data: &TesterData, config: &Config, problem: &mut Problem) {
    problem.title.clone_from(&data.title);
    problem.site = data.url.as_deref().and_then(|url| config.find_site_by_url(url)).cloned();
    let site = problem.site.as_ref().map(|name| &config.sites[name]);
    let has_limits =
        !(data.is_from_browser && site.is_some_and(|site| site.sent_limits_are_placeholders));
    if let Some(limit) = data.time_limit.filter(|_| has_limits) {
        let seconds = Site::compute_time_limit(
            site.filter(|_| data.is_from_browser),
            limit.as_secs_f64() * 1000.0,
        );
        problem.time_limit = TimeLimit::Fixed(Duration::from_secs_f64(seconds));
    }
    let default_memory_limit = site.and_then(|site| site.default_memory_limit).map(f64::from);
    if let Some(mebibytes) = data
        .memory_limit
        .filter(|size| has_limits && Limits::MEMORY_RANGE_MIB.contains(size))
        .or(default_memory_limit)
    {
        problem.memory_limit = (mebibytes * MIB as f64) as u64;
    }
    problem.has_explicit_comparison = data.comparison.is_some();
    let comparison = data.comparison.unwrap_or_else(|| resolve_comparison(None, site));
    problem.default_options = Arc::new(TestOptions { comparison, ..TestOptions::default() });
}

/// Jury programs in `directory` take precedence over those in `data`.
fn apply_jury_programs(data: &TesterData, directory: &Path, problem: &mut Problem) {
    if problem.programs.checkers.is_empty()
        && let Some(checker) = &data.checker
    {
        problem.programs.checkers.push(checker.clone());
        Arc::make_mut(&mut problem.default_options)
            .checker_args
            .clone_from(&data.checker_arguments);
        for test in &mut problem.tests {
            Arc::make_mut(test).options = problem.default_options.clone();
        }
    }
    match (&problem.task, &data.interactor) {
        (TaskKind::Batch, Some(interactor)) => {
            problem.task = TaskKind::Interactive { interactor: interactor.clone() }
        }
        (TaskKind::Batch, None) if data.is_interactive => {
            let interactor_path = format_path(&directory.join("interactor.*"));
            problem.unsupported_reason = Some(format!(
                "{} is interactive: write its interactor as {interactor_path}",
                problem.id
            ));
        }
        _ => {}
    }
}

fn add_tests(tester: &str, data: TesterData, builder: &mut ProblemBuilder) {
    builder.problem.diagnostics.extend(data.diagnostics);
    if data.embedded_tests.is_empty()
        && data.files.is_empty()
        && data.files_with_overrides.is_empty()
    {
        return;
    }
    let group = builder.add_group(ROOT, Group::new_unscored(tester.to_owned()));
    let mut default_options = builder.problem.default_options.clone();
    // The browser extension trims trailing whitespace from a sample's lines and from its text.
    if data.is_from_browser && default_options.comparison.spacing == Spacing::Trimmable {
        Arc::make_mut(&mut default_options).comparison =
            Comparison { spacing: Spacing::Lines, ..default_options.comparison };
    }
    let apply_overrides = |overrides: TestOverrides| {
        Arc::new(TestOptions {
            comparison: overrides.comparison.unwrap_or(default_options.comparison),
            time_limit: overrides.time_limit,
            ..TestOptions::clone(&default_options)
        })
    };
    for test in data.embedded_tests {
        let missing_file = [&test.input]
            .into_iter()
            .chain(&test.answer)
            .map(TestData::get_file)
            .find(|file| !file.is_file());
        builder.add_test(Test {
            label: format!("{tester}/{}", test.name),
            group,
            error: missing_file.map(|file| format!("{} is missing", format_path(file))),
            input: test.input,
            answer: test.answer,
            options: apply_overrides(test.overrides),
            original: builder.problem.tests.next_key(),
        });
    }
    let overridden = data.files_with_overrides.into_iter();
    let overridden = overridden.map(|(files, overrides)| (files, apply_overrides(overrides)));
    let tests =
        data.files.into_iter().map(|files| (files, default_options.clone())).chain(overridden);
    for (mut files, options) in tests {
        files.label = format!("{tester}/{}", files.label);
        builder.add_files(group, files, &options);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;

    use super::*;
    use crate::formats::fixture::Fixture;

    fn read_test_data(data: &TestData) -> Vec<u8> {
        match data {
            TestData::Text(embedded) => embedded.text.clone(),
            _ => std::fs::read(data.get_file()).unwrap(),
        }
    }

    #[test]
    fn loads_the_test_of_each_tester() {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        let cph_ng_json = br#"{"testcases": [{"stdin": {"data": "2"}, "answer": {"data": "4"}}]}"#;
        encoder.write_all(cph_ng_json).unwrap();
        let cph_ng_file = encoder.finish().unwrap();
        let cph_json = br#"{"tests": [{"input": "2", "output": "4"}]}"#;
        let suite = b"type: Batch\ncases:\n  - in: '2'\n    out: '4'\n";
        let metadata = br#"{"sample_in_pattern": "in_*.txt", "sample_out_pattern": "out_*.txt"}"#;
        let contest = br#"{"tasks": [{"directory": {"path": ".", "testdir": "t"}}]}"#;
        // The files of one test with the input 2 and the answer 4, in the order of `TESTERS`.
        let cases: [&[(&str, &[u8])]; TESTERS.len()] = [
            &[("Cargo.toml", b""), ("testcases/a.yml", suite)],
            &[("metadata.json", metadata), ("in_1.txt", b"2"), ("out_1.txt", b"4")],
            &[("contest.acc.json", contest), ("t/1.in", b"2"), ("t/1.out", b"4")],
            &[(".cph-ng/a.rs.bin", &cph_ng_file)],
            &[(".cph/.a.rs_0123.prob", cph_json)],
            &[("a_input1.txt", b"2"), ("a_output1.txt", b"4")],
            &[("a_1.in", b"2"), ("a_1.ans", b"4")],
        ];
        for ((tester, _), files) in TESTERS.iter().zip(cases) {
            let fixture = Fixture::new(&[files, &[("a.rs", b"")]].concat());
            let (source, listings) = (fixture.root.join("a.rs"), ListingCache::default());
            let problem = load_source_problem(&source, &listings, &fixture.config).unwrap();
            let [test] = &problem.tests.raw[..] else { panic!("{tester}: {:?}", problem.tests) };
            assert_eq!(test.label, format!("{tester}/1"));
            assert_eq!(read_test_data(&test.input).trim_ascii(), b"2", "{tester}");
            assert_eq!(
                read_test_data(test.answer.as_ref().unwrap()).trim_ascii(),
                b"4",
                "{tester}"
            );
        }
    }
}
