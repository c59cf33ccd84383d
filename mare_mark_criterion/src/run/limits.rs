//! The limits that Criterion's options `--measurement-time`, `--warm-up-time` and `--sample-size`
//! put on one run.
//!
//! The setters of the same names have no effect. Their values were chosen for Criterion, which
//! takes much longer than they say, and would end most comparisons before a verdict.

use mare_mark::model::CasePlan;
use std::time::Duration;

/// Criterion's default measurement time. It is used if only the warm-up time is given.
const DEFAULT_MEASUREMENT_TIME: Duration = Duration::from_secs(5);

/// The limits from the command line. One that is `None` leaves mare_mark's preset as it is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Limits {
    pub warm_up: Option<Duration>,
    pub measurement: Option<Duration>,
    /// The most rounds to run.
    pub samples: Option<u32>,
}

impl Limits {
    pub fn apply_to(self, case: &mut CasePlan) {
        case.overrides.budget_secs = self.max_time().map(|time| time.as_secs_f64());
        case.most_rounds = self.samples;
    }

    /// The most time that a benchmark may take: the measurement time plus the warm-up time.
    fn max_time(self) -> Option<Duration> {
        let measurement = self
            .measurement
            .or(self.warm_up.map(|_| DEFAULT_MEASUREMENT_TIME))?;
        Some(measurement.saturating_add(self.warm_up.unwrap_or_default()))
    }
}
