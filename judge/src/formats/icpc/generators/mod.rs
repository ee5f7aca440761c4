//! Reads BAPCtools' `generators.yaml`, which describes tests that are often missing from a
//! checkout. Judging only the stored tests would accept a solution that passes just the samples.

mod expansion;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use serde_json::Value;
use sha2::{Digest, Sha512};

use super::constants::Constants;
use crate::formats::olympiad::resolve_package_path;
use crate::formats::pairing::TestFiles;
use crate::formats::yaml::Yaml;
use crate::model::{Source, TestData, strip_directory_prefix};
use crate::util::paths::has_extension;
use crate::util::text::format_path;
use expansion::{Entry, Plan};

const PLAN_FILE: &str = "generators/generators.yaml";
/// Files with these extensions must be compiled and linked with a generator's main file, which is
/// not supported.
const LINKED_EXTENSIONS: [&str; 9] = ["c", "cc", "cpp", "cxx", "c++", "cs", "go", "java", "kt"];

static SEED_PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{seed(:\d+)?\}").expect("the pattern is a constant"));

pub struct GeneratedTestSpec {
    pub label: String,
    pub input: TestData,
    /// If `None`, the model solution generates the answer, provided that the task requires one.
    pub answer: Option<TestData>,
    pub solution: Option<Source>,
}

/// The tests in `generators.yaml`, or `None` if `stored_tests` already has at least as many.
pub fn read_test_specs(
    package_directory: &Path,
    stored_tests: &[TestFiles],
    constants: &Constants,
) -> Result<Option<Vec<GeneratedTestSpec>>> {
    let yaml = Yaml::read(&package_directory.join(PLAN_FILE))?;
    let plan = Plan::expand(package_directory, &yaml.value).with_context(|| yaml.file.clone())?;
    let is_incomplete = |group: &&str| {
        let planned_entries = plan
            .entries
            .iter()
            .filter(|entry| strip_directory_prefix(&entry.label, group).is_some());
        stored_tests.iter().filter(|test| test.is_in_directory(group)).count()
            < planned_entries.count()
    };
    if !["sample", "secret"].iter().any(is_incomplete) {
        return Ok(None);
    }
    let reader = RuleReader { package_directory, constants, generators: &yaml.value["generators"] };
    reader.read_plan(&plan).map(Some).with_context(|| {
        format!(
            "{} describes tests that are missing and cannot be generated here, so run `bt generate` first",
            yaml.file
        )
    })
}

struct RuleReader<'a> {
    package_directory: &'a Path,
    constants: &'a Constants,
    /// The top-level map from a generator's name to its files.
    generators: &'a Value,
}

impl RuleReader<'_> {
    fn read_plan(&self, plan: &Plan) -> Result<Vec<GeneratedTestSpec>> {
        if let Some(feature) = &plan.unsupported_feature {
            bail!("{feature} is not supported");
        }
        plan.entries
            .iter()
            .map(|entry| self.read_test(entry).with_context(|| entry.label.clone()))
            .collect()
    }

    fn read_test(&self, entry: &Entry) -> Result<GeneratedTestSpec> {
        let rule = entry.rule;
        for key in ["retries", "yaml", "test_case.yaml"] {
            ensure!(rule.get(key).is_none(), "`{key}` is not supported");
        }
        // `NAME.in` is the legacy syntax for `copy: NAME`.
        let copied_stem = rule["copy"].as_str().or_else(|| rule.as_str()?.strip_suffix(".in"));
        let find_copied_file = |extension: &str| -> Result<Option<PathBuf>> {
            let path = copied_stem.map(|stem| self.resolve_path(&format!("{stem}.{extension}")));
            Ok(path.transpose()?.filter(|path| path.exists()))
        };
        for extension in ["yaml", "files"] {
            if let Some(path) = find_copied_file(extension)? {
                bail!("copying {} is not supported", format_path(&path));
            }
        }
        let read_data = |key: &str| match &rule[key] {
            Value::String(text) => {
                TestData::from_embedded_text(&self.package_directory.join(PLAN_FILE), text)
                    .map(Some)
            }
            Value::Null => Ok(find_copied_file(key)?.map(TestData::File)),
            _ => bail!("`{key}` must be a string"),
        };
        let command = rule["generate"].as_str().or(rule.as_str().filter(|_| copied_stem.is_none()));
        let input = match (read_data("in")?, command) {
            (Some(input), _) => input,
            (None, Some(command)) => self.parse_command(command, entry)?,
            (None, None) => bail!("its input is missing"),
        };
        let solution = entry.settings.solution.map(|path| self.resolve_path(path)).transpose()?;
        Ok(GeneratedTestSpec {
            label: entry.label.clone(),
            input,
            answer: read_data("ans")?,
            solution: solution.map(Source::from),
        })
    }

    fn parse_command(&self, command: &str, entry: &Entry) -> Result<TestData> {
        // The seed is computed from the command after these substitutions.
        let mut command = self.constants.substitute(command);
        if let Some(count) = entry.count {
            command = command.replace("{count}", &count.to_string());
        }
        let seed = compute_seed(&command, entry).to_string();
        let command = SEED_PLACEHOLDER.replace_all(&command, seed);
        ensure!(
            !command.contains("{name}"),
            "a generator that writes its own files is not supported"
        );
        let mut args = shlex::split(&command).context("a quote is not closed")?.into_iter();
        let generator = self.find_generator(&args.next().context("`generate` is empty")?)?;
        ensure!(generator.exists(), "there is no generator {}", format_path(&generator));
        Ok(TestData::from_generator_call(
            self.constants.create_source(generator),
            args.collect(),
            None,
        ))
    }

    /// The first file of an entry in `generators:` is the main one.
    fn find_generator(&self, name: &str) -> Result<PathBuf> {
        let files = self.generators[name].as_array().into_iter().flatten();
        let paths = files.filter_map(Value::as_str).map(|file| self.resolve_path(file));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let Some((main_file, dependencies)) = paths.split_first() else {
            return self.resolve_path(name);
        };
        for path in dependencies {
            ensure!(
                path.parent() == main_file.parent() && !has_extension(path, &LINKED_EXTENSIONS),
                "the generator `{name}` lists {}; only headers, modules and data in its main file's directory are supported",
                format_path(path)
            );
        }
        Ok(main_file.clone())
    }

    /// A path that starts with a slash is relative to the package, and any other to `generators/`.
    fn resolve_path(&self, path: &str) -> Result<PathBuf> {
        match path.strip_prefix('/') {
            Some(relative_path) => resolve_package_path(self.package_directory, relative_path),
            None => resolve_package_path(self.package_directory, &format!("generators/{path}")),
        }
    }
}

/// The SHA-512 of the salt, the count and the command, modulo 2^31.
fn compute_seed(command: &str, entry: &Entry) -> u32 {
    let count = entry.count.filter(|&count| count != 1);
    let count_suffix = count.map(|count| format!(":{}", i128::from(count) - 1)).unwrap_or_default();
    let hash = Sha512::digest(format!("{}{count_suffix}{}", entry.settings.salt, command.trim()));
    hash[hash.len() - 4..].iter().fold(0, |seed, &byte| seed << 8 | u32::from(byte)) % (1 << 31)
}
