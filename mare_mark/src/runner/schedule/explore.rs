//! Before the evidence: the first validation, the size of the pool, and the passes that are not timed in blocks.

use super::crew::{Crew, Draw};
use super::pace::Pace;
use super::trial::{Halt, Side, Trial};
use crate::model::{
    Event, ExperimentDesign, Metrics, NoticeKind, Phase, ValidationCoverage, ValidationStatus,
};
use crate::runner::wire::{BatchRequest, OpenedPool, Reply, Request};
use std::time::Duration;

/// The most datasets in a pool that the user did not size.
pub(super) const MAX_DATASETS: u32 = 1_024;
/// Enough that a branch predictor cannot learn the pool, and little enough to stay in a core's own cache.
const POOL_BYTES: u64 = 256 * 1024;
/// The share of the budget that one worker may spend on a round's pool.
const POOL_SHARE: u32 = 250;
/// How many files a pool may hold open.
const POOL_FILES: u32 = 64;
/// The most calls that are timed one by one.
const MAX_LAPS: u64 = 100_000;

/// What exploring decided.
pub(super) struct Design {
    pub paces: Vec<Pace>,
    pub datasets: u32,
    /// Whether every round validates. Not where that takes long and can show nothing new.
    pub validates: bool,
    /// What it took to get a round's workers ready.
    pub setup: Duration,
}

