//! The workers of one round: starting them on a pool, validating it, and asking them for batches.

use super::RunError;
use super::reduce::Failure;
use super::trial::{Halt, Side, Trial, blame};
use crate::generator::{Rng, derive_seed};
use crate::model::{CompactSort, Event, NoticeKind, OutcomeKind, Pool, ValidationStatus};
use crate::runner::connection::{Connection, WorkerError};
use crate::runner::payload::Fault;
use crate::runner::wire::{
    BatchRequest, BatchTime, CheckReport, Job, OpenedPool, PreparedParticipant, Reply, Request,
    Shrinking,
};
use std::time::Duration;

/// A baseline may take this many times as long to answer as the current build ever has, and at least this long. One
/// that hangs, as the build before a fix does, then costs seconds and not the whole timeout.
const BASELINE_PATIENCE: (u32, Duration) = (1_000, Duration::from_secs(10));

/// Which datasets a round runs on.
#[derive(Debug, Clone, Default)]
pub(super) struct Draw {
    pub first: u64,
    pub datasets: u32,
    /// Whether to see that the generator repeats itself, and what a dataset costs.
    pub is_probe: bool,
    pub shrinking: Option<(Shrinking, Vec<usize>)>,
}

/// One worker.
pub(super) struct Post<'l> {
    pub build: usize,
    /// Who it serves, in the order of the job's participants.
    pub sides: Vec<Side>,
    pub job: Job,
    pub opened: OpenedPool,
    /// What its last validation found.
    pub checked: CheckReport,
    /// How many calls of each it has been asked for, validation aside.
    calls: Vec<u64>,
    link: Option<Box<dyn Connection + 'l>>,
}

pub(super) struct Crew<'l> {
    pub posts: Vec<Post<'l>>,
    pub round: u32,
    pub draw: Draw,
}

impl Crew<'_> {
    /// Which worker serves a side, and as which participant.
    pub fn locate(&self, side: Side) -> (usize, usize) {
        let find = |(at, post): (usize, &Post<'_>)| {
            Some((at, post.sides.iter().position(|&other| other == side)?))
        };
        self.posts
            .iter()
            .enumerate()
            .find_map(find)
            .expect("a crew serves every side that is still in")
    }

    pub fn prepared(&self, side: Side) -> PreparedParticipant {
        let (post, participant) = self.locate(side);
        self.posts[post]
            .opened
            .participants
            .get(participant)
            .copied()
            .unwrap_or_default()
    }

    /// Nanoseconds for a side's first validated call, if it has had one.
    pub fn first_call_ns(&self, side: Side) -> Option<u64> {
        let (post, participant) = self.locate(side);
        self.posts[post].checked.call_ns.get(participant).copied()
    }
}

impl<'l> Trial<'_, '_, 'l> {
    /// Starts fresh workers, in a seeded order, on the same datasets and with the same seeded pads.
    pub fn muster(&mut self, draw: Draw) -> Result<Crew<'l>, Halt> {
        let round = self.round;
        self.round += 1;
        let mut rng = Rng::new(derive_seed(self.seed, "round", round.into()));
        let mut pad = || 2_048 + 16 * rng.range(0..256u32);
        let (heap_pads, stack_pad) = ((pad(), pad()), rng.range(0..64));

