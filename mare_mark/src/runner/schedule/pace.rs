//! Sizing each side's batch and chunk.

use super::crew::Crew;
use super::trial::{Halt, Side, Trial};
use crate::model::{BatchPolicy, Calibration, CompactSort, Event};
use crate::runner::wire::{BatchRequest, BatchTime, Overhead, Reply, Request};
use std::time::Duration;

/// Short enough that both sides of a pair see the same machine, and long enough to hide the clock. On a shared machine
/// whose speed changed from one millisecond to the next, 300 µs gave intervals about three times as wide.
const BATCH_NS: f64 = 60_000.0;
/// A side that is alone has no partner to stay close to, and longer batches are more like a plain loop. In batches of
/// one call, a scheduler kept a spawned thread on its parent's core, and it read a third of its time in a loop.
const LONE_BATCH_NS: f64 = 500_000.0;
/// Threads must outlast their own start, and the scheduler's turns where there are more of them than cores.
const THREADED_BATCH_NS: f64 = 4_000_000.0;
/// How many times a batch's target it may spend on setup that is off the clock.
const SETUP_FACTOR: f64 = 16.0;
/// Ends calibration for a function that reports no time at all.
pub(super) const MAX_ITERATIONS: u64 = 1 << 22;
/// A window this many times the clock's own cost has nothing to gain from more calls.
const CLOCK_FACTOR: f64 = 400.0;
/// The most time that a chunk's inputs and outputs may take to make. Memory takes time to fill, so this bounds it too.
const CHUNK_WALL_NS: f64 = 1_000_000.0;
/// Sides within this factor of each other are of similar cost.
const SIMILAR: f64 = 2.0;

/// How one side's batches run.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    pub side: Side,
    pub iterations: u64,
    pub warmup: u64,
    pub chunk: Option<u64>,
    /// Nanoseconds per call, on the clock and in all.
    pub ns: f64,
    pub wall_ns: f64,
    /// Whether one call outlasts the budget, so that none is spent on warming up.
    pub outlasts: bool,
    retries: u32,
    /// Its time between the others over its time alone, where no affordable warm-up made them agree.
    pub penalty: Option<f64>,
}

impl Pace {
    pub fn calls(&self, start: usize) -> BatchRequest {
        BatchRequest {
            start,
            warmup: self.warmup,
            iterations: self.iterations,
            chunk: self.chunk,
            ..BatchRequest::default()
        }
    }

    /// About how long a batch and its warm-up take.
    pub fn batch_wall(&self) -> Duration {
        Duration::from_nanos((self.wall_ns * (self.iterations + self.warmup) as f64) as u64)
    }

    /// About `calls`, as whole passes over the pool, or else whole chunks, where there are enough for one.
    fn in_whole_passes(&self, calls: u64, pool: u64) -> u64 {
        let unit = [pool, self.chunk.unwrap_or(1)]
            .into_iter()
            .filter(|&unit| unit <= calls)
            .max()
            .unwrap_or(1);
        (calls + unit / 2) / unit * unit
    }

    pub fn is_similar(&self, other: &Self) -> bool {
        self.ns.max(other.ns) <= SIMILAR * self.ns.min(other.ns)
    }
}

fn per_call(timed: BatchTime, calls: BatchRequest) -> f64 {
    timed.ns as f64 / calls.iterations as f64
}

impl<'l> Trial<'_, '_, 'l> {
    fn target_ns(&self) -> f64 {
        if self.plan.threads.is_some() {
            THREADED_BATCH_NS
        } else if self.sides.len() == 1 {
            LONE_BATCH_NS
        } else {
            BATCH_NS
        }
    }

    /// Times the empty loop and the clock.
    pub fn floor(&mut self, crew: &mut Crew<'l>) -> Result<Overhead, Halt> {
        self.ask(&mut crew.posts[0], &Request::Floor, |reply| match reply {
            Reply::Floor(floor) => Some(floor),
            _ => None,
        })
    }

