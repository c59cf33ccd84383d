//! From the batches of a side, or of two, to a time or a verdict.
//!
//! The schedule asks the same functions when to stop, so a record gives back the verdict that ended its run.

use super::{Basis, Comparison, Time};
use crate::model::{Decision, Observation, OutlierPolicy};
use crate::stats::{self, Interval, Look};

/// A round with this many calls on a side would have shown a cost that comes once in 5,000.
pub(crate) const MIN_LONG_ROUND_CALLS: u64 = 10_000;
/// A shared machine adds up to about 15 % to any total. Past this, in logs, the calls themselves are doing it.
const RARE_COST: f64 = 0.22;
/// It moves a ratio of totals by several percent too, so only a larger gap from the median is a doubt without proof.
const DOUBTFUL_GAP: f64 = 0.10;
/// Stands in for a time of zero, which has no logarithm.
const MIN_NS: f64 = 1e-6;
/// The median of fewer blocks than this gives way to one wild batch.
const MIN_PER_ORDER: usize = 3;
const BOOTSTRAP_RESAMPLES: usize = 2_000;

/// One usable batch.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Nanoseconds per call.
    pub ns: f64,
    /// Its block.
    pub block: Option<u64>,
    /// Its round.
    pub round: Option<u32>,
    /// Its place in the block.
    pub position: Option<u32>,
    calls: u64,
    warmup_calls: u64,
    warmup_ns: u64,
}

impl From<&Observation> for Sample {
    fn from(observation: &Observation) -> Self {
        Self {
            ns: observation.ns_per_call(),
            block: observation.block_id,
            round: observation.round,
            position: observation.position,
            calls: observation.iterations.unwrap_or(1).max(1),
            warmup_calls: observation.warmup_iterations,
            warmup_ns: observation.warmup_ns,
        }
    }
}

impl Sample {
    fn log(&self) -> f64 {
        self.ns.max(MIN_NS).ln()
    }
}

/// How samples become figures.
#[derive(Debug, Clone, Copy)]
pub(crate) struct EstimateSettings {
    pub threshold_pct: f64,
    pub outliers: OutlierPolicy,
    pub look: Look,
    pub seed: u64,
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    stats::median(&values.collect::<Vec<_>>())
}

fn rounds(samples: &[Sample]) -> impl Iterator<Item = &[Sample]> {
    samples.chunk_by(|a, b| a.round == b.round)
}

fn calls(round: &[Sample]) -> u64 {
    round.iter().fold(0, |sum, sample| {
        sum.saturating_add(sample.calls)
            .saturating_add(sample.warmup_calls)
    })
}

/// The log of a round's total time per call, warm-up included.
///
/// A warm-up starts cold, which is the schedule's doing. What the typical one loses to that is left out, so that only
/// costs which come now and then set the total apart from the median.
fn log_total(round: &[Sample]) -> f64 {
    let typical = median(round.iter().map(|sample| sample.ns)).unwrap_or(0.0);
    let cold = median(
        round
            .iter()
            .map(|s| s.warmup_ns as f64 - s.warmup_calls as f64 * typical),
    )
    .unwrap_or(0.0);
    let total: f64 = round
        .iter()
        .map(|s| s.ns * s.calls as f64 + s.warmup_ns as f64 - cold.max(0.0))
        .sum();
    (total / calls(round) as f64).max(MIN_NS).ln()
}

/// Whether the outlier policy keeps a sample of this side.
fn keeper(samples: &[Sample], policy: OutlierPolicy) -> impl Fn(&Sample) -> bool {
    let view = (policy != OutlierPolicy::ReportOnly)
        .then(|| {
            stats::outliers(
                &samples.iter().map(|sample| sample.ns).collect::<Vec<_>>(),
                policy,
            )
            .ok()
        })
        .flatten();
    move |sample| view.as_ref().is_none_or(|view| view.keeps(sample.ns))
}

/// An estimate in logs, with its interval where there is evidence for one.
#[derive(Debug, Clone, Copy)]
struct Estimate {
    value: f64,
    interval: Option<Interval>,
}

impl Estimate {
    fn across_rounds(values: &[f64], look: Look) -> Option<Self> {
        Some(Self {
            value: stats::trimmed_mean(values)?,
            interval: stats::across_rounds(values, look),
        })
    }

    /// The same, going no further than a round did. A few rounds on a drifting machine give an interval many times
    /// wider than all that they saw, which is right for a verdict and no description of a time.
    fn within_rounds(values: &[f64], look: Look) -> Option<Self> {
        let Self { value, interval } = Self::across_rounds(values, look)?;
        let (least, most) = (
            values.iter().copied().fold(value, f64::min),
            values.iter().copied().fold(value, f64::max),
        );
        Some(Self {
            value,
            interval: interval.map(|interval| interval.map(|log| log.clamp(least, most))),
        })
    }

