//! Precompiles the preamble of a C++ source, which dominates its compile time.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;

use super::builder::{Builder, ToolCall};
use super::dependency_file;
use super::plan::BuildPlan;
use super::stored_build::StoredBuild;
use super::toolchain::Toolchain;
use crate::cache::CacheKey;
use crate::lang::c::includes::add_header_candidates;
use crate::lang::c::preamble::{Preamble, find_preambles};
use crate::process::{ReadPolicy, unsandboxed};

/// GCC looks for the `.gch` file in the same directory as this header.
pub const HEADER_FILE: &str = "opening_lines.h";
/// After this many builds in one run more are likely, so precompiling starts at once.
const EAGER_PRECOMPILE_THRESHOLD: usize = 8;

/// The arguments of `judge precompile`: toolchain fingerprint, header text, compiler and flags.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct HeaderJob(Vec<OsString>);

impl CacheKey for HeaderJob {
    const KIND: &'static str = "precompiled header";
}

impl HeaderJob {
    /// Returns a job for each preamble of the source, longest first.
    pub fn list_candidates(
        plan: &BuildPlan,
        toolchain: &Toolchain,
        flags: &[String],
    ) -> Vec<(Self, Preamble)> {
        // A precompiled header requires compiling a copy, whose path `__BASE_FILE__` would expose.
        let uses_base_file = memchr::memmem::find(&plan.main_text, b"__BASE_FILE__").is_some();
        let Some(default_header) = plan.language.precompiled_header.as_ref().filter(|name| {
            !name.is_empty() && plan.sources.len() == 1 && plan.is_relocatable() && !uses_base_file
        }) else {
            return Vec::new();
        };
        let create_job = |preamble: Preamble| {
            let mut args = vec![
                toolchain.fingerprint.to_string().into(),
                (&preamble.header).into(),
                toolchain.path.clone().into(),
            ];
            args.extend(flags.iter().map(OsString::from));
            if preamble.header.contains("atcoder/") {
                args.extend(plan.library_flags.iter().map(OsString::from));
            }
            (Self(args), preamble)
        };
        find_preambles(&plan.main_text, &plan.main, default_header)
            .into_iter()
            .map(create_job)
            .collect()
    }

    fn get_header_text(&self) -> &OsString {
        &self.0[1]
    }

    fn start(&self) {
        unsandboxed::spawn_background_judge(
            ["precompile".into(), "--".into()].iter().chain(&self.0),
        );
    }
}

/// The number of cache misses for each header. Precompiling takes seconds, so it runs in a
/// background process that starts when the judge exits, and slows no build or test.
#[derive(Default)]
pub struct PendingHeaders(Mutex<HashMap<HeaderJob, usize>>);

impl PendingHeaders {
    pub(super) fn add(&self, job: HeaderJob) {
        let mut build_counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let build_count = build_counts.entry(job.clone()).or_default();
        *build_count += 1;
        if *build_count == EAGER_PRECOMPILE_THRESHOLD {
            job.start();
        }
    }
}

impl Drop for PendingHeaders {
    fn drop(&mut self) {
        let build_counts = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        // A header costs seconds of CPU time and 100 MB of cache, so only the most requested one is
        // built.
        let unstarted = build_counts
            .iter()
            .filter(|(_, build_count)| **build_count < EAGER_PRECOMPILE_THRESHOLD);
        if let Some((job, _)) =
            unstarted.max_by_key(|(job, build_count)| (**build_count, job.get_header_text().len()))
        {
            job.start();
        }
    }
}

/// The entry point of the background process. `job` contains the arguments of a `HeaderJob`.
pub fn precompile_header(builder: &Builder, job: &[OsString]) -> Result<()> {
    let [_toolchain_fingerprint, text, compiler, flags @ ..] = job else {
        anyhow::bail!("`precompile` is for the judge's own use");
    };
    let (cache, key, read_policy) =
        (builder.cache, HeaderJob(job.to_vec()), ReadPolicy::allow_all());
    let Some(_lock) =
        cache.try_lock(&key)?.filter(|_| StoredBuild::find(cache, &key, &read_policy).is_none())
    else {
        return Ok(());
    };
    let start_time = SystemTime::now();
    let staging_directory = cache.create_staging_directory()?;
    fs::write(staging_directory.path().join(HEADER_FILE), text.as_encoded_bytes())?;
    let mut args = [std::slice::from_ref(compiler), flags].concat();
    args.extend(
        ["-MD", "-MF", dependency_file::FILE_NAME, "-x", "c++-header", HEADER_FILE, "-o"]
            .map(OsString::from),
    );
    args.push(format!("{HEADER_FILE}.gch").into());
    let env = vec![("CCACHE_DISABLE".into(), Some("1".into()))];
    let output = builder.run_tool(ToolCall {
        env,
        ..ToolCall::new(args, &read_policy, vec![staging_directory.path()])
    });
    ensure!(
        output.map_err(|_| anyhow!("the compiler did not run"))?.succeeded,
        "the header did not compile"
    );
    let flags: Vec<_> = flags.iter().map(|flag| flag.to_string_lossy().into_owned()).collect();
    let mut dependencies = dependency_file::read(
        &staging_directory.path().join(dependency_file::FILE_NAME),
        staging_directory.path(),
    );
    add_header_candidates(&mut dependencies, &flags, 1);
    StoredBuild::store(cache, &key, staging_directory, dependencies, start_time).map(drop)
}
