//! Sums up a case over its scales in sentences: at which scale one implementation overtakes
//! another, and which complexity class the times of each fit.

use super::append::Joined;
use super::case_rows::CaseRows;
use super::units;
use crate::analysis::{BenchmarkResult, Checked};
use crate::experiment::Crossover;
use crate::model::{Decision, NoticeKind};

/// A complexity class's name, and the logarithm of its cost at the size `n`.
type ComplexityClass = (&'static str, fn(f64) -> f64);

const COMPLEXITY_CLASSES: &[ComplexityClass] = &[
    ("1", |_| 0.0),
    ("log n", |n| n.ln().ln()),
    ("n", |n| n.ln()),
    ("n log n", |n| n.ln() + n.ln().ln()),
    ("n²", |n| 2.0 * n.ln()),
    ("n³", |n| 3.0 * n.ln()),
    ("2ⁿ", |n| n * std::f64::consts::LN_2),
];
/// A class is named only from the times at this many scales or more.
const MIN_SCALES: usize = 4;
/// The largest scale must be this many times the smallest. Over a narrower range, neighbouring
/// classes look alike.
const MIN_SCALE_RATIO: f64 = 8.0;
/// The largest error with which a class still fits. See [`fit_error`].
const MAX_FIT_ERROR: f64 = 0.15;
/// The error of the second-best class must be this many times that of the best.
const MIN_RUNNER_UP_RATIO: f64 = 2.5;
/// The error of the second-best class must also exceed that of the best by this much.
const MIN_RUNNER_UP_GAP: f64 = 0.05;

/// A benchmark whose scale is a number, with that number.
type SizedRow<'r> = (f64, &'r BenchmarkResult);

/// Returns one sentence for each finding. Names stand between backticks, and are not escaped.
pub(super) fn findings(case: &CaseRows<'_>) -> Vec<String> {
    let mut sentences = Vec::new();
    if case.plan.tuned {
        // The policy of a tuned case already says which candidate wins at each scale.
        return sentences;
    }
    let mut names_by_class: Vec<(&str, Vec<&str>)> = Vec::new();
    for implementation in &case.plan.implementations {
        let name = &implementation.name;
        let series = series_of(case, name);
        if let Some(sentence) = crossover_sentence(case, &series) {
            sentences.push(sentence);
        }
        if let Some(class) = complexity_class(&series) {
            match names_by_class.iter_mut().find(|(other, _)| *other == class) {
                Some((_, names)) => names.push(name),
                None => names_by_class.push((class, vec![name])),
            }
        }
    }
    for (class, names) in &names_by_class {
        let mut subject = Joined::new(", ");
        for name in names {
            subject.push(&format_args!("`{name}`"));
        }
        let verb = if names.len() == 1 { "fits" } else { "fit" };
        sentences.push(format!("{subject} {verb} O({class}) over these scales"));
    }
    sentences
}

/// The benchmarks of one implementation whose scales are finite numbers.
fn series_of<'r>(case: &CaseRows<'r>, implementation: &str) -> Vec<SizedRow<'r>> {
    let mut series = Vec::new();
    for &row in &case.rows {
        if row.implementation == implementation
            && let Some(scale) = &row.scale
            && let Ok(size) = scale.parse::<f64>()
            && size.is_finite()
        {
            series.push((size, row));
        }
    }
    series
}

/// Says where the implementation of `series` changes places with the first one, if it does.
fn crossover_sentence(case: &CaseRows<'_>, series: &[SizedRow<'_>]) -> Option<String> {
    let mut decisions = Vec::new();
    let mut first_compared = None;
    for &(size, row) in series {
        if let Some(comparison) = &row.vs_implementation {
            decisions.push((size, comparison.decision));
            first_compared.get_or_insert((row, comparison));
        }
    }
    let (row, comparison) = first_compared?;
    let (this, other) = (&row.implementation, comparison.against.as_ref()?);
    let (to, from, becomes) = match Crossover::from_points(decisions) {
        Crossover::Found {
            below,
            at_or_above,
            becomes,
        } => (size_text(below), size_text(at_or_above), becomes),
        Crossover::NonMonotonic => {
            return Some(format!(
                "`{this}` and `{other}` change places more than once"
            ));
        }
        _ => return None,
    };
    // `early` is faster at the small scales, and `late` at the large ones.
    let (late, early) = if becomes == Decision::Faster {
        (this, other)
    } else {
        (other, this)
    };
    let is_unchecked = case.rows.iter().any(|row| {
        (row.implementation == *this || row.implementation == *other)
            && row.time_ns.is_some()
            && row.validation == Checked::Unchecked
    });
    Some(if is_unchecked {
        format!(
            "`{late}` is faster from {from} and `{early}` up to {to}, but their results are \
             unchecked"
        )
    } else if case.plan.implementations.len() > 2 {
        // A third implementation may beat both, so the sentence speaks only of these two.
        format!("`{late}` is faster than `{early}` from {from}, and slower up to {to}")
    } else {
        format!("`{late}` wins from {from}; `{early}` wins up to {to}")
    })
}

fn size_text(size: f64) -> String {
    if size.fract() == 0.0 {
        units::count(size)
    } else {
        format!("{size}")
    }
}

/// The name of the complexity class that fits the times of `series` clearly better than any other.
fn complexity_class(series: &[SizedRow<'_>]) -> Option<&'static str> {
    let mut log_times = Vec::new();
    let (mut smallest, mut largest) = (f64::MAX, 0.0);
    for &(size, row) in series {
        // A time as short as that of an empty loop says nothing about the work.
        let is_at_floor = row.warnings.iter().any(|it| it.kind == NoticeKind::AtFloor);
        if let Some(log_time) = row.per_call().map(|time| time.estimate.ln())
            && log_time.is_finite()
            && size >= 2.0
            && !is_at_floor
        {
            log_times.push((size, log_time));
            (smallest, largest) = (size.min(smallest), size.max(largest));
        }
    }
    if log_times.len() < MIN_SCALES || largest < smallest * MIN_SCALE_RATIO {
        return None;
    }
    let (mut best_class, mut best, mut runner_up) = ("", f64::INFINITY, f64::INFINITY);
    for &(class, log_cost) in COMPLEXITY_CLASSES {
        let error = fit_error(&log_times, log_cost);
        if error < best {
            (best_class, best, runner_up) = (class, error, best);
        } else if error < runner_up {
            runner_up = error;
        }
    }
    let is_clear = runner_up >= (best * MIN_RUNNER_UP_RATIO).max(best + MIN_RUNNER_UP_GAP);
    (best <= MAX_FIT_ERROR && is_clear).then_some(best_class)
}

/// How far times lie from the best multiple of a class's cost, as the root mean square of the
/// residuals of their logarithms. `log_times` holds pairs of a size and the logarithm of its time.
#[inline(never)]
fn fit_error(log_times: &[(f64, f64)], log_cost: fn(f64) -> f64) -> f64 {
    let count = log_times.len() as f64;
    let residuals = || log_times.iter().map(|(n, time)| time - log_cost(*n));
    let mean = residuals().sum::<f64>() / count;
    let squares = residuals().map(|residual| (residual - mean).powi(2));
    (squares.sum::<f64>() / count).sqrt()
}