    fn across_blocks(values: &[f64], seed: u64) -> Option<Self> {
        let interval = (values.len() > 1)
            .then(|| stats::bootstrap_median(values, 0.99, BOOTSTRAP_RESAMPLES, seed).ok());
        Some(Self {
            value: stats::median(values)?,
            interval: interval.flatten(),
        })
    }

    /// The estimate and the interval's ends, out of logs. Two wild rounds can put an end beyond any `f64`.
    fn map(self, from_log: impl Fn(f64) -> f64) -> (f64, Option<f64>, Option<f64>) {
        // The last digits are the rounding of the logarithm, which would make a lone 12.5 into 12.499999999999995.
        let tidy = |value: f64| format!("{value:.11e}").parse().unwrap_or(value);
        let convert = |log: f64| tidy(from_log(log.clamp(-60.0, 60.0)));
        (
            convert(self.value),
            self.interval.map(|i| convert(i.low)),
            self.interval.map(|i| convert(i.high)),
        )
    }
}

/// What one side's samples come to.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Timing {
    pub time: Time,
    pub rounds: u32,
    pub longest_run: u64,
    /// Whether every long round's total stands well above its median.
    pub rare_costs_suspected: bool,
    /// By what fraction it does, where enough rounds agree that the time is taken from totals.
    pub rare_costs: Option<f64>,
}

/// The time per call of one side. `samples` are in block order.
pub(crate) fn estimate_time(samples: &[Sample], rules: EstimateSettings) -> Option<Timing> {
    let keeps = keeper(samples, rules.outliers);
    let log_median =
        |round: &[Sample]| median(round.iter().filter(|sample| keeps(sample)).map(Sample::log));
    let has_rounds = samples.first()?.round.is_some();
    let mut estimate = if has_rounds {
        Estimate::within_rounds(
            &rounds(samples).filter_map(log_median).collect::<Vec<_>>(),
            rules.look,
        )?
    } else {
        let logs: Vec<f64> = samples
            .iter()
            .filter(|sample| keeps(sample))
            .map(Sample::log)
            .collect();
        Estimate::across_blocks(&logs, rules.seed)?
    };

    let long = rounds(samples).filter(|round| has_rounds && calls(round) >= MIN_LONG_ROUND_CALLS);
    let (totals, gaps): (Vec<f64>, Vec<f64>) = long
        .filter_map(|round| Some((log_total(round), log_total(round) - log_median(round)?)))
        .unzip();
    // A busy machine stretches some totals; the calls' own rare costs stretch them all.
    let stretched = gaps.iter().filter(|gap| **gap > RARE_COST).count();
    let rare_costs_suspected = !gaps.is_empty() && stretched * 10 >= gaps.len() * 9;
    let mut rare_costs = None;
    if rare_costs_suspected && gaps.len() >= 3 {
        rare_costs = stats::median(&gaps).map(f64::exp_m1);
        estimate = Estimate::within_rounds(&totals, rules.look)?;
    }

    let (estimate, low, high) = estimate.map(|log| {
        Some(log.exp())
            .filter(|&ns| ns > 2.0 * MIN_NS)
            .unwrap_or(0.0)
    });
    Some(Timing {
        time: Time {
            estimate,
            low,
            high,
        },
        rounds: if has_rounds {
            rounds(samples).count() as u32
        } else {
            0
        },
        longest_run: rounds(samples).map(calls).max().unwrap_or(0),
        rare_costs_suspected,
        rare_costs,
    })
}

/// The samples that share a block, as two lists of one length. Both inputs are in block order.
fn paired(subject: &[Sample], reference: &[Sample]) -> (Vec<Sample>, Vec<Sample>) {
    let partner = |block| {
        reference
            .binary_search_by_key(&Some(block), |other| other.block)
            .ok()
    };
    subject
        .iter()
        .filter_map(|sample| Some((*sample, reference[partner(sample.block?)?])))
        .unzip()
}

/// The two sides of one block.
struct LogRatio {
    value: f64,
    /// Whether the subject ran before the reference.
    subject_led: bool,
}

/// A round's ratio: halfway between the medians of the two orders, or the median of all where one has too few blocks.
///
/// The side that goes second can gain a tenth from a predictor that the first has just trained. That splits the ratios
/// into two heaps, and one median of both would fall anywhere in the gap.
fn typical_ratio(ratios: &[LogRatio]) -> Option<f64> {
    let values = |led: bool| {
        ratios
            .iter()
            .filter(move |ratio| ratio.subject_led == led)
            .map(|ratio| ratio.value)
    };
    if values(true).count().min(values(false).count()) < MIN_PER_ORDER {
        return median(ratios.iter().map(|ratio| ratio.value));
    }
    Some(median(values(true))?.midpoint(median(values(false))?))
}

