//! Runs a batch under the meter that a request asks for: total time, allocations or latencies.
//!
//! It also measures the overhead of the timed loop and of the clock.

use crate::model::CompactSort;
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{
    AllocationMeter, Batch, LapMeter, Meter, Routine, Stopwatch, Synchronized, empty_loop,
};
use crate::runner::wire::{BatchRequest, BatchTime, Overhead, Reply, Request};

/// The settings that all the batches of one routine share.
pub(crate) struct BatchContext<'c> {
    pub clock: &'c dyn Clock,
    /// The number of datasets in the pool.
    pub pool_size: usize,
    pub threads: u32,
    /// The hook to call just before the clock starts and just before it stops.
    pub synchronize: Option<&'c dyn Fn()>,
}

impl BatchContext<'_> {
    fn threads_for(&self, request: &BatchRequest) -> u32 {
        if request.solo { 1 } else { self.threads }
    }

    /// Makes the warm-up calls under `warmup_meter`, and then the measured calls under `meter`.
    fn run(
        &self,
        routine: &mut dyn Routine,
        request: &BatchRequest,
        warmup_meter: &dyn Meter,
        meter: &dyn Meter,
    ) {
        // The warm-up starts so far back in the pool that it ends just before `request.start`.
        let warmup_offset = if request.pinned {
            0
        } else {
            self.pool_size - (request.warmup % self.pool_size as u64) as usize
        };
        for (start, calls, meter) in [
            (request.start + warmup_offset, request.warmup, warmup_meter),
            (request.start, request.iterations, meter),
        ] {
            let batch = Batch {
                start: start % self.pool_size,
                pinned: request.pinned,
                calls,
                chunk: request.chunk.unwrap_or(u64::MAX).max(1),
                threads: self.threads_for(request),
            };
            match self.synchronize {
                _ if calls == 0 => {}
                Some(hook) => routine.run(batch, &Synchronized { meter, hook }),
                None => routine.run(batch, meter),
            }
        }
    }

    /// Times the warm-up and the measured calls of a batch.
    fn time(&self, routine: &mut dyn Routine, request: &BatchRequest) -> BatchTime {
        let (warmup, measured) = (Stopwatch::new(self.clock), Stopwatch::new(self.clock));
        let started = self.clock.now();
        self.run(routine, request, &warmup, &measured);
        let wall_ns = nanos(self.clock.now().saturating_sub(started));
        // With several threads, one makes the requested calls while the others make as many as fit
        // in that time. The time is scaled to what the requested calls take on the average thread.
        let threads = u128::from(self.threads_for(request));
        let time_for = |requested_calls: u64, stopwatch: &Stopwatch<'_>| {
            let (ns, total_calls) = stopwatch.take();
            let ns = u128::from(ns) * u128::from(requested_calls) * threads
                / u128::from(total_calls.max(1));
            u64::try_from(ns).unwrap_or(u64::MAX)
        };
        BatchTime {
            ns: time_for(request.iterations, &measured),
            warmup_ns: time_for(request.warmup, &warmup),
            wall_ns,
        }
    }
}

/// Answers a request that runs a batch of `routine`. Returns `None` for any other request.
pub(crate) fn run_batch_request(
    request: &Request,
    routine: &mut dyn Routine,
    context: &BatchContext<'_>,
) -> Option<Reply> {
    Some(match request {
        Request::Time(batch) => Reply::Timed(context.time(routine, batch)),
        Request::Count(batch) => Reply::Counted(AllocationMeter::if_installed().map(|meter| {
            context.run(routine, batch, &(), &meter);
            meter.per_call()
        })),
        Request::Laps(batch) => {
            let meter = LapMeter::new(context.clock, batch.iterations as usize);
            context.run(routine, batch, &(), &meter);
            Reply::Laps(histogram(meter.into_laps()))
        }
        _ => return None,
    })
}

/// Returns pairs of a time in nanoseconds and the number of laps that took it, sorted by time.
///
/// Times are rounded down to three significant digits, so that the record stays small. The longest
/// time is kept exact.
fn histogram(laps: Vec<u64>) -> Vec<(u64, u64)> {
    let longest = laps.iter().copied().max();
    let mut bins: Vec<(u64, u64)> = Vec::new();
    for ns in laps {
        let unit = if Some(ns) == longest {
            1
        } else {
            10u64.pow(ns.max(1).ilog10().saturating_sub(2))
        };
        let rounded = ns / unit * unit;
        match bins.binary_search_by_key(&rounded, |&(time, _)| time) {
            Ok(index) => bins[index].1 += 1,
            Err(index) => bins.insert(index, (rounded, 1)),
        }
    }
    bins
}

/// Measures the cost of one iteration of an empty timed loop, and the time that starting and
/// stopping the clock adds to a window. Each is the median of five measurements.
pub(crate) fn measure_overhead(clock: &dyn Clock) -> Overhead {
    let stopwatch = Stopwatch::new(clock);
    let median_ns_per_call = |work: &dyn Fn()| {
        let mut times = [0.0; 5];
        for time in &mut times {
            work();
            let (ns, calls) = stopwatch.take();
            *time = ns as f64 / calls as f64;
        }
        times.compact_sort_by(f64::total_cmp);
        times[2]
    };
    let loop_ns = median_ns_per_call(&|| empty_loop(30_000, &stopwatch));
    let clock_ns = median_ns_per_call(&|| {
        let meter: &dyn Meter = std::hint::black_box(&stopwatch);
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
