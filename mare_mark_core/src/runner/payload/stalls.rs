//! Measures the *stalls* of a batch: the time on the clock during which its thread was ready to
//! run, but the system had given the core to another process.
//!
//! Only a payload that works alone has stalls that can be told from its own costs. If it blocks, or
//! if another of its threads runs, then the thread that is timed may have waited for the payload.

use super::meter::Meter;
use super::tracker::{Activity, Host};
use crate::runner::clock::{Clock, nanos};
use std::cell::Cell;
use std::time::Duration;

/// The wait for a core is read when the clock starts or stops, but only if this much time has
/// passed since the last reading. So a usual batch has no system call between its warm-up and its
/// timed calls, and yet every longer stall is seen in the interval in which it happened.
const READING_INTERVAL: Duration = Duration::from_micros(100);
/// The most readings before an interval. A reading is repeated if it was itself stalled.
const MAX_READINGS_IN_A_ROW: u32 = 3;
/// Other threads count as idle if they seem to have used less processor time than this. The times
/// of the process and of the thread are read at slightly different moments.
const MAX_IDLE_CPU_TIME: Duration = Duration::from_micros(50);

/// Other threads take part in the work if they use the timed thread's processor time divided by this.
const MIN_THREAD_WORK_DIVISOR: u32 = 4;

/// What the process did during one batch.
#[derive(Clone, Copy, Default)]
pub(crate) struct BatchActivity {
    /// Whether the stalls that the batch's meters found are all the machine's.
    pub are_stalls_known: bool,
    /// Whether other threads did a good part of the work.
    pub uses_threads: bool,
}

/// Follows one batch, and tells its [`StallMeter`]s how long their intervals were stalled.
pub(crate) struct StallDetector<'c> {
    clock: &'c dyn Clock,
    host: &'c dyn Host,
    activity_before: Activity,
    /// The time just before the last reading, and the total wait for a core that it gave.
    read_at: Cell<Duration>,
    total_wait: Cell<Duration>,
    /// This becomes false if a stall cannot be assigned to an interval.
    is_reliable: Cell<bool>,
}

impl<'c> StallDetector<'c> {
    /// Call this just before a batch. Returns `None` if the system does not tell what is needed.
    pub fn start(clock: &'c dyn Clock, host: &'c dyn Host) -> Option<Self> {
        Some(Self {
            clock,
            host,
            activity_before: host.activity()?,
            read_at: Cell::new(clock.now()),
            total_wait: Cell::new(host.core_wait()?),
            is_reliable: Cell::new(true),
        })
    }

    /// Call this just after the batch.
    pub fn finish(&self) -> Option<BatchActivity> {
        let (before, after) = (self.activity_before, self.host.activity()?);
        let own_cpu_time = after.thread_cpu_time.saturating_sub(before.thread_cpu_time);
        let other_threads_cpu_time = after
            .process_cpu_time
            .saturating_sub(before.process_cpu_time + own_cpu_time);
        let are_others_idle = other_threads_cpu_time < MAX_IDLE_CPU_TIME;
        Some(BatchActivity {
            are_stalls_known: self.is_reliable.get()
                && after.blocking_count == before.blocking_count
                && are_others_idle,
            uses_threads: !are_others_idle
                && other_threads_cpu_time > own_cpu_time / MIN_THREAD_WORK_DIVISOR,
        })
    }

    /// If a reading is due, takes it and returns the wait for a core since the last one.
    fn read_if_due(&self, now: Duration) -> Option<Duration> {
        if now < self.read_at.get() + READING_INTERVAL {
            return None;
        }
        self.read_at.set(now);
        let Some(total) = self.host.core_wait() else {
            self.is_reliable.set(false);
            return None;
        };
        Some(total.saturating_sub(self.total_wait.replace(total)))
    }

    /// Discards the stalls that happened off the clock, and returns the time.
    fn begin_interval(&self) -> Duration {
        let mut now = self.clock.now();
        for _ in 0..MAX_READINGS_IN_A_ROW {
            if self.read_if_due(now).is_none() {
                break;
            }
            now = self.clock.now();
        }
        now
    }

    /// Returns how long the interval that started at `began` was stalled. `reported` is its length
    /// according to the payload's own timer, if it has one.
    fn end_interval(&self, began: Duration, reported: Option<Duration>) -> Duration {
        let now = self.clock.now();
        let length = now.saturating_sub(began);
        let timed = reported.unwrap_or(length);
        // A wait that fits in the untimed part since the last reading may have happened there.
        let untimed = now.saturating_sub(self.read_at.get()).saturating_sub(timed);
        let wait = self.read_if_due(now).filter(|&wait| wait > untimed);
        // A payload's timer may cover only a part of the interval, or read another clock.
        let covers_interval = timed <= length && length < timed + READING_INTERVAL;
        if !covers_interval || wait.is_some_and(|wait| wait >= timed) {
            self.is_reliable.set(false);
        }
        wait.unwrap_or_default()
    }
}

/// A meter that adds up the stalls in the intervals of another meter. It does all its work while
/// that meter is stopped.
pub(crate) struct StallMeter<'m, M> {
    meter: &'m M,
    detector: &'m StallDetector<'m>,
    began: Cell<Duration>,
    stalled: Cell<Duration>,
}

impl<'m, M> StallMeter<'m, M> {
    pub fn new(meter: &'m M, detector: &'m StallDetector<'m>) -> Self {
        Self {
            meter,
            detector,
            began: Cell::default(),
            stalled: Cell::default(),
        }
    }

    pub fn stalled_ns(&self) -> u64 {
        nanos(self.stalled.get())
    }

    fn end_interval(&self, reported: Option<Duration>) {
        let stall = self.detector.end_interval(self.began.get(), reported);
        self.stalled.set(self.stalled.get() + stall);
    }
}

impl<M: Meter> Meter for StallMeter<'_, M> {
    fn start(&self) {
        self.began.set(self.detector.begin_interval());
        self.meter.start();
    }

    fn stop(&self, calls: u64) {
        self.meter.stop(calls);
        self.end_interval(None);
    }

    fn stop_with(&self, calls: u64, elapsed: Duration) {
        self.meter.stop_with(calls, elapsed);
        self.end_interval(Some(elapsed));
    }
}
