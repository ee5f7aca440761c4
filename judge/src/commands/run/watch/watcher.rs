//! Waits for file events in a set of directories, which may be created, removed or replaced.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use notify::{RecommendedWatcher, RecursiveMode};

use crate::util::platform;

/// Editors save in several steps, so a burst ends only after this interval without events.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(10);
const MAX_DEBOUNCE_TIME: Duration = Duration::from_millis(200);
/// The creation of an unwatched directory produces no event, so it is detected by polling.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A directory's inode number and creation time. A replacement may reuse the inode number.
type DirectoryId = Option<(platform::FileId, Option<SystemTime>)>;

pub struct Watcher {
    inner: RecommendedWatcher,
    /// Each value is true if a directory was removed, which silently ends its watch.
    events: Receiver<bool>,
    watched: BTreeMap<PathBuf, (RecursiveMode, DirectoryId)>,
}

impl Watcher {
    pub fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let forward_event = move |event: notify::Result<notify::Event>| {
            let kind = event.map(|event| event.kind).unwrap_or_default();
            if !kind.is_access() {
                let _ = sender
                    .send(kind == notify::EventKind::Remove(notify::event::RemoveKind::Folder));
            }
        };
        let inner =
            notify::recommended_watcher(forward_event).context("cannot watch for changes")?;
        Ok(Self { inner, events, watched: BTreeMap::new() })
    }

    /// Adds watches for `directories`. Returns whether any watch is new, because earlier changes in
    /// such a directory produced no event.
    pub fn watch_directories(
        &mut self,
        directories: &BTreeMap<PathBuf, RecursiveMode>,
    ) -> Result<bool> {
        self.watched
            .retain(|directory, (_, watched_id)| *watched_id == read_directory_id(directory));
        let mut has_new_watch = false;
        for (directory, &mode) in directories {
            let directory_id = read_directory_id(directory);
            let state = (mode, directory_id);
            if self.watched.insert(directory.clone(), state) != Some(state)
                && directory_id.is_some()
            {
                has_new_watch = true;
                // Other errors are ignored: a directory that is being replaced may no longer exist.
                if let Err(error) = notify::Watcher::watch(&mut self.inner, directory, mode)
                    && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
                    && read_directory_id(directory) == directory_id
                {
                    return Err(error).context("cannot watch for changes");
                }
            }
        }
        Ok(has_new_watch)
    }

    /// Returns after a burst of events, or once a directory has been replaced.
    pub fn wait_for_events(&mut self) -> Result<()> {
        let mut was_any_removed = loop {
            match self.events.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout)
                    if self.watched.iter().all(|(directory, (_, watched_id))| {
                        *watched_id == read_directory_id(directory)
                    }) => {}
                Err(RecvTimeoutError::Timeout) => break false,
                event => break event?,
            }
        };
        let start_time = Instant::now();
        while start_time.elapsed() < MAX_DEBOUNCE_TIME
            && let Ok(is_removal) = self.events.recv_timeout(DEBOUNCE_INTERVAL)
        {
            was_any_removed |= is_removal;
        }
        if was_any_removed {
            self.watched.clear();
        }
        Ok(())
    }
}

fn read_directory_id(directory: &Path) -> DirectoryId {
    let metadata = directory.metadata().ok().filter(|metadata| metadata.is_dir())?;
    Some((platform::get_file_id(&metadata), metadata.created().ok()))
}
