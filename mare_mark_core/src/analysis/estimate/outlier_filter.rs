//! Applies the run's outlier policy to the samples of one participant.

use crate::analysis::results::Sample;
use crate::model::OutlierPolicy;
use crate::stats::{self, OutlierView};

/// Says which samples take part in an estimate. It holds no fences if all of them do.
pub(super) struct OutlierFilter(Option<OutlierView>);

impl OutlierFilter {
    /// Computes the fences of `policy` from all of a participant's samples.
    pub fn new(samples: &[Sample], policy: OutlierPolicy) -> Self {
        if policy == OutlierPolicy::ReportOnly {
            return Self(None);
        }
        Self(stats::outliers(&Sample::times(samples), policy).ok())
    }

    pub fn keeps(&self, sample: &Sample) -> bool {
        self.0.as_ref().is_none_or(|view| view.keeps(sample.ns))
    }
}
