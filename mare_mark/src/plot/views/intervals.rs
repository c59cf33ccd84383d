//! Paired differences, with their intervals, against the threshold.

use super::{MAX_ROWS, Subject, Timed, note_omitted, weightiest};
use crate::analysis::{Basis, Comparison};
use crate::model::{CompactSort, Decision};
use crate::plot::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit, label};

/// A comparison, and why it must not look like a verified win, if it must not.
type Judged<'c> = (&'c Timed<'c>, &'c Comparison, Option<&'static str>);

pub(super) fn against_first(subject: &Subject<'_>) -> Option<Plot> {
    let first = &subject.case.latest.plan.implementations.first()?.name;
    let judged = subject.timed.iter().filter_map(|one| {
        let comparison = one
            .entry
            .result
            .vs_implementation
            .as_ref()
            .filter(|vs| vs.against.as_ref() == Some(first))?;
        Some((
            one,
            comparison,
            (!one.entry.is_verified_against_first()).then_some("unchecked"),
        ))
    });
    plot(
        subject,
        format!("Against {first}"),
        judged.collect(),
        |ratio| label::quantity(ratio, Unit::Ratio, 3),
    )
}

pub(super) fn against_build(subject: &Subject<'_>) -> Option<Plot> {
    let current = subject
        .timed
        .iter()
        .filter(|one| one.entry.source.index == subject.case.source.index);
    let judged: Vec<Judged<'_>> = current
        .filter_map(|one| {
            let comparison = one.entry.result.vs_build.as_ref()?;
            Some((
                one,
                comparison,
                comparison.result_changed.then_some("result changed"),
            ))
        })
        .collect();
    // Where all is as it was, the table has said so.
    judged.iter().find(|(_, comparison, _)| {
        comparison.decision != Decision::Equivalent && ratio(comparison).is_some()
    })?;
    plot(
        subject,
        format!(
            "Against the baseline ({})",
            judged[0].1.baseline.as_deref().unwrap_or_default()
        ),
        judged,
        label::change,
    )
}

fn ratio(comparison: &Comparison) -> Option<f64> {
    let is_paired = comparison
        .basis
        .is_some_and(|basis| basis != Basis::Unpaired);
    comparison
        .delta_pct
        .filter(|_| is_paired)
        .map(|pct| 1.0 + pct / 100.0)
        .filter(|ratio| *ratio > 0.0)
}

fn plot(
    subject: &Subject<'_>,
    title: String,
    mut judged: Vec<Judged<'_>>,
    text: fn(f64) -> String,
) -> Option<Plot> {
    judged.retain(|(_, comparison, _)| ratio(comparison).is_some());
    let all = judged.len();
    let mut judged = weightiest(judged, MAX_ROWS, &|(_, vs, _)| {
        ratio(vs).map_or(0.0, |ratio| ratio.ln().abs())
    });
    judged.compact_sort_by_key(|(one, ..)| one.implementation);
    let is_bootstrap = judged.first()?.1.basis == Some(Basis::Blocks);

    let names = judged
        .iter()
        .map(|(one, ..)| subject.short_name(one))
        .collect();
    let x = Axis::log("← less time · more time →", Unit::Ratio);
    let mut plot = Plot::new(PlotKind::Interval, title, x, Axis::categories("", names));
    plot.threshold = Some(subject.threshold());
    for (at, (_, comparison, doubt)) in judged.iter().enumerate() {
        let (name, tone) = match (comparison.decision, doubt) {
            (Decision::Faster, Some(doubt)) => (format!("faster, {doubt}"), Tone::Muted),
            (decision @ Decision::Faster, None) => (decision.to_string(), Tone::Better),
            (decision @ Decision::Slower, _) => (decision.to_string(), Tone::Worse),
            (decision @ Decision::Equivalent, _) => (decision.to_string(), Tone::Level),
            (decision, _) => (decision.to_string(), Tone::Muted),
        };
        let range = comparison
            .low_pct
            .zip(comparison.high_pct)
            .map(|(l, h)| (1.0 + l / 100.0, 1.0 + h / 100.0));
        let point = ratio(comparison)
            .map(|ratio| Point::new(ratio, at as f64).range(range).label(text(ratio)));
        match plot.series.iter_mut().find(|series| series.name == name) {
            Some(series) => series.points.extend(point),
            None => plot.series.push(Series::new(
                name,
                Mark::Points,
                tone,
                point.into_iter().collect(),
            )),
        }
    }
    plot.caption = format!(
        "Paired, with 99% {}intervals. The grey band is the threshold, ±{}%.",
        if is_bootstrap { "bootstrap " } else { "" },
        subject.case.latest.threshold_pct,
    );
    note_omitted(&mut plot, judged.len(), all, "differences: the largest");
    Some(plot)
}
