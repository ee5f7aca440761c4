//! Derives each test's limits from the reference solutions, `NAME.ops` and the answer's size.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::config::Config;
use crate::formats::pairing::TestFiles;
use crate::formats::yaml::Yaml;
use crate::model::{Limits, ReferenceTimeLimit, TestOptions};
use crate::util::MIB;
use crate::util::paths::list_directory_matching;
use crate::util::text::{clean, format_path};

/// Jutge's language speed classes, by source extension. All other languages are in the slow class.
const FAST_EXTENSIONS: [&str; 8] = ["ada", "c", "cc", "d", "f", "go", "hs", "pas"];
const MEDIUM_EXTENSIONS: [&str; 4] = ["bas", "cs", "java", "scm"];
/// Indices into the result of `read_per_class_values`.
const FAST_CLASS: usize = 0;
const MEDIUM_CLASS: usize = 1;
const SLOW_CLASS: usize = 2;
const MIN_JAVA_TIME_LIMIT: Duration = Duration::from_millis(500);

/// The time limit for each language that has a reference solution in `directory`.
pub fn read_time_limits(
    directory: &Path,
    handler: &Yaml,
    config: &Config,
) -> Result<BTreeMap<String, ReferenceTimeLimit>> {
    let factors = read_per_class_values(handler, "time_factor", 2.0)?;
    let constants = read_per_class_values(handler, "time_constant", 0.1)?;
    let mut limits = BTreeMap::new();
    for (name, language) in &config.languages {
        let extensions: Vec<_> = language.extensions.iter().map(String::as_str).collect();
        let is_in_class =
            |class: &[&str]| extensions.iter().any(|extension| class.contains(extension));
        let class = if is_in_class(&FAST_EXTENSIONS) {
            FAST_CLASS
        } else if is_in_class(&MEDIUM_EXTENSIONS) {
            MEDIUM_CLASS
        } else {
            SLOW_CLASS
        };
        let fallback_extensions =
            if class == MEDIUM_CLASS { ["java", "cc", "py"] } else { ["cc", "java", "py"] };
        let candidates = extensions.iter().chain(&fallback_extensions);
        let mut candidates =
            candidates.map(|extension| directory.join(format!("solution.{extension}")));
        let Some(reference) = candidates.find(|file| file.is_file()) else { continue };
        let limit = ReferenceTimeLimit {
            reference: reference.into(),
            factor: factors[class],
            constant: Duration::from_secs_f64(constants[class]),
            minimum: if is_in_class(&["java"]) { MIN_JAVA_TIME_LIMIT } else { Duration::ZERO },
        };
        limits.insert(name.clone(), limit);
    }
    Ok(limits)
}

/// The values of `key` for fast, medium and slow languages. Omitted values are derived from the
/// last specified one.
fn read_per_class_values(handler: &Yaml, key: &str, default: f64) -> Result<[f64; 3]> {
    let parse_value =
        |text: &String| text.parse().ok().filter(|value| (0.0..=3600.0).contains(value));
    let values: Option<Vec<f64>> = handler.get(key).to_tokens().iter().map(parse_value).collect();
    Ok(match values.as_deref() {
        Some([]) => [default; 3],
        Some(&[fast]) => [fast, fast * 5.0, fast * 10.0],
        Some(&[fast, medium]) => [fast, medium, medium * 2.0],
        Some(&[fast, medium, slow]) => [fast, medium, slow],
        _ => bail!("{}: `{key}` must be one to three numbers from 0 to 3600", handler.file),
    })
}

/// Pairs each test with `base_options`, extended with that test's memory and output limits.
pub fn attach_options(
    directory: &Path,
    tests: Vec<TestFiles>,
    base_options: &TestOptions,
) -> Result<Vec<(TestFiles, Arc<TestOptions>)>> {
    for path in list_directory_matching(directory, |name| name.ends_with(".ops")) {
        let stem = path.with_extension("");
        ensure!(
            stem.with_added_extension("inp").exists() || !stem.with_extension("inp").exists(),
            "{}: options for a single compiler are not supported",
            format_path(&path)
        );
    }
    let attach_limits = |test: TestFiles| {
        let path = test.input.path.with_extension("ops");
        let text = clean::read_config_text(&path)?.unwrap_or_default();
        let memory_limit = parse_memory_limit(&text).with_context(|| format_path(&path))?;
        let answer_metadata = test.answer.as_ref().and_then(|answer| answer.path.metadata().ok());
        let output_limit =
            answer_metadata.map(|metadata| (2 * metadata.len()).div_ceil(MIB).max(1) * MIB);
        Ok((test, Arc::new(TestOptions { memory_limit, output_limit, ..base_options.clone() })))
    };
    tests.into_iter().map(attach_limits).collect()
}

/// Returns `--maxmem` in bytes. Fails on an option in `text` that cannot be enforced.
fn parse_memory_limit(text: &str) -> Result<Option<u64>> {
    let mut memory_limit = None;
    for option in text.split("--").map(str::trim).filter(|option| !option.is_empty()) {
        let mut tokens =
            option.split(['=', ':', ' ', '\t', '\n']).filter(|token| !token.is_empty());
        match tokens.next().unwrap_or_default() {
            // Jutge overrides `maxtime` and `maxoutput` for a submission, and `maxcore` does not
            // affect verdicts.
            "maxtime" | "maxoutput" | "maxcore" => {}
            "maxmem" => {
                let sizes: Result<Vec<f64>, _> = tokens.map(str::parse).collect();
                let Ok(&[memory @ stack] | &[memory, stack]) = sizes.as_deref() else {
                    bail!("`--{option}` must have one or two sizes in MiB");
                };
                ensure!(
                    Limits::MEMORY_RANGE_MIB.contains(&memory),
                    "`--{option}` must be from 1 MiB to 1 TiB"
                );
                ensure!(stack >= memory, "`--{option}`: a separate stack size is not supported");
                memory_limit = Some((memory * MIB as f64) as u64);
            }
            name => bail!("`--{name}` is not supported"),
        }
    }
    Ok(memory_limit)
}
