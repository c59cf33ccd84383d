//! Reads mare_mark's verdicts from its JSON output, and summarises them by kernel.

use crate::error::Result;
use crate::stats::{Share, median};
use crate::table::duration;
use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    Faster,
    Slower,
    Equivalent,
    Inconclusive,
}

/// mare_mark's comparison of one benchmark between two builds.
pub struct Verdict {
    pub kernel: String,
    pub decision: Decision,
    pub time_ns: f64,
    /// The change in time from the baseline, in percent.
    pub delta_pct: f64,
    /// Whether the harness warned that interleaving distorts the time.
    pub sensitive: bool,
    /// The wall time that it took to reach this verdict.
    pub seconds: f64,
    /// The width of the confidence interval. It is infinite if there is no interval.
    width_pct: f64,
}

impl Verdict {
    /// Reads a row of `--output-format json`. The row must hold a paired comparison with another
    /// build.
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

    pub fn is_slower(&self) -> bool {
        self.decision == Decision::Slower
    }

    pub fn is_inconclusive(&self) -> bool {
        self.decision == Decision::Inconclusive
    }
}

/// A Markdown section with a table that summarises the verdicts of each kernel.
pub fn table_by_kernel(title: &str, verdicts: &[Verdict]) -> String {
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
        let of_kernel: Vec<&Verdict> = verdicts
            .iter()
            .filter(|verdict| verdict.kernel == kernel)
            .collect();
        text += &format!(
            "| `{kernel}` | {} | {} | {} | {:+.2} % | {:.2} % | {:.2} |\n",
            duration(median(of_kernel.iter().map(|verdict| verdict.time_ns))),
            Share::among(&of_kernel, |verdict| verdict.is_change()),
            Share::among(&of_kernel, |verdict| verdict.is_inconclusive()),
            median(of_kernel.iter().map(|verdict| verdict.delta_pct)),
            median(of_kernel.iter().map(|verdict| verdict.width_pct)),
            of_kernel.iter().map(|verdict| verdict.seconds).sum::<f64>() / of_kernel.len() as f64,
        );
    }
    text
}
