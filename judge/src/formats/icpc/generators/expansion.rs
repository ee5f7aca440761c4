//! Expands the groups, counts and includes of `generators.yaml` into a list of tests, within limits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::util::MIB;

const MAX_COUNT: usize = 1000;
/// A test is counted again for each `include` that references it.
const MAX_TESTS: usize = 200_000;
/// The total size of the tests' names, commands and literal data.
const MAX_TEXT_SIZE: usize = 256 * MIB as usize;

/// One test of the plan. Its rule is interpreted only if the tests have to be generated.
#[derive(Clone)]
pub struct Entry<'a> {
    pub label: String,
    pub rule: &'a Value,
    /// The value of `{count}`, if the rule has a `count`.
    pub count: Option<i64>,
    pub settings: InheritedSettings<'a>,
    /// The index of the entry that defines the test, which differs for an included test.
    original_index: usize,
}

impl Entry<'_> {
    fn compute_text_size(&self) -> usize {
        let values = [self.rule, &self.rule["generate"], &self.rule["in"], &self.rule["ans"]];
        let texts = values.into_iter().filter_map(Value::as_str);
        texts.chain([&self.label, self.settings.salt]).map(str::len).sum()
    }
}

#[derive(Clone, Copy, Default)]
pub struct InheritedSettings<'a> {
    pub solution: Option<&'a str>,
    pub salt: &'a str,
}

impl<'a> InheritedSettings<'a> {
    fn override_with(self, rule: &'a Value) -> Self {
        Self {
            solution: rule.get("solution").map_or(self.solution, Value::as_str),
            salt: rule["random_salt"].as_str().unwrap_or(self.salt),
        }
    }
}

pub struct Plan<'a> {
    pub entries: Vec<Entry<'a>>,
    /// A feature that prevents generating the tests. It is ignored if all tests are stored.
    pub unsupported_feature: Option<String>,
    package_directory: &'a Path,
    /// For each key, the index ranges in `entries` of the tests and groups with that key. The range
    /// of a group that is still being expanded ends at `usize::MAX`.
    spans_by_key: HashMap<&'a str, Vec<Range<usize>>>,
    test_count: usize,
    text_size: usize,
}

impl<'a> Plan<'a> {
    pub fn expand(package_directory: &'a Path, root: &'a Value) -> Result<Self> {
        let mut plan = Self {
            entries: Vec::new(),
            unsupported_feature: None,
            package_directory,
            spans_by_key: HashMap::new(),
            test_count: 0,
            text_size: 0,
        };
        plan.add_group("", root, InheritedSettings::default())?;
        Ok(plan)
    }

    /// `prefix` is empty for the root, and otherwise ends in `/`.
    fn add_group(
        &mut self,
        prefix: &str,
        rule: &'a Value,
        settings: InheritedSettings<'a>,
    ) -> Result<()> {
        let settings = settings.override_with(rule);
        for name in ["testdata.yaml", "test_group.yaml"] {
            if !rule[name].is_null()
                && !self.package_directory.join("data").join(prefix).join(name).exists()
            {
                self.unsupported_feature = Some(format!("a `{name}` that exists only in the plan"));
            }
        }
        // Includes come first, as a group cannot include its own children.
        self.add_includes(prefix, rule)?;

        let data = &rule["data"];
        let maps = data.as_array().map_or(std::slice::from_ref(data), Vec::as_slice);
        let children: Vec<_> = maps.iter().filter_map(Value::as_object).flatten().collect();
        let width = children.len().to_string().len();
        for (number, (key, child)) in (1..).zip(children) {
            if prefix.is_empty() && key != "sample" && key != "secret" {
                continue;
            }
            // The entries of a list are numbered, and a null key leaves only the number.
            let key = if key == "~" || key == "null" { "" } else { key.as_str() };
            let name =
                if data.is_array() { format!("{number:0width$}-{key}") } else { key.to_owned() };
            let label = format!("{prefix}{}", name.trim_end_matches('-'));
            let spans = self.spans_by_key.entry(key).or_default();
            let span_index = spans.len();
            spans.push(self.entries.len()..usize::MAX);
            if is_test(child) && !prefix.is_empty() {
                self.add_tests(&label, child, settings).with_context(|| label.clone())?;
            } else {
                self.add_group(&format!("{label}/"), child, settings)?;
            }
            self.spans_by_key.entry(key).or_default()[span_index].end = self.entries.len();
        }
        Ok(())
    }

