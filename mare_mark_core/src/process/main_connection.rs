//! A connection to a process that runs the user's `main`, which must get the chance to clean up.

use super::connection::ProcessConnection;
use crate::model::Memory;
use crate::runner::connection::{Connection, SetupTime, WorkerError};
use crate::runner::wire::{Reply, Request};
use std::time::{Duration, Instant};

/// How long a process that is no longer needed may take to clean up, beyond its setup timeout.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping this lets the process drop what `main` holds, and then ends it.
pub(super) struct MainConnection {
    pub process: ProcessConnection,
    /// The time that is added to the timeout of a request that runs part of `main`.
    setup_timeout: Duration,
    /// Where to count the time that the process takes to clean up, if that is setup time.
    pub cleanup_time: Option<SetupTime>,
    /// Whether the process is waiting for a request in the middle of `main`.
    is_in_main: bool,
}

impl MainConnection {
    pub fn new(process: ProcessConnection, setup_timeout: Duration) -> Self {
        Self {
            process,
            setup_timeout,
            cleanup_time: None,
            is_in_main: false,
        }
    }
}

impl Connection for MainConnection {
    fn call(&mut self, request: &Request, mut timeout: Duration) -> Result<Reply, WorkerError> {
        let is_closing = matches!(request, Request::Close);
        if is_closing || matches!(request, Request::Open(_)) {
            timeout = timeout.saturating_add(self.setup_timeout);
        }
        let asked_at = Instant::now();
        let reply = self.process.call(request, timeout);
        self.is_in_main = reply.is_ok() && !is_closing;
        if is_closing && let Some(total) = &self.cleanup_time {
            total.add(asked_at.elapsed());
        }
        reply
    }

    fn send_ahead(&mut self, request: &Request, timeout: Duration) -> Result<(), WorkerError> {
        // If the reply is never read, the process cannot be asked to close.
        self.is_in_main = false;
        self.process.send_ahead(request, timeout)
    }

    fn reset_peak_memory(&self) -> bool {
        self.process.reset_peak_memory()
    }

    fn peak_memory(&self) -> Option<Memory> {
        self.process.peak_memory()
    }

    fn private_memory_bytes(&self) -> Option<u64> {
        self.process.private_memory_bytes()
    }

    fn has_written_files(&self) -> bool {
        self.process.has_written_files()
    }
}

impl Drop for MainConnection {
    fn drop(&mut self) {
        if self.is_in_main {
            // Nothing more is measured in this process, so a failure no longer matters.
            let _ = self.call(&Request::Close, CLEANUP_TIMEOUT);
        }
    }
}
