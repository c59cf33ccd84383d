//! Runs a batch under the meter that a request asks for: total time, allocations, latencies or stacks.
//!
//! It also measures the overhead of the timed loop and of the clock.

use crate::model::{CompactSort, OutcomeKind};
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{
    AllocationMeter, Batch, Fault, Host, LapMeter, Meter, Routine, StallDetector, StallMeter,
    Stopwatch, Synchronized, empty_loop,
};
use crate::runner::wire::{BatchRequest, BatchTime, Overhead, Reply, Request};

/// The settings that all the batches of one routine share.
pub(crate) struct BatchContext<'c> {
    pub clock: &'c dyn Clock,
    pub host: &'c dyn Host,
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
        let detector = match self.threads_for(request) {
            1 => StallDetector::start(self.clock, self.host),
            _ => None,
        };
        let started = self.clock.now();
        let stall_ns = if let Some(detector) = &detector {
            let warmup = StallMeter::new(&warmup, detector);
            let measured = StallMeter::new(&measured, detector);
            self.run(routine, request, &warmup, &measured);
            Some((measured.stalled_ns(), warmup.stalled_ns()))
        } else {
            self.run(routine, request, &warmup, &measured);
            None
        };
        let wall_ns = nanos(self.clock.now().saturating_sub(started));
        let activity = detector.and_then(|it| it.finish()).unwrap_or_default();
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
            stall_ns: stall_ns.filter(|_| activity.are_stalls_known),
            uses_threads: activity.uses_threads,
            amount: None,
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
        Request::Sample(batch) => match context.host.sampler() {
            Ok(sampler) => {
                context.run(routine, batch, &(), &*sampler);
                Reply::Sampled(sampler.finish())
            }
            Err(error) => {
                let cause = format!("it cannot set a timer: {error}");
                Reply::Failed(Box::new(Fault::new(OutcomeKind::Aborted, cause)))
            }
        },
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
    // An iteration takes a third of a nanosecond or more, so the loop lasts for several coarse steps.
    let step_ns = clock.coarse_step().map(nanos);
    let iterations = (20 * step_ns.unwrap_or(0)).max(30_000);
    let loop_ns = median_ns_per_call(&|| empty_loop(iterations, &stopwatch));
    let clock_ns = median_ns_per_call(&|| {
        let meter: &dyn Meter = std::hint::black_box(&stopwatch);
        for _ in 0..200 {
            meter.start();
            meter.stop(1);
        }
    });
    Overhead {
        loop_ns,
        clock_ns,
        clock_step_ns: step_ns.map(|ns| ns as f64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::payload::{Activity, Position};
    use std::cell::Cell;
    use std::time::Duration;

    /// Something that happens during a batch. The numbers are microseconds.
    #[derive(Clone, Copy)]
    enum Step {
        Start,
        Stop,
        /// The payload reports a time that it measured itself.
        StopWith(u64),
        Work(u64),
        /// Another process has the core.
        Stall(u64),
        Sleep(u64),
        /// Another thread of the payload has the core.
        OtherThread(u64),
    }
    use Step::*;

    /// A scripted clock and host.
    #[derive(Default)]
    struct Machine {
        now: Cell<Duration>,
        core_wait: Cell<Duration>,
        activity: Cell<Activity>,
        readings: Cell<u32>,
        /// A stall that follows the next reading of `core_wait`.
        stall_after_reading: Cell<u64>,
    }

    impl Machine {
        fn take_step(&self, step: Step, meter: &dyn Meter) {
            let mut activity = self.activity.get();
            let time = match step {
                Start => return meter.start(),
                Stop => return meter.stop(1),
                StopWith(us) => return meter.stop_with(1, Duration::from_micros(us)),
                Work(us) | Stall(us) | Sleep(us) | OtherThread(us) => Duration::from_micros(us),
            };
            self.now.set(self.now.get() + time);
            if matches!(step, Stall(_) | OtherThread(_)) {
                self.core_wait.set(self.core_wait.get() + time);
            }
            if matches!(step, Work(_) | OtherThread(_)) {
                activity.process_cpu_time += time;
            }
            if matches!(step, Work(_)) {
                activity.thread_cpu_time += time;
            }
            activity.blocking_count += u64::from(matches!(step, Sleep(_)));
            self.activity.set(activity);
        }

        fn time(&self, warmup: &[Step], timed: &[Step]) -> BatchTime {
            let context = BatchContext {
                clock: self,
                host: self,
                pool_size: 1,
                threads: 1,
                synchronize: None,
            };
            let request = BatchRequest {
                warmup: 1,
                iterations: 1,
                ..BatchRequest::default()
            };
            context.time(&mut Script(self, vec![timed, warmup]), &request)
        }

        /// Times a batch, and returns the stalls of its timed calls and of its warm-up.
        fn stalls_us(&self, warmup: &[Step], timed: &[Step]) -> Option<(u64, u64)> {
            let time = self.time(warmup, timed);
            time.stall_ns.map(|ns| (ns.0 / 1_000, ns.1 / 1_000))
        }
    }

    impl Clock for Machine {
        fn now(&self) -> Duration {
            self.now.get()
        }
    }

    impl Host for Machine {
        fn publish_position(&self, _: Position) {}

        fn take_panic_site(&self) -> Option<String> {
            None
        }

        fn open_files(&self) -> Option<u32> {
            None
        }

        fn core_wait(&self) -> Option<Duration> {
            let wait = self.core_wait.get();
            self.readings.set(self.readings.get() + 1);
            self.take_step(Stall(self.stall_after_reading.take()), &());
            Some(wait)
        }

        fn activity(&self) -> Option<Activity> {
            Some(self.activity.get())
        }
    }

    /// A routine that takes the last of its remaining lists of steps each time that it runs.
    struct Script<'s>(&'s Machine, Vec<&'s [Step]>);

    impl Routine for Script<'_> {
        fn prepare(&mut self, _: &dyn Meter) -> Option<u64> {
            None
        }

        fn run(&mut self, _: Batch, meter: &dyn Meter) {
            for &step in self.1.pop().unwrap() {
                self.0.take_step(step, meter);
            }
        }

        fn release(&mut self) {}
    }

    const WARMUP: &[Step] = &[Start, Work(15), Stop];

    #[test]
    fn a_short_batch_reads_the_wait_only_before_its_warm_up() {
        let machine = Machine::default();
        let stalls = machine.stalls_us(WARMUP, &[Start, Work(60), Stop]);
        assert_eq!((stalls, machine.readings.get()), (Some((0, 0)), 1));
    }

    #[test]
    fn a_stall_counts_only_for_the_interval_that_it_happened_in() {
        let stalled = |us| [Start, Work(30), Stall(us), Stop];
        let timed = [&stalled(3_000)[..], &[Stall(700)], &stalled(4_000)].concat();
        let stalls = Machine::default().stalls_us(&stalled(2_000), &timed);
        assert_eq!(stalls, Some((7_000, 2_000)));

        let after_short_stall = [Stall(50), Start, Work(60), Stop];
        let stalls = Machine::default().stalls_us(WARMUP, &after_short_stall);
        assert_eq!(stalls, Some((0, 0)));
    }

    #[test]
    fn a_stall_just_after_a_reading_is_not_taken_out_of_the_next_interval() {
        let machine = Machine::default();
        machine.stall_after_reading.set(3_000);
        let stalls = machine.stalls_us(&[Start, Work(9_000), Stall(500), Stop], WARMUP);
        assert_eq!(stalls, Some((0, 500)));
    }

    #[test]
    fn a_slow_call_is_no_stall() {
        let stalls = Machine::default().stalls_us(WARMUP, &[Start, Work(5_000), Stop]);
        assert_eq!(stalls, Some((0, 0)));
    }

    #[test]
    fn stalls_are_unknown_if_the_payload_blocks_or_uses_threads() {
        for step in [Sleep(1), OtherThread(200)] {
            let timed = [Start, Work(60), Stall(3_000), step, Stop];
            assert_eq!(Machine::default().stalls_us(WARMUP, &timed), None);
        }
    }

    #[test]
    fn a_payload_uses_threads_only_if_they_do_a_good_part_of_its_work() {
        for (other_us, uses_threads) in [(100, false), (1_000, true)] {
            let timed = [Start, Work(2_000), OtherThread(other_us), Stop];
            let time = Machine::default().time(WARMUP, &timed);
            assert_eq!(time.uses_threads, uses_threads);
        }
    }

    #[test]
    fn a_payloads_own_timer_has_stalls_only_if_it_covers_the_interval() {
        for (reported, stalls) in [(3_499, Some((3_000, 0))), (500, None), (9_000, None)] {
            let timed = [Start, Work(500), Stall(3_000), StopWith(reported)];
            assert_eq!(Machine::default().stalls_us(WARMUP, &timed), stalls);
        }
    }

    #[test]
    fn laps_keep_three_digits_and_the_exact_maximum() {
        assert_eq!(
            super::histogram(vec![0, 999, 12_345, 12_399, 987_654]),
            [(0, 1), (999, 1), (12_300, 2), (987_654, 1)]
        );
    }
}
