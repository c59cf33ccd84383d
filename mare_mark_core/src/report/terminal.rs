//! Writes a run for a terminal as it goes: its baselines, and then the tables of each case.

use super::append::put;
use super::case_rows::CaseRows;
use super::case_tables::{self, MIN_LABEL_WIDTH};
use super::columns::Table;
use super::escape::plain;
use super::findings::findings;
use super::style::Style;
use super::{baselines, suites};
use crate::analysis::RunResults;
use crate::model::{CasePlan, RunStart};

/// Writes the `pretty` format, and remembers what later lines need to know about earlier ones.
pub(super) struct TerminalPrinter {
    pub color: bool,
    /// The width of the first column, which is the same in all the tables of a run.
    label_width: usize,
    /// The name of each of the run's builds.
    build_names: Vec<String>,
    /// The line of headings of the last table, if that table was a case with a single benchmark.
    /// If the next such case has the same headings, it continues that table.
    last_headings: Option<String>,
}

impl TerminalPrinter {
    pub fn new(color: bool) -> Self {
        Self {
            color,
            label_width: MIN_LABEL_WIDTH,
            build_names: Vec::new(),
            last_headings: None,
        }
    }

    /// Appends the heading that says which of several runs follows.
    pub fn write_run_heading(&self, out: &mut String, run: &RunResults) {
        put!(out, "\n== ");
        if let Some(suite) = suites::suite(run) {
            put!(
                out,
                "{}",
                Style::Strong.paint(&format!("{suite} "), self.color)
            );
        }
        let id = match run.run_id.as_str() {
            "" => "a run with no id",
            id => id,
        };
        put!(out, "{}\n", Style::Faint.paint(id, self.color));
    }

    /// Starts a run whose cases have `plans`, and appends the description of its baselines.
    pub fn write_start(
        &mut self,
        out: &mut String,
        start: Option<&RunStart>,
        plans: &mut dyn Iterator<Item = &CasePlan>,
    ) {
        *self = Self::new(self.color);
        for plan in plans {
            self.label_width = self.label_width.max(case_tables::label_width(plan));
        }
        let Some(start) = start else { return };
        for index in 0..start.builds.len() {
            self.build_names.push(baselines::build_name(start, index));
        }
        for baseline in &baselines::describe(start) {
            let label = Style::Faint.paint("baseline:", self.color);
            put!(out, "{label} {}\n", plain(&baseline.title));
            for difference in &baseline.differences {
                put!(out, "  {}\n", Style::Caution.paint(difference, self.color));
            }
        }
    }

    /// Appends the tables of a case, followed by its findings.
    pub fn write_case(&mut self, out: &mut String, case: &CaseRows<'_>) {
        if case.rows.is_empty() {
            return;
        }
        let times = case_tables::times(case, self.label_width, self.baseline_name(case));
        let headings = times.heading_line(self.color);
        let is_single = case_tables::is_single_benchmark(case.plan);
        // A wide cell moves the headings a little, which is no reason to repeat them.
        let is_continued = (self.last_headings.as_ref())
            .is_some_and(|last| last.split_whitespace().eq(headings.split_whitespace()));
        if !(is_single && is_continued) {
            put!(out, "\n{headings}");
        }
        times.write_rows(out, self.color);
        self.last_headings = is_single.then_some(headings);

        self.write_further_table(out, case_tables::allocations(case, self.label_width));
        self.write_further_table(out, case_tables::latency(case, self.label_width));
        for finding in &findings(case) {
            put!(out, "  → {}\n", plain(finding));
        }
    }

    /// The name of the build that the case is compared with.
    fn baseline_name<'a>(&'a self, case: &CaseRows<'a>) -> &'a str {
        let planned = case.plan.baseline.and_then(|it| self.build_names.get(it));
        let recorded = || {
            let mut rows = case.rows.iter();
            rows.find_map(|row| row.vs_build.as_ref()?.baseline.as_ref())
        };
        planned.or_else(recorded).map_or("baseline", String::as_str)
    }

    /// Appends a table that follows a case's table of times, if there is one.
    fn write_further_table(&mut self, out: &mut String, table: Option<Table>) {
        if let Some(table) = table {
            put!(out, "{}", table.heading_line(self.color));
            table.write_rows(out, self.color);
            self.last_headings = None;
        }
    }
}
