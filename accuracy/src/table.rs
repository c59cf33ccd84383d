//! The lines of the accuracy table, and the figures in them.

use std::fmt;

pub const HEADER: &str = "| Measure | Target | mare_mark | Criterion | Divan | Tango | Met |\n\
                          | --- | --- | --- | --- | --- | --- | --- |";

/// A peer with no cell was not run, or has nothing to measure.
#[derive(Default)]
pub struct Line {
    pub measure: String,
    pub target: &'static str,
    pub mare_mark: String,
    pub criterion: Option<String>,
    pub divan: Option<String>,
    pub tango: Option<String>,
    /// `None` where the target is relative to a peer that was left out.
    pub met: Option<bool>,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "| {} | {} | {} |",
            self.measure, self.target, self.mare_mark
        )?;
        for peer in [&self.criterion, &self.divan, &self.tango] {
            write!(f, " {} |", peer.as_deref().unwrap_or("–"))?;
        }
        write!(
            f,
            " {} |",
            self.met
                .map_or("not judged", |met| if met { "yes" } else { "**no**" })
        )
    }
}

/// Not a number, if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => f64::NAN,
        count => f64::midpoint(values[(count - 1) / 2], values[count / 2]),
    }
}

pub fn duration(ns: f64) -> String {
    match ns {
        ..1e3 => format!("{ns:.2} ns"),
        1e3..1e6 => format!("{:.2} µs", ns / 1e3),
        _ => format!("{:.2} ms", ns / 1e6),
    }
}
