//! Statistics that describe samples. They are pure functions, and any randomness comes from a seed.
//! For the verdicts of a run, see [`analysis`](crate::analysis).

mod bootstrap;
mod error;
mod outlier;
mod paired;
mod sample;
mod sequential;
#[cfg(test)]
mod simulation;
mod summary;

pub use bootstrap::bootstrap_median;
pub use error::StatsError;
pub use outlier::{OutlierView, outliers};
pub use paired::Paired;
pub use sample::{Interval, median, quantile};
pub(crate) use sequential::{Look, across_rounds, decide, is_look, trimmed_mean};
pub use summary::Summary;