impl<'l> Trial<'_, '_, 'l> {
    fn probe(&mut self) -> Result<Crew<'l>, Halt> {
        self.muster(Draw {
            datasets: 1,
            is_probe: true,
            ..Draw::default()
        })
    }

    /// Validates the first dataset, and no more.
    pub fn try_once(&mut self) -> Result<(), Halt> {
        let mut crew = self.probe()?;
        self.inspect(&mut crew, false)?;
        self.report_unrepeatable(&crew)?;
        self.disband(crew)
    }

    pub fn report_unrepeatable(&mut self, crew: &Crew<'l>) -> Result<(), Halt> {
        let unrepeatable = crew
            .posts
            .iter()
            .any(|post| post.build == 0 && post.opened.unrepeatable);
        if let Some(generator) = self.plan.generator.as_ref().filter(|_| unrepeatable) {
            let message = format!(
                "generator `{}` does not repeat: one seed gave two inputs; draw only from `cx.rng()`, or, if only the \
                 order of a set differs, give it a `fingerprint =`",
                generator.id
            );
            self.notice(NoticeKind::UnrepeatableInput, None, &message)?;
        }
        Ok(())
    }

    /// Sizes the experiment. Nothing timed here enters a verdict.
    pub fn explore(&mut self) -> Result<Design, Halt> {
        let checks = self.run.protocol.coverage != ValidationCoverage::ConfirmatoryOnly;
        let mut began = self.spent();
        let mut crew = self.probe()?;
        if checks {
            self.inspect(&mut crew, true)?;
        }
        self.report_unrepeatable(&crew)?;
        let datasets = self.size_pool(&mut crew, checks)?;
        if datasets > 1 || crew.posts[0].job.datasets > 1 {
            self.disband(crew)?;
            began = self.spent();
            crew = self.muster(Draw {
                datasets,
                ..Draw::default()
            })?;
            if checks {
                self.inspect(&mut crew, true)?;
            }
        }
        let setup = self.spent().saturating_sub(began);
        if self.results_differ(&crew) {
            // Only a result that each build repeats, in another process, says anything about the code.
            let mut second = self.muster(Draw {
                datasets,
                ..Draw::default()
            })?;
            self.inspect(&mut second, true)?;
            self.disband(second)?;
        }

        let validations = || crew.posts.iter().flat_map(|post| &post.checked.validations);
        let news = self.plan.generator.is_some()
            && validations().any(|found| found.status != ValidationStatus::Skipped);
        let is_slow = |&side: &Side| {
            crew.first_call_ns(side)
                .is_some_and(|ns| Duration::from_nanos(ns) >= self.limits.budget())
        };
        let validates = news || !self.sides.iter().any(is_slow);
        let outlasts: Vec<Side> = self.sides.iter().copied().filter(is_slow).collect();

        self.count_allocations(&mut crew)?;
        let paces = self.find_paces(&mut crew, &outlasts)?;
        let design = Design {
            paces,
            datasets,
            validates,
            setup,
        };
        if design
            .paces
            .iter()
            .map(|pace| pace.batch_wall())
            .sum::<Duration>()
            < self.budget / 50
        {
            self.blocks(&mut crew, &design.paces, 2, Phase::Exploratory)?;
        }
        self.disband(crew)?;
        Ok(design)
    }

    /// As many datasets as fit in the limits on memory, time and files.
    pub fn size_pool(&mut self, crew: &mut Crew<'l>, checked: bool) -> Result<u32, Halt> {
        match (self.run.protocol.design, self.plan.pool) {
            (ExperimentDesign::FixedDataset, _) => return Ok(1),
            (_, Some(datasets)) => return Ok(datasets),
            _ if self.plan.generator.is_none() => return Ok(1),
            _ => {}
        }
        let allowance = (self.budget / POOL_SHARE).as_nanos() as u64;
        let post = &mut crew.posts[0];
        // An input of unknown size is taken to have been written at a byte per nanosecond.
        let by_size = |opened: &OpenedPool| {
            POOL_BYTES / opened.input_size.unwrap_or(opened.generate_ns).max(1)
        };
        let (mut opened, files) = (post.opened.clone(), post.opened.open_files);
        let mut dataset_ns = opened.generate_ns + opened.prepare_ns + post.checked.wall_ns;
        if by_size(&opened) > 1 && dataset_ns < allowance {
            // The first dataset's cost is mostly page faults, so a few more say what one really takes.
            let datasets = if files > 0 {
                1
            } else {
                by_size(&opened).min(allowance / dataset_ns.max(1)).min(16)
            };
            (post.job.datasets, post.job.check_repeat) = (datasets as u32, false);
            opened = self.open(post)?;
            let check_ns = if checked {
                self.check_post(post, false)?.wall_ns
            } else {
                0
            };
            dataset_ns = opened.generate_ns + (opened.prepare_ns + check_ns) / datasets;
        }
        let (by_size, by_time) = (by_size(&opened), allowance / dataset_ns.max(1));
        let by_files = POOL_FILES.checked_div(files).unwrap_or(MAX_DATASETS);
        // A power of two comes out the same from one run to the next, although times do not.
        Ok(1 << by_size
            .min(by_time)
            .min(by_files.min(MAX_DATASETS).into())
            .max(1)
            .ilog2())
    }

    /// Whether some implementation's results have one fingerprint in this build and another in the baseline.
    fn results_differ(&self, crew: &Crew<'l>) -> bool {
        let fingerprint = |side: Side| {
            let found = crew.posts[crew.locate(side).0].checked.validations.iter();
            found
                .filter(|found| found.implementation == self.name(side))
                .find_map(|found| found.result_fingerprint.as_ref())
        };
        let twins = self.sides.iter().filter(|side| side.build > 0);
        twins
            .filter_map(|&side| fingerprint(side).zip(fingerprint(Side { build: 0, ..side })))
            .any(|(a, b)| a != b)
    }

    fn record_metrics(&mut self, side: Side, metrics: Metrics) -> Result<(), Halt> {
        let (case, scale, implementation) = (
            self.plan.id.clone(),
            self.scale_text().to_owned(),
            self.name(side).to_owned(),
        );
        Ok(self.run.emit(Event::Metrics(Metrics {
            case,
            scale,
            implementation,
            build: side.build,
            ..metrics
        }))?)
    }

    /// Counts over one pass of the pool, before any count that depends on time, so that both builds make the same calls.
    fn count_allocations(&mut self, crew: &mut Crew<'l>) -> Result<(), Halt> {
        for side in self.sides.clone() {
            // What is allocated on first use is no cost of a call.
            let warmup = u64::from(crew.first_call_ns(side).is_none());
            let calls = BatchRequest {
                warmup,
                iterations: crew.draw.datasets.into(),
                chunk: Some(1),
                solo: true,
                ..BatchRequest::default()
            };
            let allocations =
                self.ask_for(crew, side, (Request::Count, calls), |reply| match reply {
                    Reply::Counted(allocations) => Some(allocations),
                    _ => None,
                })?;
            if allocations.is_some() {
                self.record_metrics(
                    side,
                    Metrics {
                        allocations,
                        ..Metrics::default()
                    },
                )?;
            }
        }
        Ok(())
    }

    /// Times calls one by one, for the implementations that ask for it, in workers of their own.
    pub fn time_singly(&mut self, design: &Design) -> Result<(), Halt> {
        let asks = |pace: &&Pace| {
            pace.side.build == 0 && self.plan.implementations[pace.side.implementation].latency
        };
        let paces: Vec<Pace> = design
            .paces
            .iter()
            .filter(asks)
            .filter(|pace| self.sides.contains(&pace.side))
            .copied()
            .collect();
        if paces.is_empty() {
            return Ok(());
        }
        let mut crew = self.muster(Draw {
            datasets: design.datasets,
            ..Draw::default()
        })?;
        let mut all = Vec::new();
        for pace in paces {
            let iterations = (((self.limits.budget() / 4).as_nanos() as f64 / pace.wall_ns) as u64)
                .clamp(1, MAX_LAPS);
            let calls = BatchRequest {
                warmup: pace.warmup,
                iterations,
                chunk: Some(1),
                ..BatchRequest::default()
            };
            let call_times = self.ask_for(
                &mut crew,
                pace.side,
                (Request::Laps, calls),
                |reply| match reply {
                    Reply::Laps(laps) => Some(laps),
                    _ => None,
                },
            )?;
            all.push((
                pace.side,
                Metrics {
                    call_times,
                    ..Metrics::default()
                },
            ));
        }
        self.disband(crew)?;
        all.into_iter()
            .try_for_each(|(side, metrics)| self.record_metrics(side, metrics))
    }
}
