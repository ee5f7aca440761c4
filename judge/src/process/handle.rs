//! Borrowed stream handles and pipe operations, which hide file descriptors from other modules.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::fs::{FileType, fstat};

/// A borrowed file, pipe or socket that can be polled or passed to a program as a standard stream.
#[derive(Clone, Copy)]
pub struct Handle<'a>(pub(super) BorrowedFd<'a>);

pub trait AsHandle {
    fn as_handle(&self) -> Handle<'_>;
}

macro_rules! impl_as_handle {
    ($($stream:ty),*) => {$(
        impl AsHandle for $stream {
            fn as_handle(&self) -> Handle<'_> {
                Handle(self.as_fd())
            }
        }
    )*};
}

impl_as_handle!(File, PipeReader, PipeWriter, UnixStream, io::Stdin, io::Stdout, io::Stderr);

impl Handle<'_> {
    pub fn is_regular_file(self) -> io::Result<bool> {
        Ok(FileType::from_raw_mode(fstat(self.0)?.st_mode).is_file())
    }

    /// Returns the number of bytes that have been written to this pipe but not yet read.
    pub fn count_unread_bytes(self) -> io::Result<u64> {
        Ok(rustix::io::ioctl_fionread(self.0)?)
    }
}

/// Creates a pipe whose writer fails with `WouldBlock` when the buffer is full. Reads still block.
pub fn create_nonblocking_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&writer, true)?;
    Ok((reader, writer))
}
