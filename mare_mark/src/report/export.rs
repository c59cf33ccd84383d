//! Results for other programs: JSON rows, libtest's `bencher` lines and Bencher Metric Format.

use super::summary::{self, SharedNames};
use super::{plain, units};
use crate::analysis::{RunResults, Time};
use crate::model::Suite;
use serde_json::{Map, Value, json};

/// `row` as a line of JSON, with the suite's `package` and `target` as its last fields.
pub(super) fn json_row(row: &impl serde::Serialize, suite: Option<&Suite>) -> String {
    let mut line = crate::model::json::to_string(row);
    line.pop();
    for (key, value) in suite
        .iter()
        .flat_map(|suite| [("package", &suite.package), ("target", &suite.target)])
    {
        if !value.is_empty() {
            line += &format!(",\"{key}\":{}", Value::from(value.as_str()));
        }
    }
    line + "}\n"
}

/// Its readers silently skip a line with colour, another unit, an exponent or a suffix.
pub(super) fn bencher_line(name: &str, time: Time) -> String {
    let decimals = if time.estimate < 1.0 { 4 } else { 2 };
    let reach = time
        .low
        .zip(time.high)
        .map_or(0.0, |(low, high)| (high - low) / 2.0);
    let [estimate, reach] = [time.estimate, reach].map(|ns| units::grouped(ns, decimals));
    format!(
        "test {} ... bench: {estimate:>14} ns/iter (+/- {reach})\n",
        plain(name)
    )
}

/// Where a benchmark is in several runs, the last one stands.
pub(super) fn bmf_document(runs: &[RunResults]) -> String {
    let names = SharedNames::among(runs);
    let mut document = Map::new();
    for run in runs {
        for row in run.benchmarks().filter(|row| !row.exploratory) {
            let name = names.distinct(summary::suite(run), &row.name);
            let latency = match row.time_ns {
                Some(Time {
                    estimate,
                    low: Some(low),
                    high: Some(high),
                }) => {
                    json!({ "value": estimate, "lower_value": low, "upper_value": high })
                }
                Some(time) => json!({ "value": time.estimate }),
                None => {
                    document.remove(&name);
                    continue;
                }
            };
            document.insert(name, json!({ "latency": latency }));
        }
    }
    format!("{}\n", Value::Object(document))
}
