//! Detects a worker that hangs, by noticing that its progress counter has stopped changing.

use std::time::{Duration, Instant};

const CHECKS_PER_TIMEOUT: u32 = 16;
const MIN_INTERVAL: Duration = Duration::from_millis(1);
const MAX_INTERVAL: Duration = Duration::from_secs(1);

/// Checks one worker's progress counter at regular intervals while a reply is awaited.
///
/// Each check that finds no progress counts as one interval, however late it is. So the time that a
/// run spends suspended, by Ctrl-Z for example, is not mistaken for a hang.
pub(super) struct Watchdog {
    timeout: Duration,
    interval: Duration,
    next_check: Instant,
    /// The counter's value at the last check of the current request.
    last_count: Option<u32>,
    /// How long the counter has been seen not to change.
    stalled: Duration,
}

impl Watchdog {
    pub fn new(now: Instant) -> Self {
        Self {
            timeout: Duration::MAX,
            interval: Duration::ZERO,
            next_check: now,
            last_count: None,
            stalled: Duration::ZERO,
        }
    }

    /// Starts watching a new request, in which the worker may stall for up to `timeout` at a time.
    pub fn restart(&mut self, timeout: Duration, now: Instant) {
        self.timeout = timeout;
        self.last_count = None;
        self.stalled = Duration::ZERO;
        self.interval = (timeout / CHECKS_PER_TIMEOUT).clamp(MIN_INTERVAL, MAX_INTERVAL);
        self.next_check = now + self.interval;
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// When [`has_expired`](Self::has_expired) should next be called.
    pub fn next_check(&self) -> Instant {
        self.next_check
    }

    /// Whether the worker has stalled for the whole timeout. `count` is its progress counter.
    pub fn has_expired(&mut self, count: u32, now: Instant) -> bool {
        if now >= self.next_check {
            if self.last_count.replace(count) == Some(count) {
                self.stalled += self.interval;
            } else {
                self.stalled = Duration::ZERO;
            }
            self.next_check = now + self.interval;
        }
        self.stalled >= self.timeout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(16);

    fn started() -> Watchdog {
        let mut watchdog = Watchdog::new(Instant::now());
        watchdog.restart(TIMEOUT, Instant::now());
        watchdog
    }

    /// Makes up to 100 checks, each `delay` late, and returns the number of the first that expires.
    fn expiring_check(delay: Duration, count_at: fn(u32) -> u32) -> Option<u32> {
        let mut watchdog = started();
        (1..=100)
            .find(|&check| watchdog.has_expired(count_at(check), watchdog.next_check() + delay))
    }

    #[test]
    fn only_a_whole_timeout_without_progress_is_a_hang() {
        assert_eq!(expiring_check(Duration::ZERO, |_| 0), Some(17));
        assert_eq!(expiring_check(Duration::ZERO, |n| n.min(10)), Some(26));
        assert_eq!(expiring_check(Duration::ZERO, |n| n / 16), None);
    }

    #[test]
    fn time_spent_suspended_is_not_counted() {
        assert_eq!(expiring_check(100 * TIMEOUT, |_| 0), Some(17));
    }

    #[test]
    fn a_call_between_checks_is_not_counted() {
        let mut watchdog = started();
        let early = watchdog.next_check() - MIN_INTERVAL;
        assert!((0..100).all(|_| !watchdog.has_expired(0, early)));
    }
}
