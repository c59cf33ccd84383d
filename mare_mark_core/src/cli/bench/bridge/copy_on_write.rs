//! Keeps the cost of having been forked out of a worker's times.
//!
//! A forked worker shares its memory with its parent, and the system copies each page when the
//! worker first writes to it. A batch during which that happened is run again.

use crate::process::platform::{self, MemoryUse};
use crate::runner::wire::Reply;
use std::process;
use std::time::{Duration, Instant};

/// A page fault takes a few microseconds, so it does not matter in a batch that is this long.
const BATCH_TIME_PER_HARMLESS_FAULT: Duration = Duration::from_millis(1);
/// A worker gives up if pages are still being copied after this many tries and this much time.
const MIN_TRIES: u32 = 8;
const MIN_TIME_TRYING: Duration = Duration::from_millis(50);

/// The benchmark writes to so much of its setup's memory that it needs a process of its own.
pub(super) struct KeepsCopying;

/// Watches the batches of a forked worker for copied pages.
pub(super) struct CopyWatch {
    /// The bytes that the worker shared with its parent when it last looked.
    shared_bytes: u64,
    /// How many batches in a row have had page faults that copied nothing. Code that allocates has
    /// those in any process.
    batches_with_own_faults: u32,
}

impl CopyWatch {
    pub fn start() -> Self {
        Self {
            shared_bytes: shared_bytes(),
            batches_with_own_faults: 0,
        }
    }

    /// Runs `batch` until it has run without copying pages, and returns its last reply.
    pub fn repeat_until_clean(
        &mut self,
        batch: &mut dyn FnMut() -> Reply,
    ) -> Result<Reply, KeepsCopying> {
        let (first_try, mut tries) = (Instant::now(), 0);
        while tries < MIN_TRIES || first_try.elapsed() < MIN_TIME_TRYING {
            let (started, faults_before) = (Instant::now(), platform::page_faults());
            let reply = batch();
            let faults = platform::page_faults().saturating_sub(faults_before);
            let harmless = started
                .elapsed()
                .div_duration_f64(BATCH_TIME_PER_HARMLESS_FAULT);
            if faults <= harmless as u64 || !self.has_copied() {
                return Ok(reply);
            }
            tries += 1;
        }
        Err(KeepsCopying)
    }

    /// Returns whether the faults of the last batch copied pages. Finding out takes a walk over all
    /// the memory, so it is done ever more seldom while the answer is no.
    fn has_copied(&mut self) -> bool {
        self.batches_with_own_faults += 1;
        if !self.batches_with_own_faults.is_power_of_two() {
            return false;
        }
        let before = std::mem::replace(&mut self.shared_bytes, shared_bytes());
        let has_copied = self.shared_bytes < before;
        if has_copied {
            self.batches_with_own_faults = 0;
        }
        has_copied
    }
}

fn shared_bytes() -> u64 {
    MemoryUse::of(process::id()).map_or(0, |memory| memory.shared_bytes)
}
