//! Results as text in a chosen format, a case at a time or all at once.

use super::pretty::Pretty;
use super::summary::SharedNames;
use super::{export, markdown, plain};
use crate::analysis::{CaseResults, RunResults};
use crate::model::{CasePlan, RunStart, Suite};

/// A value of `--output-format`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tables for a terminal.
    #[default]
    Pretty,
    /// One JSON object per line.
    Json,
    /// One document for a pull request comment.
    Markdown,
    /// The lines of libtest's benchmarks.
    Bencher,
    /// One document in Bencher Metric Format.
    Bmf,
}

/// Whole runs, as `--output-format` prints them. Only [`Format::Pretty`] uses `color`.
///
/// ```
/// use mare_mark::report::{Format, text};
/// use mare_mark::{analysis::analyze, event::Reader};
///
/// let record = r#"{"type":"observation","case":"sum","implementation":"a","dataset_id":0,"elapsed_us":1.5}"#;
/// let events = Reader::new(record.as_bytes()).collect::<Result<Vec<_>, _>>()?;
/// let lines = text(&analyze(&events), Format::Bencher, false);
/// assert_eq!(lines, "test sum/a/0 ... bench:       1,500.00 ns/iter (+/- 0.00)\n");
/// # Ok::<(), mare_mark::event::ReadError>(())
/// ```
pub fn text(runs: &[RunResults], format: Format, color: bool) -> String {
    Printer::all(format, color, runs)
}

/// A tuned case's policy and evidence, after an empty line.
pub fn policy_text(case: &CaseResults) -> String {
    let lines = |text: String| {
        text.lines()
            .map(|line| format!("\n{}", plain(line)))
            .collect::<String>()
            + "\n"
    };
    case.tuning
        .as_ref()
        .map(|tuning| lines(tuning.to_string()))
        .unwrap_or_default()
}

/// Turns results into text. Each method gives whole lines, or nothing.
#[derive(Debug)]
pub struct Printer {
    format: Format,
    pretty: Pretty,
    suite: Option<Suite>,
    names: SharedNames,
}

impl Printer {
    /// A printer for a run that is about to start. Only [`Format::Pretty`] uses `color`.
    pub fn new(format: Format, color: bool) -> Self {
        Self {
            format,
            pretty: Pretty::new(color),
            suite: None,
            names: SharedNames::default(),
        }
    }

    /// What comes before a run's first case.
    pub fn start(&mut self, start: &RunStart) -> String {
        self.open(Some(start), &mut start.plan.iter())
    }

    fn open(
        &mut self,
        start: Option<&RunStart>,
        plans: &mut dyn Iterator<Item = &CasePlan>,
    ) -> String {
        self.suite = start.map(|start| start.suite.clone());
        if self.format == Format::Pretty {
            self.pretty.start(start, plans)
        } else {
            String::new()
        }
    }

    /// One case of the run that was started last.
    pub fn case(&mut self, case: &CaseResults) -> String {
        let (rows, suite) = (case.benchmarks.iter(), self.suite.as_ref());
        match self.format {
            Format::Pretty => self.pretty.case(&case.without_hidden_rows()) + &policy_text(case),
            Format::Json => {
                let policy = case
                    .tuning
                    .iter()
                    .map(|tuning| export::json_row(tuning, suite));
                rows.map(|row| export::json_row(row, suite))
                    .chain(policy)
                    .collect()
            }
            Format::Bencher => rows
                .filter(|row| !row.exploratory)
                .filter_map(|row| {
                    Some(export::bencher_line(
                        &self.names.distinct(suite, &row.name),
                        row.time_ns?,
                    ))
                })
                .collect(),
            Format::Markdown | Format::Bmf => String::new(),
        }
    }

    /// What comes after the last case. For Markdown and BMF, that is the whole document.
    pub fn finish(&mut self, runs: &[RunResults]) -> String {
        match self.format {
            Format::Pretty => self.pretty.finish(runs),
            Format::Markdown => markdown::document(runs),
            Format::Bmf => export::bmf_document(runs),
            Format::Json | Format::Bencher => String::new(),
        }
    }

    /// Whole runs. For a single one, it is what the run printed as it went.
    ///
    /// A name that several suites use is preceded by its package and target, except in JSON, where they are fields.
    pub fn all(format: Format, color: bool, runs: &[RunResults]) -> String {
        let mut printer = Self {
            names: SharedNames::among(runs),
            ..Self::new(format, color)
        };
        let mut text = String::new();
        for run in runs {
            if format == Format::Pretty && runs.len() > 1 {
                text += &printer.pretty.heading(run);
            }
            text += &printer.open(
                run.start.as_ref(),
                &mut run.cases.iter().map(|case| &case.plan),
            );
            text.extend(run.cases.iter().map(|case| printer.case(case)));
        }
        text + &printer.finish(runs)
    }
}
