//! Running a batch under a stopwatch, an allocation count or a lap timer.

use crate::model::CompactSort;
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{
    AllocationMeter, Batch, LapMeter, Meter, Routine, Stopwatch, Synchronized, empty_loop,
};
use crate::runner::wire::{BatchRequest, BatchTime, Overhead, Reply, Request};
use std::collections::BTreeMap;

/// What a routine's batches run with.
pub(crate) struct BatchContext<'s> {
    pub clock: &'s dyn Clock,
    /// How many datasets the pool has.
    pub pool_size: usize,
    pub threads: u32,
    pub synchronize: Option<&'s dyn Fn()>,
}

impl BatchContext<'_> {
    fn threads(&self, calls: &BatchRequest) -> u32 {
        if calls.solo { 1 } else { self.threads }
    }

    /// Makes the warm-up calls on one meter, then the iterations on another.
    fn run(
        &self,
        routine: &mut dyn Routine,
        calls: &BatchRequest,
        warmup: &dyn Meter,
        timed: &dyn Meter,
    ) {
        let lead = if calls.pinned {
            0
        } else {
            self.pool_size - (calls.warmup % self.pool_size as u64) as usize
        };
        for (start, count, meter) in [
            (calls.start + lead, calls.warmup, warmup),
            (calls.start, calls.iterations, timed),
        ] {
            let chunk = calls.chunk.unwrap_or(u64::MAX).max(1);
            let batch = Batch {
                start: start % self.pool_size,
                pinned: calls.pinned,
                calls: count,
                chunk,
                threads: self.threads(calls),
            };
            match self.synchronize {
                _ if count == 0 => {}
                Some(hook) => routine.run(batch, &Synchronized { meter, hook }),
                None => routine.run(batch, meter),
            }
        }
    }
}

/// Answers a request to time or count the calls of a routine, which may borrow from anywhere; `None` for any other.
pub(crate) fn run_batch_request(
    request: &Request,
    routine: &mut dyn Routine,
    setting: &BatchContext<'_>,
) -> Option<Reply> {
    let clock = setting.clock;
    Some(match request {
        Request::Time(calls) => {
            let (warmup, timed, started) =
                (Stopwatch::new(clock), Stopwatch::new(clock), clock.now());
            setting.run(routine, calls, &warmup, &timed);
            let wall_ns = nanos(clock.now().saturating_sub(started));
            // Threads make as many calls as fit while one of them makes those asked for.
            let paced = |(ns, made): (u64, u64), asked: u64| {
                let ns = u128::from(ns) * u128::from(asked) * u128::from(setting.threads(calls))
                    / u128::from(made.max(1));
                u64::try_from(ns).unwrap_or(u64::MAX)
            };
            Reply::Timed(BatchTime {
                ns: paced(timed.take(), calls.iterations),
                warmup_ns: paced(warmup.take(), calls.warmup),
                wall_ns,
            })
        }
        Request::Count(calls) => Reply::Counted(AllocationMeter::if_installed().map(|meter| {
            setting.run(routine, calls, &(), &meter);
            meter.per_call()
        })),
        Request::Laps(calls) => {
            let meter = LapMeter::new(clock, calls.iterations as usize);
            setting.run(routine, calls, &(), &meter);
            Reply::Laps(histogram(meter.into_laps()))
        }
        _ => return None,
    })
}

/// How many laps took each time, rounded down to three digits so that the record stays small. The longest is exact.
fn histogram(laps: Vec<u64>) -> Vec<(u64, u64)> {
    let longest = laps.iter().copied().max();
    let mut counts = BTreeMap::new();
    for ns in laps {
        let unit = if Some(ns) == longest {
            1
        } else {
            10u64.pow(ns.max(1).ilog10().saturating_sub(2))
        };
        *counts.entry(ns / unit * unit).or_default() += 1;
    }
    counts.into_iter().collect()
}

/// What a turn of the timed loop costs with nothing in it, and what a reading of the clock adds to a window.
pub(crate) fn measure_overhead(clock: &dyn Clock) -> Overhead {
    let watch = Stopwatch::new(clock);
    let typical = |work: &dyn Fn()| {
        let mut times = [0; 5].map(|_| {
            work();
            let (ns, count) = watch.take();
            ns as f64 / count as f64
        });
        times.compact_sort_by(f64::total_cmp);
        times[2]
    };
    let loop_ns = typical(&|| empty_loop(30_000, &watch));
    let clock_ns = typical(&|| {
        let meter: &dyn Meter = std::hint::black_box(&watch);
        for _ in 0..200 {
            meter.start();
            meter.stop(1);
        }
    });
    Overhead { loop_ns, clock_ns }
}

#[cfg(test)]
mod tests {
    #[test]
    fn laps_keep_three_digits_and_the_exact_maximum() {
        assert_eq!(
            super::histogram(vec![0, 999, 12_345, 12_399, 987_654]),
            [(0, 1), (999, 1), (12_300, 2), (987_654, 1)]
        );
    }
}
