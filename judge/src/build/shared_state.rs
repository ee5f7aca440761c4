//! The in-memory state that the builds of one command share.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::precompiled_header::PendingHeaders;
use super::program::BuildFailure;
use crate::cache::Fingerprint;
use crate::model::FailureReason;

#[derive(Default)]
pub struct SharedBuildState {
    pub(super) pending_headers: PendingHeaders,
    /// The compiler logs of failed builds. A failed build has no complete dependency list, so it
    /// cannot be cached on disk.
    failure_logs: Mutex<HashMap<Fingerprint, String>>,
}

impl SharedBuildState {
    pub(super) fn memoize_failure<T>(
        &self,
        key: Fingerprint,
        compile: impl FnOnce() -> Result<T, BuildFailure>,
    ) -> Result<T, BuildFailure> {
        let lock_logs = || self.failure_logs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(log) = lock_logs().get(&key) {
            return Err(BuildFailure(FailureReason::CompilerLog(log.clone())));
        }
        compile().inspect_err(|failure| {
            if let FailureReason::CompilerLog(log) = &failure.0 {
                lock_logs().insert(key, log.clone());
            }
        })
    }
}
