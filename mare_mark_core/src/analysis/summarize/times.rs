//! Chooses the times that the rows of one scale show, so that they agree with their comparisons.
//!
//! A comparison is estimated from pairs of batches, and a participant's own time from its batches
//! alone. The two can disagree, even in sign: the machine drifts, other rounds are trimmed, or one
//! uses totals while the other uses medians. The comparison is the better evidence. So only the
//! reference implementation shows its own time, and each implementation that was compared with it
//! shows that time multiplied by their ratio.

use crate::analysis::estimate::{TimeEstimate, TimeKind, round_to_12_digits};
use crate::analysis::results::{Basis, BenchmarkResult, Comparison, Time};

/// Mean times are taken to fit a comparison if the logarithms of their ratio and of its ratio
/// differ by no more than this. A shared machine moves a ratio of means by several percent.
const MAX_MEAN_MISFIT: f64 = 0.10;

/// A row whose time is not final, with the estimates that its time is chosen from.
pub(super) struct DraftRow {
    pub row: BenchmarkResult,
    /// The estimate from the row's own samples, if it has any.
    pub own: Option<TimeEstimate>,
    /// The estimate from the samples of the same benchmark in the baseline build. It is needed
    /// only at a scale that has rare slow calls.
    pub in_baseline: Option<TimeEstimate>,
}

impl DraftRow {
    pub fn new(row: BenchmarkResult, own: Option<TimeEstimate>) -> Self {
        Self {
            row,
            own,
            in_baseline: None,
        }
    }

    /// Returns the ratio of this row's time to that of the implementation `reference`, if they were
    /// measured side by side.
    fn ratio_to(&self, reference: &str) -> Option<f64> {
        let comparison = self.row.vs_implementation.as_ref()?;
        let is_against = comparison.against.as_deref() == Some(reference);
        comparison.paired_ratio().filter(|_| is_against)
    }

    /// Whether rare slow calls showed in this row's time or in one of its comparisons.
    pub fn has_rare_costs(&self) -> bool {
        let is_by_totals = |comparison: &Option<Comparison>| {
            (comparison.as_ref()).is_some_and(|it| it.basis == Some(Basis::Totals))
        };
        self.own.is_some_and(|own| own.rare_costs.is_some())
            || is_by_totals(&self.row.vs_implementation)
            || is_by_totals(&self.row.vs_build)
    }
}

/// Returns the time that each of `rows` shows, and its kind. The rows are those of one scale. A row
/// that has no samples gets `None`.
pub(super) fn shown_times(rows: &[DraftRow]) -> Vec<Option<(Time, TimeKind)>> {
    let reference = find_reference(rows);
    // The rows that were compared with the reference, and the reference itself, with their ratios.
    let mut group = Vec::new();
    let mut times = vec![None; rows.len()];
    for (index, row) in rows.iter().enumerate() {
        let Some(own) = &row.own else { continue };
        let ratio = match reference {
            Some((reference, _)) if std::ptr::eq(row, reference) => Some(1.0),
            Some((reference, _)) => row.ratio_to(&reference.row.implementation),
            None => None,
        };
        let member = |ratio| Member {
            index,
            draft: row,
            own,
            ratio,
        };
        match ratio {
            Some(ratio) => group.push(member(ratio)),
            None => set_times(&mut times, &[member(1.0)], own),
        }
    }
    if let Some((_, estimate)) = reference {
        set_times(&mut times, &group, estimate);
    }
    times
}

/// Returns the row that the other implementations were compared with, and its estimate.
fn find_reference(rows: &[DraftRow]) -> Option<(&DraftRow, &TimeEstimate)> {
    let mut comparisons = rows.iter().map(|it| it.row.vs_implementation.as_ref());
    let name = comparisons.find_map(|comparison| comparison?.against.as_ref())?;
    let reference = rows.iter().find(|it| it.row.implementation == *name)?;
    Some((reference, reference.own.as_ref()?))
}

/// One of a group of rows whose times all follow from the time of one reference.
struct Member<'r> {
    /// The row's position at its scale.
    index: usize,
    draft: &'r DraftRow,
    own: &'r TimeEstimate,
    /// Its time divided by the reference's, as their comparison found.
    ratio: f64,
}

/// Sets the time of each member of `group` from the time of `reference`.
fn set_times(
    times: &mut [Option<(Time, TimeKind)>],
    group: &[Member<'_>],
    reference: &TimeEstimate,
) {
    let kind = choose_kind(group, reference);
    let reference_ns = reference.of_kind(kind).estimate;
    for member in group {
        let mut time = member.own.of_kind(kind);
        // No ratio leads to or from a time of zero.
        if reference_ns > 0.0 && time.estimate > 0.0 {
            let ns = round_to_12_digits(reference_ns * member.ratio);
            // The range still describes the row's own rounds, and only grows to hold the time.
            time = Time {
                estimate: ns,
                low: time.low.map(|low| low.min(ns)),
                high: time.high.map(|high| high.max(ns)),
            };
        }
        times[member.index] = Some((time, kind));
    }
}

/// Returns the kind of time that a whole group shows.
///
/// Rare slow calls call for means. But a comparison keeps to medians until the long rounds prove
/// them wrong, and its ratio would then carry one side's rare costs over to a side that has none.
/// So means are shown only if they fit the comparisons.
fn choose_kind(group: &[Member<'_>], reference: &TimeEstimate) -> TimeKind {
    let misfit = |kind| largest_misfit(group, reference, kind);
    if group.iter().any(|member| member.draft.has_rare_costs())
        && misfit(TimeKind::Mean) <= misfit(TimeKind::Typical).max(MAX_MEAN_MISFIT)
    {
        TimeKind::Mean
    } else {
        TimeKind::Typical
    }
}

/// Returns the largest distance, as a logarithm, between the ratio that a comparison of `group`
/// found and the ratio of its two sides' own times of this `kind`.
fn largest_misfit(group: &[Member<'_>], reference: &TimeEstimate, kind: TimeKind) -> f64 {
    let mut largest = 0.0f64;
    for member in group {
        let mut add = |other: &TimeEstimate, ratio: f64| {
            let own_ratio = member.own.of_kind(kind).estimate / other.of_kind(kind).estimate;
            largest = largest.max((own_ratio / ratio).ln().abs());
        };
        add(reference, member.ratio);
        let vs_build = member.draft.row.vs_build.as_ref();
        if let Some(baseline) = &member.draft.in_baseline
            && let Some(ratio) = vs_build.and_then(Comparison::paired_ratio)
        {
            add(baseline, ratio);
        }
    }
    largest
}
