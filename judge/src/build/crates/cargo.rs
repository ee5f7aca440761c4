//! Fetches and builds the required crates with Cargo, and caches the results.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow};
use cargo_metadata::{Artifact, Message, Metadata};
use serde::Serialize;

use crate::build::builder::{Builder, ToolCall, ToolOutput};
use crate::build::dependency_file;
use crate::build::plan::BuildPlan;
use crate::build::program::BuildFailure;
use crate::build::stored_build::StoredBuild;
use crate::build::toolchain::{Toolchain, get_rustup_home};
use crate::cache::{CacheEntry, CacheKey, Dependencies, Fingerprint};
use crate::lang::rust::cargo_package::MANIFEST;
use crate::lang::rust::crate_graph::CrateGraph;
use crate::lang::rust::crate_requirements::CrateRequirements;
use crate::model::FailureReason;
use crate::process::{ReadPolicy, unsandboxed};

const BUILD_TIMEOUT: Duration = Duration::from_mins(30);
const GRAPH_FILE: &str = "graph";

#[derive(Serialize)]
struct CratesKey<'a> {
    toolchain: Fingerprint,
    cfgs: &'a [&'a str],
    manifest: &'a str,
    lock_file: Option<&'a [u8]>,
}

impl CacheKey for CratesKey<'_> {
    const KIND: &'static str = "crates";
}

/// A build script can write to the target directory, so only published crates share one.
#[derive(Serialize)]
struct TargetDirectoryKey<'a> {
    owner: Option<&'a OsStr>,
}

impl CacheKey for TargetDirectoryKey<'_> {
    const KIND: &'static str = "cargo target directory";
}

pub struct BuiltCrates {
    /// Contains the compiled library of every crate in `graph`.
    pub entry: CacheEntry,
    pub graph: CrateGraph,
    pub dependencies: Dependencies,
}

impl BuiltCrates {
    pub fn get_rustc_flags(&self) -> Vec<OsString> {
        let format_path_flag = |prefix: String, name: &str| {
            [prefix.as_ref(), self.entry.path.join(name).as_os_str()].into_iter().collect()
        };
        let extern_flags = self.graph.direct_dependencies.iter().map(|(name, index)| {
            format_path_flag(format!("--extern={name}="), &self.graph.crates[*index].artifact)
        });
        extern_flags.chain([format_path_flag("-Ldependency=".to_owned(), "")]).collect()
    }
}

pub fn build(
    builder: &Builder,
    plan: &BuildPlan,
    toolchain: &Toolchain,
    requirements: &CrateRequirements,
) -> Result<BuiltCrates, BuildFailure> {
    let manifest = requirements.generate_manifest(plan.request.profile.debug);
    let package = requirements.package.as_ref().filter(|_| requirements.uses_package);
    let lock_file =
        package.and_then(|package| package.lock_file.as_ref()).map(fs::read).transpose()?;
    // The user's own crates become part of the source when it is exported, so they see its cfgs.
    let cfgs =
        plan.flags.windows(2).filter(|pair| pair[0] == "--cfg" && !requirements.is_published());
    let cfgs: Vec<_> = cfgs.flatten().map(String::as_str).collect();
    let key = CratesKey {
        toolchain: toolchain.fingerprint,
        cfgs: &cfgs,
        manifest: &manifest,
        lock_file: lock_file.as_deref(),
    };
    let read_policy = if requirements.is_published() {
        ReadPolicy::allow_all()
    } else {
        plan.request.read_policy.clone()
    };
    let find_stored_build = || {
        let StoredBuild { entry, dependencies } =
            StoredBuild::find(builder.cache, &key, &read_policy)?;
        let graph = postcard::from_bytes(&fs::read(entry.path.join(GRAPH_FILE)).ok()?).ok()?;
        Some(BuiltCrates { entry, graph, dependencies })
    };
    if let Some(stored) = find_stored_build() {
        return Ok(stored);
    }
    let owner = package.filter(|_| !requirements.is_published());
    let owner =
        owner.map(|package| package.lock_file.as_ref().unwrap_or(&package.directory).as_os_str());
    let target = builder.cache.open_mutable(&TargetDirectoryKey { owner })?;
    // Another worker may have built the same crates while this one waited for the directory.
    if let Some(stored) = find_stored_build() {
        return Ok(stored);
    }

    let directory = target.path.join("packages").join(Fingerprint::from_value(&key).to_string());
    if !directory.join(MANIFEST).exists() {
        fs::create_dir_all(&directory)?;
        fs::write(directory.join("empty.rs"), "")?;
        if let Some(lock_file) = &lock_file {
            fs::write(directory.join("Cargo.lock"), lock_file)?;
        }
        crate::atomic_write::replace(&directory.join(MANIFEST), manifest.as_bytes())?;
    }
    let names: Vec<_> = requirements.list_names().collect();
    (builder.emit_diagnostic)(format!("building the crates {}", names.join(", ")));
    let start_time = SystemTime::now();
    let staging_directory = builder.cache.create_staging_directory()?;
    let cargo = Cargo {
        builder,
        toolchain,
        package_directory: &directory,
        target_directory: &target.path.join("target"),
        read_policy: &read_policy,
        cfgs: &cfgs,
    };
    let result = cargo.build_into(staging_directory.path(), requirements);
    target.seal()?;
    let (graph, dependencies) = result?;
    fs::write(staging_directory.path().join(GRAPH_FILE), postcard::to_vec(&graph)?)?;
    let StoredBuild { entry, dependencies } =
        StoredBuild::store(builder.cache, &key, staging_directory, dependencies, start_time)?;
    Ok(BuiltCrates { entry, graph, dependencies })
}

