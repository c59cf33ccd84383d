//! What a case's scales say, in words: where implementations cross over, and how their time grows.

use super::units;
use crate::analysis::{BenchmarkResult, CaseResults, Checked};
use crate::experiment::Crossover;
use crate::model::{CompactSort, Decision, NoticeKind};

/// Each class, as the logarithm of its cost at `n`.
#[expect(clippy::type_complexity)]
const CLASSES: [(&str, fn(f64) -> f64); 7] = [
    ("1", |_| 0.0),
    ("log n", |n| n.ln().ln()),
    ("n", |n| n.ln()),
    ("n log n", |n| n.ln() + n.ln().ln()),
    ("n²", |n| 2.0 * n.ln()),
    ("n³", |n| 3.0 * n.ln()),
    ("2ⁿ", |n| n * std::f64::consts::LN_2),
];
const MIN_SCALES: usize = 4;
/// The largest scale over the smallest. Over less, neighbouring classes look alike.
const MIN_SPAN: f64 = 8.0;
/// How far times may lie from a class, as the root mean square of log residuals.
const MAX_MISFIT: f64 = 0.15;
/// A fit is clear when the next class misses by this factor more, and by at least this much.
const CLEAR_MARGIN: (f64, f64) = (2.5, 0.05);

/// One sentence per finding. Names are between backticks, and are not escaped.
pub(crate) fn findings(case: &CaseResults) -> Vec<String> {
    let mut sentences = Vec::new();
    if case.plan.tuned {
        // Its policy says what wins where.
        return sentences;
    }
    let mut classes: Vec<(&str, Vec<String>)> = Vec::new();
    let mut rows: Vec<(f64, &BenchmarkResult)> = case
        .benchmarks
        .iter()
        .filter_map(|row| Some((size(row)?, row)))
        .collect();
    rows.compact_sort_by(|a, b| a.1.implementation.cmp(&b.1.implementation));
    for implementation in &case.plan.implementations {
        let name = &implementation.name;
        let from = rows.partition_point(|(_, row)| row.implementation < *name);
        let series = &rows[from..rows.partition_point(|(_, row)| row.implementation <= *name)];
        sentences.extend(crossover(case, series));
        if let Some(class) = complexity(series) {
            match classes.iter_mut().find(|(known, _)| *known == class) {
                Some((_, names)) => names.push(format!("`{name}`")),
                None => classes.push((class, vec![format!("`{name}`")])),
            }
        }
    }
    sentences.extend(classes.into_iter().map(|(class, names)| {
        format!(
            "{} {} O({class}) over these scales",
            names.join(", "),
            if names.len() == 1 { "fits" } else { "fit" }
        )
    }));
    sentences
}

fn size(row: &BenchmarkResult) -> Option<f64> {
    row.scale
        .as_ref()?
        .parse()
        .ok()
        .filter(|size: &f64| size.is_finite())
}

fn crossover(case: &CaseResults, series: &[(f64, &BenchmarkResult)]) -> Option<String> {
    let compared = || {
        series
            .iter()
            .filter_map(|(size, row)| Some((*size, *row, row.vs_implementation.as_ref()?)))
    };
    let (_, row, comparison) = compared().next()?;
    let (ours, theirs) = (&row.implementation, comparison.against.as_ref()?);
    let is_verified = || {
        let sides = case
            .benchmarks
            .iter()
            .filter(|row| [ours, theirs].contains(&&row.implementation));
        sides
            .filter(|row| row.time_ns.is_some())
            .all(|row| row.validation != Checked::Unchecked)
    };
    let text = |size: f64| {
        if size.fract() == 0.0 {
            units::count(size)
        } else {
            size.to_string()
        }
    };
    match Crossover::find(compared().map(|(size, _, comparison)| (size, comparison.decision))) {
        Crossover::Found {
            below,
            at_or_above,
            becomes,
        } => {
            let (late, early) = if becomes == Decision::Faster {
                (ours, theirs)
            } else {
                (theirs, ours)
            };
            let (from, to) = (text(at_or_above), text(below));
            Some(if is_verified() && case.plan.implementations.len() > 2 {
                // A third implementation may beat both.
                format!("`{late}` wins from {from} against `{early}`, which leads it up to {to}")
            } else if is_verified() {
                format!("`{late}` wins from {from}; `{early}` wins up to {to}")
            } else {
                format!(
                    "`{late}` is faster from {from} and `{early}` up to {to}, but their results are unchecked"
                )
            })
        }
        Crossover::NonMonotonic => Some(format!(
            "`{ours}` and `{theirs}` change places more than once"
        )),
        _ => None,
    }
}

fn complexity(series: &[(f64, &BenchmarkResult)]) -> Option<&'static str> {
    let is_real = |row: &BenchmarkResult| {
        row.warnings
            .iter()
            .all(|warning| warning.kind != NoticeKind::AtFloor)
    };
    let timed = series.iter().filter(|(n, row)| *n >= 2.0 && is_real(row));
    let points: Vec<(f64, f64)> = timed
        .filter_map(|(n, row)| Some((*n, row.time_ns?.estimate.ln())))
        .filter(|(_, t)| t.is_finite())
        .collect();
    let (least, most) = points
        .iter()
        .fold((f64::MAX, 0.0), |(least, most), (n, _)| {
            (n.min(least), n.max(most))
        });
    if points.len() < MIN_SCALES || most < least * MIN_SPAN {
        return None;
    }
    let count = points.len() as f64;
    let mut misfits = CLASSES.map(|(class, log_cost)| {
        let residuals = || points.iter().map(|(n, log_time)| log_time - log_cost(*n));
        let mean = residuals().sum::<f64>() / count;
        (
            (residuals()
                .map(|residual| (residual - mean).powi(2))
                .sum::<f64>()
                / count)
                .sqrt()
                .abs(),
            class,
        )
    });
    misfits.compact_sort_by(|a, b| a.0.total_cmp(&b.0));
    let [(best, class), (next, _), ..] = misfits;
    (best <= MAX_MISFIT && next >= (best * CLEAR_MARGIN.0).max(best + CLEAR_MARGIN.1))
        .then_some(class)
}
