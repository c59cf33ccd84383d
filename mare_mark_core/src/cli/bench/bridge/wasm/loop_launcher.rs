//! Provides the schedule with workers that all call one borrowed loop.

use super::borrowed_loop::BorrowedLoop;
use crate::model::Role;
use crate::process::LocalWorker;
use crate::runner::clock::SystemClock;
use crate::runner::connection::{Connection, Launcher, WorkerError};
use crate::runner::payload::{Host, Position};
use crate::runner::wire::{Job, Reply, Request};
use crate::runner::worker::Service;
use std::cell::RefCell;
use std::time::Duration;

/// The position that a fault is attributed to. All of the user's code counts as the implementation.
pub(super) const IN_BENCHMARK: Position = Position::new(Role::Implementation, 0, 0);

#[derive(Clone, Copy)]
pub(super) struct LoopLauncher<'l, 'b, 'r> {
    pub timed_loop: &'l RefCell<BorrowedLoop<'b, 'r>>,
    pub clock: &'l SystemClock,
}

impl<'l> Launcher<'l> for LoopLauncher<'l, '_, '_> {
    fn launch(&mut self, _: usize, _: Duration) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        Ok(Box::new(LocalWorker::new(|host| {
            host.publish_position(IN_BENCHMARK);
            Box::new(LoopService {
                launcher: *self,
                host,
                job: Job::default(),
            })
        })))
    }

    fn replay_command(&mut self, _: &str) -> Option<Vec<String>> {
        // The loop can fail only by a panic, and the panic hook writes that command.
        None
    }
}

struct LoopService<'l, 'b, 'r> {
    launcher: LoopLauncher<'l, 'b, 'r>,
    host: Box<dyn Host>,
    job: Job,
}

impl Service for LoopService<'_, '_, '_> {
    fn answer(&mut self, request: &Request) -> Reply {
        let mut timed_loop = self.launcher.timed_loop.borrow_mut();
        timed_loop.answer_in_process(request, &mut self.job, self.launcher.clock, &*self.host)
    }
}
