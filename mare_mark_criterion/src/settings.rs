//! The settings of a benchmark that have an effect here.

use serde::{Deserialize, Serialize};

/// The settings that the code gave. One that is `None` leaves mare_mark's preset as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// The smallest difference that matters, as a fraction.
    pub noise: Option<f64>,
}

impl Settings {
    /// These settings, with those that are not set taken from `outer`.
    pub fn or(self, outer: Self) -> Self {
        Self {
            noise: self.noise.or(outer.noise),
        }
    }
}
