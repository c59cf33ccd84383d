//! The settings of Criterion that have an effect here. They become upper limits and a threshold.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Criterion's default measurement time. It is used if only the warm-up time is set.
const DEFAULT_MEASUREMENT_TIME: Duration = Duration::from_secs(5);

/// The settings that the code or the command line gave. One that is `None` leaves mare_mark's
/// preset as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub warm_up: Option<Duration>,
    pub measurement: Option<Duration>,
    /// The most rounds to run.
    pub samples: Option<usize>,
    /// The smallest difference that matters, as a fraction.
    pub noise: Option<f64>,
}

impl Settings {
    /// These settings, with those that are not set taken from `outer`.
    pub fn or(self, outer: Self) -> Self {
        Self {
            warm_up: self.warm_up.or(outer.warm_up),
            measurement: self.measurement.or(outer.measurement),
            samples: self.samples.or(outer.samples),
            noise: self.noise.or(outer.noise),
        }
    }

    /// The most seconds that a benchmark may take: the measurement time plus the warm-up time.
    pub fn max_seconds(self) -> Option<f64> {
        let measurement = self
            .measurement
            .or(self.warm_up.map(|_| DEFAULT_MEASUREMENT_TIME))?;
        Some(
            measurement
                .saturating_add(self.warm_up.unwrap_or_default())
                .as_secs_f64(),
        )
    }
}
