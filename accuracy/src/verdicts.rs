//! Reads mare_mark's verdicts from its JSON output, and summarises them by kernel.

use crate::error::Result;
use crate::stats::{Share, median};
use crate::table::{duration, section};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Decision {
    Faster,
    Slower,
    Equivalent,
    Inconclusive,
}

/// mare_mark's comparison of one benchmark between two builds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub kernel: String,
    pub decision: Decision,
    pub time_ns: f64,
    /// The change in time from the baseline, in percent.
    pub delta_pct: f64,
    /// The schedule that it was measured with. Version 0.1.0 does not name one.
    pub schedule: Option<String>,
    /// The wall time that it took to reach this verdict.
    pub seconds: f64,
    /// The ends of the confidence interval on the change, if there is one.
    pub interval_pct: Option<(f64, f64)>,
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
            schedule: row["schedule"].as_str().map(str::to_owned),
            seconds,
            interval_pct: interval,
        })
    }

    /// The width of the confidence interval. It is infinite if there is no interval.
    fn width_pct(&self) -> f64 {
        self.interval_pct
            .map_or(f64::INFINITY, |(low, high)| high - low)
    }

    pub fn is_exclusive(&self) -> bool {
        self.schedule.as_deref() == Some("exclusive")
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

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decision = format!("{:?}", self.decision).to_lowercase();
        write!(f, "{decision} {:+.1} %", self.delta_pct)?;
        match self.interval_pct {
            Some((low, high)) => write!(f, " ({low:+.1} to {high:+.1})"),
            None => Ok(()),
        }
    }
}

/// A Markdown section with a table that summarises the verdicts of each kernel.
pub fn table_by_kernel(title: &str, verdicts: &[Verdict]) -> String {
    let mut kernels: Vec<&str> = Vec::new();
    for verdict in verdicts {
        if !kernels.contains(&&*verdict.kernel) {
            kernels.push(&verdict.kernel);
        }
    }
    let line = |kernel: &str| {
        let all: Vec<&Verdict> = verdicts.iter().filter(|it| it.kernel == kernel).collect();
        let share = |holds: fn(&Verdict) -> bool| Share::among(&all, |it| holds(it)).to_string();
        let seconds: f64 = all.iter().map(|it| it.seconds).sum();
        vec![
            format!("`{kernel}`"),
            duration(median(all.iter().map(|it| it.time_ns))),
            share(Verdict::is_change),
            share(Verdict::is_inconclusive),
            share(Verdict::is_exclusive),
            format!("{:+.2} %", median(all.iter().map(|it| it.delta_pct))),
            format!("{:.2} %", median(all.iter().map(|it| it.width_pct()))),
            format!("{:.2}", seconds / all.len() as f64),
        ]
    };
    let columns = [
        "Kernel",
        "Time",
        "Called changed",
        "Inconclusive",
        "Exclusive",
        "Median change",
        "Median interval width",
        "Mean seconds per verdict",
    ];
    section(title, &columns, kernels.into_iter().map(line))
}
