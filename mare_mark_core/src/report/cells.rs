//! The table cells for one benchmark's time, verdicts and allocations. The terminal and Markdown
//! formats share them.

use super::append::put;
use super::style::{Cell, Style};
use super::units;
use crate::analysis::{Basis, BenchmarkResult, Comparison, Status};
use crate::model::Decision;

/// The upper end of an interval counts as unbounded from this change on, in percent.
const MAX_SHOWN_PCT: f64 = 1e5;

/// What stands in place of the figures of a comparison whose verdict rests on the code.
pub(super) const SAME_CODE: &str = "same code";

/// The words for a comparison whose figures would mislead.
pub(super) fn in_place_of_figures(comparison: &Comparison) -> Option<&'static str> {
    if comparison.rests_on_code() {
        Some(SAME_CODE)
    } else {
        comparison.is_from_zero().then_some("from 0")
    }
}

/// The heading of a column of [`time`] cells in which some row has a unit of its own.
pub(super) const PER_CALL: &str = "Per call";

/// A number and the words that follow it, such as `+11.1%` and `slower`.
pub(super) struct CellPair {
    pub number: Cell,
    pub remark: Cell,
}

impl CellPair {
    const EMPTY: Self = Self {
        number: Cell::EMPTY,
        remark: Cell::EMPTY,
    };

    fn in_one_style(number: String, remark: String, style: Style) -> Self {
        let cell = |text| Cell { text, style };
        Self {
            number: cell(number),
            remark: cell(remark),
        }
    }
}

/// The benchmark's time, or the reason that it has none.
pub(super) fn time(row: &BenchmarkResult) -> Cell {
    let (word, style) = match (row.status, row.per_call()) {
        (Status::Ok, Some(time)) => return Cell::normal(units::per_call(row, time.estimate)),
        (Status::Ok, None) => return Cell::EMPTY,
        (Status::Invalid, _) => ("INVALID", Style::Alarm),
        (Status::Crashed, _) => ("CRASHED", Style::Alarm),
        (Status::Timeout, _) => ("TIMEOUT", Style::Alarm),
        (Status::Unsupported, _) => ("unsupported", Style::Faint),
    };
    Cell::new(word, style)
}

/// What a table says about how exact a benchmark's time is.
#[derive(Clone, Copy)]
pub(super) enum Uncertainty {
    /// There is no time, or it is zero.
    None,
    /// The distance from the time to the farther end of its range, as a fraction of the time.
    Range(f64),
    /// The time has no range, so its number of samples is given instead.
    Samples(usize),
}

impl Uncertainty {
    pub fn of(row: &BenchmarkResult) -> Self {
        let Some(time) = row.per_call() else {
            return Self::None;
        };
        match (time.low, time.high) {
            (Some(_), Some(_)) if time.estimate == 0.0 => Self::None,
            (Some(low), Some(high)) => {
                Self::Range((high - time.estimate).max(time.estimate - low) / time.estimate)
            }
            _ => Self::Samples(row.samples.len()),
        }
    }
}

/// Writes the [`Uncertainty`] of a time, such as `±0.05%` or `n=12`.
pub(super) fn uncertainty(row: &BenchmarkResult) -> String {
    match Uncertainty::of(row) {
        Uncertainty::None => String::new(),
        Uncertainty::Range(fraction @ ..10.0) => format!("±{}", units::percent(fraction * 100.0)),
        Uncertainty::Range(_) => "±>999%".to_owned(),
        Uncertainty::Samples(count) => format!("n={count}"),
    }
}

fn style_of(decision: Decision) -> Style {
    match decision {
        Decision::Faster => Style::Good,
        Decision::Slower => Style::Bad,
        Decision::Equivalent => Style::Normal,
        Decision::Inconclusive => Style::Faint,
        Decision::Incomparable => Style::Caution,
    }
}

/// The size of a comparison's change. An inconclusive comparison shows the ends of its interval
/// instead, because its estimate would suggest more than is known.
#[inline(never)]
fn estimate_or_interval(comparison: &Comparison, notation: Notation) -> String {
    if let Some(words) = in_place_of_figures(comparison) {
        return words.to_owned();
    }
    if comparison.decision == Decision::Inconclusive
        && let (Some(low), Some(high)) = (comparison.low_pct, comparison.high_pct)
    {
        let mut text = format!("{}…", notation.write(low).trim_end_matches(['%', '×']));
        if high < MAX_SHOWN_PCT {
            put!(&mut text, "{}", notation.write(high));
        } else {
            put!(&mut text, "?");
        }
        return text;
    }
    comparison
        .delta_pct
        .map(|pct| notation.write(pct))
        .unwrap_or_default()
}

/// How the figures of a comparison are written.
#[derive(Clone, Copy)]
pub(super) enum Notation {
    /// A change of the time, such as `+12.0%`. Comparisons with a baseline have this.
    Percent,
    /// A ratio of times, such as `4.00× slower`.
    Ratio,
    /// A ratio of speeds, such as `4.00× faster`.
    Speedup,
}

