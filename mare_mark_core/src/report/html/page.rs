//! Puts the sections of the HTML report together into one page, with its style sheet and script.

use super::figure::Figure;
use super::overview::{self, Headline, Latest};
use super::{benchmarks, cases, correctness, explanations, runs};
use crate::analysis::{MergedRuns, RunResults, Spread};
use crate::report::append::put;

/// Returns the report of `runs` as one HTML file, which needs no other files.
///
/// The report shows the latest result of each benchmark. A benchmark is identified by its package,
/// its target and its name. The same runs always give the same bytes, in whatever order they come.
pub fn html(runs: &[RunResults]) -> String {
    let (mut borrowed, mut spreads) = (Vec::new(), Vec::new());
    for run in runs {
        borrowed.push(run);
        spreads.push(Spread::of_run(run));
    }
    Page::new(&MergedRuns::new(&borrowed), &spreads).html
}

/// The HTML report, and the plots that it contains.
pub(crate) struct Page {
    pub html: String,
    pub figures: Vec<Figure>,
}

impl Page {
    /// Writes the page. `spreads[run][benchmark]` describes the samples of one benchmark, where the
    /// runs are in the order in which they were given to [`MergedRuns::new`].
    pub(crate) fn new(merged: &MergedRuns<'_>, spreads: &[Vec<Spread>]) -> Self {
        let latest = Latest::new(merged);
        let headline = Headline::new(&latest);
        let mut html = format!(
            include_str!("head.html"),
            title = headline.text,
            style = concat!(include_str!("page.css"), include_str!("explanations.css"))
        );
        let out = &mut html;
        overview::write_section(out, &latest, &headline);
        explanations::write_section(out, merged, &|source| latest.shows_explanation_of(source));
        benchmarks::write_section(out, merged);
        let figures = cases::write_section(out, merged, spreads);
        correctness::write_section(out, merged);
        runs::write_section(out, merged);
        put!(
            out,
            "</main>\n<script>\n{}</script>\n</body>\n</html>\n",
            include_str!("page.js")
        );
        Self { html, figures }
    }
}
