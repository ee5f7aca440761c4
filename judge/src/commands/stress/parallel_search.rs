//! A parallel search whose result is that of a sequential one.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use anyhow::Result;

use crate::engine::{Engine, Worker};

pub struct SearchResult<T> {
    /// The value for the lowest index at which `probe` returned `Some`.
    pub first_match: Option<T>,
    /// Every index below this was probed. If there is a `first_match`, its index is `next_index -
    /// 1`.
    pub next_index: u64,
}

pub fn find_first_match<T: Send>(
    engine: &Engine,
    indexes: Range<u64>,
    deadline: Instant,
    probe: impl Fn(&Worker, u64) -> Option<T> + Sync,
) -> Result<SearchResult<T>> {
    let search = Mutex::new(SearchResult { first_match: None, next_index: indexes.start });
    let lock_search = || search.lock().unwrap_or_else(PoisonError::into_inner);
    let take_next_index = || {
        let mut search = lock_search();
        if search.first_match.is_some()
            || search.next_index >= indexes.end
            || Instant::now() >= deadline
        {
            return None;
        }
        search.next_index += 1;
        Some(search.next_index - 1)
    };
    engine.run_on_workers(engine.get_worker_count(), |worker| {
        while let Some(index) = take_next_index() {
            if let Some(value) = probe(worker, index) {
                let mut search = lock_search();
                if search.first_match.is_none() || index < search.next_index {
                    *search = SearchResult { first_match: Some(value), next_index: index + 1 };
                }
            }
        }
        Ok(())
    })?;
    Ok(search.into_inner().unwrap_or_else(PoisonError::into_inner))
}
