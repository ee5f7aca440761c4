//! Waits for streams to become readable or writable.

use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::Handle;

/// The readiness event to wait for.
#[derive(Clone, Copy)]
pub enum Interest {
    Readable,
    Writable,
}

/// Returns, for each entry of `interests`, whether its stream is ready or closed by its peer.
/// A `None` entry is never ready, and all results are `false` if `timeout` expires.
pub fn wait_until_ready<const N: usize>(
    interests: [Option<(Handle, Interest)>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut poll_fds = Vec::with_capacity(N);
    for &(handle, interest) in interests.iter().flatten() {
        let flags = match interest {
            Interest::Readable => PollFlags::IN,
            Interest::Writable => PollFlags::OUT,
        };
        poll_fds.push(PollFd::from_borrowed_fd(handle.0, flags));
    }
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut poll_fds, timeout.as_ref()))?;
    let mut readiness = poll_fds.iter().map(|poll_fd| !poll_fd.revents().is_empty());
    Ok(interests.map(|entry| entry.is_some() && readiness.next() == Some(true)))
}

/// Calls [`wait_until_ready`] with [`Interest::Readable`] for each of `handles`.
pub fn wait_until_readable<const N: usize>(
    handles: [Option<Handle>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    wait_until_ready(handles.map(|handle| Some((handle?, Interest::Readable))), timeout)
}
