//! The intercepted system calls, and how each is handled.

use libc::c_long;

use crate::process::TrustLevel;
use crate::process::command::FilterPolicy;

#[derive(Clone, Copy, PartialEq)]
pub enum SystemCallKind {
    /// Always denied.
    Forbidden,
    /// Fails with `ENOSYS`, for which programs have a fallback.
    Unsupported,
    /// Fails with `EOPNOTSUPP`, for which programs have a fallback.
    UnsupportedByFilesystem,
    /// Denied unless the domain is `AF_UNIX`.
    Socket,
    /// Denied if the argument at this index identifies another process.
    OnOtherProcess(u8),
    /// Creates a thread or a process. Denied when the thread limit is reached.
    Spawn,
    Open,
    Link,
    Unlink,
    ChangeMode,
    ChangeOwner,
    ChangeTimes,
    /// Returns a file's metadata.
    Stat(StatVariant),
    /// Depends on a file, so it is intercepted only for tracing.
    Inspect,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
pub enum StatVariant {
    Stat,
    Lstat,
    Fstatat,
    Statx,
}

/// How a call's leading arguments identify its target file.
#[derive(Clone, Copy, PartialEq)]
pub enum PathArguments {
    Path,
    Descriptor,
    DirectoryAndPath,
}

pub struct SystemCall {
    pub number: c_long,
    pub kind: SystemCallKind,
    pub path_arguments: PathArguments,
}

// `libc` does not define these yet. Their numbers are the same on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

/// The i386 numbers of `socketcall`, `socket`, `io_uring_setup`, and the calls that change modes,
/// owners and attributes. All are denied unconditionally.
pub const FORBIDDEN_ON_I386: [c_long; 21] = [
    102, 359, 425, 15, 94, 306, FCHMODAT2, 16, 95, 182, 198, 207, 212, 298, 226, 227, 228, 235,
    236, 237, SETXATTRAT,
];

pub fn list_intercepted_calls(policy: FilterPolicy) -> Vec<SystemCall> {
    use PathArguments::*;
    use SystemCallKind::*;
    let mut calls = vec![
        (libc::SYS_socket, Socket, Descriptor),
        (libc::SYS_openat, Open, DirectoryAndPath),
        (libc::SYS_linkat, Link, DirectoryAndPath),
        (libc::SYS_unlinkat, Unlink, DirectoryAndPath),
        (libc::SYS_fchmod, ChangeMode, Descriptor),
        (libc::SYS_fchmodat, ChangeMode, DirectoryAndPath),
        (libc::SYS_fchown, ChangeOwner, Descriptor),
        (libc::SYS_fchownat, ChangeOwner, DirectoryAndPath),
        (libc::SYS_utimensat, ChangeTimes, DirectoryAndPath),
        (libc::SYS_prlimit64, OnOtherProcess(0), Descriptor),
        (libc::SYS_sched_setaffinity, OnOtherProcess(0), Descriptor),
        (libc::SYS_sched_setscheduler, OnOtherProcess(0), Descriptor),
        (libc::SYS_sched_setattr, OnOtherProcess(0), Descriptor),
    ];
    // System V objects and message queues would outlive the program that created them.
    let mut forbidden =
        vec![libc::SYS_shmget, libc::SYS_msgget, libc::SYS_semget, libc::SYS_mq_open];
    forbidden.push(libc::SYS_setpriority);
    #[cfg(target_arch = "x86_64")]
    {
        calls.extend([
            (libc::SYS_open, Open, Path),
            (libc::SYS_link, Link, Path),
            (libc::SYS_unlink, Unlink, Path),
            (libc::SYS_chmod, ChangeMode, Path),
            (libc::SYS_chown, ChangeOwner, Path),
            (libc::SYS_lchown, ChangeOwner, Path),
        ]);
        forbidden.extend([libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat]);
    }
    // An io_uring can create sockets, and an extended attribute can change a file's permissions.
    let unsupported = [
        libc::SYS_io_uring_setup,
        libc::SYS_setxattr,
        libc::SYS_lsetxattr,
        libc::SYS_fsetxattr,
        libc::SYS_removexattr,
        libc::SYS_lremovexattr,
        libc::SYS_fremovexattr,
        FCHMODAT2,
        SETXATTRAT,
        REMOVEXATTRAT,
        FILE_SETATTR,
    ];
    let is_untrusted = policy.trust == TrustLevel::Untrusted;
    if is_untrusted || policy.traces_accesses {
        calls.push((libc::SYS_newfstatat, Stat(StatVariant::Fstatat), DirectoryAndPath));
        calls.push((libc::SYS_statx, Stat(StatVariant::Statx), DirectoryAndPath));
        #[cfg(target_arch = "x86_64")]
        calls.extend([
            (libc::SYS_stat, Stat(StatVariant::Stat), Path),
            (libc::SYS_lstat, Stat(StatVariant::Lstat), Path),
        ]);
        // Its flags are in memory, where the filter cannot see them.
        calls.push((libc::SYS_openat2, Unsupported, Descriptor));
    }
    if policy.traces_accesses {
        calls.extend([libc::SYS_execve, libc::SYS_chdir].map(|number| (number, Inspect, Path)));
        let relative_path_calls =
            [libc::SYS_faccessat, libc::SYS_faccessat2, libc::SYS_readlinkat, libc::SYS_execveat];
        calls.extend(relative_path_calls.map(|number| (number, Inspect, DirectoryAndPath)));
        #[cfg(target_arch = "x86_64")]
        calls.extend([libc::SYS_access, libc::SYS_readlink].map(|number| (number, Inspect, Path)));
    }
    if is_untrusted {
        // A local socket could reach the user's services, and a key would outlive the program.
        calls.retain(|(number, ..)| *number != libc::SYS_socket);
        forbidden.extend([
            libc::SYS_socket,
            libc::SYS_add_key,
            libc::SYS_request_key,
            libc::SYS_keyctl,
            libc::SYS_unshare,
        ]);
        // These allocate memory or disk space that the resource limits do not count.
        calls.push((libc::SYS_memfd_create, Unsupported, Descriptor));
        calls.push((libc::SYS_fallocate, UnsupportedByFilesystem, Descriptor));
        calls.extend([libc::SYS_clone, libc::SYS_clone3].map(|number| (number, Spawn, Descriptor)));
        #[cfg(target_arch = "x86_64")]
        calls.extend([libc::SYS_fork, libc::SYS_vfork].map(|number| (number, Spawn, Descriptor)));
    }
    calls.extend(forbidden.into_iter().map(|number| (number, Forbidden, Descriptor)));
    calls.extend(unsupported.map(|number| (number, Unsupported, Descriptor)));
    calls
        .into_iter()
        .map(|(number, kind, path_arguments)| SystemCall { number, kind, path_arguments })
        .collect()
}

impl SystemCallKind {
    /// Whether the response depends on a path or a thread count, which only the broker can read.
    pub fn needs_broker(self) -> bool {
        !matches!(
            self,
            Self::Forbidden | Self::Unsupported | Self::Socket | Self::OnOtherProcess(_)
        )
    }
}

impl StatVariant {
    /// The index of the argument with the `AT_*` flags.
    pub fn get_flags_index(self) -> Option<usize> {
        match self {
            Self::Stat | Self::Lstat => None,
            Self::Fstatat => Some(3),
            Self::Statx => Some(2),
        }
    }
}

impl PathArguments {
    /// Returns the number of arguments that identify the file.
    pub fn count_arguments(self) -> usize {
        if self == Self::DirectoryAndPath { 2 } else { 1 }
    }
}
