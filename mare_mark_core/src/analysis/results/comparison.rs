//! The result of comparing two times: a verdict, a difference and its interval.

use crate::model::{Allocations, Code, Decision};
use serde::{Deserialize, Serialize};

/// The data that the estimate of a comparison is computed from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// The median of the paired ratios in each round.
    Rounds,
    /// The total time of each long round. This is used when there are rare slow calls, which a
    /// median does not reflect.
    Totals,
    /// The paired ratio of each block, with a bootstrap interval. This is used for a record that
    /// has no rounds.
    Blocks,
    /// Times that were not measured side by side. They never give a verdict.
    Unpaired,
    /// Both builds run the same code, and their times do not disagree. The figures are those of a
    /// short measurement, and the verdict does not rest on them.
    Code,
}

/// A ratio beyond this can only be one to or from zero.
const MAX_RATIO: f64 = 1e12;

/// A function that accounts for part of the difference between two builds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cause {
    /// The function's name. Its time includes that of the functions that were inlined into it.
    pub function: String,
    /// How many more nanoseconds it takes in each call of the benchmark. For a changed function, that
    /// includes the time of the unchanged functions that it calls.
    pub delta_ns: f64,
    /// Whether the function differs between the builds.
    pub code: Code,
    /// The unchanged function in which most of `delta_ns` is spent, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
}

/// The comparison of a benchmark with the case's first implementation, or with the same benchmark
/// in another build.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The name of the other implementation, in a comparison of implementations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
    /// The label of the other build, in a comparison of builds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// The verdict.
    pub decision: Decision,
    /// How much more this benchmark takes, in percent of the other's time or amount.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delta_pct: Option<f64>,
    /// The low end of the 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub low_pct: Option<f64>,
    /// The high end of the 99 % interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub high_pct: Option<f64>,
    /// The data that the estimate is computed from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// Why there is no verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the two builds compute different results from the same input.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub result_changed: bool,
    /// The allocations of this build minus those of the other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocations_delta: Option<Allocations>,
    /// The peak resident bytes of this build minus those of the other, without the pages of mapped
    /// files. It is present only if the change is clear: at least 4 MiB and 10 %, in repeated
    /// readings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_rss_delta_bytes: Option<i64>,
    /// In a comparison of builds, whether the code that the benchmark runs differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// The functions that the benchmark runs and that differ. Those of its timed calls come first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_functions: Vec<String>,
    /// After a verdict of `faster` or `slower`, the functions that account for the difference. The
    /// largest comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
}

impl Comparison {
    /// Creates a comparison that has a decision but no figures.
    pub(crate) fn without_figures(decision: Decision, reason: Option<String>) -> Self {
        Self {
            against: None,
            baseline: None,
            decision,
            delta_pct: None,
            low_pct: None,
            high_pct: None,
            basis: None,
            reason,
            result_changed: false,
            allocations_delta: None,
            peak_rss_delta_bytes: None,
            code: None,
            changed_functions: Vec::new(),
            causes: Vec::new(),
        }
    }

    /// Whether the verdict is `slower`, by `gate_pct` percent or more.
    pub fn is_regression(&self, gate_pct: f64) -> bool {
        self.decision == Decision::Slower && self.delta_pct.is_some_and(|delta| delta >= gate_pct)
    }

    /// Whether the verdict is `slower` and the interval contains `gate_pct`, so that it is not yet
    /// clear whether the gate is exceeded.
    #[cfg(feature = "harness")]
    pub(crate) fn straddles(&self, gate_pct: f64) -> bool {
        let interval = self.low_pct.zip(self.high_pct);
        self.decision == Decision::Slower
            && interval.is_some_and(|(low, high)| (low..high).contains(&gate_pct))
    }

    /// Whether the verdict rests on both builds running the same code. The reports then show no
    /// figures, because those come from a short measurement and may lie past the threshold.
    pub(crate) fn rests_on_code(&self) -> bool {
        self.basis == Some(Basis::Code)
    }

    /// Returns the ratio that a plot shows. It is the measured one, or 1 for the same code.
    pub(crate) fn plotted_ratio(&self) -> Option<f64> {
        if self.rests_on_code() {
            return Some(1.0);
        }
        self.paired_ratio()
    }

    /// Whether the other side measured zero and this one did not. The percentages are then huge, and
    /// say no more than that.
    pub(crate) fn is_from_zero(&self) -> bool {
        self.delta_pct.is_some_and(|pct| pct > MAX_RATIO * 100.0)
    }

    /// Returns the other side's figure, given this side's, so that both agree with the percentage.
    pub(crate) fn figure_of_other(&self, own: f64) -> Option<f64> {
        Some(own / self.paired_ratio()?)
    }

    /// Returns the ratio of the two times, if they were measured side by side and neither is zero.
    pub(crate) fn paired_ratio(&self) -> Option<f64> {
        let ratio = 1.0 + self.delta_pct? / 100.0;
        (self.basis? != Basis::Unpaired && (MAX_RATIO.recip()..MAX_RATIO).contains(&ratio))
            .then_some(ratio)
    }
}