/// The sources that rustc read for `artifact`. Its `.d` file is next to the file that it wrote, of
/// which Cargo may list a copy too.
fn read_crate_dependencies(artifact: &Artifact, base_directory: &Path) -> Dependencies {
    let mut candidates = artifact.filenames.iter().filter_map(|file| {
        let stem = file.file_stem()?.strip_prefix("lib")?;
        Some(file.with_file_name(format!("{stem}.d")).into_std_path_buf())
    });
    let path = candidates.rfind(|path| path.is_file()).unwrap_or_default();
    dependency_file::read(&path, base_directory)
}

struct Cargo<'a> {
    builder: &'a Builder<'a>,
    toolchain: &'a Toolchain,
    /// The directory of the generated package that depends on the required crates.
    package_directory: &'a Path,
    target_directory: &'a Path,
    read_policy: &'a ReadPolicy,
    cfgs: &'a [&'a str],
}

impl Cargo<'_> {
    /// Builds the crates, and copies their libraries into `staging_directory`.
    fn build_into(
        &self,
        staging_directory: &Path,
        requirements: &CrateRequirements,
    ) -> Result<(CrateGraph, Dependencies), BuildFailure> {
        let metadata = self.fetch_crates()?;
        let library = requirements.library.as_ref().map(|(name, _)| name.as_str());
        let mut graph = CrateGraph::from_metadata(&metadata, library)?;
        let local_packages: Vec<_> =
            metadata.packages.iter().filter(|package| package.source.is_none()).collect();
        fs::create_dir_all(self.target_directory)?;
        if !requirements.is_published() {
            // Cargo compares mtimes, so it does not detect a source that is replaced by an older
            // file.
            let mut args = vec!["clean"];
            args.extend(local_packages.iter().flat_map(|package| ["--package", &package.id.repr]));
            let output = self.run(&args, false)?;
            if !output.succeeded {
                return Err(anyhow!("cannot clean the crates:\n{}", output.log.trim_end()).into());
            }
        }
        // Build scripts and procedural macros do not list the files that they read.
        let mut local_targets = local_packages.iter().flat_map(|package| &package.targets);
        let traces_accesses =
            local_targets.any(|target| target.is_custom_build() || target.is_proc_macro());
        let output =
            self.run(&["build", "--message-format=json-render-diagnostics"], traces_accesses)?;
        let artifacts = parse_artifacts(&output, requirements.is_published())?;
        let mut dependencies = output.dependencies;
        dependencies.retain_paths(|path| !is_tool_file(path));
        for artifact in artifacts {
            let is_library =
                |extension: &str| ["rlib", std::env::consts::DLL_EXTENSION].contains(&extension);
            let library =
                artifact.filenames.iter().find(|file| file.extension().is_some_and(is_library));
            let node = graph.crates.iter_mut().find(|node| node.id == artifact.package_id.repr);
            let (Some(library), Some(node)) = (library, node) else { continue };
            let name = library.file_name().unwrap_or_default();
            fs::copy(library, staging_directory.join(name))?;
            if node.is_local {
                dependencies.merge(&read_crate_dependencies(&artifact, self.package_directory));
                dependencies.add_file(&node.directory.join("build.rs"));
                // A manifest may inherit from that of a workspace above it.
                for directory in node.directory.ancestors() {
                    dependencies.add_file(&directory.join(MANIFEST));
                }
            }
            // A crate that build scripts use too is built a second time for them, unoptimized.
            if node.artifact.is_empty() || artifact.profile.opt_level != "0" {
                name.clone_into(&mut node.artifact);
            }
        }
        Ok((graph, dependencies))
    }

    /// Returns the toolchain's executable `name`, or else the one on `PATH`. A toolchain outside
    /// rustup's directory that a version file selects is untrusted, because fetching is not
    /// sandboxed.
    fn find_executable(&self, name: &str) -> Result<PathBuf, BuildFailure> {
        let is_trusted = !self.toolchain.has_version_files()
            || get_rustup_home()
                .is_some_and(|rustup| self.toolchain.resolved_path.starts_with(rustup));

        let create_missing_error = || {
            BuildFailure::from_unsupported_reason(format!(
                "`{name}` is needed for crates, but is not on PATH"
            ))
        };
        self.toolchain
            .find_executable(name)
            .filter(|_| is_trusted)
            .or_else(|| which::which(name).ok())
            .ok_or_else(create_missing_error)
    }

    /// Resolves and downloads the crates. Uses the network only if offline resolution fails.
    fn fetch_crates(&self) -> Result<Metadata, BuildFailure> {
        let (cargo, rustc) = (self.find_executable("cargo")?, self.find_executable("rustc")?);
        let host =
            self.toolchain.resolved_path.parent().and_then(Path::file_name).unwrap_or_default();
        let run_metadata = |offline| {
            unsandboxed::run_cargo_metadata(&cargo, &rustc, self.package_directory, host, offline)
                .context("cannot start cargo")
        };
        let mut output = run_metadata(true)?;
        if !output.status.success() {
            (self.builder.emit_diagnostic)(
                "fetching them, which needs the network this once".to_owned(),
            );
            output = run_metadata(false)?;
        }
        if !output.status.success() {
            return Err(anyhow!(
                "cannot fetch the crates:\n{}",
                String::from_utf8_lossy(&output.stderr).trim_end()
            )
            .into());
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    fn run(&self, args: &[&str], traces_accesses: bool) -> Result<ToolOutput, BuildFailure> {
        let mut command = vec![self.find_executable("cargo")?.into()];
        let common_args = ["--release", "--frozen", "--quiet", "--manifest-path"];
        command.extend(args.iter().chain(&common_args).map(OsString::from));
        command.push(self.package_directory.join(MANIFEST).into());
        let env = [
            ("RUSTC", self.find_executable("rustc")?.into()),
            ("RUSTC_WRAPPER", OsString::new()),
            ("CARGO_TARGET_DIR", self.target_directory.into()),
            ("CARGO_BUILD_BUILD_DIR", self.target_directory.into()),
            (
                "CARGO_ENCODED_RUSTFLAGS",
                [self.cfgs, &["--cap-lints=allow"]].concat().join("\x1f").into(),
            ),
        ];
        let read_policy = self.read_policy.clone().with_allowed_path(self.package_directory);
        self.builder.run_tool(ToolCall {
            env: env.map(|(name, value)| (name.into(), Some(value))).to_vec(),
            timeout: BUILD_TIMEOUT,
            traces_accesses,
            ..ToolCall::new(
                command,
                &read_policy,
                vec![self.builder.working_directory, self.target_directory],
            )
        })
    }
}

/// Whether `path` belongs to Cargo or rustup, whose files the lock file and the toolchain identify.
fn is_tool_file(path: &Path) -> bool {
    let default_cargo_home = || std::env::home_dir().map(|home| home.join(".cargo"));
    let cargo_home = std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(default_cargo_home);
    [cargo_home, get_rustup_home()].iter().flatten().any(|home| path.starts_with(home))
}

fn parse_artifacts(output: &ToolOutput, is_published: bool) -> Result<Vec<Artifact>, BuildFailure> {
    let (mut artifacts, mut log) = (Vec::new(), String::new());
    for message in Message::parse_stream(output.log.as_bytes()).flatten() {
        match message {
            Message::CompilerArtifact(artifact) => artifacts.push(artifact),
            Message::TextLine(line) => log += &format!("{line}\n"),
            _ => {}
        }
    }
    if output.succeeded {
        Ok(artifacts)
    } else if is_published || !log.contains("could not compile") {
        Err(anyhow!("cannot build the crates:\n{}", log.trim_end()).into())
    } else {
        Err(BuildFailure(FailureReason::CompilerLog(log)))
    }
}
