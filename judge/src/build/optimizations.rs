//! Optimizations that reduce build time or program startup time.
//!
//! None may change what compiles or what the program does. A program with undefined behaviour can
//! observe its memory layout, so only safe Rust gets a binary that differs from the plain one.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::builder::Builder;
use super::dependency_file;
use super::placeholders::Placeholders;
use super::plan::BuildPlan;
use super::precompiled_header::{HEADER_FILE, HeaderJob, PendingHeaders};
use super::stored_build::StoredBuild;
use super::toolchain::Toolchain;
use crate::cache::{
    CacheEntry, CacheKey, Dependencies, FileFingerprint, Fingerprint, MutableEntry,
};
use crate::process::{ReadPolicy, TrustLevel};

/// The name of the file that `{binary}` stands for.
pub const BINARY_NAME: &str = "program";
const CLASS_ARCHIVE: &str = "classes.jsa";

/// The compiler's state from earlier builds of one source.
#[derive(Serialize)]
struct IncrementalKey<'a> {
    toolchain: Fingerprint,
    source: &'a OsStr,
    flags: &'a [String],
}

impl CacheKey for IncrementalKey<'_> {
    const KIND: &'static str = "incremental state";
}

/// The key of a record that a source has been built before.
#[derive(Serialize)]
struct PreviousBuildKey<'a>(&'a IncrementalKey<'a>);

impl CacheKey for PreviousBuildKey<'_> {
    const KIND: &'static str = "previous build";
}

#[derive(Serialize)]
struct ClassArchiveKey {
    toolchain: Fingerprint,
    java: Option<FileFingerprint>,
}

impl CacheKey for ClassArchiveKey {
    const KIND: &'static str = "class archive";
}

/// The key of a record that the toolchain cannot link statically.
#[derive(Serialize)]
struct NoStaticLibrariesKey {
    toolchain: Fingerprint,
}

impl CacheKey for NoStaticLibrariesKey {
    const KIND: &'static str = "no static libraries";
}

/// The optimizations that are applied to one compiler invocation.
pub struct Optimizations<'a> {
    builder: &'a Builder<'a>,
    /// The names of the optimizations in use.
    names: Vec<&'static str>,
    /// These precede the plan's flags.
    pub flags: Vec<OsString>,
    pub placeholders: Placeholders,
    pub read_policy: ReadPolicy,
    pub working_directory: PathBuf,
    /// The cache entries that the compiler reads.
    entries: Vec<CacheEntry>,
    incremental_state: Option<MutableEntry>,
    /// The files that the precompiled header was built from.
    header_dependencies: Dependencies,
    missing_headers: Vec<HeaderJob>,
    /// The compiler writes a class archive, which is then stored under this key.
    new_archive: Option<ClassArchiveKey>,
}

impl<'a> Optimizations<'a> {
    /// The plain command, with no optimization.
    pub fn new(
        builder: &'a Builder<'a>,
        read_policy: &ReadPolicy,
        placeholders: &Placeholders,
    ) -> Self {
        Self {
            builder,
            names: Vec::new(),
            flags: Vec::new(),
            placeholders: placeholders.clone(),
            read_policy: read_policy.clone(),
            working_directory: builder.working_directory.to_owned(),
            entries: Vec::new(),
            incremental_state: None,
            header_dependencies: Dependencies::default(),
            missing_headers: Vec::new(),
            new_archive: None,
        }
    }

