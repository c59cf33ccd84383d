//! Formats the accuracy table as Markdown.

use std::fmt;

pub const HEADER: &str = "| Measure | Target | mare_mark | Criterion | Divan | Tango | Met |\n\
                          | --- | --- | --- | --- | --- | --- | --- |";

/// One line of the table. A peer's cell is `None` if it was not run, or cannot make this
/// measurement.
#[derive(Default)]
pub struct Line {
    /// What was measured.
    pub measure: String,
    /// What mare_mark should achieve.
    pub target: &'static str,
    pub mare_mark: String,
    pub criterion: Option<String>,
    pub divan: Option<String>,
    pub tango: Option<String>,
    /// Whether the target was met. It is `None` if that cannot be judged, such as when the target
    /// is relative to a peer that was not run.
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

/// A Markdown section that holds one table. It is empty if there are no `lines`.
pub fn section(
    title: &str,
    columns: &[&str],
    lines: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let line = |cells: Vec<String>| {
        let cells: Vec<String> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let body: String = lines.into_iter().map(line).collect();
    if body.is_empty() {
        return body;
    }
    let rule = " --- |".repeat(columns.len());
    format!(
        "\n### {title}\n\n| {} |\n|{rule}\n{body}",
        columns.join(" | ")
    )
}

/// Formats a time in nanoseconds with a suitable unit.
pub fn duration(ns: f64) -> String {
    match ns {
        ..1e3 => format!("{ns:.2} ns"),
        1e3..1e6 => format!("{:.2} µs", ns / 1e3),
        _ => format!("{:.2} ms", ns / 1e6),
    }
}
