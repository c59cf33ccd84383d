//! Shows the progress of a run on standard error: a bar on a terminal, or else a line per case.
//!
//! The bar is drawn only between measurements, so that the terminal takes no CPU time from them.

use crate::cli::bench::console;
use crate::model::CasePlan;
use crate::report::plain;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthChar;

const BAR_WIDTH: usize = 24;
/// This keeps the line within 80 columns, because a line that wraps cannot be erased.
const MAX_LABEL_WIDTH: usize = 28;
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Bar,
    Lines,
    Silent,
}

pub(super) struct Progress {
    style: Style,
    /// The number of benchmarks that have been started.
    done: usize,
    /// The number of benchmarks in the plan.
    total: usize,
    started: Instant,
}

impl Progress {
    /// `shares_stderr` says that workers write to standard error too, which would garble a bar.
    pub fn new(plan: &[CasePlan], is_quiet: bool, shares_stderr: bool) -> Self {
        let can_redraw = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let style = match (is_quiet, can_redraw && !shares_stderr) {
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
            console::eprint_line(&format!(
                "measuring {} ({}/{} done)",
                plain(&case.id),
                self.done,
                self.total
            ));
        }
    }

    /// Shows that `case` is being measured at `scale`, where it has `count` benchmarks.
    pub fn begin_scale(&mut self, case: &CasePlan, scale: usize, count: usize) {
        let label = format!("{} {}", case.id, case.scale_text(scale));
        self.draw(&bar(
            self.done,
            self.total,
            self.started.elapsed(),
            &plain(&label),
        ));
        self.done += count;
    }

    /// Erases the bar, so that other output can be printed.
    pub fn clear(&self) {
        self.draw("");
    }

    fn draw(&self, line: &str) {
        if self.style == Style::Bar {
            let _ = io::stderr().write_all(format!("{ERASE_LINE}{line}").as_bytes());
        }
    }
}

/// Lays out the bar's line, with an estimate of the time that is left.
fn bar(done: usize, total: usize, elapsed: Duration, label: &str) -> String {
    let filled = "=".repeat(BAR_WIDTH * done / total.max(1));
    let time_left = match elapsed.as_secs_f64() / done as f64 * (total - done) as f64 {
        _ if done == 0 => String::new(),
        seconds @ ..100.0 => format!(", {seconds:.0} s left"),
        seconds => format!(", {:.0} min left", seconds / 60.0),
    };
    let mut width = 0;
    let fits = |character: &char| {
        width += character.width().unwrap_or(0);
        width <= MAX_LABEL_WIDTH
    };
    let label: String = label.chars().take_while(fits).collect();
    format!("[{filled:BAR_WIDTH$}] {done}/{total}{time_left}  {label}")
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
