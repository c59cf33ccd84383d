//! The settings that times and verdicts are estimated with.

use crate::model::OutlierPolicy;
use crate::stats::Look;

/// Everything that an estimate depends on, apart from the samples.
#[derive(Clone, Copy)]
pub(crate) struct EstimateSettings {
    /// The smallest difference that matters, in percent.
    pub threshold_pct: f64,
    pub outliers: OutlierPolicy,
    /// Whether the estimate may stop the measurement early, which needs a wider interval.
    pub look: Look,
    /// The seed of the bootstrap, which is used for a record that has no rounds.
    pub seed: u64,
}
