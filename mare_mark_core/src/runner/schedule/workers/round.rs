//! One round: its workers, which can be started together or one at a time, and the check that both
//! builds generated the same inputs.

use super::datasets::DatasetRange;
use super::round_workers::RoundWorkers;
use super::worker::{Assignment, Worker};
use crate::event::Sink;
use crate::generator::{Rng, derive_seed};
use crate::model::{CompactSort, Event, Pool};
use crate::runner::schedule::participants::{
    CURRENT_BUILD, DropoutCause, Participant, Roster, StepError,
};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::wire::{Job, OpenedPool};
use std::io;

/// The workers that a round needs: one for each build, or one for each participant if the case is
/// isolated.
pub struct Round<'a> {
    case: ScaledCase<'a>,
    number: u32,
    datasets: DatasetRange,
    measured: Vec<Participant>,
    /// The workers that have not been started, in the order in which they will be.
    waiting: Vec<Assignment>,
    /// The workers that have been started, with the pools that they generated.
    started: Vec<(Assignment, OpenedPool)>,
    rng: Rng,
}

impl<'a> Round<'a> {
    /// Plans a round whose workers start in the order of the builds, so the current build is first.
    pub(super) fn new(roster: &Roster<'a>, number: u32, datasets: DatasetRange) -> Self {
        let case = *roster.case();
        let mut rng = Rng::new(derive_seed(case.schedule_seed, "round", number.into()));
        Self {
            case,
            number,
            waiting: assign(roster, &datasets, &mut rng),
            datasets,
            measured: roster.measured().to_vec(),
            started: Vec::new(),
            rng,
        }
    }

    /// Returns how many workers have not been started yet.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Starts the workers in a random order, so that no build always has the advantage of going first.
    pub fn shuffle(&mut self) {
        self.rng.shuffle(&mut self.waiting);
    }

    /// Has the workers note which functions they run.
    pub fn trace(&mut self) {
        for assignment in &mut self.waiting {
            assignment.job.is_traced = true;
        }
    }

    /// Starts the workers in `order`, which has each of their present indices once.
    pub fn reorder(&mut self, order: &[usize]) {
        self.waiting = order.iter().map(|&it| self.waiting[it].clone()).collect();
    }

    /// Starts the next `count` workers with `start`, and records the pool of each new build.
    pub(super) fn start(
        &mut self,
        count: usize,
        start: &mut dyn FnMut(Assignment) -> Result<Worker<'a>, StepError>,
        sink: &mut dyn Sink,
    ) -> Result<RoundWorkers<'a>, StepError> {
        let mut all = Vec::new();
        for assignment in self.waiting.drain(..count) {
            all.push(start(assignment)?);
        }
        let mut in_order: Vec<&Worker<'_>> = all.iter().collect();
        in_order.compact_sort_by_key(|it| (it.assignment().build, it.assignment().participants[0]));
        for worker in in_order {
            let assignment = worker.assignment();
            if self
                .started
                .iter()
                .all(|(it, _)| it.build != assignment.build)
            {
                self.record_pool(assignment.build, worker.pool(), sink)?;
            }
            self.started
                .push((assignment.clone(), worker.pool().clone()));
        }
        self.require_same_inputs()?;

        let mut measured = self.measured.clone();
        measured.retain(|it| {
            all.iter()
                .any(|worker| worker.assignment().participants.contains(it))
        });
        Ok(RoundWorkers {
            case: self.case,
            round: self.number,
            datasets: self.datasets.clone(),
            measured,
            is_compared: self.measured.len() > 1,
            all,
        })
    }

    fn record_pool(&self, build: usize, pool: &OpenedPool, sink: &mut dyn Sink) -> io::Result<()> {
        sink.emit(&Event::Pool(Pool {
            case: self.case.plan.id.clone(),
            scale: self.case.scale_text().to_owned(),
            build,
            round: self.number,
            dataset_id: self.datasets.first,
            datasets: self.datasets.count,
            fingerprint: pool.fingerprint.clone(),
            pool_fingerprint: pool.pool_fingerprint.clone(),
            content_hashed: pool.content_hashed,
            bytes: pool.bytes,
            elements: pool.elements,
        }))
    }

    /// Returns a dropout for each worker of a baseline whose inputs differ from the current build's.
    fn require_same_inputs(&self) -> Result<(), StepError> {
        let mut dropouts = Vec::new();
        for (assignment, pool) in self.started.iter().filter(|it| it.0.build != CURRENT_BUILD) {
            let counterpart = assignment.participants[0].in_build(CURRENT_BUILD);
            let mut started = self.started.iter();
            if let Some((_, current)) = started.find(|it| it.0.participants.contains(&counterpart))
                && current.pool_fingerprint != pool.pool_fingerprint
            {
                let reason = explain_different_inputs(current);
                dropouts.push(assignment.dropout(DropoutCause::DifferentInputs(reason)));
            }
        }
        StepError::unless_empty(dropouts)
    }
}

/// Returns the assignment of a worker that holds only `participant` and the first dataset.
pub(super) fn assign_one(roster: &Roster<'_>, participant: Participant) -> Assignment {
    let case = roster.case();
    Assignment {
        build: participant.build,
        participants: vec![participant],
        job: Job {
            case: case.plan.id.clone(),
            scale: case.scale_text().to_owned(),
            seed: case.run_seed,
            implementations: vec![case.name(participant.implementation).to_owned()],
            datasets: 1,
            repeats_closure: roster.has_several_loops(participant),
            ..Job::default()
        },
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
            repeats_closure: roster.has_several_loops(served[0]),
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

fn explain_different_inputs(current: &OpenedPool) -> &'static str {
    if current.unrepeatable {
        "the generator does not repeat itself, so the two builds got different inputs; take \
         random values only from `cx.rng()`"
    } else if current.content_hashed {
        "the input changed: the two builds make different inputs from the same seed"
    } else {
        "the input changed: its generator, version or size differs between the two builds"
    }
}
