//! Reads the samples so far, and says whether more rounds could change a verdict.
//!
//! It calls the same functions that later compute the verdicts from the record, so the two agree.

use crate::analysis::{
    Comparison, EstimateSettings, LARGE_CHANGE_PCT, apply_same_code, average_sparse_amounts,
    compare_samples, estimate_time, remove_stalls,
};
use crate::model::Decision;
use crate::runner::schedule::batches::Samples;
use crate::runner::schedule::causes::CodeAnswers;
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
    /// How many times as many rounds the easiest open question would probably need. It is `None` if
    /// no verdict is inconclusive and every time is precise enough.
    pub rounds_factor: Option<f64>,
    /// Whether a comparison with the baseline is inconclusive, although its estimate is a large change.
    pub suspects_large_change: bool,
    /// Whether rare slow calls are suspected, which only long rounds can confirm or rule out.
    pub needs_long_rounds: bool,
    /// Whether a benchmark is slower than in the baseline by enough to fail the gate.
    pub fails_gate: bool,
    /// The benchmarks that are faster or slower than in the baseline.
    pub changed: Vec<Participant>,
    /// Whether there are verdicts, and all of them are `equivalent` because the code is the same.
    pub rests_on_code: bool,
    /// Whether some comparison with the baseline rests on the clock.
    pub needs_baseline: bool,
}

impl VerdictStatus {
    fn add_open(&mut self, rounds_factor: f64) {
        self.rounds_factor = Some(rounds_factor.min(self.rounds_factor.unwrap_or(f64::INFINITY)));
    }
}

/// Assesses every benchmark after `rounds` rounds. Each is compared with the case's first
/// implementation and with itself in the baseline, where those are measured.
pub fn verdict_status(
    roster: &Roster<'_>,
    samples: &Samples,
    code: &CodeAnswers,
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
    let samples_of = |it: Participant| {
        let mut own = samples
            .of(it)
            .filter(|_| roster.measured().contains(&it))?
            .to_vec();
        average_sparse_amounts(&mut own);
        Some(own)
    };
    let mut status = VerdictStatus::default();
    let (mut is_any_compared, mut rests_on_clock, mut are_all_precise) = (false, false, true);
    for &participant in roster.measured().iter().filter(|it| it.is_current()) {
        let Some(mut own) = samples_of(participant) else {
            continue;
        };
        let first = Some(Participant::current(0)).filter(|&first| first != participant);
        let baseline = case.plan.baseline.map(|build| participant.in_build(build));
        for other in [first, baseline].into_iter().flatten() {
            let Some(mut assessment) =
                samples_of(other).and_then(|it| compare_samples(&own, &it, settings))
            else {
                continue;
            };
            let is_open = assessment.comparison.decision == Decision::Inconclusive;
            is_any_compared = true;
            if !other.is_current()
                && code.is_same(participant)
                && !apply_same_code(&mut assessment, settings.threshold_pct)
            {
                continue;
            }
            rests_on_clock = true;
            status.needs_baseline |= !other.is_current();
            let comparison = assessment.comparison;
            if is_open {
                status.add_open(rounds_factor(&comparison, settings.threshold_pct));
                let is_large = |pct: f64| pct.abs() > LARGE_CHANGE_PCT.max(settings.threshold_pct);
                status.suspects_large_change |=
                    !other.is_current() && comparison.delta_pct.is_some_and(is_large);
            }
            status.needs_long_rounds |= assessment.wants_long_rounds;
            if !other.is_current()
                && matches!(comparison.decision, Decision::Faster | Decision::Slower)
            {
                status.changed.push(participant);
            }
            if let Some(gate_pct) = case.protocol.gate_pct.filter(|_| !other.is_current()) {
                if comparison.straddles(gate_pct) {
                    status.add_open(rounds_factor(&comparison, gate_pct));
                }
                status.fails_gate |= comparison.is_regression(gate_pct);
            }
        }
        remove_stalls(&mut own);
        if let Some(timing) = estimate_time(&own, settings) {
            let max_high = timing.time().estimate * (1.0 + UNCOMPARED_PRECISION);
            are_all_precise &= timing.time().high.is_some_and(|high| high <= max_high);
            status.needs_long_rounds |= timing.rare_costs_suspected && timing.rare_costs.is_none();
        }
    }
    if !(is_any_compared || are_all_precise || rounds >= MAX_UNCOMPARED_ROUNDS) {
        status.add_open(1.0);
    }
    status.rests_on_code = is_any_compared && !rests_on_clock;
    status
}

/// Estimates how many times as many rounds would make the interval narrow enough to lie on one side of
/// `limit_pct`. The width of an interval falls with the square root of their number.
fn rounds_factor(comparison: &Comparison, limit_pct: f64) -> f64 {
    let (Some(delta), Some(low), Some(high)) = (
        comparison.delta_pct,
        comparison.low_pct,
        comparison.high_pct,
    ) else {
        return 1.0;
    };
    let log = |pct: f64| (pct / 100.0).ln_1p();
    let wanted = log(limit_pct).max(log(delta).abs() - log(limit_pct) / 2.0);
    ((log(high) - log(low)) / 2.0 / wanted).powi(2)
}
