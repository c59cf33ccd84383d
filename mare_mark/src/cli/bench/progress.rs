//! Showing how far a run is: a bar on a terminal, and a line per case elsewhere.
//!
//! It is drawn between measurements only, so that no terminal competes with one.

use super::console;
use crate::model::CasePlan;
use crate::report::plain;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthChar;

const BAR: usize = 24;
/// Keeps the line within 80 columns, because one that wraps cannot be erased.
const LABEL: usize = 28;
const ERASE: &str = "\r\x1b[K";

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Bar,
    Lines,
    Silent,
}

pub(super) struct Progress {
    style: Style,
    done: usize,
    total: usize,
    started: Instant,
}

impl Progress {
    /// `is_shared` says that others write to standard error meanwhile.
    pub fn new(plan: &[CasePlan], is_quiet: bool, is_shared: bool) -> Self {
        let can_redraw = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let style = match (is_quiet, can_redraw && !is_shared) {
            (true, _) => Style::Silent,
            (false, true) => Style::Bar,
            (false, false) => Style::Lines,
        };
        Self {
            style,
            done: 0,
            total: plan.iter().map(|case| case.benchmarks.len()).sum(),
            started: Instant::now(),
        }
    }

    pub fn begin_case(&self, case: &CasePlan) {
        if self.style == Style::Lines {
            console::say(&format!(
                "measuring {} ({}/{} done)",
                plain(&case.id),
                self.done,
                self.total
            ));
        }
    }

    /// Shows that so many benchmarks of `case` are being measured at `scale`.
    pub fn begin_scale(&mut self, case: &CasePlan, scale: usize, benchmarks: usize) {
        let label = format!("{} {}", case.id, case.scale_text(scale));
        self.draw(&bar(
            self.done,
            self.total,
            self.started.elapsed(),
            &plain(&label),
        ));
        self.done += benchmarks;
    }

    /// Makes way for other output.
    pub fn clear(&self) {
        self.draw("");
    }

    fn draw(&self, line: &str) {
        if self.style == Style::Bar {
            let _ = io::stderr().write_all(format!("{ERASE}{line}").as_bytes());
        }
    }
}

fn bar(done: usize, total: usize, elapsed: Duration, label: &str) -> String {
    let filled = "=".repeat(BAR * done / total.max(1));
    let left =
        (done > 0).then(
            || match elapsed.as_secs_f64() / done as f64 * (total - done) as f64 {
                seconds @ ..100.0 => format!(", {seconds:.0} s left"),
                seconds => format!(", {:.0} min left", seconds / 60.0),
            },
        );
    let mut width = 0;
    let fits = |character: &char| {
        width += character.width().unwrap_or(0);
        width <= LABEL
    };
    let label: String = label.chars().take_while(fits).collect();
    format!(
        "[{filled:BAR$}] {done}/{total}{}  {label}",
        left.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_estimates_what_is_left_and_cuts_a_wide_label() {
        let line = bar(1, 4, Duration::from_secs(2), &"語".repeat(40));
        assert_eq!(
            line,
            format!(
                "[======                  ] 1/4, 6 s left  {}",
                "語".repeat(14)
            )
        );
    }
}
