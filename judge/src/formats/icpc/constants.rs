//! The `constants` of `problem.yaml`, which replace `{{name}}` in the package's programs and group
//! settings.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::formats::yaml::Yaml;
use crate::model::{Problem, Source, Substitutions, TaskKind};
use crate::util::MIB;
use crate::util::paths::{self, has_extension};
use crate::util::text::{clean, format_path};

/// The maximum total number of constant names and variants.
const MAX_NAME_COUNT: usize = 2000;
/// The maximum total number of bytes that constants insert into a package's files.
const MAX_INSERTED_SIZE: u64 = 16 * MIB;
/// The build rejects a larger source file.
const MAX_SOURCE_SIZE: u64 = 64 * MIB;
const PROGRAM_DIRECTORIES: [&str; 6] = [
    "generators",
    "include",
    "input_format_validators",
    "input_validators",
    "output_validator",
    "output_validators",
];

pub struct Constants(Substitutions);

impl Constants {
    pub fn read(definitions: &Yaml) -> Self {
        let mut pairs = Vec::new();
        for (name, constant) in definitions.iter_entries() {
            if let Some(value) = definitions.get_string(name).or(constant.get_string("value")) {
                pairs.push((name.clone(), value.clone()));
                pairs.push((format!("{name}.value"), value));
            }
            for (variant, _) in constant.iter_entries() {
                if let Some(value) = constant.get_string(variant) {
                    pairs.push((format!("{name}.{variant}"), value));
                }
            }
        }
        Self(Substitutions(
            pairs.into_iter().map(|(name, value)| (format!("{{{{{name}}}}}"), value)).collect(),
        ))
    }

    /// Fails if the constants exceed `MAX_NAME_COUNT`, or `MAX_INSERTED_SIZE` in the package at
    /// `directory`.
    pub fn check_expansion(&self, directory: &Path) -> Result<()> {
        let name_count = self.0.0.len();
        ensure!(
            name_count <= MAX_NAME_COUNT,
            "`constants` is over the limit of {MAX_NAME_COUNT} names and variants"
        );
        if name_count == 0 {
            return Ok(());
        }
        let list_files =
            |name: &str| paths::list_files_recursively(&directory.join(name), &[], &mut Vec::new());
        let mut files = list_files("data")?;
        files.retain(|file| has_extension(&file.path, &["yaml"]));
        for name in PROGRAM_DIRECTORIES {
            files.extend(list_files(name)?);
        }
        files.retain(|file| file.identity.is_ok() && !has_extension(&file.path, &["in", "ans"]));
        let mut inserted_size = 0;
        for file in files {
            // An unreadable file is reported when it is used.
            let text = clean::read_prefix(&file.path, MAX_SOURCE_SIZE).unwrap_or_default();
            inserted_size += self.0.count_inserted_bytes(&text);
            ensure!(
                inserted_size <= MAX_INSERTED_SIZE,
                "{}: `constants` expand past the limit of {} MiB",
                format_path(&file.path),
                MAX_INSERTED_SIZE / MIB
            );
        }
        Ok(())
    }

    pub fn substitute(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.0.apply(text.into())).into_owned()
    }

    pub fn create_source(&self, path: PathBuf) -> Source {
        Source { substitutions: self.0.clone(), ..path.into() }
    }

    /// Applies the constants to jury programs and graders. Submissions, including the package's
    /// examples, are not substituted.
    pub fn apply_to_programs(&self, problem: &mut Problem) {
        let programs = &mut problem.programs;
        let interactor = match &mut problem.task {
            TaskKind::Interactive { interactor } => Some(interactor),
            TaskKind::MultiPass { interactor, .. } => interactor.as_mut(),
            _ => None,
        };
        for program in
            programs.checkers.iter_mut().chain(&mut programs.validators).chain(interactor)
        {
            program.source.substitutions.clone_from(&self.0);
        }
        for grader in &mut programs.graders {
            grader.substitutions.clone_from(&self.0);
        }
    }
}
