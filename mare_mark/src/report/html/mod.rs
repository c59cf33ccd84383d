//! The report: one page for any number of runs.

mod markup;

use crate::analysis::{Merged, RunResults, Spread};
use crate::plot::Plot;
use markup::Text;

/// The report of `runs`, as one HTML file that needs nothing else.
///
/// It shows the latest result of each benchmark, keyed by package, target and name. The same runs give the same
/// bytes in any order.
pub fn html(runs: &[RunResults]) -> String {
    let spreads: Vec<Vec<Spread>> = runs.iter().map(Spread::of_run).collect();
    Page::new(&Merged::new(&runs.iter().collect::<Vec<_>>()), &spreads).html
}

/// A plot of the page.
pub(crate) struct Figure {
    /// Unique in the page, and safe as a file name.
    pub name: String,
    pub plot: Plot,
    pub svg: String,
}

impl Figure {
    /// Whether `name` has the form of a figure's.
    pub(crate) fn could_be_named(name: &str) -> bool {
        name.rsplit_once('-').is_some_and(|(_, hash)| hash.len() == 16 && hash.bytes().all(|b| b.is_ascii_hexdigit()))
    }
}

/// The report, and the plots in it.
pub(crate) struct Page {
    pub html: String,
    pub figures: Vec<Figure>,
}

impl Page {
    /// `spreads` are indexed as the runs that were merged, then as each one's benchmarks.
    pub(crate) fn new(merged: &Merged<'_>, _spreads: &[Vec<Spread>]) -> Self {
        let mut html = String::from("<!doctype html><meta charset=utf-8><title>mare_mark</title><table>");
        for entry in merged.entries() {
            let time = entry.result.time_ns.map(|time| format!("{:.1} ns", time.estimate)).unwrap_or_default();
            html += &format!("<tr><td>{}<td>{:?}<td>{time}", Text(&entry.result.name), entry.result.status);
        }
        Self { html: html + "</table>", figures: Vec::new() }
    }
}
