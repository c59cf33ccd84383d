//! Finds out what the supervisor wants of a process that runs the user's `main`.

use super::inline_worker::InlineWorker;
use super::manifest::Description;
use crate::cli::bench::origin::Origin;
use crate::model::OutcomeKind;
use crate::process::SupervisorConnection;
use crate::runner::payload::Fault;
use crate::runner::wire::{Reply, Request};

/// The task that a supervisor has given this process.
// A process makes one of these, so its size does not matter.
#[allow(clippy::large_enum_variant)]
pub enum Assigned {
    /// Say which benchmarks this executable has.
    Describe(Describer),
    /// Run one of them.
    Benchmark(InlineWorker),
}

impl Assigned {
    /// Waits for the supervisor's first request, or returns `None` if this process was not started
    /// as a worker. Call it as early in `main` as possible.
    pub fn from_supervisor() -> Option<Self> {
        let mut channel = SupervisorConnection::open()?;
        loop {
            match channel.receive() {
                Request::Describe => return Some(Self::Describe(Describer(channel))),
                // The input is hidden in the user's closure, so it cannot be shown or shrunk.
                Request::Open(job) if job.implementations.len() == 1 && job.shrinking.is_none() => {
                    return Some(Self::Benchmark(InlineWorker::new(channel, job)));
                }
                _ => channel.reply(&Reply::Absent),
            }
        }
    }
}

/// A worker whose supervisor is waiting for its list of benchmarks.
pub struct Describer(SupervisorConnection);

impl Describer {
    /// Sends the list, or the reason why there is none. The process should then exit.
    pub fn reply(mut self, origin: &Origin, description: Result<Description, String>) {
        self.0.reply(&match description {
            Ok(description) => Reply::Manifest(Box::new(description.into_manifest(origin))),
            Err(cause) => Reply::Failed(Box::new(Fault::new(OutcomeKind::Aborted, cause))),
        });
    }
}
