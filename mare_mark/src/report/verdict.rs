//! The words for one benchmark's time and verdicts, which the terminal and Markdown share.

use super::layout::{Cell, Tone};
use super::units;
use crate::analysis::{Basis, BenchmarkResult, CaseResults, Checked, Comparison, Status};
use crate::model::Decision;

/// The time, or why there is none.
pub(super) fn time(row: &BenchmarkResult) -> Cell {
    match (row.status, row.time_ns) {
        (Status::Ok, time) => Cell::new(
            time.map(|time| units::time(time.estimate))
                .unwrap_or_default(),
            Tone::Normal,
        ),
        (Status::Invalid, _) => Cell::new("INVALID", Tone::Alarm),
        (Status::Crashed, _) => Cell::new("CRASHED", Tone::Alarm),
        (Status::Timeout, _) => Cell::new("TIMEOUT", Tone::Alarm),
        (Status::Unsupported, _) => Cell::new("unsupported", Tone::Quiet),
    }
}

/// How far the time's range reaches on its longer side; or, with no range, how many samples there are.
pub(super) fn spread(row: &BenchmarkResult) -> String {
    let Some(time) = row.time_ns else {
        return String::new();
    };
    match time.low.zip(time.high) {
        Some(_) if time.estimate == 0.0 => String::new(),
        Some((low, high)) => {
            match (high - time.estimate).max(time.estimate - low) / time.estimate {
                reach @ ..10.0 => format!("±{}", units::percent(reach * 100.0)),
                _ => "±>999%".to_owned(),
            }
        }
        None => format!("n={}", row.samples.len()),
    }
}

fn tone(decision: Decision) -> Tone {
    match decision {
        Decision::Faster => Tone::Good,
        Decision::Slower => Tone::Bad,
        Decision::Equivalent => Tone::Normal,
        Decision::Inconclusive => Tone::Quiet,
        Decision::Incomparable => Tone::Caution,
    }
}

/// An inconclusive comparison shows its bounds, since its estimate would claim too much.
fn figure(comparison: &Comparison, text: fn(f64) -> String) -> String {
    match (
        comparison.decision,
        comparison.low_pct.zip(comparison.high_pct),
    ) {
        (Decision::Inconclusive, Some((low, high))) => {
            let high = if high < 1e5 {
                text(high)
            } else {
                "?".to_owned()
            };
            format!("{}…{high}", text(low).trim_end_matches(['%', '×']))
        }
        _ => comparison.delta_pct.map(text).unwrap_or_default(),
    }
}

/// Whether `row` is ranked among others with nothing to say that its results are right.
pub(super) fn is_unchecked(case: &CaseResults, row: &BenchmarkResult) -> bool {
    case.plan.implementations.len() > 1
        && row.time_ns.is_some()
        && row.validation == Checked::Unchecked
}

/// Each row, and whether its place in the ranking rests on an unchecked result: its own, or the one it is ranked against.
pub(super) fn rankings(case: &CaseResults) -> impl Iterator<Item = (&BenchmarkResult, bool)> {
    case.benchmarks
        .chunk_by(|a, b| a.scale == b.scale)
        .flat_map(move |rows| {
            let is_first_unchecked = is_unchecked(case, &rows[0]);
            rows.iter().map(move |row| {
                (
                    row,
                    is_unchecked(case, row)
                        || row.vs_implementation.is_some() && is_first_unchecked,
                )
            })
        })
}

/// Each row's ratio to the first implementation, and the verdict.
pub(super) fn vs_implementation(case: &CaseResults) -> Vec<(Cell, Cell)> {
    let cells = |(row, unchecked): (&BenchmarkResult, bool)| {
        let Some(comparison) = &row.vs_implementation else {
            return (
                Cell::default(),
                Cell::new(if unchecked { "unchecked" } else { "" }, Tone::Caution),
            );
        };
        let (words, tone) = if unchecked {
            (format!("{}, unchecked", comparison.decision), Tone::Caution)
        } else {
            (comparison.decision.to_string(), tone(comparison.decision))
        };
        (
            Cell::new(
                figure(comparison, |pct| units::ratio(1.0 + pct / 100.0)),
                tone,
            ),
            Cell::new(words, tone),
        )
    };
    rankings(case).map(cells).collect()
}

/// The change from the baseline build, and the verdict.
pub(super) fn vs_build(row: &BenchmarkResult) -> (Cell, Cell) {
    let Some(comparison) = &row.vs_build else {
        return Default::default();
    };
    let (words, tone) = if comparison.result_changed {
        (
            format!("{}, RESULT CHANGED", comparison.decision),
            Tone::Alarm,
        )
    } else if comparison.basis == Some(Basis::Unpaired) {
        ("unpaired".to_owned(), Tone::Caution)
    } else {
        (comparison.decision.to_string(), tone(comparison.decision))
    };
    (
        Cell::new(figure(comparison, units::change), tone),
        Cell::new(words, tone),
    )
}

/// A change with its interval: `+7.1% (+6.2% to +8.0%)`.
pub(super) fn change_in_full(comparison: &Comparison) -> String {
    let delta = comparison.delta_pct.map(units::change).unwrap_or_default();
    match comparison.low_pct.zip(comparison.high_pct) {
        Some((low, high)) => format!(
            "{delta} ({} to {})",
            units::change(low),
            units::change(high)
        ),
        None => delta,
    }
}

/// Allocations per call: the count, the bytes and the peak, each with its exact difference from the baseline's.
pub(super) fn allocations(row: &BenchmarkResult) -> [(Cell, Cell); 3] {
    let Some(own) = row.allocations else {
        return Default::default();
    };
    let delta = row
        .vs_build
        .as_ref()
        .and_then(|comparison| comparison.allocations_delta)
        .unwrap_or_default();
    let cells = |amount: String, delta: f64, unit: &str| {
        let difference = match delta {
            0.0 => Cell::default(),
            ..0.0 => Cell::new(format!("({}{unit})", units::count(delta)), Tone::Good),
            _ => Cell::new(format!("(+{}{unit})", units::count(delta)), Tone::Bad),
        };
        (Cell::new(amount, Tone::Normal), difference)
    };
    [
        cells(units::count(own.count), delta.count, ""),
        cells(units::bytes(own.bytes), delta.bytes, " B"),
        cells(units::bytes(own.peak_bytes), delta.peak_bytes, " B"),
    ]
}
