//! Detection of tests with identical inputs.

use std::collections::HashMap;
use std::hash::Hash;

use anyhow::Result;

use crate::engine::TestBytes;
use crate::model::{Problem, Test};

/// An input is hashed in full only if its first `PREFIX_SIZE` bytes equal those of another input.
const PREFIX_SIZE: u64 = 4096;

/// Returns the labels of each set of duplicates. A test that several groups share counts once.
pub fn find_duplicate_inputs(problem: &Problem) -> Result<Vec<Vec<String>>> {
    let tests = problem.iter_distinct_tests().map(|test| &**test).collect();
    let mut duplicates = Vec::new();
    for candidates in group_duplicates_by_key(tests, |test| {
        Ok(blake3::hash(&TestBytes::from_test_data(&test.input, problem).read_prefix(PREFIX_SIZE)))
    })? {
        let compute_full_key = |test: &Test| {
            let hash = blake3::Hasher::new()
                .update_reader(TestBytes::from_test_data(&test.input, problem).open_reader()?)?
                .finalize();
            Ok((hash, test.options.solution_args.clone(), test.options.files.clone()))
        };
        duplicates.extend(group_duplicates_by_key(candidates, compute_full_key)?);
    }
    duplicates.sort_by_key(|group| group[0].original);
    Ok(duplicates
        .into_iter()
        .map(|group| group.into_iter().map(|test| test.label.clone()).collect())
        .collect())
}

/// Groups `tests` by `compute_key`, and returns the groups with at least two tests.
fn group_duplicates_by_key<'a, K: Hash + Eq>(
    tests: Vec<&'a Test>,
    compute_key: impl Fn(&'a Test) -> Result<K>,
) -> Result<Vec<Vec<&'a Test>>> {
    let mut groups: HashMap<K, Vec<_>> = HashMap::new();
    for test in tests {
        groups.entry(compute_key(test)?).or_default().push(test);
    }
    Ok(groups.into_values().filter(|group| group.len() > 1).collect())
}
