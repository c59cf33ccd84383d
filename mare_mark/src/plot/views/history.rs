//! A case's times across runs, with the places where they changed.

use super::{Subject, Timed, note_omitted, weightiest};
use crate::analysis::{Change, SourceRun, Step, history};
use crate::model::CompactSort;
use crate::plot::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit, label};

const MAX_SCALES: usize = 4;

/// The plot, and whether it has a change point.
pub(super) fn plot(subject: &Subject<'_>) -> Option<(Plot, bool)> {
    let all: Vec<_> = subject
        .timed
        .iter()
        .map(|one| (one, history(one.row)))
        .filter(|(_, all)| all.len() > 1)
        .collect();
    let count = Some(all.len()).filter(|count| *count > 0)?;
    let largest_change = |steps: &[Step<'_>]| {
        let ratios = steps
            .iter()
            .filter_map(|step| step.change)
            .map(|(Change::Decided(r) | Change::Shifted(r))| r);
        ratios.map(|ratio| ratio.ln().abs()).fold(0.0, f64::max)
    };
    let weight = |(one, steps): &(&Timed<'_>, Vec<Step<'_>>)| {
        largest_change(steps) + one.scale as f64 * 1e-9
    };
    // An implementation's scales tend to move together, so where it has rivals one scale stands for it.
    let has_rivals = subject.names.len() > 1;
    let shown: Vec<_> = if has_rivals {
        let of = |peer: &usize| {
            all.iter()
                .filter(|(one, _)| one.implementation == *peer)
                .max_by(|a, b| weight(a).total_cmp(&weight(b)))
        };
        subject.peers.iter().filter_map(of).cloned().collect()
    } else {
        weightiest(all, MAX_SCALES, &weight)
    };
    shown.first()?;

    let mut runs: Vec<SourceRun<'_>> = shown
        .iter()
        .flat_map(|(_, steps)| steps)
        .map(|step| step.entry.source)
        .collect();
    runs.compact_sort_by_key(|source| std::cmp::Reverse(source.age));
    runs.dedup_by_key(|source| source.age);
    let mut x = Axis::linear("runs, oldest first", Unit::Number);
    x.ticks = runs
        .iter()
        .zip(1..)
        .map(|(source, at)| (f64::from(at), tick(source, &runs, at)))
        .collect();
    let y = Axis::log("time, relative to the first run", Unit::Ratio);
    let mut plot = Plot::new(PlotKind::ChangePoint, "History", x, y);
    plot.threshold = Some(subject.threshold());

    let mut changes = [
        ("slower", Tone::Worse),
        ("faster", Tone::Better),
        ("shift, unpaired", Tone::Muted),
    ]
    .map(|(name, tone)| Series::new(name, Mark::Points, tone, Vec::new()));
    for (at, (one, steps)) in shown.iter().enumerate() {
        let tone = subject
            .tone(one.implementation)
            .filter(|_| has_rivals)
            .unwrap_or(Tone::Peer(at));
        let place = |step: &Step<'_>| {
            let run = runs.partition_point(|source| source.age > step.entry.source.age);
            Point::new((run + 1) as f64, step.level / steps[0].level)
        };
        let name = if count > 1 {
            subject.short_name(one)
        } else {
            String::new()
        };
        plot.series.push(Series::new(
            name,
            Mark::Trace,
            tone,
            steps.iter().map(place).collect(),
        ));
        for step in steps {
            let (kind, ratio) = match step.change {
                Some(Change::Decided(ratio)) => (usize::from(ratio < 1.0), ratio),
                Some(Change::Shifted(ratio)) => (2, ratio),
                None => continue,
            };
            let (point, held) = (place(step), &mut changes[kind].points);
            let is_said = held
                .iter()
                .any(|other| other.x == point.x && (other.y / point.y - 1.0).abs() < 0.02);
            held.push(if is_said {
                point
            } else {
                point.label(label::change(ratio))
            });
        }
    }
    let has_changes = changes.iter().any(|series| !series.points.is_empty());
    plot.series.extend(
        changes
            .into_iter()
            .filter(|series| !series.points.is_empty()),
    );

    let steps = || shown.iter().flat_map(|(_, steps)| &steps[1..]);
    plot.caption = match steps().filter(|step| step.is_chained).count() {
        0 => "These runs were not paired, so each step includes the machine's drift.",
        chained if chained == steps().count() => {
            "Each step between builds is a paired ratio, free of the machine's drift."
        }
        _ => {
            "Steps are paired ratios where there were any; the others include the machine's drift."
        }
    }
    .to_owned();
    if shown
        .iter()
        .any(|(one, steps)| steps.len() <= one.row.earlier.len())
    {
        plot.caption += " Runs that failed, or had another environment or input, are left out.";
    }
    note_omitted(
        &mut plot,
        shown.len(),
        count,
        "benchmarks: those that changed most",
    );
    Some((plot, has_changes))
}

/// A run's commit; or its number, where commits do not tell the runs apart.
fn tick(source: &SourceRun<'_>, runs: &[SourceRun<'_>], number: i32) -> String {
    let is_telling = runs
        .iter()
        .any(|other| other.run.revision() != source.run.revision());
    source
        .run
        .revision()
        .filter(|_| is_telling)
        .map_or_else(|| number.to_string(), |id| id.chars().take(7).collect())
}