    /// Finds and records the pace of every side. Those that `outlast` the budget are not run for it.
    pub fn find_paces(&mut self, crew: &mut Crew<'l>, outlast: &[Side]) -> Result<Vec<Pace>, Halt> {
        let floor = self.floor(crew)?;
        let mut paces: Vec<Pace> = Vec::new();
        for side in self.sides.clone() {
            let (ns, chunk) = (
                crew.first_call_ns(side).unwrap_or(0) as f64,
                crew.prepared(side).max_live_inputs.map(|_| 1),
            );
            let outlasts = outlast.contains(&side);
            let mut pace = Pace {
                side,
                iterations: 1,
                warmup: 0,
                chunk,
                ns,
                wall_ns: ns,
                outlasts,
                retries: 0,
                penalty: None,
            };
            if !outlasts {
                self.calibrate(crew, &mut pace)?;
                let twin = paces
                    .last()
                    .filter(|twin| twin.side.implementation == side.implementation);
                self.size_chunk(crew, &mut pace, twin, floor)?;
            }
            paces.push(pace);
        }
        share_counts(
            &mut paces,
            self.run.protocol.batch,
            crew.draw.datasets.into(),
        );
        // Candidates run the same code on the same data, and a heat is too short to pay for this.
        if !self.plan.tuned {
            self.lengthen_warmups(crew, &mut paces)?;
            keep_up_with_warmups(
                &mut paces,
                self.run.protocol.batch,
                crew.draw.datasets.into(),
            );
        }

        for pace in paces.iter().filter(|pace| pace.side.build == 0) {
            self.run.emit(Event::Calibration(Calibration {
                case: self.plan.id.clone(),
                implementation: self.name(pace.side).to_owned(),
                scale: Some(self.scale_text().to_owned()),
                dataset_id: crew.draw.first,
                batch_iterations: pace.iterations,
                elapsed_us: pace.ns * pace.iterations as f64 / 1e3,
                target_elapsed_us: self.target_ns() / 1e3,
                retries: pace.retries,
                warmup_iterations: pace.warmup,
                chunk: pace.chunk,
                floor_ns: Some(floor.loop_ns),
                clock_ns: Some(floor.clock_ns),
                interleaving_penalty: pace.penalty,
                setup_ns: crew.prepared(pace.side).setup_ns,
            }))?;
        }
        Ok(paces)
    }

    /// Grows the batch until it reaches its target, or its setup grows too long.
    fn calibrate(&mut self, crew: &mut Crew<'l>, pace: &mut Pace) -> Result<(), Halt> {
        let (target, slow) = (
            self.target_ns(),
            self.limits.budget().as_nanos() as u64 / 20,
        );
        // What a batch costs however few its calls is no reason to keep them few.
        let mut fixed_ns = None;
        let mut steps = 0;
        loop {
            let calls = pace.calls(0);
            let mut timed = self.time(crew, pace.side, calls)?;
            if timed.wall_ns < slow && timed.wall_ns as f64 > target / 2.0 {
                // An interruption or a rare slow call must not end calibration early.
                timed = std::cmp::min_by_key(timed, self.time(crew, pace.side, calls)?, |timed| {
                    timed.wall_ns
                });
            }
            let count = pace.iterations as f64;
            (pace.ns, pace.wall_ns) = (
                per_call(timed, calls),
                (timed.wall_ns as f64 / count).max(0.01),
            );
            let fixed = *fixed_ns.get_or_insert(if pace.iterations == 1 {
                timed.wall_ns
            } else {
                0
            });
            let by_time = target / (timed.ns as f64).max(1.0);
            let by_setup =
                SETUP_FACTOR * target / (timed.wall_ns.saturating_sub(fixed) as f64).max(1.0);
            // Where one call takes long in all, only a cautious step shows whether the second would too.
            let stride = if fixed as f64 > target && pace.iterations < 4 {
                2.0
            } else {
                32.0
            };
            let growth = by_time.min(by_setup).min(stride);
            let next = ((count * growth).round() as u64).clamp(1, MAX_ITERATIONS);
            (pace.retries, steps) = (pace.retries + 1, steps + 1);
            let settled = growth < 1.5 || next == pace.iterations || steps >= 16;
            pace.iterations = next;
            if settled {
                return Ok(());
            }
        }
    }