    /// `flags` are the plan's flags that the compiler supports. The output goes to
    /// `staging_directory`.
    pub fn enable_all(
        &mut self,
        plan: &BuildPlan,
        toolchain: &Toolchain,
        flags: &[String],
        staging_directory: &Path,
    ) -> Result<()> {
        if !plan.has_unsafe_rust() {
            self.link_statically(plan, toolchain);
            self.compile_incrementally(plan, toolchain, flags)?;
        }
        self.use_precompiled_header(plan, toolchain, flags, staging_directory)?;
        self.use_class_archive(plan, toolchain);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Call this once the compiler has succeeded. Returns the dependencies that it has not listed.
    pub fn finish(
        mut self,
        staging_directory: &Path,
        pending_headers: &PendingHeaders,
    ) -> Result<Dependencies> {
        for name in &self.names {
            tracing::debug!("optimization: {name}");
        }
        if self.incremental_state.is_some() {
            fs::rename(
                self.working_directory.join(BINARY_NAME),
                staging_directory.join(BINARY_NAME),
            )?;
        }
        for job in self.missing_headers.drain(..) {
            pending_headers.add(job);
        }
        if let Some(key) = &self.new_archive {
            // If the JVM wrote no archive, the entry stays empty, which prevents another attempt.
            let archive = self.working_directory.join(CLASS_ARCHIVE);
            self.builder.cache.open_or_create(key, |directory| {
                if archive.is_file() {
                    fs::copy(&archive, directory.join(CLASS_ARCHIVE))?;
                }
                Ok(())
            })?;
        }
        Ok(std::mem::take(&mut self.header_dependencies))
    }

    /// Static linking reduces startup time. A sanitizer's runtime cannot be linked statically.
    fn link_statically(&mut self, plan: &BuildPlan, toolchain: &Toolchain) {
        let language = &plan.language;
        let has_sanitizer = plan.request.profile.debug
            || plan.get_compiler_args().iter().any(|arg| arg.contains("sanitize"));
        let key = NoStaticLibrariesKey { toolchain: toolchain.fingerprint };
        if !cfg!(target_os = "linux")
            || (language.static_flags.is_empty() && language.linkers.is_empty())
            || has_sanitizer
            || self.builder.cache.read_record::<_, ()>(&key).is_some()
        {
            return;
        }
        self.names.push("static linking");
        self.flags.extend(language.static_flags.iter().map(OsString::from));
        let is_installed = |name: &&String| which::which(format!("ld.{name}")).is_ok();
        if let Some(linker) = language.linkers.iter().find(is_installed) {
            self.flags.push(format!("-fuse-ld={linker}").into());
        }
    }

    fn use_precompiled_header(
        &mut self,
        plan: &BuildPlan,
        toolchain: &Toolchain,
        flags: &[String],
        staging_directory: &Path,
    ) -> Result<()> {
        for (job, preamble) in HeaderJob::list_candidates(plan, toolchain, flags) {
            let Some(header) = StoredBuild::find(self.builder.cache, &job, &self.read_policy)
            else {
                self.missing_headers.push(job);
                continue;
            };
            // The copy is the only file in its directory, so no include can resolve to a sibling.
            let masked_copy =
                staging_directory.join("rest").join(plan.main.file_name().unwrap_or_default());
            fs::create_dir_all(masked_copy.with_file_name(""))?;
            fs::write(
                &masked_copy,
                plan.render_source_copy(&preamble.mask_source(&plan.main_text)),
            )?;
            self.placeholders.set("source", &masked_copy);
            self.placeholders.set("sources", &masked_copy);
            self.names.push("precompiled header");
            self.flags.extend(["-include".into(), header.entry.path.join(HEADER_FILE).into()]);
            self.header_dependencies = header.dependencies;
            self.allow_reading(header.entry);
            break;
        }
        Ok(())
    }

    /// Enables incremental compilation. The first build costs extra time and disk space, so it is
    /// used only for a single solution or a source that has been built before.
    fn compile_incrementally(
        &mut self,
        plan: &BuildPlan,
        toolchain: &Toolchain,
        flags: &[String],
    ) -> Result<()> {
        let (cache, request) = (self.builder.cache, plan.request);
        if plan.language.incremental_flags.is_empty()
            || !plan.language.compile.iter().any(|arg| arg == "{binary}")
            || request.trust == TrustLevel::Untrusted
            || cache.contains(&plan.main)
        {
            return Ok(());
        }
        let key = IncrementalKey {
            toolchain: toolchain.fingerprint,
            source: plan.main.as_os_str(),
            flags,
        };
        let previous_build = PreviousBuildKey(&key);
        if !request.is_single_solution && cache.read_record::<_, ()>(&previous_build).is_none() {
            return cache.write_record(&previous_build, &());
        }
        let state = cache.open_mutable(&key)?;
        // rustc discards its state unless it runs in the same directory, and writes the same file.
        self.working_directory.clone_from(&state.path);
        self.placeholders.set("binary", state.path.join(BINARY_NAME));
        let _ = fs::remove_file(state.path.join(dependency_file::FILE_NAME));
        self.names.push("incremental compilation");
        self.flags.extend(plan.language.incremental_flags.iter().map(OsString::from));
        self.incremental_state = Some(state);
        Ok(())
    }

    /// A compiler that runs on Java starts faster from an archive of the classes that it loads.
    fn use_class_archive(&mut self, plan: &BuildPlan, toolchain: &Toolchain) {
        if !plan.language.compile.iter().any(|arg| arg == "{class_archive}") {
            return;
        }
        let java = which::which("java").ok().and_then(|java| FileFingerprint::read(&java));
        let key = ClassArchiveKey { toolchain: toolchain.fingerprint, java };
        let (option, directory) = match self.builder.cache.open(&key) {
            Some(entry) => {
                self.names.push("class archive");
                let directory = entry.path.clone();
                self.allow_reading(entry);
                ("SharedArchiveFile", directory)
            }
            None => {
                self.names.push("new class archive");
                self.new_archive = Some(key);
                ("ArchiveClassesAtExit", self.working_directory.clone())
            }
        };
        let archive = format!("-J-XX:{option}={}", directory.join(CLASS_ARCHIVE).display());
        self.placeholders.set_list(
            "class_archive",
            ["-J-XX:+IgnoreUnrecognizedVMOptions", "-J-Xlog:disable", &archive],
        );
    }

    fn allow_reading(&mut self, entry: CacheEntry) {
        self.read_policy = self.read_policy.clone().with_allowed_path(&entry.path);
        self.entries.push(entry);
    }
}

impl Drop for Optimizations<'_> {
    /// The incremental state is also kept after a compile error, which is common during editing.
    fn drop(&mut self) {
        if let Some(state) = self.incremental_state.take() {
            let _ = state.seal();
        }
    }
}

/// `log` is that of a build that failed with optimizations, and then succeeded without them.
pub fn record_missing_static_libraries(
    log: &str,
    builder: &Builder,
    toolchain: &Toolchain,
) -> Result<()> {
    let messages = [
        "cannot find -lc",
        "cannot find -lm",
        "cannot find -lstdc++",
        "unable to find library -lc",
    ];
    if messages.iter().any(|message| log.contains(message)) {
        builder
            .cache
            .write_record(&NoStaticLibrariesKey { toolchain: toolchain.fingerprint }, &())?;
    }
    Ok(())
}
