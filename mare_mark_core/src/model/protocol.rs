//! The settings that say how a run measures: presets, policies and limits.

use super::decision::OutlierPolicy;
use super::problem::Problems;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The longest budget or timeout, in seconds. It is one year.
const MAX_SECONDS: f64 = 31_536_000.0;
/// The most rounds that one benchmark runs, whatever its budget.
pub(crate) const MAX_ROUNDS: u32 = 2_000;

/// A set of defaults for the budget, the minimum number of rounds and the threshold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preset {
    /// 0.2 s per benchmark, at least 1 round, a threshold of 5 %.
    Quick,
    /// 1 s per benchmark, at least 3 rounds, a threshold of 2 %.
    #[default]
    Development,
    /// 5 s per benchmark, at least 8 rounds, a threshold of 2 %.
    Gate,
}

impl Preset {
    /// Returns the budget in seconds, the minimum number of rounds and the threshold in percent.
    const fn defaults(self) -> (f64, u32, f64) {
        match self {
            Self::Quick => (0.2, 1, 5.0),
            Self::Development => (1.0, 3, 2.0),
            Self::Gate => (5.0, 8, 2.0),
        }
    }
}

/// Which datasets are measured, and how often.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExperimentDesign {
    /// Every block of every round runs on the first dataset.
    FixedDataset,
    /// Every block runs on a dataset of its own.
    MultipleDatasets,
    /// Every round draws a new pool of datasets, and its calls cycle through them.
    #[default]
    Hierarchical,
}

/// When results are checked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ValidationCoverage {
    /// On every dataset, before it is timed.
    #[default]
    EveryDataset,
    /// Only on the datasets that count towards a verdict.
    ConfirmatoryOnly,
    /// On every dataset, and again after every block.
    EveryMeasurement,
}

/// The order of the batches in a block.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OrderPolicy {
    /// A seeded order, which is balanced for each participant's position and for which one runs
    /// before it.
    #[default]
    BalancedBlocks,
    /// The declared order, every time.
    FixedOrder,
}

/// How the number of calls in a batch is chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BatchPolicy {
    /// Implementations of similar cost make the same number of calls.
    #[default]
    SimilarCost,
    /// Each implementation has its own number of calls.
    PerImplementation,
    /// Every implementation makes as many calls as the slowest.
    SharedSize,
}

/// How the workers of a round take turns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Schedule {
    /// All workers are alive together, and alternate after every short batch. This gives the most
    /// precise comparisons.
    #[default]
    Interleaved,
    /// One worker is alive at a time, and each benchmark runs for a while without interruption.
    /// This is safe for any benchmark, but needs more time to reach a verdict.
    Exclusive,
    /// The two builds of a benchmark run at once on one core, and the times for which each had the core
    /// are compared. This decides long calls sooner. It needs Linux, and a case with one implementation
    /// that works on one thread and never blocks. Any other case has its schedule chosen automatically.
    Concurrent,
}

/// Limits that a protocol or a case asks for in place of the preset's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Overrides {
    /// Wall-clock seconds per benchmark, setup included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget_secs: Option<f64>,
    /// Seconds that one step of a worker may take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_secs: Option<f64>,
    /// The smallest difference that matters, in percent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold_pct: Option<f64>,
}

impl Overrides {
    /// Returns a message for each value that is out of range.
    pub(crate) fn range_errors(&self) -> Vec<String> {
        let mut errors = Vec::new();
        for (name, seconds) in [("budget", self.budget_secs), ("timeout", self.timeout_secs)] {
            if let Some(value) = seconds.filter(|&value| !(value > 0.0 && value <= MAX_SECONDS)) {
                errors.push(format!(
                    "the {name} must be more than 0 seconds and at most a year, not {value}"
                ));
            }
        }
        if let Some(value) = self.threshold_pct.filter(|&pct| !is_percentage(pct)) {
            errors.push(format!(
                "the threshold must be a percentage of 0 or more, not {value}"
            ));
        }
        errors
    }
}

/// Returns whether `value` is finite and not negative.
fn is_percentage(value: f64) -> bool {
    value >= 0.0 && value.is_finite()
}

