//! Starts fresh workers for each round, and checks that both builds generated the same inputs.

use super::datasets::DatasetRange;
use super::round_workers::RoundWorkers;
use super::timeouts::Timeouts;
use super::worker::{Assignment, Worker};
use crate::event::Sink;
use crate::generator::{Rng, derive_seed};
use crate::model::{CompactSort, Event, Pool};
use crate::runner::clock::Clock;
use crate::runner::connection::Launcher;
use crate::runner::schedule::participants::{
    CURRENT_BUILD, DropoutCause, Participant, Roster, StepError,
};
use crate::runner::wire::{Job, OpenedPool};
use std::io;
use std::rc::Rc;
use std::time::Duration;

/// Starts the workers of one case's rounds, and numbers the rounds.
pub struct Spawner<'a, 'l> {
    launcher: &'a mut dyn Launcher<'l>,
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
            timeouts: Rc::new(Timeouts::new(clock, timeout)),
            next_round: 0,
        }
    }

    /// Returns the number that the next round will have.
    pub fn next_round(&self) -> u32 {
        self.next_round
    }

    /// Returns the launcher, for starting a worker that is not part of a round.
    pub fn launcher(&mut self) -> &mut dyn Launcher<'l> {
        self.launcher
    }

    /// Starts a round: one worker for each build, or for each participant if the case is isolated.
    /// The pool that each build generated is recorded.
    pub fn spawn(
        &mut self,
        roster: &Roster<'a>,
        datasets: DatasetRange,
        sink: &mut dyn Sink,
    ) -> Result<RoundWorkers<'a>, StepError> {
        let round = self.next_round;
        self.next_round += 1;
        let mut rng = Rng::new(derive_seed(
            roster.case().schedule_seed,
            "round",
            round.into(),
        ));
        let mut assignments = assign(roster, &datasets, &mut rng);
        // Workers start in a random order, so that no build always has the advantage of going
        // first. In a probe the current build starts first, as its replies set the baseline's timeout.
        if !datasets.is_probe {
            rng.shuffle(&mut assignments);
        }
        let mut all = Vec::new();
        for assignment in assignments {
            all.push(Worker::start(
                self.launcher,
                self.timeouts.clone(),
                assignment,
            )?);
        }
        let workers = RoundWorkers {
            case: *roster.case(),
            round,
            datasets,
            measured: roster.measured().to_vec(),
            all,
        };

        let mut in_order: Vec<&Worker<'_>> = workers.all.iter().collect();
        in_order.compact_sort_by_key(|it| (it.assignment().build, it.assignment().participants[0]));
        record_pools(&workers, &in_order, sink)?;
        require_same_inputs(&workers, &in_order)?;
        Ok(workers)
    }
}

/// Divides the roster among workers, in the order of the builds.
fn assign(roster: &Roster<'_>, datasets: &DatasetRange, rng: &mut Rng) -> Vec<Assignment> {
    let case = roster.case();
    // The pads move the heap and the stack by another amount in each round, so that no one layout
    // decides a verdict. All workers of a round get the same pads.
    let mut heap_pad = || 2_048 + 16 * rng.range(0..256u32);
    let (heap_pads, stack_pad) = ((heap_pad(), heap_pad()), rng.range(0..64));

    let mut participants = roster.measured().to_vec();
    for &reference in roster.references() {
        // A build in which nothing is measured needs no worker.
        if roster
            .measured()
            .iter()
            .any(|it| it.build == reference.build)
        {
            participants.push(reference);
        }
    }
    participants.compact_sort_by_key(|it| (it.build, it.implementation));

    let share_worker = |a: &Participant, b: &Participant| a.build == b.build && !case.plan.isolated;
    let mut assignments = Vec::new();
    for served in participants.chunk_by(share_worker) {
        let build = served[0].build;
        let mut job = Job {
            case: case.plan.id.clone(),
            scale: case.scale_text().to_owned(),
            seed: case.run_seed,
            oracle: roster.uses_oracle(build),
            first_dataset: datasets.first,
            datasets: datasets.count,
            heap_pads,
            stack_pad,
            check_repeat: datasets.is_probe,
            shrinking: datasets.shrinking.clone(),
            ..Job::default()
        };
        for &Participant { implementation, .. } in served {
            job.implementations
                .push(case.name(implementation).to_owned());
            if case.plan.tuned {
                job.candidates.push(implementation);
            }
        }
        assignments.push(Assignment {
            build,
            participants: served.to_vec(),
            job,
        });
    }
    assignments
}

/// Records one pool for each build. `in_order` has the round's workers, sorted by build.
fn record_pools(
    workers: &RoundWorkers<'_>,
    in_order: &[&Worker<'_>],
    sink: &mut dyn Sink,
) -> io::Result<()> {
    for of_one_build in in_order.chunk_by(|a, b| a.assignment().build == b.assignment().build) {
        let pool = of_one_build[0].pool();
        sink.emit(&Event::Pool(Pool {
            case: workers.case.plan.id.clone(),
            scale: workers.case.scale_text().to_owned(),
            build: of_one_build[0].assignment().build,
            round: workers.round,
            dataset_id: workers.datasets.first,
            datasets: workers.datasets.count,
            fingerprint: pool.fingerprint.clone(),
            pool_fingerprint: pool.pool_fingerprint.clone(),
            content_hashed: pool.content_hashed,
            bytes: pool.bytes,
            elements: pool.elements,
        }))?;
    }
    Ok(())
}

/// Returns a dropout for each worker of a baseline whose inputs differ from the current build's.
fn require_same_inputs(
    workers: &RoundWorkers<'_>,
    in_order: &[&Worker<'_>],
) -> Result<(), StepError> {
    let mut dropouts = Vec::new();
    for worker in in_order {
        let assignment = worker.assignment();
        let current = workers.worker_of(assignment.participants[0].in_build(CURRENT_BUILD));
        if current.pool().pool_fingerprint != worker.pool().pool_fingerprint {
            let reason = explain_different_inputs(current.pool());
            dropouts.push(assignment.dropout(DropoutCause::DifferentInputs(reason)));
        }
    }
    StepError::unless_empty(dropouts)
}

fn explain_different_inputs(current: &OpenedPool) -> &'static str {
    if current.unrepeatable {
        "the generator does not repeat itself, so the two builds' input fingerprints differ"
    } else if current.content_hashed {
        "the input changed: the two builds' input fingerprints differ"
    } else {
        "the input changed: its generator, version or size differs between the two builds"
    }
}
