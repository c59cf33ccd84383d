//! Waits at a benchmark of the user's `main`, and forks there when the supervisor asks.

use crate::model::OutcomeKind;
use crate::process::{Forked, SupervisorConnection, platform};
use crate::runner::payload::Fault;
use crate::runner::wire::{Job, Reply, Request};
use std::path::Path;

/// Why a process stopped waiting.
pub(in crate::cli::bench) enum Resumption {
    /// It is a fork, and is to serve the benchmark that it is at.
    Serve(Job),
    /// It is to go on with `main`, as far as the benchmarks of this job.
    Advance(Job),
    /// It is to go on with `main` only to clean up.
    Finish,
}

/// Tells the writes of `main` from those with which this process answers the supervisor.
pub(in crate::cli::bench) struct OwnWrites(u64);

impl OwnWrites {
    /// The only write so far is that of the greeting.
    pub const AT_START: Self = Self(1);
}

/// Tells the supervisor that `main` is at `implementation`, and forks until it is told to go on.
/// This returns in each fork too.
///
/// `is_behind` says whether `main` has already declared the benchmark with an address.
pub(in crate::cli::bench) fn wait(
    channel: &mut SupervisorConnection,
    implementation: &str,
    is_behind: &dyn Fn([&str; 3]) -> bool,
    own_writes: &mut OwnWrites,
) -> Resumption {
    let before = platform::write_count();
    channel.reply(&Reply::Waiting {
        implementation: implementation.to_owned(),
        has_written: before != Some(own_writes.0),
    });
    let resumption = fork_on_request(channel, is_behind);
    if let Some((before, after)) = before.zip(platform::write_count()) {
        // In a fork the count starts again, but a fork never waits at another benchmark.
        own_writes.0 += after.saturating_sub(before);
    }
    resumption
}

fn fork_on_request(
    channel: &mut SupervisorConnection,
    is_behind: &dyn Fn([&str; 3]) -> bool,
) -> Resumption {
    loop {
        let (request, streams) = channel.receive_with_streams();
        let reply = match request {
            Request::Fork { progress_file } => {
                match channel.fork(Path::new(&progress_file), streams) {
                    Ok(Forked::Parent { child }) => Reply::Forked(child),
                    Ok(Forked::Child) => continue,
                    Err(error) => {
                        let cause = format!("cannot fork: {error}");
                        Reply::Failed(Box::new(Fault::new(OutcomeKind::Aborted, cause)))
                    }
                }
            }
            Request::Open(job) if !job.may_wait => return Resumption::Serve(job),
            Request::Open(job) if !is_behind(address(&job)) => return Resumption::Advance(job),
            Request::Close => return Resumption::Finish,
            _ => Reply::Absent,
        };
        channel.reply(&reply);
    }
}

/// Returns the case, the implementation and the scale that `job` asks for.
pub(super) fn address(job: &Job) -> [&str; 3] {
    let implementation = job.implementations.first().map_or("", String::as_str);
    [&job.case, implementation, &job.scale]
}
