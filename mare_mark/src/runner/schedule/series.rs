//! Confirmatory rounds, and the rule that ends them.

use super::control::Controls;
use super::crew::{Crew, Draw};
use super::explore::{Design, MAX_DATASETS};
use super::pace::Pace;
use super::trial::{Halt, Side, Trial};
use super::{RunError, order};
use crate::analysis::{
    EstimateSettings, MIN_LONG_ROUND_CALLS, Sample, compare_samples, estimate_time,
};
use crate::model::{
    Decision, Event, ExperimentDesign, MAX_ROUNDS, Observation, OrderPolicy, Phase, SeriesEnd,
    StopReason, ValidationCoverage,
};
use crate::runner::wire::BatchRequest;
use crate::stats::{self, Look};
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

/// How many blocks a round has, rounded to whole cycles, where they are cheap.
const BLOCKS: usize = 24;
/// The blocks of a round are kept short enough for about this many rounds to fit the budget.
const WANTED_ROUNDS: u32 = 40;
/// With fewer rounds than this the interval is seldom narrow enough to decide.
const TOO_FEW_ROUNDS: u32 = 5;
/// The rounds, from 0, that are long before the first look, each if that takes at most its share of the budget. One
/// interruption can hide a rare cost in a brief round, so a brief one is run twice.
const EARLY_LONG_ROUNDS: [(u32, u32); 2] = [(2, 1), (3, 20)];
/// A side's part of a long round may take this share of its benchmark's budget.
const LONG_SHARE: f64 = 1.0 / 6.0;
/// A benchmark with nothing to be compared with stops once its range is this narrow, or after this many rounds.
const LONE_ENOUGH: (f64, u32) = (0.05, 13);

pub(super) type Evidence = BTreeMap<Side, Vec<Sample>>;

/// What the evidence so far says.
#[derive(Default)]
struct Outlook {
    unclear: bool,
    /// Whether rare slow calls are in question, which only long rounds can settle.
    wants_long: bool,
    regressed: bool,
}

impl<'l> Trial<'_, '_, 'l> {
    /// Gathers the evidence. A slowdown that would fail the gate is measured afresh, and only that second series counts.
    pub fn confirm(&mut self, design: Design) -> Result<(), RunError> {
        let mut pools = 0;
        if self.series(&design, &mut pools)? {
            self.started = self.run.clock.now();
            self.series(&design, &mut pools)?;
        }
        self.persist(|trial| trial.time_singly(&design))?;
        Ok(())
    }

    /// Runs rounds until every answer is clear at a look, or the budget is spent. Returns whether the gate would fail.
    fn series(&mut self, design: &Design, pools: &mut u64) -> Result<bool, RunError> {
        let (first_round, began, is_first_series) = (self.round, self.spent(), *pools == 0);
        let (mut evidence, mut rounds, mut long) = (Evidence::new(), 0, false);
        let (mut usual_cost, mut controls) = (Duration::ZERO, Controls::default());
        let (stop, outlook) = loop {
            let before = self.spent();
            *pools += 1;
            // A round that ends in a setback is in the record, so it is in the evidence too.
            let played = self.persist(|trial| {
                trial.play_round(design, *pools, long, (&mut evidence, &mut controls))
            })?;
            if played.is_none() {
                return Ok(false);
            }
            rounds += 1;
            if !long {
                usual_cost = self.spent().saturating_sub(before);
            }
            let outlook = self.outlook(&evidence, rounds, Look::Interim);
            let may_stop = rounds >= self.limits.fewest_rounds;
            if may_stop
                && stats::is_look(rounds as usize)
                && !(outlook.unclear || outlook.wants_long)
            {
                break (StopReason::Clear, outlook);
            }
            let fits = |cost: Duration| self.spent() + cost <= self.budget;
            let (paces, blocks) = self.lengthening(design).unwrap_or_default();
            let extra = paces.iter().map(Pace::batch_wall).sum::<Duration>() * blocks as u32;
            let is_due = EARLY_LONG_ROUNDS
                .iter()
                .any(|&(round, share)| round == rounds && extra <= self.budget / share);
            long = (is_due || outlook.wants_long) && fits(usual_cost + extra);
            if (may_stop
                && (!fits(usual_cost) || self.plan.most_rounds.is_some_and(|most| rounds >= most)))
                || rounds >= MAX_ROUNDS
            {
                break (
                    StopReason::Budget,
                    self.outlook(&evidence, rounds, Look::Final),
                );
            }
        };

        if is_first_series {
            self.report_controls(&controls)?;
        }
        let benchmarks = self.budget.div_duration_f64(self.limits.budget());
        let needed = (began + usual_cost * 10).as_secs_f64() / benchmarks;
        let digits = 10f64.powf(-needed.log10().floor().min(0.0));
        self.run.emit(Event::SeriesEnd(SeriesEnd {
            case: self.plan.id.clone(),
            scale: self.scale_text().to_owned(),
            first_round,
            stop,
            floor_ns: controls.floor_ns(),
            needed_budget_secs: Some((needed * digits).ceil() / digits)
                .filter(|secs| rounds < TOO_FEW_ROUNDS && secs.is_finite()),
        }))?;
        Ok(outlook.regressed)
    }