/// The limits that apply to one case, once the preset and all overrides are combined.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Wall-clock seconds per benchmark, setup included.
    pub budget_secs: f64,
    /// Seconds that one step of a worker may take.
    pub timeout_secs: f64,
    /// The smallest difference that matters, in percent.
    pub threshold_pct: f64,
    /// How many confirmatory rounds run even when the budget is spent.
    pub fewest_rounds: u32,
}

impl Limits {
    /// Returns the budget per benchmark.
    pub(crate) fn budget(&self) -> Duration {
        Duration::try_from_secs_f64(self.budget_secs).unwrap_or_default()
    }

    /// Returns the time that one step of a worker may take.
    pub(crate) fn timeout(&self) -> Duration {
        Duration::try_from_secs_f64(self.timeout_secs).unwrap_or_default()
    }
}

/// A description of how to measure, which [`validate_protocol`] must accept before it can run.
///
/// ```
/// use mare_mark::{OrderPolicy, Preset, RunProtocol, validate_protocol};
///
/// let protocol = RunProtocol::new(Preset::Quick).threshold(1.0).order(OrderPolicy::FixedOrder);
/// assert!(validate_protocol(protocol).is_ok());
/// assert_eq!(validate_protocol(protocol.budget(0.0).threshold(f64::NAN)).unwrap_err().len(), 2);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunProtocol {
    /// The preset that supplies the default limits.
    pub preset: Preset,
    /// Limits that replace those of the preset and of a case.
    pub overrides: Overrides,
    /// The minimum number of rounds, in place of the preset's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fewest_rounds: Option<u32>,
    /// Which datasets are measured.
    pub design: ExperimentDesign,
    /// When results are checked.
    pub coverage: ValidationCoverage,
    /// The order of the batches within a block.
    pub order: OrderPolicy,
    /// How batches are sized.
    pub batch: BatchPolicy,
    /// How workers take turns. If it is `None`, each case is interleaved as long as that gives the
    /// same times as running alone, and is exclusive otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Schedule>,
    /// Which observations the results leave out as outliers.
    pub outliers: OutlierPolicy,
    /// The regression gate, in percent. A slowdown beyond it is measured again in fresh rounds, and
    /// counts as a regression if those confirm it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate_pct: Option<f64>,
}

impl RunProtocol {
    /// Creates a protocol from a preset, with every policy at its default.
    pub fn new(preset: Preset) -> Self {
        Self {
            preset,
            ..Self::default()
        }
    }

    /// Sets the wall-clock seconds per benchmark.
    #[must_use]
    pub fn budget(mut self, seconds: f64) -> Self {
        self.overrides.budget_secs = Some(seconds);
        self
    }

    /// Sets the seconds that one step of a worker process may take.
    #[must_use]
    pub fn timeout(mut self, seconds: f64) -> Self {
        self.overrides.timeout_secs = Some(seconds);
        self
    }

    /// Sets the smallest difference that matters, in percent.
    #[must_use]
    pub fn threshold(mut self, percent: f64) -> Self {
        self.overrides.threshold_pct = Some(percent);
        self
    }

    /// Sets how many confirmatory rounds run even when the budget is spent.
    #[must_use]
    pub fn fewest_rounds(self, rounds: u32) -> Self {
        Self {
            fewest_rounds: Some(rounds),
            ..self
        }
    }

    /// Sets which datasets are measured.
    #[must_use]
    pub fn design(self, design: ExperimentDesign) -> Self {
        Self { design, ..self }
    }

    /// Sets when results are checked.
    #[must_use]
    pub fn coverage(self, coverage: ValidationCoverage) -> Self {
        Self { coverage, ..self }
    }

    /// Sets the order within a block.
    #[must_use]
    pub fn order(self, order: OrderPolicy) -> Self {
        Self { order, ..self }
    }

    /// Sets how batches are sized.
    #[must_use]
    pub fn batch(self, batch: BatchPolicy) -> Self {
        Self { batch, ..self }
    }

