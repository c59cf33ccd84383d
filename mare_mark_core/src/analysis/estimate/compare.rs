//! Compares the samples of two participants, block by block, and gives a verdict.
//!
//! The two batches of a block ran one just after the other, so their ratio is free of the machine's
//! drift. The verdict normally comes from the median ratio of each round. A median misses rare slow
//! calls, so the total times of the long rounds are compared too, and can override it.

use super::log_estimate::{LogEstimate, log_ns};
use super::outlier_filter::OutlierFilter;
use super::rounds::{MIN_LONG_ROUND_CALLS, call_count, log_mean_time, split_into_rounds};
use super::settings::EstimateSettings;
use super::stalls::remove_stalls_in_pairs;
use crate::analysis::results::{Basis, Comparison, Sample};
use crate::model::Decision;
use crate::stats;

/// The most, as a logarithm, by which the ratio of totals may differ from the median ratio without
/// raising a doubt. A shared machine moves a ratio of totals by several percent, so a smaller gap
/// counts only once it is proven.
const MAX_NOISE_GAP: f64 = 0.10;
/// How many blocks each of the two orders needs for a median of its own. With fewer, a single
/// disturbed batch can move the median.
const MIN_BLOCKS_PER_ORDER: usize = 3;

/// The result of comparing two participants.
pub(crate) struct PairedComparison {
    pub comparison: Comparison,
    /// Whether rare slow calls might change the verdict. Only more long rounds can settle that.
    pub wants_long_rounds: bool,
    /// Whether every round found a difference past the threshold, in the same direction.
    pub is_every_round_past_threshold: bool,
    /// The logarithm of the ratio in each round that the verdict is computed from.
    pub log_ratios: Vec<f64>,
}