    /// The paces of the sides that are still in.
    fn still_in(&self, design: &Design) -> Vec<Pace> {
        design
            .paces
            .iter()
            .filter(|pace| self.sides.contains(&pace.side))
            .copied()
            .collect()
    }

    /// The paces and the number of the extra blocks that make a round long, for the sides that need and can afford it.
    ///
    /// Their batches are long and so noisy, but too few to move the round's median.
    fn lengthening(&self, design: &Design) -> Option<(Vec<Pace>, usize)> {
        let mut paces = self.still_in(design);
        let blocks = self.blocks_per_round(design, &paces) as u64;
        let extra = order::cycle_length(paces.len()).min(blocks as usize);
        let affordable =
            self.limits.budget().as_nanos() as f64 * LONG_SHARE / MIN_LONG_ROUND_CALLS as f64;
        let mut is_needed = false;
        for pace in paces.iter_mut().filter(|pace| pace.wall_ns <= affordable) {
            let missing =
                MIN_LONG_ROUND_CALLS.saturating_sub(blocks * (pace.iterations + pace.warmup));
            pace.iterations = pace.iterations.max(missing.div_ceil(extra as u64));
            is_needed |= missing > 0;
        }
        is_needed.then_some((paces, extra))
    }

    /// Whole cycles, as many as are worth a round's setup. Where even one is too long, it is spread over rounds.
    fn blocks_per_round(&self, design: &Design, paces: &[Pace]) -> usize {
        let block = paces
            .iter()
            .map(Pace::batch_wall)
            .sum::<Duration>()
            .max(Duration::from_nanos(1));
        let cycle = order::cycle_length(paces.len());
        let fitting = |time: Duration| time.div_duration_f64(block) as usize;
        if fitting(self.budget / 8) < cycle {
            return fitting(self.budget / 8).max(1);
        }
        let wanted = fitting((self.budget / WANTED_ROUNDS).max(design.setup)).min(BLOCKS);
        ((wanted + cycle / 2) / cycle).max(1) * cycle
    }

    /// One round in fresh workers, on the pool numbered `pool`.
    fn play_round(
        &mut self,
        design: &Design,
        pool: u64,
        long: bool,
        (evidence, controls): (&mut Evidence, &mut Controls),
    ) -> Result<(), Halt> {
        let paces = self.still_in(design);
        let blocks = self.blocks_per_round(design, &paces);
        let (long_paces, long_blocks) = self
            .lengthening(design)
            .filter(|_| long)
            .unwrap_or_default();
        let datasets = match self.run.protocol.design {
            ExperimentDesign::MultipleDatasets if self.plan.generator.is_some() => {
                (blocks + long_blocks) as u32
            }
            _ => design.datasets,
        };
        // Pools start at fixed indices, so a dataset does not depend on how large those before it were.
        let is_fixed = self.plan.generator.is_none()
            || self.run.protocol.design == ExperimentDesign::FixedDataset;
        let first = if is_fixed {
            0
        } else {
            pool * u64::from(datasets.max(MAX_DATASETS))
        };
        let mut crew = self.muster(Draw {
            first,
            datasets,
            ..Draw::default()
        })?;
        if design.validates {
            self.inspect(&mut crew, false)?;
        }
        // A new process faults its pages in, which is no cost of the code. Slow calls have had that from validation.
        let cheap = |pace: &&Pace| !pace.outlasts && pace.batch_wall() < self.limits.budget() / 50;
        for pace in paces.iter().filter(cheap).collect::<Vec<_>>() {
            self.time(
                &mut crew,
                pace.side,
                BatchRequest {
                    warmup: 0,
                    ..pace.calls(0)
                },
            )?;
        }
        self.blocks_into(&mut crew, &paces, 0..blocks, Phase::Confirmatory, evidence)?;
        self.control(&mut crew, &paces, evidence, controls)?;
        self.blocks_into(
            &mut crew,
            &long_paces,
            blocks..blocks + long_blocks,
            Phase::Confirmatory,
            evidence,
        )?;
        self.disband(crew)
    }

