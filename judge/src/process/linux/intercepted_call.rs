//! Computes the broker's response to one intercepted system call.
//!
//! A program can rewrite a path after the broker has read it. So the broker either makes the call
//! itself on the path that it read, or lets the kernel continue a call that Landlock checks anyway.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, Timespec, Timestamps};
use rustix::io::{Errno, Result};

use super::spawn_limit::may_spawn;
use super::system_calls::{PathArguments, StatVariant, SystemCall, SystemCallKind};
use crate::cache::AccessKind;
use crate::process::command::SandboxPaths;

/// The paths that resolve differently in each process, and their equivalents under `/proc/PID`.
const PER_PROCESS_PATHS: [(&str, &str); 6] = [
    ("/proc/self", ""),
    ("/proc/thread-self", ""),
    ("/dev/fd", "fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];

pub enum CallResponse {
    /// The kernel executes the call unmodified.
    Continue,
    /// The broker has executed the call on the program's behalf.
    Emulated,
    Opened(OwnedFd),
}

pub struct InterceptedCall<'a> {
    pub thread_id: u32,
    pub call: &'a SystemCall,
    pub arguments: [u64; 6],
    pub paths: &'a SandboxPaths,
}

impl InterceptedCall<'_> {
    /// The absolute path that the call depends on, if any.
    pub fn get_access(&self) -> Result<Option<(PathBuf, AccessKind)>> {
        let kind = match self.call.kind {
            SystemCallKind::Open => AccessKind::Open,
            SystemCallKind::Stat(_) | SystemCallKind::Inspect => AccessKind::Inspect,
            _ => return Ok(None),
        };
        let (base, path) = self.read_path_arguments()?;
        if path.is_absolute() {
            return Ok(Some((path, kind)));
        }
        // An invalid descriptor makes the call fail, whichever files exist.
        Ok(fs::read_link(base).ok().map(|directory| (directory.join(path), kind)))
    }

    pub fn compute_response(&self) -> Result<CallResponse> {
        let path_argument_count = self.call.path_arguments.count_arguments();
        let remaining_arguments = &self.arguments[path_argument_count..];
        let read_argument =
            |index: usize| self.read_path(self.arguments[index]).unwrap_or_default();
        let read_first_path = || read_argument(path_argument_count - 1);
        match self.call.kind {
            SystemCallKind::Unsupported => Err(Errno::NOSYS),
            SystemCallKind::UnsupportedByFilesystem => Err(Errno::OPNOTSUPP),
            SystemCallKind::Socket => Err(Errno::ACCESS),
            SystemCallKind::Forbidden => Err(Errno::PERM),
            SystemCallKind::Inspect => Ok(CallResponse::Continue),
            SystemCallKind::OnOtherProcess(index) => {
                // Runtimes refer to threads of the same process by thread ID.
                let target = self.arguments[usize::from(index)] as u32;
                let is_same_process = self.get_proc_path(format!("task/{target}")).exists();
                if is_same_process { Ok(CallResponse::Continue) } else { Err(Errno::PERM) }
            }
            SystemCallKind::Spawn if may_spawn(self.thread_id) => Ok(CallResponse::Continue),
            SystemCallKind::Spawn => Err(Errno::AGAIN),
            SystemCallKind::Stat(variant) => self.emulate_stat(variant),
            SystemCallKind::Open => {
                let flags = OFlags::from_bits_retain(remaining_arguments[0] as u32);
                if flags.contains(OFlags::PATH) && self.paths.inspectable.is_some() {
                    // Landlock allows `O_PATH` on any file, and `fstat` works on the result.
                    Err(Errno::ACCESS)
                } else if flags & OFlags::ACCMODE == OFlags::RDWR {
                    self.open_temporary_file(&read_first_path(), flags)
                } else {
                    Ok(CallResponse::Continue)
                }
            }
            SystemCallKind::Unlink => match self.redirect_path(&read_first_path()) {
                Some(path) if path.exists() => {
                    rustix::fs::unlink(path).map(|()| CallResponse::Emulated)
                }
                _ => Ok(CallResponse::Continue),
            },
            SystemCallKind::Link => {
                let new_path = read_argument(2 * path_argument_count - 1);
                match (self.redirect_path(&read_first_path()), self.redirect_path(&new_path)) {
                    (Some(old_path), Some(new_path)) => {
                        rustix::fs::link(old_path, new_path).map(|()| CallResponse::Emulated)
                    }
                    _ => Ok(CallResponse::Continue),
                }
            }
            SystemCallKind::ChangeMode => {
                let mode = Mode::from_bits_truncate(remaining_arguments[0] as u32 & 0o777);
                self.modify_writable_file(|path| rustix::fs::chmod(path, mode))
            }
            // A program's files already have the only owner that they can have.
            SystemCallKind::ChangeOwner => self.modify_writable_file(|_| Ok(())),
            SystemCallKind::ChangeTimes => {
                let times = self.read_times(remaining_arguments[0])?;
                self.modify_writable_file(|path| {
                    rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())
                })
            }
        }
    }

    /// Hides the regular files that the program may not read, as an answer's size can reveal it.
    fn emulate_stat(&self, variant: StatVariant) -> Result<CallResponse> {
        let is_launcher = self.thread_id == std::process::id();
        let Some(inspectable) = self.paths.inspectable.as_ref().filter(|_| !is_launcher) else {
            return Ok(CallResponse::Continue);
        };
        let flags = variant.get_flags_index().map_or(0, |index| self.arguments[index] as i32);
        let (base, path_argument) = self.read_path_arguments()?;
        let is_by_descriptor = path_argument.as_os_str().is_empty();
        if is_by_descriptor && flags & libc::AT_EMPTY_PATH == 0 {
            return Err(Errno::NOENT);
        }
        let is_nofollow = variant == StatVariant::Lstat || flags & libc::AT_SYMLINK_NOFOLLOW != 0;
        let mut open_flags = OFlags::PATH | OFlags::CLOEXEC;
        open_flags.set(OFlags::NOFOLLOW, is_nofollow && !is_by_descriptor);
        let path = self.translate_path(base, &path_argument);
        let file = match rustix::fs::open(&path, open_flags, Mode::empty()) {
            Err(Errno::NOENT) if is_by_descriptor => return Err(Errno::BADF),
            result => result?,
        };
        let is_regular = FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode).is_file();
        let is_already_open = path.parent() == Some(&self.get_proc_path("fd"));
        if is_regular && !is_already_open {
            let canonical_path =
                fs::read_link(get_descriptor_path(&file)).map_err(|_| Errno::NOENT)?;
            if !inspectable
                .iter()
                .chain(&self.paths.writable)
                .any(|root| canonical_path.starts_with(root))
            {
                return Err(Errno::NOENT);
            }
        }
        self.write_metadata(&file, variant).map(|()| CallResponse::Emulated)
    }

    /// Stores the metadata of `file` in the program's buffer, in the layout that `variant` has.
    fn write_metadata(&self, file: &OwnedFd, variant: StatVariant) -> Result<()> {
        let mut buffer = [0_u8; 256];
        let (descriptor, path, output) = (file.as_raw_fd(), c"".as_ptr(), buffer.as_mut_ptr());
        let flags = libc::AT_EMPTY_PATH;
        // SAFETY: `path` ends in a zero byte, and `buffer` is as large as the larger structure.
        let (status, size, address) = unsafe {
            if variant == StatVariant::Statx {
                let mask = self.arguments[3];
                let status = libc::syscall(libc::SYS_statx, descriptor, path, flags, mask, output);
                (status, buffer.len(), self.arguments[4])
            } else {
                let status = libc::syscall(libc::SYS_newfstatat, descriptor, path, output, flags);
                (
                    status,
                    size_of::<libc::stat>(),
                    self.arguments[self.call.path_arguments.count_arguments()],
                )
            }
        };
        if status != 0 {
            return Err(Errno::INVAL);
        }
        let memory = File::options().write(true).open(self.get_proc_path("mem"));
        memory
            .and_then(|memory| memory.write_all_at(&buffer[..size], address))
            .map_err(|_| Errno::FAULT)
    }

    fn open_temporary_file(&self, path: &Path, flags: OFlags) -> Result<CallResponse> {
        let is_new = flags.contains(OFlags::CREATE | OFlags::EXCL);
        let redirected = if flags.contains(OFlags::TMPFILE) {
            self.paths.writable.first().map(PathBuf::from)
        } else {
            let is_shared_memory = path.starts_with("/dev/shm");
            self.redirect_path(path).filter(|path| is_new || is_shared_memory || path.exists())
        };
        let Some(redirected) = redirected else {
            return Ok(CallResponse::Continue);
        };
        // The path may be a symlink to an answer, and Landlock does not apply to the broker.
        let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        rustix::fs::open(redirected, flags, Mode::RUSR | Mode::WUSR).map(CallResponse::Opened)
    }

    /// The file in the program's directory that replaces one directly in `/tmp` or `/dev/shm`.
    fn redirect_path(&self, path: &Path) -> Option<PathBuf> {
        let parent = path.parent().filter(|parent| *parent == "/tmp" || *parent == "/dev/shm")?;
        let name = format!(".{}-{}", parent.file_name()?.display(), path.file_name()?.display());
        Some(Path::new(self.paths.writable.first()?).join(name))
    }

    /// Calls `modify` on the call's target file if it is under a writable directory.
    fn modify_writable_file(
        &self,
        modify: impl FnOnce(&str) -> Result<()>,
    ) -> Result<CallResponse> {
        let (base, path_argument) = self.read_path_arguments()?;
        let path = self.translate_path(base, &path_argument);
        // The descriptor pins the file, so that it cannot be swapped once it has been checked.
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let pinned_path = get_descriptor_path(&file);
        let canonical_path = fs::read_link(&pinned_path).map_err(|_| Errno::PERM)?;
        if !self.paths.writable.iter().any(|directory| canonical_path.starts_with(directory)) {
            return Err(Errno::PERM);
        }
        modify(&pinned_path).map(|()| CallResponse::Emulated)
    }

    /// Returns the `/proc` symlink to the base directory of a relative path, and the path argument.
    fn read_path_arguments(&self) -> Result<(PathBuf, PathBuf)> {
        let (descriptor, address) = match self.call.path_arguments {
            PathArguments::Path => (libc::AT_FDCWD, self.arguments[0]),
            PathArguments::Descriptor => (self.arguments[0] as i32, 0),
            PathArguments::DirectoryAndPath => (self.arguments[0] as i32, self.arguments[1]),
        };
        let base = match descriptor {
            libc::AT_FDCWD => self.get_proc_path("cwd"),
            number => self.get_proc_path(format!("fd/{number}")),
        };
        Ok((base, if address == 0 { PathBuf::new() } else { self.read_path(address)? }))
    }

    /// Translates `path`, as the program resolves it, to a path that the broker can open.
    fn translate_path(&self, base: PathBuf, path: &Path) -> PathBuf {
        let join_suffix = |base: PathBuf, suffix: &Path| {
            if suffix.as_os_str().is_empty() { base } else { base.join(suffix) }
        };
        for (prefix, equivalent) in PER_PROCESS_PATHS {
            if let Ok(suffix) = path.strip_prefix(prefix) {
                return join_suffix(self.get_proc_path(equivalent), suffix);
            }
        }
        join_suffix(base, path)
    }

    fn get_proc_path(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new("/proc").join(self.thread_id.to_string()).join(name)
    }

    fn read_path(&self, address: u64) -> Result<PathBuf> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        self.read_memory(address, &mut buffer)?;
        let length = memchr::memchr(0, &buffer).ok_or(Errno::NAMETOOLONG)?;
        Ok(OsStr::from_bytes(&buffer[..length]).into())
    }

    fn read_times(&self, address: u64) -> Result<Timestamps> {
        let mut buffer = [0; 32];
        if address != 0 {
            self.read_memory(address, &mut buffer)?;
        }
        let read_i64 = |index: usize| i64::from_ne_bytes(buffer.as_chunks().0[index]);
        let read_timestamp = |index: usize| match address {
            0 => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW },
            _ => Timespec { tv_sec: read_i64(index), tv_nsec: read_i64(index + 1) as _ },
        };
        Ok(Timestamps { last_access: read_timestamp(0), last_modification: read_timestamp(2) })
    }

    /// Reads the program's memory at `address` into `buffer`, up to the first unmapped page.
    fn read_memory(&self, address: u64, buffer: &mut [u8]) -> Result<usize> {
        let memory = File::open(self.get_proc_path("mem"));
        memory.and_then(|memory| memory.read_at(buffer, address)).map_err(|_| Errno::FAULT)
    }
}

fn get_descriptor_path(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