    /// Chooses how many calls hold their inputs and outputs at once: as many as hide the clock, unless fewer are
    /// clearly faster, as they are when that many no longer fit a cache or make the allocator return memory.
    fn size_chunk(
        &mut self,
        crew: &mut Crew<'l>,
        pace: &mut Pace,
        twin: Option<&Pace>,
        floor: Overhead,
    ) -> Result<(), Halt> {
        let Some(max_live_inputs) = crew.prepared(pace.side).max_live_inputs else {
            return Ok(());
        };
        let useful = CLOCK_FACTOR * floor.clock_ns / (pace.ns - floor.clock_ns).max(0.1);
        let most = max_live_inputs
            .min(useful.min(CHUNK_WALL_NS / pace.wall_ns) as u64)
            .min(pace.iterations)
            .max(1);
        let mut best = (1 << most.ilog2(), f64::INFINITY);
        if let Some(chunk) = twin
            .and_then(|twin| twin.chunk)
            .filter(|&chunk| chunk <= max_live_inputs.min(4 * most))
        {
            // The two builds are to be asked the same question.
            best.0 = chunk;
        } else if most > 1 {
            let chunks: Vec<u64> = std::iter::successors(Some(best.0), |&chunk| {
                (chunk > 1).then(|| (chunk / 4).max(1))
            })
            .collect();
            let mut least = vec![f64::INFINITY; chunks.len()];
            for turn in 0..3 * chunks.len() {
                let (at, iterations) = (turn % chunks.len(), pace.iterations.div_ceil(2));
                let calls = BatchRequest {
                    chunk: Some(chunks[at]),
                    warmup: chunks[at],
                    iterations,
                    ..BatchRequest::default()
                };
                least[at] = least[at].min(per_call(self.time(crew, pace.side, calls)?, calls));
            }
            best = chunks.into_iter().zip(least).fold(best, |best, other| {
                if other.1 * 1.1 < best.1 { other } else { best }
            });
        }
        if pace.chunk.replace(best.0) != Some(best.0) {
            self.calibrate(crew, pace)?;
        }
        Ok(())
    }
}

/// Gives sides the counts that the policy shares.
fn share_counts(paces: &mut [Pace], policy: BatchPolicy, pool: u64) {
    let mut by_count: Vec<usize> = (0..paces.len()).collect();
    by_count.compact_sort_by_key(|&at| paces[at].iterations);
    let mut leaders: Vec<Pace> = Vec::new();
    for at in by_count {
        let pace = &mut paces[at];
        let leader = leaders.iter().find(|leader| match policy {
            BatchPolicy::SharedSize => true,
            BatchPolicy::SimilarCost => {
                leader.is_similar(pace) && pace.iterations <= 4 * leader.iterations
            }
            BatchPolicy::PerImplementation => {
                leader.side.implementation == pace.side.implementation && leader.is_similar(pace)
            }
        });
        if let Some(leader) = leader {
            pace.iterations = leader.iterations;
        } else {
            pace.iterations = pace.in_whole_passes(pace.iterations, pool);
            leaders.push(*pace);
        }
        pace.warmup = pace.iterations / 4;
    }
}

/// Lengthens batches to a quarter of their warm-up. That adds little to a block, and one call timed after a long
/// warm-up is needlessly noisy. Sides that share a count go on sharing it.
fn keep_up_with_warmups(paces: &mut [Pace], policy: BatchPolicy, pool: u64) {
    let before = paces.to_vec();
    for pace in paces {
        let shares = |other: &&Pace| {
            other.iterations == pace.iterations
                && (policy == BatchPolicy::SharedSize || other.is_similar(pace))
        };
        if let Some(least) = before
            .iter()
            .filter(shares)
            .min_by_key(|other| other.warmup)
        {
            pace.iterations = pace
                .iterations
                .max(least.in_whole_passes(least.warmup / 4, pool));
        }
    }
}
