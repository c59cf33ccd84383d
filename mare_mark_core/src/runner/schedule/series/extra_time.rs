//! Decides whether a series whose verdicts are still open may go on past its own budget.

use super::stopping::VerdictStatus;
use crate::runner::schedule::budget::Budget;
use std::time::Duration;

/// While a large change is suspected, a case may take this many times its budget to reach this many
/// rounds.
const SUSPECT_BUDGET_FACTOR: u32 = 3;
const MAX_SUSPECT_ROUNDS: u32 = 21;
/// From this many rounds on, the width of an interval tells how many more it needs.
const MIN_PREDICTING_ROUNDS: u32 = 10;

/// Returns whether another round of `round_time` may follow the `rounds` that have finished.
///
/// Past its own budget, a case gets spare time only if that could decide something. Otherwise the
/// time is better left to later cases.
pub fn has_time_for_round(
    status: &VerdictStatus,
    rounds: u32,
    round_time: Duration,
    budget: &Budget<'_>,
) -> bool {
    // A large change must not go unreported only because its rounds are slow.
    let is_suspect = status.suspects_large_change && rounds < MAX_SUSPECT_ROUNDS;
    let factor = if is_suspect { SUSPECT_BUDGET_FACTOR } else { 1 };
    if budget.spent() + round_time <= budget.total().saturating_mul(factor) {
        return true;
    }
    // An interval from few rounds narrows much faster than later, and its width is itself uncertain.
    // So the estimate is trusted only from some rounds on, and is then halved.
    let is_trusted = rounds >= MIN_PREDICTING_ROUNDS && !status.needs_long_rounds;
    let rounds_factor = status.rounds_factor.filter(|_| is_trusted);
    let more_rounds = rounds_factor.map_or(0.0, |it| f64::from(rounds) * (it / 2.0 - 1.0));
    budget.has_room_for(round_time.saturating_mul((more_rounds as u32).max(1)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::clock::Clock;
    use std::cell::Cell;

    impl Clock for Cell<Duration> {
        fn now(&self) -> Duration {
            self.get()
        }
    }

    /// Counts the rounds that fit in a budget of one second, if no case has left any time.
    fn rounds(round_ms: u64, suspects_large_change: bool) -> u32 {
        let (clock, round_time) = (Cell::new(Duration::ZERO), Duration::from_millis(round_ms));
        let budget = Budget::start(&clock, Duration::from_secs(1));
        let status = VerdictStatus {
            rounds_factor: Some(4.0),
            suspects_large_change,
            ..VerdictStatus::default()
        };
        let mut rounds = 0;
        while has_time_for_round(&status, rounds, round_time, &budget) {
            clock.update(|now| now + round_time);
            rounds += 1;
        }
        rounds
    }

    #[test]
    fn a_suspected_large_change_gets_more_rounds_within_two_limits() {
        assert_eq!([rounds(250, false), rounds(250, true)], [4, 12]);
        assert_eq!([rounds(100, false), rounds(100, true)], [10, 21]);
    }
}