        let measured = |witness: &&Side| self.sides.iter().any(|side| side.build == witness.build);
        let mut all: Vec<Side> = self
            .sides
            .iter()
            .chain(self.witnesses.iter().filter(measured))
            .copied()
            .collect();
        all.compact_sort_by_key(|side| (side.build, side.implementation));
        let posts = all
            .chunk_by(|a, b| a.build == b.build && !self.plan.isolated)
            .map(|sides| Post {
                build: sides[0].build,
                sides: sides.to_vec(),
                job: Job {
                    case: self.plan.id.clone(),
                    scale: self.scale_text().to_owned(),
                    seed: self.run.seed,
                    implementations: sides
                        .iter()
                        .map(|&side| self.name(side).to_owned())
                        .collect(),
                    oracle: self.oracles.contains(&sides[0].build),
                    first_dataset: draw.first,
                    datasets: draw.datasets,
                    heap_pads,
                    stack_pad,
                    check_repeat: draw.is_probe,
                    shrinking: draw.shrinking.clone(),
                    show_input: false,
                    candidates: sides
                        .iter()
                        .filter(|_| self.plan.tuned)
                        .map(|side| side.implementation)
                        .collect(),
                },
                opened: OpenedPool::default(),
                checked: CheckReport::default(),
                calls: vec![0; sides.len()],
                link: None,
            });
        let mut crew = Crew {
            posts: posts.collect(),
            round,
            draw,
        };
        // The current build goes first in a probe, which shows how long to wait for the baseline.
        if !crew.draw.is_probe {
            rng.shuffle(&mut crew.posts);
        }
        for post in &mut crew.posts {
            post.opened = self.open(post)?;
        }
        self.record_pools(&crew)?;
        Ok(crew)
    }

    /// Records what each build made. A baseline that made something else was asked another question, and is out.
    fn record_pools(&mut self, crew: &Crew<'l>) -> Result<(), Halt> {
        let mut posts: Vec<&Post<'_>> = crew.posts.iter().collect();
        posts.compact_sort_by_key(|post| (post.build, post.sides[0]));
        let mut recorded = None;
        for &post in &posts {
            let opened = post.opened.clone();
            if recorded.replace(post.build) != Some(post.build) {
                self.run.emit(Event::Pool(Pool {
                    case: self.plan.id.clone(),
                    scale: self.scale_text().to_owned(),
                    build: post.build,
                    round: crew.round,
                    dataset_id: crew.draw.first,
                    datasets: crew.draw.datasets,
                    fingerprint: opened.fingerprint,
                    pool_fingerprint: opened.pool_fingerprint,
                    content_hashed: opened.content_hashed,
                    bytes: opened.bytes,
                    elements: opened.elements,
                }))?;
            }
        }
        let mut outcome = Ok(());
        for &theirs in posts.iter().filter(|post| post.build > 0) {
            let ours = &crew.posts[crew
                .locate(Side {
                    build: 0,
                    ..theirs.sides[0]
                })
                .0]
                .opened;
            if ours.pool_fingerprint == theirs.opened.pool_fingerprint {
                continue;
            }
            let reason = if ours.unrepeatable {
                "the generator does not repeat itself, so the two builds' input fingerprints differ"
            } else if ours.content_hashed {
                "the input changed: the two builds' input fingerprints differ"
            } else {
                "the input changed: its generator, version or size differs between the two builds"
            };
            for side in theirs
                .sides
                .iter()
                .filter(|side| self.sides.contains(side))
                .copied()
                .collect::<Vec<_>>()
            {
                self.notice(NoticeKind::Incomparable, Some(side), reason)?;
            }
            self.sides.retain(|side| !theirs.sides.contains(side));
            outcome = Err(Halt::Setback);
        }
        outcome
    }

    fn patience(&self, build: usize) -> Duration {
        let (factor, least) = BASELINE_PATIENCE;
        let timeout = self.limits.timeout();
        if build == 0 {
            timeout
        } else {
            self.longest_answer
                .saturating_mul(factor)
                .max(least)
                .min(timeout)
        }
    }

    /// Asks a worker, starting it if need be, for what `pick` takes from the reply. Whoever keeps it from coming is out.
    pub fn ask<T>(
        &mut self,
        post: &mut Post<'l>,
        request: &Request,
        pick: impl FnOnce(Reply) -> Option<T>,
    ) -> Result<T, Halt> {
        let (before, timeout) = (self.run.clock.now(), self.patience(post.build));
        let fault = match self
            .call(&mut post.link, post.build, request, timeout)?
            .map(pick)
        {
            Ok(Some(picked)) => {
                if post.build == 0 {
                    self.longest_answer = self
                        .longest_answer
                        .max(self.run.clock.now().saturating_sub(before));
                }
                return Ok(picked);
            }
            Ok(None) => Box::new(Fault::new(
                OutcomeKind::Aborted,
                "the worker has no such benchmark; do its scales repeat?",
            )),
            Err(fault) => fault,
        };
        let calls = post
            .calls
            .get(fault.position.participant as usize)
            .copied()
            .unwrap_or(0);
        let failure = Failure {
            validation: blame(&fault, &post.job),
            site: Some(fault.site),
            job: post.job.clone(),
            calls,
        };
        self.dismiss(post.build, &post.sides, failure)?;
        Err(Halt::Setback)
    }

    /// One exchange with the worker in `link`, which is started if there is none and is gone after a fault.
    pub fn call(
        &mut self,
        link: &mut Option<Box<dyn Connection + 'l>>,
        build: usize,
        request: &Request,
        timeout: Duration,
    ) -> Result<Result<Reply, Box<Fault>>, RunError> {
        // Starting is no step of the user's code, so a short timeout for those must not cut it off.
        let start = timeout.max(Duration::from_secs(10));
        let started = link
            .take()
            .map_or_else(|| self.run.launcher.launch(build, start), Ok);
        let answered = started.and_then(|mut worker| Ok((worker.call(request, timeout)?, worker)));
        match answered {
            Ok((reply, worker)) => {
                *link = Some(worker);
                Ok(Ok(reply))
            }
            Err(WorkerError::Failed(fault)) => Ok(Err(fault)),
            Err(WorkerError::Interrupted) => Err(RunError::Interrupted),
        }
    }

    /// Has a worker make the pool of its job.
    pub fn open(&mut self, post: &mut Post<'l>) -> Result<OpenedPool, Halt> {
        self.ask(
            post,
            &Request::Open(post.job.clone()),
            |reply| match reply {
                Reply::Opened(opened) => Some(*opened),
                _ => None,
            },
        )
    }

    /// Has a worker validate its pool.
    pub fn check_post(
        &mut self,
        post: &mut Post<'l>,
        fingerprint_results: bool,
    ) -> Result<CheckReport, Halt> {
        self.ask(
            post,
            &Request::Check {
                fingerprint_results,
            },
            |reply| match reply {
                Reply::Checked(checked) => Some(checked),
                _ => None,
            },
        )
    }

    /// Validates the pool in every worker. Whoever is wrong or unsupported is out.
    pub fn inspect(&mut self, crew: &mut Crew<'l>, fingerprint_results: bool) -> Result<(), Halt> {
        self.check(crew, fingerprint_results)?;
        self.rule(crew)
    }

    /// Has every worker validate its pool, and does nothing yet about what they find.
    pub fn check(&mut self, crew: &mut Crew<'l>, fingerprint_results: bool) -> Result<(), Halt> {
        for post in &mut crew.posts {
            post.checked = self.check_post(post, fingerprint_results)?;
        }
        Ok(())
    }

    /// Records what the workers found.
    pub fn rule(&mut self, crew: &mut Crew<'l>) -> Result<(), Halt> {
        crew.posts.compact_sort_by_key(|post| post.build);
        let mut outcome = Ok(());
        for post in &crew.posts {
            let out = post.checked.validations.iter().filter(|found| {
                found.status.is_failure() || found.status == ValidationStatus::Unsupported
            });
            for found in out {
                let calls = post.calls.iter().copied().max().unwrap_or(0);
                let failure = Failure {
                    validation: found.clone(),
                    site: None,
                    job: post.job.clone(),
                    calls,
                };
                self.dismiss(post.build, &post.sides, failure)?;
                outcome = Err(Halt::Setback);
            }
        }
        // After a setback those who are left are validated again, among themselves.
        outcome?;
        for post in &crew.posts {
            for found in &post.checked.validations {
                let side = post
                    .sides
                    .iter()
                    .find(|&&side| self.name(side) == found.implementation);
                if let Some(&side) = side.filter(|side| self.sides.contains(side)) {
                    self.record(side, found.clone())?;
                }
            }
        }
        Ok(())
    }

    /// Asks for `calls` of a side, wrapped in `request`.
    pub fn ask_for<T>(
        &mut self,
        crew: &mut Crew<'l>,
        side: Side,
        (request, calls): (fn(BatchRequest) -> Request, BatchRequest),
        pick: impl FnOnce(Reply) -> Option<T>,
    ) -> Result<T, Halt> {
        let (post, participant) = crew.locate(side);
        let post = &mut crew.posts[post];
        post.calls[participant] =
            post.calls[participant].saturating_add(calls.warmup + calls.iterations);
        self.ask(
            post,
            &request(BatchRequest {
                participant,
                ..calls
            }),
            pick,
        )
    }

    /// Times a batch of a side.
    pub fn time(
        &mut self,
        crew: &mut Crew<'l>,
        side: Side,
        calls: BatchRequest,
    ) -> Result<BatchTime, Halt> {
        self.ask_for(crew, side, (Request::Time, calls), |reply| match reply {
            Reply::Timed(timed) => Some(timed),
            _ => None,
        })
    }

    /// Has the workers drop their states and inputs, which is user code too, and ends them.
    pub fn disband(&mut self, mut crew: Crew<'l>) -> Result<(), Halt> {
        crew.posts.iter_mut().try_for_each(|post| {
            self.ask(post, &Request::Close, |reply| {
                (reply == Reply::Closed).then_some(())
            })
        })
    }
}
