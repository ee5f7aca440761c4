//! The read policy for a student's program and its compiler: the system directories, the toolchain
//! and the student's files.

use std::path::{Path, PathBuf};

use crate::build::{BuildRequest, allow_installation, get_rustup_home};
use crate::process::{ReadPolicy, TrustLevel};

/// The rest of `/dev` is denied, because it contains disks, terminals and shared memory.
const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// The policy that all students share. `private_directories` are denied even under an allowed
/// system directory.
pub fn create_read_policy(base_policy: &ReadPolicy, private_directories: &[&Path]) -> ReadPolicy {
    // Each build allows its compiler's installation directories, which do not include these.
    let toolchains = [
        get_rustup_home(),
        std::env::var_os("JAVA_HOME").map(PathBuf::from),
        std::env::home_dir().map(|home| home.join(".local/lib")),
    ];
    let allowed_paths = ReadPolicy::SYSTEM_DIRECTORIES
        .into_iter()
        .chain(DEVICES)
        .map(PathBuf::from)
        .chain(toolchains.into_iter().flatten());
    let allowed_paths: Vec<_> = allowed_paths.flat_map(|path| path.canonicalize()).collect();
    let denied_paths = private_directories
        .iter()
        .flat_map(|path| path.canonicalize())
        .filter(|path| allowed_paths.iter().any(|allowed| path.starts_with(allowed)));
    let mut policy = base_policy.restrict_paths(allowed_paths.iter().cloned(), denied_paths);
    policy.hides_names = true;
    // Kotlin's compiler starts whichever Java is on `PATH`.
    match which::which("java") {
        Ok(java) => allow_installation(policy, &java),
        Err(_) => policy,
    }
}

/// `directory` contains the student's files. The toolchain is resolved as for a file in the
/// teacher's `workspace`.
pub fn sandbox_request(
    request: &mut BuildRequest,
    shared_policy: &ReadPolicy,
    directory: &Path,
    workspace: &Path,
) {
    request.read_policy = shared_policy.clone().with_allowed_path(directory);
    request.trust = TrustLevel::Untrusted;
    // A manifest could name a build script, or crates from anywhere.
    request.may_use_package = false;
    request.extras.origin = Some(workspace.join("submission"));
    // C code in a Go source could include other students' builds from Go's cache.
    request.extras.compile_env.push(("CGO_ENABLED".to_owned(), "0".to_owned()));
}