    /// Runs and records blocks of one batch at each of `paces`, and gives back their samples.
    pub fn blocks(
        &mut self,
        crew: &mut Crew<'l>,
        paces: &[Pace],
        count: usize,
        phase: Phase,
    ) -> Result<Evidence, Halt> {
        let mut evidence = Evidence::new();
        self.blocks_into(crew, paces, 0..count, phase, &mut evidence)?;
        Ok(evidence)
    }

    fn blocks_into(
        &mut self,
        crew: &mut Crew<'l>,
        paces: &[Pace],
        places: Range<usize>,
        phase: Phase,
        evidence: &mut Evidence,
    ) -> Result<(), Halt> {
        let cycle = order::cycle_length(paces.len());
        if places.len().is_multiple_of(cycle) {
            self.block = self.block.next_multiple_of(cycle as u64);
        }
        let (pool, pinned) = (
            crew.draw.datasets as usize,
            self.run.protocol.design == ExperimentDesign::MultipleDatasets,
        );
        // An odd stride reaches every dataset of a pool whose size is a power of two.
        let stride = if pinned {
            1
        } else {
            paces
                .iter()
                .map(|pace| pace.iterations as usize)
                .min()
                .unwrap_or(1)
                | 1
        };
        for at in places {
            let (block, start) = (self.block, at * stride % pool);
            self.block += 1;
            let order = match self.run.protocol.order {
                OrderPolicy::BalancedBlocks => order::balanced(paces.len(), self.seed, block),
                OrderPolicy::FixedOrder => (0..paces.len()).collect(),
            };
            for (position, pace) in (0..).zip(order.into_iter().map(|at| &paces[at])) {
                let timed = self.time(
                    crew,
                    pace.side,
                    BatchRequest {
                        pinned,
                        ..pace.calls(start)
                    },
                )?;
                let observation = Observation {
                    case: self.plan.id.clone(),
                    implementation: self.name(pace.side).to_owned(),
                    scale: Some(self.scale_text().to_owned()),
                    dataset_id: crew.draw.first + start as u64,
                    block_id: Some(block),
                    phase,
                    elapsed_us: timed.ns as f64 / pace.iterations as f64 / 1e3,
                    iterations: Some(pace.iterations),
                    round: Some(crew.round),
                    position: Some(position),
                    build: pace.side.build,
                    batch_ns: Some(timed.ns),
                    warmup_iterations: pace.warmup,
                    warmup_ns: timed.warmup_ns,
                    ..Observation::default()
                };
                evidence
                    .entry(pace.side)
                    .or_default()
                    .push(Sample::from(&observation));
                self.run.emit(Event::Observation(observation))?;
            }
            if self.run.protocol.coverage == ValidationCoverage::EveryMeasurement {
                self.inspect(crew, false)?;
            }
        }
        Ok(())
    }

    fn outlook(&self, evidence: &Evidence, rounds: u32, look: Look) -> Outlook {
        let protocol = &self.run.protocol;
        let rules = EstimateSettings {
            threshold_pct: self.limits.threshold_pct,
            outliers: protocol.outliers,
            look,
            seed: self.run.seed,
        };
        let samples = |side: Side| {
            evidence
                .get(&side)
                .filter(|_| self.sides.contains(&side))
                .map(Vec::as_slice)
        };
        let mut outlook = Outlook::default();
        let mut is_compared = false;
        for &side in self.sides.iter().filter(|side| side.build == 0) {
            let Some(ours) = samples(side) else { continue };
            let first = Some(Side {
                implementation: 0,
                build: 0,
            })
            .filter(|&first| first != side);
            for other in [
                first,
                self.plan.baseline.map(|build| Side { build, ..side }),
            ]
            .into_iter()
            .flatten()
            {
                let Some(assessment) =
                    samples(other).and_then(|theirs| compare_samples(ours, theirs, rules))
                else {
                    continue;
                };
                let comparison = assessment.comparison;
                is_compared = true;
                outlook.unclear |= comparison.decision == Decision::Inconclusive;
                outlook.wants_long |= assessment.wants_long_rounds;
                if let Some(gate) = protocol.gate_pct.filter(|_| other.build > 0) {
                    outlook.unclear |= comparison.straddles(gate);
                    outlook.regressed |= comparison.is_regression(gate);
                }
            }
        }
        for timing in self
            .sides
            .iter()
            .filter(|side| side.build == 0)
            .filter_map(|&side| estimate_time(samples(side)?, rules))
        {
            let doubted = timing.rare_costs_suspected && timing.rare_costs.is_none();
            let is_narrow = timing
                .time
                .high
                .is_some_and(|high| high <= timing.time.estimate * (1.0 + LONE_ENOUGH.0));
            outlook.wants_long |= doubted;
            outlook.unclear |= !(is_compared || is_narrow || rounds >= LONE_ENOUGH.1);
        }
        outlook
    }
}