    /// Sets how workers take turns, in place of the automatic choice.
    #[must_use]
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self {
            schedule: Some(schedule),
            ..self
        }
    }

    /// Sets which observations the results leave out as outliers.
    #[must_use]
    pub fn outliers(self, outliers: OutlierPolicy) -> Self {
        Self { outliers, ..self }
    }

    /// Returns the limits for a case whose own overrides are `case`.
    ///
    /// The protocol's overrides take precedence over the case's, except that the larger of the two
    /// thresholds is used.
    pub fn limits(&self, case: &Overrides) -> Limits {
        let (budget, rounds, threshold) = self.preset.defaults();
        let overrides = &self.overrides;
        // The gate lowers the threshold, because a slowdown of 1 % could never trigger a gate if it
        // counted as equivalent under a threshold of 2 %.
        let cap_at_gate = |pct: f64| self.gate_pct.map_or(pct, |gate| pct.min(gate));
        let threshold_pct = match (overrides.threshold_pct.map(cap_at_gate), case.threshold_pct) {
            (Some(asked), Some(case)) => asked.max(case),
            (asked, case) => asked.or(case).unwrap_or(cap_at_gate(threshold)),
        };
        Limits {
            budget_secs: overrides.budget_secs.or(case.budget_secs).unwrap_or(budget),
            timeout_secs: overrides
                .timeout_secs
                .or(case.timeout_secs)
                .unwrap_or(300.0),
            threshold_pct,
            fewest_rounds: self.fewest_rounds.unwrap_or(rounds),
        }
    }
}

/// A protocol that [`validate_protocol`] accepted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ValidatedProtocol(RunProtocol);

impl ValidatedProtocol {
    /// Returns the protocol that was accepted.
    pub fn get(&self) -> &RunProtocol {
        &self.0
    }
}

/// Checks that every value of a protocol is in range.
///
/// # Errors
///
/// Returns one problem for each value that is out of range.
pub fn validate_protocol(protocol: RunProtocol) -> Result<ValidatedProtocol, Problems> {
    let mut problems = Problems::default();
    for error in protocol.overrides.range_errors() {
        problems.add(None, error);
    }
    if let Some(rounds) = protocol
        .fewest_rounds
        .filter(|rounds| !(1..=MAX_ROUNDS).contains(rounds))
    {
        problems.add(
            None,
            format!("the fewest rounds must be from 1 to {MAX_ROUNDS}, not {rounds}"),
        );
    }
    if let Some(gate) = protocol.gate_pct.filter(|&pct| !is_percentage(pct)) {
        problems.add(
            None,
            format!(
                "the limit of --fail-on-regression must be a percentage of 0 or more, not {gate}"
            ),
        );
    }
    problems.into_result(ValidatedProtocol(protocol))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_protocol_overrides_a_case_except_for_a_larger_threshold() {
        let case = Overrides {
            budget_secs: Some(9.0),
            timeout_secs: Some(7.0),
            threshold_pct: Some(1.0),
        };
        let limits = |protocol: RunProtocol| {
            let limits = protocol.limits(&case);
            (
                limits.budget_secs,
                limits.timeout_secs,
                limits.threshold_pct,
            )
        };
        assert_eq!(limits(RunProtocol::default()), (9.0, 7.0, 1.0));
        assert_eq!(
            limits(
                RunProtocol::default()
                    .budget(2.0)
                    .timeout(3.0)
                    .threshold(0.5)
            ),
            (2.0, 3.0, 1.0)
        );
        assert_eq!(
            limits(RunProtocol::default().threshold(4.0)),
            (9.0, 7.0, 4.0)
        );
    }

    #[test]
    fn presets_differ_in_budget_rounds_and_threshold() {
        let found = [Preset::Quick, Preset::Development, Preset::Gate].map(|preset| {
            let limits = RunProtocol::new(preset).limits(&Overrides::default());
            (
                limits.budget_secs,
                limits.fewest_rounds,
                limits.threshold_pct,
            )
        });
        assert_eq!(found, [(0.2, 1, 5.0), (1.0, 3, 2.0), (5.0, 8, 2.0)]);
    }

    #[test]
    fn a_gate_below_the_threshold_lowers_it() {
        let protocol = RunProtocol {
            gate_pct: Some(1.0),
            ..RunProtocol::default()
        };
        assert_eq!(protocol.limits(&Overrides::default()).threshold_pct, 1.0);
    }
}
