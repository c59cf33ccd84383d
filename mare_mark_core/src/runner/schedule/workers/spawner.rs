//! Starts the workers of a case's rounds.

use super::datasets::DatasetRange;
use super::round::{Round, assign_one};
use super::round_workers::RoundWorkers;
use super::timeouts::Timeouts;
use super::worker::Worker;
use crate::event::Sink;
use crate::runner::clock::Clock;
use crate::runner::connection::Launcher;
use crate::runner::schedule::participants::{Participant, Roster, StepError};
use std::rc::Rc;
use std::time::Duration;

/// Starts the workers of one case's rounds, and numbers the rounds.
pub struct Spawner<'a, 'l> {
    launcher: &'a mut dyn Launcher<'l>,
    clock: &'a dyn Clock,
    timeouts: Rc<Timeouts<'a>>,
    next_round: u32,
}

impl<'a, 'l: 'a> Spawner<'a, 'l> {
    /// `timeout` is how long one step of the user's code may take.
    pub fn new(
        launcher: &'a mut dyn Launcher<'l>,
        clock: &'a dyn Clock,
        timeout: Duration,
    ) -> Self {
        Self {
            launcher,
            clock,
            timeouts: Rc::new(Timeouts::new(clock, timeout)),
            next_round: 0,
        }
    }

    /// Returns the number that the next round will have.
    pub fn next_round(&self) -> u32 {
        self.next_round
    }

    /// Reads the clock of the run.
    pub fn now(&self) -> Duration {
        self.clock.now()
    }

    /// Returns the launcher, for starting a worker that is not part of a round.
    pub fn launcher(&mut self) -> &mut dyn Launcher<'l> {
        self.launcher
    }

    /// Begins a new round. None of its workers is started yet.
    pub fn begin_round(&mut self, roster: &Roster<'a>, datasets: DatasetRange) -> Round<'a> {
        self.next_round += 1;
        Round::new(roster, self.next_round - 1, datasets)
    }

    /// Starts the next `count` workers of `round`.
    pub fn start(
        &mut self,
        round: &mut Round<'a>,
        count: usize,
        sink: &mut dyn Sink,
    ) -> Result<RoundWorkers<'a>, StepError> {
        let mut start = |it| Worker::start(self.launcher, self.timeouts.clone(), it);
        round.start(count, &mut start, sink)
    }

    /// Starts a worker that holds only `participant` and the first dataset. It is part of no round.
    pub fn start_for_one(
        &mut self,
        roster: &Roster<'a>,
        participant: Participant,
    ) -> Result<Worker<'a>, StepError> {
        let assignment = assign_one(roster, participant);
        Worker::start(self.launcher, self.timeouts.clone(), assignment)
    }

    /// Says whether workers that have all run alone are now being tried together. If they are, one
    /// that waits for another counts as hung much sooner.
    pub fn set_trying_together(&self, is_trying: bool) {
        self.timeouts.set_trying_together(is_trying);
    }
}
