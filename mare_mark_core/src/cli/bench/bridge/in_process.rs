//! Measures one benchmark in the calling thread, for a `Criterion` that is used inside a test.

use super::borrowed_loop::{BorrowedLoop, RunBatch, Work};
use super::supervise::{Invocation, read_options};
use crate::analysis::{RunResults, analyze};
use crate::event::MemorySink;
use crate::model::{Build, CasePlan, RunStart};
use crate::runner::clock::SystemClock;
use crate::runner::connection::{Connection, Launcher, WorkerError};
use crate::runner::payload::NoHost;
use crate::runner::schedule::Run;
use crate::runner::wire::{Job, Manifest, Reply, Request};
use std::cell::RefCell;
use std::time::Duration;

/// Both the launcher and each of its workers, which all share the one loop.
#[derive(Clone)]
struct SharedLoop<'l, 'b, 'r> {
    timed_loop: &'l RefCell<BorrowedLoop<'b, 'r>>,
    clock: &'l SystemClock,
    job: Job,
}

impl<'l> Launcher<'l> for SharedLoop<'l, '_, '_> {
    fn launch(&mut self, _: usize, _: Duration) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        Ok(Box::new(self.clone()))
    }

    fn replay_command(&mut self, _: &str) -> Option<Vec<String>> {
        None
    }
}

impl Connection for SharedLoop<'_, '_, '_> {
    fn call(&mut self, request: &Request, _: Duration) -> Result<Reply, WorkerError> {
        let mut timed_loop = self.timed_loop.borrow_mut();
        Ok(timed_loop.answer_in_process(request, &mut self.job, self.clock, &NoHost))
    }
}

/// Measures `case`, which has one benchmark, by calling `run` for each batch. A panic in `run` is
/// not caught. The `MARE_MARK_*` variables choose the protocol, and nothing is stored.
///
/// # Errors
///
/// Returns a message if a variable has a mistake.
// Being inline, this is compiled only for the crate that calls it.
#[inline]
pub fn measure_in_process(
    case: CasePlan,
    work: Work,
    run: &mut RunBatch<'_>,
) -> Result<RunResults, String> {
    let options = read_options(Invocation::default(), &[]).map_err(|error| error.to_string())?;
    let start = RunStart {
        seed: Some(options.seed),
        protocol: options.protocol,
        builds: vec![Build::default()],
        plan: vec![case.clone()],
        ..RunStart::default()
    };
    let manifests = vec![Manifest {
        cases: start.plan.clone(),
        ..Manifest::default()
    }];
    let timed_loop = RefCell::new(BorrowedLoop {
        work,
        max_live_inputs: None,
        run,
    });
    let (clock, mut sink) = (SystemClock::new(), MemorySink::default());
    let mut launcher = SharedLoop {
        timed_loop: &timed_loop,
        clock: &clock,
        job: Job::default(),
    };
    Run::start(start, manifests, &mut launcher, &mut sink, &clock)
        .and_then(|mut run| run.measure(&case, 0).and_then(|()| run.finish(true)))
        .map_err(|error| error.to_string())?;
    Ok(analyze(sink.events()).pop().unwrap_or_default())
}
