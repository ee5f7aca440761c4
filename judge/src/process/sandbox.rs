//! Restricts a program to the files of a `ReadPolicy` and its writable directories, with no
//! network.
//!
//! On Linux, Landlock controls file access. A seccomp filter, which a launcher's children inherit,
//! covers what Landlock does not: sockets, file modes and file owners.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use super::command::SandboxPaths;
use super::{ReadPolicy, os};

pub struct Sandbox {
    pub(super) ruleset: os::Ruleset,
    pub(super) paths: SandboxPaths,
}

impl Sandbox {
    pub fn new(read_policy: &ReadPolicy, writable: &[&Path]) -> io::Result<Self> {
        let writable: Vec<_> = writable.iter().flat_map(|path| path.canonicalize()).collect();
        let ruleset = os::Ruleset::new(
            read_policy.list_readable_paths(),
            &writable,
            read_policy.hides_names,
        )?;
        let paths = SandboxPaths {
            writable: writable.into_iter().map(Into::into).collect(),
            inspectable: read_policy
                .hides_names
                .then(|| read_policy.list_readable_paths().map(Into::into).collect()),
        };
        Ok(Self { ruleset, paths })
    }

    pub fn allow_reading_and_writing(&self, file: &File) {
        for is_output in [false, true] {
            self.ruleset.allow_reopening(file.as_fd(), is_output);
        }
    }

    /// Programs reopen their input as `/dev/stdin`, which is checked like any other path.
    pub fn allow_reading(&self, file: &File) {
        self.ruleset.allow_reopening(file.as_fd(), false);
    }
}
