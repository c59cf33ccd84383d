//! What the regression gate concludes about one benchmark.

use super::comparison::{Basis, Comparison};
use crate::model::Decision;

/// What the gate concludes from a comparison with the baseline build.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum GateOutcome {
    /// A slowdown that would fail the gate is ruled out.
    Cleared,
    /// The benchmark is slower by enough to fail the gate.
    Regression,
    /// A slowdown that would fail the gate is neither shown nor ruled out.
    Undecided,
    /// The benchmark could not be compared with the baseline.
    Incomparable,
}

impl GateOutcome {
    /// Judges `comparison` by a gate of `gate_pct` percent, in a case whose smallest difference
    /// that matters is `threshold_pct` percent.
    pub fn of(comparison: &Comparison, gate_pct: f64, threshold_pct: f64) -> Self {
        // The threshold is above the gate only if the case itself asks for that. A slowdown within
        // it is never `slower`, so it cannot fail the gate.
        let limit_pct = gate_pct.max(threshold_pct);
        let is_below_limit = comparison.high_pct.is_some_and(|high| high <= limit_pct);
        match comparison.decision {
            _ if comparison.is_regression(gate_pct) => Self::Regression,
            Decision::Incomparable => Self::Incomparable,
            // The reason is a doubt that the interval does not show, such as rare slow calls.
            Decision::Inconclusive if comparison.reason.is_some() => Self::Undecided,
            _ if is_below_limit || comparison.basis == Some(Basis::Code) => Self::Cleared,
            _ => Self::Undecided,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::GateOutcome::{Cleared, Regression, Undecided};
    use super::*;
    use Decision::{Equivalent, Faster, Inconclusive, Slower};

    fn comparison(decision: Decision, [low, delta, high]: [f64; 3]) -> Comparison {
        Comparison {
            low_pct: Some(low),
            delta_pct: Some(delta),
            high_pct: Some(high),
            ..Comparison::without_figures(decision, None)
        }
    }

    #[test]
    fn a_benchmark_is_cleared_only_if_its_interval_ends_below_the_gate() {
        for (decision, figures, expected) in [
            (Faster, [-9.0, -8.0, -7.0], Cleared),
            (Equivalent, [-1.0, 0.0, 1.0], Cleared),
            (Inconclusive, [-30.0, 0.0, 4.9], Cleared),
            (Slower, [2.0, 3.0, 4.0], Cleared),
            (Inconclusive, [-3.0, 1.0, 5.1], Undecided),
            (Inconclusive, [-3.0, 20.0, 50.0], Undecided),
            (Slower, [2.0, 4.0, 6.0], Undecided),
            (Slower, [4.0, 6.0, 8.0], Regression),
        ] {
            let found = GateOutcome::of(&comparison(decision, figures), 5.0, 2.0);
            assert_eq!(found, expected, "{decision} {figures:?}");
        }
    }

    #[test]
    fn a_missing_or_doubtful_interval_clears_nothing() {
        let outcome = |comparison: &Comparison| GateOutcome::of(comparison, 5.0, 2.0);
        let bare = |decision| Comparison::without_figures(decision, None);
        assert_eq!(outcome(&bare(Inconclusive)), Undecided);
        assert_eq!(
            outcome(&bare(Decision::Incomparable)),
            GateOutcome::Incomparable
        );
        let mut doubtful = comparison(Inconclusive, [-1.0, 0.0, 1.0]);
        doubtful.reason = Some("rare slow calls are not ruled out".to_owned());
        assert_eq!(outcome(&doubtful), Undecided);
    }

    #[test]
    fn a_larger_threshold_of_the_case_replaces_the_gate() {
        let outcome =
            |decision, figures| GateOutcome::of(&comparison(decision, figures), 5.0, 10.0);
        assert_eq!(outcome(Equivalent, [4.0, 6.0, 8.0]), Cleared);
        assert_eq!(outcome(Inconclusive, [6.0, 9.0, 12.0]), Undecided);
    }
}
