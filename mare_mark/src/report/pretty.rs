//! A run for a terminal: its baselines, a table per case, then failures and a summary.

use super::layout::{self, Tone};
use super::notes::{self, Level};
use super::summary::{self, Concern};
use super::{baselines, failure, failure::failure_name, findings, plain, table, verdict};
use crate::analysis::{CaseResults, RunResults};
use crate::model::{CasePlan, RunStart};
use std::collections::HashSet;

/// The width past which a note's advice goes on a line of its own.
const WIDTH: usize = 100;

#[derive(Debug)]
pub(super) struct Pretty {
    color: bool,
    label_width: usize,
    /// What the run calls each of its builds.
    builds: Vec<String>,
    /// The headings over the last line, where that was a case of one benchmark. The next such case can share them.
    open_headings: Option<String>,
    /// Advice is given once in a run, however many warnings end in it.
    advice: HashSet<String>,
}

impl Pretty {
    pub fn new(color: bool) -> Self {
        let label_width = table::label_width([].iter());
        Self {
            color,
            label_width,
            builds: Vec::new(),
            open_headings: None,
            advice: HashSet::new(),
        }
    }

    /// Says which of several runs follows.
    pub fn heading(&self, run: &RunResults) -> String {
        let suite =
            summary::suite(run).map(|suite| Tone::Strong.paint(&format!("{suite} "), self.color));
        let id = if run.run_id.is_empty() {
            "a run with no id"
        } else {
            &run.run_id
        };
        format!(
            "\n== {}{}\n",
            suite.unwrap_or_default(),
            Tone::Quiet.paint(id, self.color)
        )
    }

    pub fn start(
        &mut self,
        start: Option<&RunStart>,
        plans: &mut dyn Iterator<Item = &CasePlan>,
    ) -> String {
        *self = Self {
            label_width: table::label_width(plans),
            ..Self::new(self.color)
        };
        let Some(start) = start else {
            return String::new();
        };
        self.builds = (0..start.builds.len())
            .filter_map(|index| baselines::name(start, index))
            .collect();
        let mut text = String::new();
        for (baseline, differences) in baselines::describe(start) {
            text += &format!(
                "{} {}\n",
                Tone::Quiet.paint("baseline:", self.color),
                plain(&baseline)
            );
            text.extend(
                differences
                    .iter()
                    .map(|line| format!("  {}\n", Tone::Caution.paint(line, self.color))),
            );
        }
        text
    }

    pub fn case(&mut self, case: &CaseResults) -> String {
        if case.benchmarks.is_empty() {
            return String::new();
        }
        let baseline = case.plan.baseline.and_then(|index| self.builds.get(index));
        let labelled = || {
            case.benchmarks
                .iter()
                .find_map(|row| row.vs_build.as_ref()?.baseline.as_ref())
        };
        let baseline = baseline
            .or_else(labelled)
            .map_or("baseline", String::as_str);
        let lines = layout::lines(&table::times(case, self.label_width, baseline), self.color);
        let is_single = table::is_single(&case.plan);
        let shares_headings = is_single && self.open_headings.as_ref() == lines.first();
        let mut text = if shares_headings {
            lines[1..].concat()
        } else {
            format!("\n{}", lines.concat())
        };
        self.open_headings = lines.into_iter().next().filter(|_| is_single);

        for columns in [
            table::allocations(case, self.label_width),
            table::latency(case, self.label_width),
        ] {
            if !columns.is_empty() {
                text.extend(layout::lines(&columns, self.color));
                self.open_headings = None;
            }
        }
        text.extend(
            findings(case)
                .iter()
                .map(|finding| format!("  → {}\n", plain(finding))),
        );
        text + &self.notes(notes::of_case(case), "  ")
    }

    fn notes(&mut self, notes: Vec<(Level, String)>, indent: &str) -> String {
        let mut text = String::new();
        for (level, sentence) in notes {
            let (label, tone) = level.label();
            let body = if level == Level::Alarm {
                Tone::Strong
            } else {
                Tone::Normal
            };
            let is_long = indent.len() + label.len() + layout::width(&sentence) >= WIDTH;
            let parts = sentence.rsplit_once("; ").filter(|_| is_long);
            let fact = parts.map_or(&*sentence, |(fact, _)| fact);
            text += &format!(
                "{indent}{} {}\n",
                tone.paint(label, self.color),
                body.paint(fact, self.color)
            );
            if let Some((_, advice)) =
                parts.filter(|(_, advice)| self.advice.insert((*advice).to_owned()))
            {
                text += &format!(
                    "{indent}{} {}\n",
                    " ".repeat(label.len()),
                    Tone::Quiet.paint(advice, self.color)
                );
            }
        }
        text
    }

    pub fn finish(&mut self, runs: &[RunResults]) -> String {
        let color = self.color;
        let mut text = String::new();
        for run in runs {
            for failed in run.cases.iter().flat_map(|case| &case.failures) {
                text += &format!("\n{}", failure::failure_text(failed, color));
                if let Some(suite) = summary::suite(run).filter(|_| runs.len() > 1) {
                    let label = Tone::Quiet.paint(&layout::padded("suite", 13), color);
                    text += &format!("  {label}  {}\n", plain(&suite.to_string()));
                }
            }
        }
        let notes = self.notes(notes::of_runs(runs), "");
        if !notes.is_empty() {
            text += &format!("\n{notes}");
        }

        text += &format!("\n{}\n", Tone::Strong.paint(&summary::totals(runs), color));
        for (label, counts) in summary::decisions(runs) {
            text += &format!("  {}: {counts}\n", plain(&label));
        }
        let concerns = summary::concerns(runs);
        let label_width = concerns
            .iter()
            .map(|(concern, ..)| concern.label().len())
            .max()
            .unwrap_or(0);
        let name_width = concerns
            .iter()
            .map(|(_, name, _)| layout::width(name))
            .max()
            .unwrap_or(0)
            .min(60);
        for (concern, name, comparison) in concerns {
            let tone = if concern == Concern::Slower {
                Tone::Bad
            } else {
                Tone::Alarm
            };
            let label = tone.paint(&layout::padded(concern.label(), label_width), color);
            let name = layout::padded(&name, name_width);
            text += &format!(
                "  {label}  {}  {}\n",
                plain(&name),
                verdict::change_in_full(comparison)
            );
        }
        for failed in runs
            .iter()
            .flat_map(|run| &run.cases)
            .flat_map(|case| &case.failures)
        {
            let line = format!(
                "{}: {}",
                failure_name(failed),
                failure::headline(&failed.validation)
            );
            text += &format!(
                "  {}  {}\n",
                Tone::Alarm.paint("FAILED", color),
                plain(&line)
            );
        }
        text
    }
}
