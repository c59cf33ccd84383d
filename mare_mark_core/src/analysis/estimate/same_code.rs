//! Reaches a verdict on two builds that are known to run the same code.
//!
//! The clock has the last word. The code decides only where the times do not disagree with it.

use super::compare::PairedComparison;
use crate::analysis::results::Basis;
use crate::model::Decision;

/// An estimate past this, and past the threshold, is a large change.
pub(crate) const LARGE_CHANGE_PCT: f64 = 10.0;

/// Makes the verdict `equivalent` unless the times disagree. Returns whether they hint at a change,
/// which more rounds could then confirm.
pub(crate) fn apply_same_code(paired: &mut PairedComparison, threshold_pct: f64) -> bool {
    let comparison = &mut paired.comparison;
    let size_pct = comparison.delta_pct.unwrap_or(0.0).abs();
    let is_large = size_pct > LARGE_CHANGE_PCT.max(threshold_pct);
    let excludes_zero = comparison.low_pct.is_some_and(|low| low > 0.0)
        || comparison.high_pct.is_some_and(|high| high < 0.0);
    let disagrees = matches!(comparison.decision, Decision::Faster | Decision::Slower)
        || (excludes_zero && size_pct > threshold_pct)
        || (is_large && paired.is_every_round_past_threshold);
    if !disagrees {
        (comparison.decision, comparison.basis) = (Decision::Equivalent, Some(Basis::Code));
        comparison.reason = None;
    }
    disagrees || is_large || paired.is_every_round_past_threshold
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::results::Comparison;
    use Decision::{Equivalent, Inconclusive, Slower};

    /// Returns the verdict, whether it rests on the code, and whether more rounds are wanted.
    fn outcome(
        decision: Decision,
        [low, delta, high]: [f64; 3],
        is_every_round_past_threshold: bool,
    ) -> (Decision, bool, bool) {
        let mut paired = PairedComparison {
            log_ratios: Vec::new(),
            comparison: Comparison {
                low_pct: Some(low),
                delta_pct: Some(delta),
                high_pct: Some(high),
                ..Comparison::without_figures(decision, None)
            },
            wants_long_rounds: false,
            is_every_round_past_threshold,
        };
        let hints = apply_same_code(&mut paired, 2.0);
        (
            paired.comparison.decision,
            paired.comparison.basis == Some(Basis::Code),
            hints,
        )
    }

    #[test]
    fn the_code_decides_where_the_times_say_nothing_against_it() {
        assert_eq!(
            outcome(Equivalent, [-1.0, 0.0, 1.0], false),
            (Equivalent, true, false)
        );
        assert_eq!(
            outcome(Inconclusive, [-20.0, 3.0, 30.0], false),
            (Equivalent, true, false)
        );
    }

    #[test]
    fn a_hint_of_a_change_asks_for_more_rounds() {
        assert_eq!(
            outcome(Inconclusive, [-2.0, 4.0, 10.0], true),
            (Equivalent, true, true)
        );
        assert_eq!(
            outcome(Inconclusive, [-20.0, 15.0, 60.0], false),
            (Equivalent, true, true)
        );
    }

    #[test]
    fn the_code_never_overrules_a_measured_change() {
        assert_eq!(
            outcome(Slower, [3.0, 4.0, 5.0], true),
            (Slower, false, true)
        );
        assert_eq!(
            outcome(Inconclusive, [0.5, 3.0, 6.0], false),
            (Inconclusive, false, true)
        );
        assert_eq!(
            outcome(Inconclusive, [-10.0, 90.0, 300.0], true),
            (Inconclusive, false, true)
        );
    }
}
