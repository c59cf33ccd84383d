//! A process that runs the user's `main` once for many workers.
//!
//! It waits at each benchmark that is asked for, and forks a *snapshot*, which stays at that
//! benchmark. The process can then go on to the next function of the group, while each worker is
//! forked from its benchmark's snapshot. All of them share the pages that none has written to.

use super::connection::ProcessConnection;
use super::executable::BenchExecutable;
use super::faults::worker_aborted;
use super::main_connection::MainConnection;
use super::starter::Starter;
use crate::runner::connection::{Connection, WorkerError};
use crate::runner::wire::{Job, Reply, Request};
use std::time::Duration;

/// The process and its snapshots may together hold half as much again as the largest, plus this.
const MEMORY_ALLOWANCE_BYTES: u64 = 16 << 20;

/// What came of asking for a worker.
pub(super) enum NewWorker {
    /// A fork that is waiting at the job's benchmark, and has not been given the job yet.
    Forked(ProcessConnection),
    /// `main` cannot be forked at the benchmark, so its process took the job, and gave this reply.
    Itself(MainConnection, Reply),
}

/// One run of `main`, with its snapshots of the present case. Dropping it lets `main` clean up.
#[derive(Default)]
pub(super) struct SetupProcess {
    /// Each snapshot, with the name of its implementation. They end before `main` cleans up.
    snapshots: Vec<(String, ProcessConnection)>,
    /// The implementations to take a snapshot of in passing, because they will be asked for.
    pub expected: Vec<String>,
    /// Whether a worker of the present case has come from it.
    pub is_used: bool,
    /// Whether it notes which functions it runs, so that a traced worker can be forked from it.
    pub is_traced: bool,
    /// Whether `main` may have written to a file.
    pub has_written: bool,
    /// It is `None` until the first worker is asked for.
    main: Option<MainConnection>,
}

impl SetupProcess {
    pub fn is_running(&self) -> bool {
        self.main.is_some()
    }

    /// The memory that it holds, without its snapshots.
    pub fn memory_bytes(&self) -> u64 {
        let memory = self.main.as_ref().and_then(|it| it.process.memory_use());
        memory.unwrap_or_default().anonymous_bytes
    }

    /// Ends the snapshots, and returns the names of their implementations.
    pub fn end_snapshots(&mut self) -> Vec<String> {
        self.expected.clear();
        let mut names = Vec::new();
        for (name, _) in self.snapshots.drain(..) {
            names.push(name);
        }
        names
    }

    /// Makes a worker for `job`. If `main` is already past its benchmark, `main` is started again.
    pub fn new_worker(
        &mut self,
        starter: &Starter,
        executable: &BenchExecutable,
        job: &Job,
        timeout: Duration,
    ) -> Result<NewWorker, WorkerError> {
        self.is_used = true;
        let requested = &job.implementations[0];
        loop {
            if let Some((_, snapshot)) = self.snapshots.iter_mut().find(|it| it.0 == *requested) {
                return starter.fork(snapshot, timeout).map(NewWorker::Forked);
            }
            let was_running = self.is_running();
            let mut main = match self.main.take() {
                Some(main) => main,
                None => MainConnection::new(
                    starter.start(executable, self.is_traced, timeout)?,
                    executable.setup_timeout(),
                ),
            };
            let advance = Request::Open(Job {
                may_wait: true,
                ..job.clone()
            });
            main.process.set_waiting(false);
            match main.call(&advance, timeout)? {
                Reply::Waiting {
                    implementation: name,
                    has_written,
                } => {
                    self.has_written |= has_written;
                    main.process.set_waiting(true);
                    let main = self.main.insert(main);
                    if name == *requested || self.expected.contains(&name) {
                        let snapshot = starter.fork(&mut main.process, timeout)?;
                        snapshot.set_waiting(true);
                        self.expected.retain(|it| *it != name);
                        self.snapshots.push((name, snapshot));
                        self.check_memory()?;
                    }
                }
                Reply::Absent if was_running => {}
                reply => return Ok(NewWorker::Itself(main, reply)),
            }
        }
    }

    /// Fails if the snapshots keep much memory alive that `main` has since dropped or rewritten.
    /// The schedule then uses fresh processes, of which it can keep one alive at a time.
    fn check_memory(&self) -> Result<(), WorkerError> {
        let own = self.main.iter().map(|it| &it.process);
        let (mut total, mut largest) = (0, 0);
        for process in self.snapshots.iter().map(|it| &it.1).chain(own) {
            let memory = process.memory_use().unwrap_or_default();
            total += memory.proportional_bytes;
            largest = largest.max(memory.anonymous_bytes);
        }
        if total > largest + largest / 2 + MEMORY_ALLOWANCE_BYTES {
            let cause = "the setups of its group hold too much memory together";
            return Err(worker_aborted(cause.to_owned()));
        }
        Ok(())
    }
}
