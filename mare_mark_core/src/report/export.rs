//! Writes results for other programs to read: JSON lines, libtest's `bencher` lines and Bencher
//! Metric Format.

use super::append::{Joined, put};
use super::escape::plain;
use super::suites::{self, AmbiguousNames};
use super::units;
use crate::analysis::{CaseResults, RunResults, Time};
use crate::model::{CompactSort, Suite, json};
use serde_json::Value;

/// Appends a line of JSON for each of the case's benchmarks, and one for its tuning policy.
pub(super) fn write_json_lines(out: &mut String, case: &CaseResults, suite: Option<&Suite>) {
    for row in &case.benchmarks {
        write_json_line(out, &json::to_string(row), suite);
    }
    if let Some(tuning) = &case.tuning {
        write_json_line(out, &json::to_string(tuning), suite);
    }
}

/// Appends a serialised JSON object, with the suite's `package` and `target` as its last fields.
fn write_json_line(out: &mut String, object: &str, suite: Option<&Suite>) {
    put!(out, "{}", object.strip_suffix('}').unwrap_or(object));
    if let Some(suite) = suite {
        for (key, value) in [("package", &suite.package), ("target", &suite.target)] {
            if !value.is_empty() {
                put!(out, ",\"{key}\":{}", Value::from(value.as_str()));
            }
        }
    }
    put!(out, "}}\n");
}

/// Appends one benchmark's line in the format of libtest's benchmarks.
///
/// The tools that read this format silently skip a line that has colour, an exponent or a suffix,
/// so the line has none of these. A time is always in nanoseconds, and another `unit` is one word.
pub(super) fn write_bencher_line(out: &mut String, name: &str, time: Time, unit: Option<&str>) {
    let decimals = if time.estimate < 1.0 { 4 } else { 2 };
    let half_range = match (time.low, time.high) {
        (Some(low), Some(high)) => (high - low) / 2.0,
        _ => 0.0,
    };
    put!(
        out,
        "test {} ... bench: {:>14} {}/iter (+/- {})\n",
        plain(name),
        units::grouped(time.estimate, decimals),
        unit.unwrap_or("ns")
            .replace(|it: char| !it.is_ascii_alphanumeric(), "_"),
        units::grouped(half_range, decimals)
    );
}

/// The times of `runs` as one document in Bencher Metric Format, sorted by name.
///
/// If a benchmark is in several runs, only the last of them counts. The benchmark is left out if it
/// has no time in that run.
pub(super) fn bmf_document(runs: &[RunResults]) -> String {
    let names = AmbiguousNames::among(runs);
    let mut times = Vec::new();
    for run in runs {
        for row in run.benchmarks() {
            if !row.exploratory {
                times.push((names.qualify(suites::suite(run), &row.name), row));
            }
        }
    }
    times.compact_sort_by(|a, b| a.0.cmp(&b.0));

    let mut members = Joined::new(",");
    for same_name in times.chunk_by(|a, b| a.0 == b.0) {
        let (name, row) = &same_name[same_name.len() - 1];
        let Some(time) = row.per_call() else {
            continue;
        };
        let measure = Value::from(row.unit().unwrap_or("latency"));
        let mut range = String::new();
        if let (Some(low), Some(high)) = (time.low, time.high) {
            let (low, high) = (Value::from(low), Value::from(high));
            put!(&mut range, r#""lower_value":{low},"upper_value":{high},"#);
        }
        let (name, estimate) = (Value::from(name.as_str()), Value::from(time.estimate));
        members.push(&format_args!(
            r#"{name}:{{{measure}:{{{range}"value":{estimate}}}}}"#
        ));
    }
    format!("{{{members}}}\n")
}
