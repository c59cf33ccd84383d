//! mare_mark's verdicts, and counting them.

use crate::Result;
use crate::table::{duration, median};
use serde_json::Value;
use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    Faster,
    Slower,
    Equivalent,
    Inconclusive,
}

pub struct Verdict {
    pub kernel: String,
    pub decision: Decision,
    pub time_ns: f64,
    pub delta_pct: f64,
    /// Whether the harness warned that interleaving distorts the time.
    pub sensitive: bool,
    pub seconds: f64,
    /// Infinite where there is no interval.
    width_pct: f64,
}

impl Verdict {
    /// From a row of `--output-format json`, which must hold a paired comparison with another build.
    pub fn from_row(row: &Value, seconds: f64) -> Result<Self> {
        let (versus, missing) = (&row["vs_build"], || format!("no verdict in {row}"));
        let decision = match versus["decision"].as_str() {
            Some("faster") => Decision::Faster,
            Some("slower") => Decision::Slower,
            Some("equivalent") => Decision::Equivalent,
            Some("inconclusive") => Decision::Inconclusive,
            _ => return Err(missing().into()),
        };
        let interval = versus["low_pct"].as_f64().zip(versus["high_pct"].as_f64());
        Ok(Self {
            kernel: row["case"].as_str().ok_or_else(missing)?.to_owned(),
            decision,
            time_ns: row["time_ns"]["estimate"].as_f64().ok_or_else(missing)?,
            delta_pct: versus["delta_pct"].as_f64().ok_or_else(missing)?,
            sensitive: row["warnings"]
                .as_array()
                .into_iter()
                .flatten()
                .any(|warning| warning["kind"] == "sensitive"),
            seconds,
            width_pct: interval.map_or(f64::INFINITY, |(low, high)| high - low),
        })
    }

    pub fn is_change(&self) -> bool {
        matches!(self.decision, Decision::Faster | Decision::Slower)
    }

    pub fn is_found(&self) -> bool {
        self.decision == Decision::Slower
    }

    pub fn is_inconclusive(&self) -> bool {
        self.decision == Decision::Inconclusive
    }
}

/// So many out of so many.
#[derive(Clone, Copy)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

impl Share {
    pub fn among<T>(items: &[T], holds: impl Fn(&T) -> bool) -> Self {
        Self {
            count: items.iter().filter(|item| holds(item)).count(),
            of: items.len(),
        }
    }

    pub fn percent(self) -> f64 {
        100.0 * self.count as f64 / self.of as f64
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} ({:.1} %)", self.count, self.of, self.percent())
    }
}

/// A titled table with a line for each kernel.
pub fn by_kernel(title: &str, verdicts: &[Verdict]) -> String {
    let mut text = format!(
        "\n### {title}\n\n| Kernel | Time | Called changed | Inconclusive | Median change | Median interval width \
         | Mean seconds per verdict |\n|{}\n",
        " --- |".repeat(7)
    );
    let mut kernels: Vec<&str> = Vec::new();
    for verdict in verdicts {
        if !kernels.contains(&&*verdict.kernel) {
            kernels.push(&verdict.kernel);
        }
    }
    for kernel in kernels {
        let own: Vec<&Verdict> = verdicts
            .iter()
            .filter(|verdict| verdict.kernel == kernel)
            .collect();
        text += &format!(
            "| `{kernel}` | {} | {} | {} | {:+.2} % | {:.2} % | {:.2} |\n",
            duration(median(own.iter().map(|verdict| verdict.time_ns))),
            Share::among(&own, |verdict| verdict.is_change()),
            Share::among(&own, |verdict| verdict.is_inconclusive()),
            median(own.iter().map(|verdict| verdict.delta_pct)),
            median(own.iter().map(|verdict| verdict.width_pct)),
            own.iter().map(|verdict| verdict.seconds).sum::<f64>() / own.len() as f64,
        );
    }
    text
}