/// Compares `subject` with `reference`. Both are in block order. Returns `None` if no block has a
/// sample of both.
pub(crate) fn compare_samples(
    subject: &[Sample],
    reference: &[Sample],
    settings: EstimateSettings,
) -> Option<PairedComparison> {
    let (mut subject, mut reference) = pair_by_block(subject, reference);
    remove_stalls_in_pairs(&mut subject, &mut reference);
    let filters = [
        OutlierFilter::new(&subject, settings.outliers),
        OutlierFilter::new(&reference, settings.outliers),
    ];
    if subject.first()?.round.is_none() {
        let ratios = BlockRatios::new(&subject, &reference, &filters);
        let estimate = LogEstimate::from_blocks(&ratios.all, settings.seed)?;
        return Some(PairedComparison {
            comparison: to_comparison(estimate, Basis::Blocks, settings),
            wants_long_rounds: false,
            is_every_round_past_threshold: false,
            log_ratios: Vec::new(),
        });
    }

    // These are logarithms of ratios. Each round has a median ratio. Each long round also has a
    // ratio of totals, and the gap between the two.
    let (mut medians, mut totals, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    let mut later_rounds = reference.as_slice();
    for ours in split_into_rounds(&subject) {
        let theirs;
        (theirs, later_rounds) = later_rounds.split_at(ours.len());
        let Some(median) = BlockRatios::new(ours, theirs, &filters).median() else {
            continue;
        };
        medians.push(median);
        if call_count(ours).min(call_count(theirs)) >= MIN_LONG_ROUND_CALLS {
            let total = log_mean_time(ours) - log_mean_time(theirs);
            totals.push(total);
            gaps.push(total - median);
        }
    }
    let estimate = LogEstimate::from_rounds(&medians, settings.look)?;
    let by_medians = to_comparison(estimate, Basis::Rounds, settings);
    let (comparison, wants_long_rounds) =
        check_against_totals(by_medians, &totals, &gaps, settings);
    let log_threshold = (settings.threshold_pct / 100.0).ln_1p();
    let is_past = |median: &f64| median * medians[0].signum() > log_threshold;
    Some(PairedComparison {
        wants_long_rounds,
        is_every_round_past_threshold: medians.iter().all(is_past),
        log_ratios: match comparison.basis {
            Some(Basis::Totals) => totals,
            _ => medians,
        },
        comparison,
    })
}

/// Checks the verdict of the medians against the long rounds. `totals` has the log ratio of the
/// total times of each long round, and `gaps` has its difference from that round's median.
///
/// Returns the verdict, and whether more long rounds are wanted.
fn check_against_totals(
    mut by_medians: Comparison,
    totals: &[f64],
    gaps: &[f64],
    settings: EstimateSettings,
) -> (Comparison, bool) {
    let estimate = LogEstimate::from_rounds(totals, settings.look);
    let (Some(gap), Some(estimate)) = (stats::median(gaps), estimate) else {
        return (by_medians, false);
    };
    let by_totals = to_comparison(estimate, Basis::Totals, settings);
    let log_threshold = (settings.threshold_pct / 100.0).ln_1p();
    let is_gap_proven = stats::across_rounds(gaps, settings.look)
        .is_some_and(|interval| interval.low > 0.0 || interval.high < 0.0);
    if is_gap_proven && gap.abs() > log_threshold {
        let is_open = by_totals.decision == Decision::Inconclusive;
        return (by_totals, is_open);
    }

    let is_in_doubt = gap.abs() > log_threshold.max(MAX_NOISE_GAP);
    if is_in_doubt && by_medians.decision == Decision::Equivalent {
        by_medians.decision = Decision::Inconclusive;
        by_medians.reason = Some(format!(
            "the medians agree, but the means differ by {:+.0}%, so a few calls may be far slower",
            gap.exp_m1() * 100.0
        ));
    }
    // More rounds are worth their time only if the totals could overturn the verdict.
    let totals_pct = by_totals.delta_pct.unwrap_or(0.0);
    let totals_agree = match by_medians.decision {
        Decision::Slower => totals_pct > settings.threshold_pct,
        Decision::Faster => totals_pct < -settings.threshold_pct,
        _ => false,
    };
    (by_medians, is_in_doubt && !totals_agree)
}

/// Returns the samples of the blocks that both participants have, as two lists of equal length.
fn pair_by_block(subject: &[Sample], reference: &[Sample]) -> (Vec<Sample>, Vec<Sample>) {
    let mut ours = Vec::with_capacity(subject.len());
    let mut theirs = Vec::with_capacity(subject.len());
    for sample in subject.iter().filter(|sample| sample.block.is_some()) {
        if let Ok(index) = reference.binary_search_by_key(&sample.block, |other| other.block) {
            ours.push(*sample);
            theirs.push(reference[index]);
        }
    }
    (ours, theirs)
}

/// The logarithm of the subject's time over the reference's, for each of some blocks.
struct BlockRatios {
    all: Vec<f64>,
    /// The ratios of the blocks in which the subject ran before the reference.
    subject_first: Vec<f64>,
    /// The ratios of the other blocks.
    subject_second: Vec<f64>,
}

impl BlockRatios {
    /// Divides paired samples. A block is left out if either participant's filter rejects it.
    fn new(subject: &[Sample], reference: &[Sample], filters: &[OutlierFilter; 2]) -> Self {
        let mut ratios = Self {
            all: Vec::with_capacity(subject.len()),
            subject_first: Vec::with_capacity(subject.len()),
            subject_second: Vec::with_capacity(subject.len()),
        };
        for (ours, theirs) in subject.iter().zip(reference) {
            if filters[0].keeps(ours) && filters[1].keeps(theirs) {
                let ratio = log_ns(ours.ns) - log_ns(theirs.ns);
                ratios.all.push(ratio);
                if ours.position < theirs.position {
                    ratios.subject_first.push(ratio);
                } else {
                    ratios.subject_second.push(ratio);
                }
            }
        }
        ratios
    }

    /// Returns the midpoint of the medians of the two orders, or the median of all blocks if either
    /// order has too few.
    ///
    /// The participant that runs second can be a tenth faster, because the first has just trained
    /// the branch predictor. That splits the ratios into two clusters, and a single median of both
    /// could fall anywhere between them.
    fn median(&self) -> Option<f64> {
        if self.subject_first.len().min(self.subject_second.len()) < MIN_BLOCKS_PER_ORDER {
            return stats::median(&self.all);
        }
        Some(stats::median(&self.subject_first)?.midpoint(stats::median(&self.subject_second)?))
    }
}

/// Turns the estimate of a log ratio into a verdict and a difference in percent.
#[inline(never)]
fn to_comparison(estimate: LogEstimate, basis: Basis, settings: EstimateSettings) -> Comparison {
    let (decision, reason) = match &estimate.interval {
        Some(interval) => (stats::decide(interval, settings.threshold_pct), None),
        None => {
            let reason = "a single sample cannot show how much the times vary".to_owned();
            (Decision::Inconclusive, Some(reason))
        }
    };
    let (delta_pct, low_pct, high_pct) = estimate.convert(|log| log.exp_m1() * 100.0);
    Comparison {
        delta_pct: Some(delta_pct),
        low_pct,
        high_pct,
        basis: Some(basis),
        ..Comparison::without_figures(decision, reason)
    }
}