    fn add_tests(
        &mut self,
        label: &str,
        rule: &'a Value,
        settings: InheritedSettings<'a>,
    ) -> Result<()> {
        let has_count = !rule["count"].is_null();
        let counts = if has_count { parse_count(&rule["count"])? } else { vec![1] };
        // Tests run in lexicographic order, so the numbers are padded.
        let width = counts.iter().map(|count| count.to_string().len()).max().unwrap_or(0);
        let settings = settings.override_with(rule);
        for &count in &counts {
            let label =
                if counts == [1] { label.to_owned() } else { format!("{label}-{count:0width$}") };
            let (count, original_index) = (has_count.then_some(count), self.entries.len());
            let entry = Entry { label, rule, count, settings, original_index };
            self.count_toward_limits(&entry)?;
            self.entries.push(entry);
        }
        Ok(())
    }

    /// A test that several includes reference is added to the group once.
    fn add_includes(&mut self, prefix: &str, rule: &Value) -> Result<()> {
        let (mut included, entry_count) = (HashSet::new(), self.entries.len());
        for key in rule["include"].as_array().into_iter().flatten() {
            let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            let Some([span]) = self.spans_by_key.get(&*key).map(Vec::as_slice) else {
                bail!("{prefix}: `include` of `{key}` must name exactly one earlier test or group");
            };
            for index in span.start..span.end.min(entry_count) {
                let original = self.entries[self.entries[index].original_index].clone();
                let label = format!("{prefix}{}", original.label.replace('/', "-"));
                let entry = Entry { label, ..original };
                self.count_toward_limits(&entry)?;
                if included.insert(entry.original_index) {
                    self.entries.push(entry);
                }
            }
        }
        Ok(())
    }

    fn count_toward_limits(&mut self, entry: &Entry) -> Result<()> {
        self.test_count += 1;
        self.text_size += entry.compute_text_size();
        ensure!(self.test_count <= MAX_TESTS, "the plan exceeds the limit of {MAX_TESTS} tests");
        ensure!(
            self.text_size <= MAX_TEXT_SIZE,
            "the expanded plan exceeds the limit of {} MiB of text",
            MAX_TEXT_SIZE >> 20
        );
        Ok(())
    }
}

/// An empty rule names a test that is expected in `data/`.
fn is_test(rule: &Value) -> bool {
    !rule.is_object() || ["generate", "copy", "in"].iter().any(|key| rule.get(key).is_some())
}

/// The values of `{count}`: 1 to N for a number N, or those of a list or a range such as `-4..=5`.
fn parse_count(count: &Value) -> Result<Vec<i64>> {
    let collect_range =
        |first: i64, last: i64| (first..=last).take(MAX_COUNT + 1).collect::<Vec<_>>();
    let parse_range = |text: &str| {
        let (first, last) = text.split_once("..=")?;
        Some(collect_range(first.trim().parse().ok()?, last.trim().parse().ok()?))
    };
    let values = match count {
        Value::Array(items) => items.iter().map(Value::as_i64).collect(),
        Value::String(text) => parse_range(text),
        number => number.as_i64().map(|last| collect_range(1, last)),
    };
    let values = values
        .context("`count` must be an integer, a list of integers or a range such as 1..=5")?;
    ensure!(
        (1..=MAX_COUNT).contains(&values.len()),
        "`count` must give from 1 to {MAX_COUNT} tests"
    );
    ensure!(
        values.iter().collect::<HashSet<_>>().len() == values.len(),
        "`count` contains a duplicate value"
    );
    Ok(values)
}
