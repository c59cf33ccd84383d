//! Writes a run for a terminal: its baselines, the tables of each case, and then its failures and a
//! summary.

use super::append::{push_unique, put};
use super::case_rows::CaseRows;
use super::case_tables::{self, MIN_LABEL_WIDTH};
use super::columns::{Table, padded, width};
use super::escape::plain;
use super::findings::findings;
use super::gate::GateSummary;
use super::notes::{self, Level};
use super::style::Style;
use super::summary::{self, ConcernKind};
use super::{baselines, changes, failure};
use crate::analysis::RunResults;
use crate::model::{CasePlan, RunStart};

/// The advice of a note that is wider than this goes on a line of its own.
const MAX_NOTE_WIDTH: usize = 100;
/// The names in the summary are padded to the longest of them, but to no more than this.
const MAX_NAME_WIDTH: usize = 60;

/// Writes the `pretty` format, and remembers what later lines need to know about earlier ones.
pub(super) struct TerminalPrinter {
    color: bool,
    /// The width of the first column, which is the same in all the tables of a run.
    label_width: usize,
    /// The name of each of the run's builds.
    build_names: Vec<String>,
    /// The line of headings of the last table, if that table was a case with a single benchmark.
    /// If the next such case has the same headings, it continues that table.
    last_headings: Option<String>,
    /// The advice that has been printed in this run. Many warnings can end in the same advice.
    given_advice: Vec<String>,
}

impl TerminalPrinter {
    pub fn new(color: bool) -> Self {
        Self {
            color,
            label_width: MIN_LABEL_WIDTH,
            build_names: Vec::new(),
            last_headings: None,
            given_advice: Vec::new(),
        }
    }

    /// Appends the heading that says which of several runs follows.
    pub fn write_run_heading(&self, out: &mut String, run: &RunResults) {
        put!(out, "\n== ");
        if let Some(suite) = summary::suite(run) {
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

    /// Appends the tables of a case, followed by its findings and its notes.
    pub fn write_case(&mut self, out: &mut String, case: &CaseRows<'_>) {
        if case.rows.is_empty() {
            return;
        }
        let times = case_tables::times(case, self.label_width, self.baseline_name(case));
        let headings = times.heading_line(self.color);
        let is_single = case_tables::is_single_benchmark(case.plan);
        if !is_single || self.last_headings.as_ref() != Some(&headings) {
            put!(out, "\n{headings}");
        }
        for (index, row) in case.rows.iter().enumerate() {
            put!(out, "{}", times.row_line(index, self.color));
            for sentence in &changes::sentences(row) {
                put!(out, "    ↳ {}\n", plain(sentence));
            }
        }
        self.last_headings = is_single.then_some(headings);

        self.write_further_table(out, case_tables::allocations(case, self.label_width));
        self.write_further_table(out, case_tables::latency(case, self.label_width));
        for finding in &findings(case) {
            put!(out, "  → {}\n", plain(finding));
        }
        self.write_notes(out, &notes::of_case(case), "  ");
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

    /// Appends one line for each note. A long note of the form `fact; advice` is split in two, and
    /// its advice is left out if it has been given before.
    fn write_notes(&mut self, out: &mut String, notes: &[(Level, String)], indent: &str) {
        for (level, sentence) in notes {
            let label = level.label();
            let is_long = indent.len() + label.len() + width(sentence) >= MAX_NOTE_WIDTH;
            let (fact, advice) = match sentence.rsplit_once("; ") {
                Some((fact, advice)) if is_long => (fact, Some(advice)),
                _ => (sentence.as_str(), None),
            };
            let fact_style = match level {
                Level::Alarm => Style::Strong,
                _ => Style::Normal,
            };
            put!(
                out,
                "{indent}{} {}\n",
                level.style().paint(label, self.color),
                fact_style.paint(fact, self.color)
            );
            if let Some(advice) = advice
                && push_unique(&mut self.given_advice, advice.to_owned())
            {
                let advice = Style::Faint.paint(advice, self.color);
                put!(out, "{indent}{} {advice}\n", padded("", label.len()));
            }
        }
    }

    /// Returns the text that follows the last case: each failure in full, the notes about whole
    /// runs, and the summary.
    pub fn finish(&mut self, runs: &[RunResults]) -> String {
        let color = self.color;
        let (mut text, mut failure_lines) = (String::new(), String::new());
        let out = &mut text;
        for run in runs {
            for failed in run.cases.iter().flat_map(|case| &case.failures) {
                put!(out, "\n{}", failure::failure_text(failed, color));
                if let Some(suite) = summary::suite(run).filter(|_| runs.len() > 1) {
                    failure::write_suite_line(out, &suite.to_string(), color);
                }
                put!(
                    &mut failure_lines,
                    "  {}  {}: {}\n",
                    Style::Alarm.paint("FAILED", color),
                    plain(&failure::failure_name(failed)),
                    plain(&failure::headline(&failed.validation))
                );
            }
        }
        let notes = notes::of_runs(runs);
        if !notes.is_empty() {
            put!(out, "\n");
            self.write_notes(out, &notes, "");
        }

        let totals = summary::totals(runs);
        put!(out, "\n{}\n", Style::Strong.paint(&totals, color));
        for (label, counts) in &summary::verdict_counts(runs) {
            put!(out, "  {}: {counts}\n", plain(label));
        }
        if let Some(gate) = GateSummary::of(runs) {
            put!(out, "  at the gate: {}\n", gate.counts());
        }
        write_concerns(out, runs, color);
        put!(out, "{failure_lines}");
        text
    }
}

/// Appends one aligned line for each benchmark that needs attention.
fn write_concerns(out: &mut String, runs: &[RunResults], color: bool) {
    let concerns = summary::concerns(runs);
    let (mut label_width, mut name_width) = (0, 0);
    for concern in &concerns {
        label_width = label_width.max(concern.kind.label().len());
        name_width = name_width.max(width(&concern.name)).min(MAX_NAME_WIDTH);
    }
    for concern in &concerns {
        let style = match concern.kind {
            ConcernKind::Slower | ConcernKind::MoreMemory => Style::Bad,
            ConcernKind::NotCleared => Style::Caution,
            _ => Style::Alarm,
        };
        put!(
            out,
            "  {}  {}  {}\n",
            style.paint(&padded(concern.kind.label(), label_width), color),
            plain(&padded(&concern.name, name_width)),
            concern.change_text()
        );
    }
}
