//! The report: one page for any number of runs.

mod badges;
mod case;
mod differential;
mod figure;
mod grid;
mod markup;
mod overview;
mod runs;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use figure::Figure;

use crate::analysis::{MergedRuns, RunResults, Spread};
use markup::put;
use overview::Overview;

/// The report of `runs`, as one HTML file that needs nothing else.
///
/// It shows the latest result of each benchmark, keyed by package, target and name. The same runs give the same
/// bytes in any order.
pub fn html(runs: &[RunResults]) -> String {
    let spreads: Vec<Vec<Spread>> = runs.iter().map(Spread::of_run).collect();
    Page::new(&MergedRuns::new(&runs.iter().collect::<Vec<_>>()), &spreads).html
}

/// The report, and the plots in it.
#[derive(Default)]
pub(crate) struct Page {
    pub html: String,
    pub figures: Vec<Figure>,
}

impl Page {
    /// `spreads` are indexed as the runs that were merged, then as each one's benchmarks.
    pub(crate) fn new(merged: &MergedRuns<'_>, spreads: &[Vec<Spread>]) -> Self {
        let (mut page, overview) = (Self::default(), Overview::new(merged));
        let out = &mut page.html;
        put!(
            out,
            include_str!("head.html"),
            title = overview.headline(merged).0,
            style = include_str!("page.css")
        );
        overview.write(out, merged);
        table::write(out, merged);
        put!(out, "\n<section id=cases><h2>Cases</h2>");
        (0..merged.cases.len())
            .for_each(|place| case::write(out, &mut page.figures, merged, place, spreads));
        put!(out, "</section>");
        differential::write(out, merged);
        runs::write(out, merged);
        put!(
            out,
            "</main>\n<script>\n{}</script>\n</body>\n</html>\n",
            include_str!("page.js")
        );
        page
    }
}
