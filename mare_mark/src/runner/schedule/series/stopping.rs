//! Reads the samples so far, and says whether more rounds could change a verdict.
//!
//! It calls the same functions that later compute the verdicts from the record, so the two agree.

use crate::analysis::{EstimateSettings, compare_samples, estimate_time, remove_stalls};
use crate::model::Decision;
use crate::runner::schedule::batches::Samples;
use crate::runner::schedule::participants::{Participant, Roster};
use crate::stats::Look;

/// If nothing is compared, measuring stops once the top of each time's interval is within this
/// fraction of its estimate.
const UNCOMPARED_PRECISION: f64 = 0.05;
/// If nothing is compared, measuring also stops after this many rounds.
const MAX_UNCOMPARED_ROUNDS: u32 = 13;

/// The state of the verdicts of a case, taken together.
#[derive(Default)]
pub struct VerdictStatus {
    /// Whether a verdict is inconclusive, or a time is not yet precise enough.
    pub is_undecided: bool,
    /// Whether rare slow calls are suspected, which only long rounds can confirm or rule out.
    pub needs_long_rounds: bool,
    /// Whether a benchmark is slower than in the baseline by enough to fail the gate.
    pub fails_gate: bool,
    /// Whether a benchmark is faster or slower than in the baseline.
    pub has_changed: bool,
}

/// Assesses every benchmark after `rounds` rounds. Each is compared with the case's first
/// implementation and with itself in the baseline, where those are measured.
pub fn verdict_status(
    roster: &Roster<'_>,
    samples: &Samples,
    rounds: u32,
    look: Look,
) -> VerdictStatus {
    let case = roster.case();
    let settings = EstimateSettings {
        threshold_pct: case.limits.threshold_pct,
        outliers: case.protocol.outliers,
        look,
        seed: case.run_seed,
    };
    let samples_of = |it: Participant| samples.of(it).filter(|_| roster.measured().contains(&it));
    let mut status = VerdictStatus::default();
    let (mut is_any_compared, mut are_all_precise) = (false, true);
    for &participant in roster.measured().iter().filter(|it| it.is_current()) {
        let Some(own) = samples.of(participant) else {
            continue;
        };
        let first = Some(Participant::current(0)).filter(|&first| first != participant);
        let baseline = case.plan.baseline.map(|build| participant.in_build(build));
        for other in [first, baseline].into_iter().flatten() {
            let Some(assessment) =
                samples_of(other).and_then(|it| compare_samples(own, it, settings))
            else {
                continue;
            };
            let comparison = assessment.comparison;
            is_any_compared = true;
            status.is_undecided |= comparison.decision == Decision::Inconclusive;
            status.needs_long_rounds |= assessment.wants_long_rounds;
            status.has_changed |= !other.is_current()
                && matches!(comparison.decision, Decision::Faster | Decision::Slower);
            if let Some(gate_pct) = case.protocol.gate_pct.filter(|_| !other.is_current()) {
                status.is_undecided |= comparison.straddles(gate_pct);
                status.fails_gate |= comparison.is_regression(gate_pct);
            }
        }
        let mut own = own.to_vec();
        remove_stalls(&mut own);
        if let Some(timing) = estimate_time(&own, settings) {
            let max_high = timing.time().estimate * (1.0 + UNCOMPARED_PRECISION);
            are_all_precise &= timing.time().high.is_some_and(|high| high <= max_high);
            status.needs_long_rounds |= timing.rare_costs_suspected && timing.rare_costs.is_none();
        }
    }
    status.is_undecided |= !(is_any_compared || are_all_precise || rounds >= MAX_UNCOMPARED_ROUNDS);
    status
}