/// What the paired samples of two sides come to.
pub(crate) struct Assessment {
    pub comparison: Comparison,
    /// Whether rare slow calls are in question, which only more long rounds can settle.
    pub wants_long_rounds: bool,
}

/// Compares `subject` with `reference`; `None` where no block holds both.
///
/// Each round's median ratio decides, unless the long rounds prove that their totals stand apart from it.
pub(crate) fn compare_samples(
    subject: &[Sample],
    reference: &[Sample],
    rules: EstimateSettings,
) -> Option<Assessment> {
    let (subject, reference) = paired(subject, reference);
    let (keeps_subject, keeps_reference) = (
        keeper(&subject, rules.outliers),
        keeper(&reference, rules.outliers),
    );
    let log_ratios = |subject: &[Sample], reference: &[Sample]| -> Vec<LogRatio> {
        let kept = subject
            .iter()
            .zip(reference)
            .filter(|(s, r)| keeps_subject(s) && keeps_reference(r));
        kept.map(|(s, r)| LogRatio {
            value: s.log() - r.log(),
            subject_led: s.position < r.position,
        })
        .collect()
    };
    if subject.first()?.round.is_none() {
        let ratios: Vec<f64> = log_ratios(&subject, &reference)
            .iter()
            .map(|ratio| ratio.value)
            .collect();
        let comparison = conclude(
            Estimate::across_blocks(&ratios, rules.seed)?,
            Basis::Blocks,
            rules,
        );
        return Some(Assessment {
            comparison,
            wants_long_rounds: false,
        });
    }

    let (mut medians, mut totals, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    let mut rest = reference.as_slice();
    for ours in rounds(&subject) {
        let theirs;
        (theirs, rest) = rest.split_at(ours.len());
        let Some(median) = typical_ratio(&log_ratios(ours, theirs)) else {
            continue;
        };
        medians.push(median);
        if calls(ours).min(calls(theirs)) >= MIN_LONG_ROUND_CALLS {
            let total = log_total(ours) - log_total(theirs);
            totals.push(total);
            gaps.push(total - median);
        }
    }
    let typical = conclude(
        Estimate::across_rounds(&medians, rules.look)?,
        Basis::Rounds,
        rules,
    );
    let (Some(gap), Some(in_all)) = (
        stats::median(&gaps),
        Estimate::across_rounds(&totals, rules.look),
    ) else {
        return Some(Assessment {
            comparison: typical,
            wants_long_rounds: false,
        });
    };
    let in_all = conclude(in_all, Basis::Totals, rules);
    let threshold = (rules.threshold_pct / 100.0).ln_1p();
    let proven = stats::across_rounds(&gaps, rules.look)
        .is_some_and(|gaps| gaps.low > 0.0 || gaps.high < 0.0);
    let in_doubt = gap.abs() > threshold.max(DOUBTFUL_GAP);
    Some(if proven && gap.abs() > threshold {
        Assessment {
            wants_long_rounds: in_all.decision == Decision::Inconclusive,
            comparison: in_all,
        }
    } else if in_doubt && typical.decision == Decision::Equivalent {
        let reason = format!(
            "totals differ by {:+.0} %, so rare slow calls are not ruled out",
            gap.exp_m1() * 100.0
        );
        let comparison = Comparison {
            decision: Decision::Inconclusive,
            reason: Some(reason),
            ..typical
        };
        Assessment {
            comparison,
            wants_long_rounds: true,
        }
    } else {
        // A doubt is worth more rounds only if it could overturn the verdict.
        let in_all_pct = in_all.delta_pct.unwrap_or(0.0);
        let would_stand = match typical.decision {
            Decision::Slower => in_all_pct > rules.threshold_pct,
            Decision::Faster => in_all_pct < -rules.threshold_pct,
            _ => false,
        };
        Assessment {
            comparison: typical,
            wants_long_rounds: in_doubt && !would_stand,
        }
    })
}

fn conclude(estimate: Estimate, basis: Basis, rules: EstimateSettings) -> Comparison {
    let decision = estimate.interval.map_or(Decision::Inconclusive, |i| {
        stats::decide(&i, rules.threshold_pct)
    });
    let reason = estimate
        .interval
        .is_none()
        .then(|| "a single sample gives no interval".to_owned());
    let (delta_pct, low_pct, high_pct) = estimate.map(|log| log.exp_m1() * 100.0);
    let bare = Comparison::bare(decision, reason);
    Comparison {
        delta_pct: Some(delta_pct),
        low_pct,
        high_pct,
        basis: Some(basis),
        ..bare
    }
}
