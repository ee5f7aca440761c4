//! Temporary workspaces, output assertions and background processes.

mod background;
mod output;
mod workspace;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use background::BackgroundProcess;
pub use output::CommandOutput;
pub use workspace::TestWorkspace;

/// The longest wait for a condition or an output line; exceeding it indicates a hang.
const TIMEOUT: Duration = Duration::from_secs(60);
pub const REPOSITORY_ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub static SCRIPTED_SOLUTION: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = Path::new(REPOSITORY_ROOT).join("judge/tests/fixtures/scripted_solution.rs");
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(blake3::hash(&fs::read(&source).unwrap()).to_string());
    if !binary.exists() {
        let build_directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let status = Command::new("rustc")
            .args(["-O", "--edition=2024", "--out-dir"])
            .arg(build_directory.path())
            .arg(source)
            .status();
        assert!(status.unwrap().success());
        fs::rename(build_directory.path().join("scripted_solution"), &binary).unwrap();
    }
    binary
});

/// Returns `is_available`. If it is false, logs that the test is skipped, or panics under CI.
pub fn require_capability(description: &str, is_available: bool) -> bool {
    if !is_available {
        assert!(
            std::env::var_os("CI").is_none_or(|value| value != "true"),
            "CI is missing {description}"
        );
        // Written directly, as the test harness hides `eprintln!` of passing tests.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let _ = writeln!(std::io::stderr(), "skipped {test}: it needs {description}");
    }
    is_available
}

pub fn require_tool(tool: &str) -> bool {
    // macOS has stubs for tools that are not installed.
    require_capability(tool, which::which(tool).is_ok())
}

/// A language for `config.toml`, whose programs are shell scripts.
pub const SHELL_LANGUAGE: &str =
    "[language.shell]\nextensions = ['sh']\ntool = 'sh'\nrun = ['{tool}', '{source}']";

pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let start_time = Instant::now();
    while !condition() {
        assert!(start_time.elapsed() < TIMEOUT, "timed out waiting until {description}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether `unshare -rm` can create a mount namespace, in which a test mounts a small tmpfs.
pub fn require_mount_namespaces() -> bool {
    let mounted =
        Command::new("unshare").args(["-rm", "mount", "-t", "tmpfs", "none", "/tmp"]).output();
    require_capability("mount namespaces", mounted.is_ok_and(|mounted| mounted.status.success()))
}
