//! Pure, seeded statistics that describe samples. For the verdicts of a run, see [`analysis`](crate::analysis).

mod bootstrap;
mod outlier;
mod paired;
mod sample;
mod sequential;
#[cfg(test)]
mod simulation;
mod summary;

pub use bootstrap::bootstrap_median;
pub use outlier::{OutlierView, outliers};
pub use paired::Paired;
pub use sample::{Interval, StatsError, median, quantile};
pub(crate) use sequential::{Look, across_rounds, decide, is_look, trimmed_mean};
pub use summary::Summary;
