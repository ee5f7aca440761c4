//! The Landlock ruleset that decides which files a program can read and write.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};

/// Older kernels enforce the subset of this ABI that they support.
const TARGET_ABI: ABI = ABI::V10;

pub struct Ruleset {
    rules: RulesetCreated,
    /// The same ruleset, or `None` where the kernel has no Landlock.
    descriptor: Option<OwnedFd>,
}

impl Ruleset {
    pub fn new<'a>(
        readable: impl Iterator<Item = &'a PathBuf>,
        writable: &[PathBuf],
        hides_names: bool,
    ) -> io::Result<Self> {
        let rules = create_ruleset(readable, writable, hides_names).map_err(io::Error::other)?;
        Ok(Self { descriptor: rules.try_clone()?.into(), rules })
    }

    /// Allows the program to reopen `stream` by path, such as `/dev/stdin`. Landlock rejects rules
    /// for pipes, which need none.
    pub fn allow_reopening(&self, stream: BorrowedFd, is_output: bool) {
        let access = if is_output {
            AccessFs::WriteFile | AccessFs::Truncate
        } else {
            AccessFs::ReadFile.into()
        };
        let _ =
            self.rules.try_clone().map(|rules| rules.add_rule(PathBeneath::new(stream, access)));
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.descriptor.as_ref().map(AsFd::as_fd)
    }
}

pub fn is_available() -> bool {
    create_strict_ruleset().handle_access(AccessFs::ReadFile).is_ok()
}

pub fn can_restrict_signals() -> bool {
    create_strict_ruleset().scope(Scope::Signal).is_ok()
}

fn create_strict_ruleset() -> landlock::Ruleset {
    landlock::Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

fn create_ruleset<'a>(
    readable: impl Iterator<Item = &'a PathBuf>,
    writable: &[PathBuf],
    hides_names: bool,
) -> Result<RulesetCreated, RulesetError> {
    let read_access = if hides_names {
        AccessFs::ReadFile | AccessFs::ReadDir
    } else {
        AccessFs::ReadFile.into()
    };
    let handled_access = AccessFs::from_write(TARGET_ABI) | read_access;
    let write_access = handled_access & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    let null_device_access: BitFlags<AccessFs> =
        AccessFs::WriteFile | AccessFs::Truncate | AccessFs::IoctlDev;
    let mut rules = landlock::Ruleset::default()
        .handle_access(handled_access)?
        .handle_access(AccessNet::from_all(TARGET_ABI))?
        .scope(Scope::from_all(TARGET_ABI))?
        .create()?;
    let mut grant_access = |path: &Path, access: BitFlags<AccessFs>| {
        // A path that no longer exists, or whose rule is rejected, stays denied.
        if let Ok(path_fd) = PathFd::new(path) {
            let _ = (&mut rules).add_rule(PathBeneath::new(path_fd, access));
        }
    };
    for path in readable {
        grant_access(path, read_access);
    }
    for directory in writable {
        grant_access(directory, write_access);
    }
    grant_access(Path::new("/dev/null"), null_device_access);
    Ok(rules)
}