impl Notation {
    /// Chooses for a comparison of two implementations. A figure that may have fallen to zero has no
    /// ratio of speeds.
    pub fn between_implementations(comparison: &Comparison) -> Self {
        let lowest_pct = comparison.low_pct.or(comparison.delta_pct);
        if comparison.decision == Decision::Faster && lowest_pct.is_some_and(|pct| pct > -100.0) {
            Self::Speedup
        } else {
            Self::Ratio
        }
    }

    /// Writes a change of the time that is given in percent.
    pub fn write(self, pct: f64) -> String {
        match self {
            Self::Percent => units::change(pct),
            Self::Ratio => units::change_as_ratio(pct),
            Self::Speedup => units::change_as_speedup(pct),
        }
    }
}

/// The ratio between the benchmark and the first implementation, and the verdict.
/// `is_unchecked` says that the results of one of the two were not checked.
pub(super) fn vs_implementation(row: &BenchmarkResult, is_unchecked: bool) -> CellPair {
    let Some(comparison) = &row.vs_implementation else {
        return CellPair {
            number: Cell::EMPTY,
            remark: Cell::new(if is_unchecked { "unchecked" } else { "" }, Style::Caution),
        };
    };
    let (suffix, style) = if is_unchecked {
        (", unchecked", Style::Caution)
    } else {
        ("", style_of(comparison.decision))
    };
    CellPair::in_one_style(
        estimate_or_interval(comparison, Notation::between_implementations(comparison)),
        format!("{}{suffix}", comparison.decision),
        style,
    )
}

/// The change in the benchmark's time from the baseline build, and the verdict.
pub(super) fn vs_build(row: &BenchmarkResult) -> CellPair {
    let Some(comparison) = &row.vs_build else {
        return CellPair::EMPTY;
    };
    let decision = comparison.decision;
    let (verdict, style) = if comparison.result_changed {
        (format!("{decision}, RESULT CHANGED"), Style::Alarm)
    } else if comparison.basis == Some(Basis::Unpaired) {
        ("unpaired".to_owned(), Style::Caution)
    } else {
        (decision.to_string(), style_of(decision))
    };
    let change = estimate_or_interval(comparison, Notation::Percent);
    CellPair::in_one_style(change, verdict, style)
}

/// The interval of a comparison, such as `+6.2% to +8.0%`, with the smaller figure first.
#[inline(never)]
pub(super) fn interval(comparison: &Comparison, notation: Notation) -> Option<String> {
    let (low, high) = (comparison.low_pct?, comparison.high_pct?);
    let [low_text, high_text] = [low, high].map(|pct| notation.write(pct));
    in_place_of_figures(comparison)
        .is_none()
        .then(|| match notation {
            // The highest time is the lowest speed.
            Notation::Speedup => format!("{high_text} to {low_text}"),
            _ if high < MAX_SHOWN_PCT => format!("{low_text} to {high_text}"),
            _ => format!("{low_text} or more"),
        })
}

/// The benchmark's figure in the baseline and now, such as `5.400 µs → 6.000 µs`.
///
/// The first is computed from the second and the change, so that the three agree. That cannot be
/// done for a figure that fell to zero, which is shown alone.
#[inline(never)]
pub(super) fn before_and_after(row: &BenchmarkResult) -> String {
    let (Some(now), Some(comparison)) = (row.per_call(), &row.vs_build) else {
        return String::new();
    };
    let after = units::per_call(row, now.estimate);
    let before = match comparison.figure_of_other(now.estimate) {
        _ if comparison.is_from_zero() => 0.0,
        Some(before) if now.estimate > 0.0 => before,
        _ => return format!("now {after}"),
    };
    format!("{} → {after}", units::per_call(row, before))
}

/// One of the things that are counted about a call's allocations.
#[derive(Clone, Copy)]
pub(super) enum AllocationMetric {
    Count,
    Bytes,
    PeakBytes,
}

/// One allocation metric of the benchmark, and its exact difference from the baseline build's.
pub(super) fn allocations(row: &BenchmarkResult, metric: AllocationMetric) -> CellPair {
    let Some(own) = row.allocations else {
        return CellPair::EMPTY;
    };
    let vs_build = row.vs_build.as_ref();
    let deltas = vs_build
        .and_then(|comparison| comparison.allocations_delta)
        .unwrap_or_default();
    let (amount, delta, unit) = match metric {
        AllocationMetric::Count => (units::count(own.count), deltas.count, ""),
        AllocationMetric::Bytes => (units::bytes(own.bytes), deltas.bytes, " B"),
        AllocationMetric::PeakBytes => (units::bytes(own.peak_bytes), deltas.peak_bytes, " B"),
    };
    let remark = if delta == 0.0 {
        Cell::EMPTY
    } else {
        let (sign, style) = if delta < 0.0 {
            ("", Style::Good)
        } else {
            ("+", Style::Bad)
        };
        let text = format!("({sign}{}{unit})", units::count(delta));
        Cell { text, style }
    };
    CellPair {
        number: Cell::normal(amount),
        remark,
    }
}
