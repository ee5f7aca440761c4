//! Creates and opens special files, and files whose path a sandboxed program controls.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// A program can replace a file with a symlink to the answer, or with a FIFO that blocks `open`.
const UNTRUSTED_PATH_FLAGS: libc::c_int = libc::O_NOFOLLOW | libc::O_NONBLOCK;

pub fn create_fifo(path: &Path) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: `path` is NUL-terminated.
    if unsafe { libc::mkfifo(path.as_ptr(), 0o600) } == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

/// Opens both ends of the FIFO at `path` without blocking, which unblocks any pending `open` of it.
/// Fails if `path` is a symlink.
pub fn open_fifo(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).custom_flags(UNTRUSTED_PATH_FLAGS).open(path)
}

/// Opens `path` for reading without blocking. Fails if `path` is a symlink.
pub fn open_without_following_symlink(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(UNTRUSTED_PATH_FLAGS).open(path)
}

/// Opens a stream that is always at EOF.
pub fn open_null_device() -> io::Result<File> {
    File::open("/dev/null")
}
