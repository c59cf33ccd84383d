//! Turns results into text in a chosen format, either case by case during a run or all at once.

use super::append::put;
use super::case_rows::CaseRows;
use super::policy::policy_text;
use super::suites::AmbiguousNames;
use super::terminal::TerminalPrinter;
use super::terminal_ending::{table_key, terminal_ending};
use super::{export, markdown};
use crate::analysis::{CaseResults, RunResults};
use crate::model::{CasePlan, RunStart, Suite};

/// A text format for results. These are the values of `--output-format`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tables for a terminal.
    #[default]
    Pretty,
    /// One JSON object per line.
    Json,
    /// One Markdown document, for a pull request comment.
    Markdown,
    /// One line per benchmark, as libtest prints its benchmarks.
    Bencher,
    /// One document in Bencher Metric Format.
    Bmf,
}

/// Returns the text that `--output-format` prints for `runs`. Only [`Format::Pretty`] uses `color`.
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

/// Turns results into text as a run produces them. Each method returns whole lines, or an empty
/// string if the format has nothing to print at that point.
pub struct Printer {
    format: Format,
    terminal: TerminalPrinter,
    /// The bench target of the run that was started last.
    suite: Option<Suite>,
    ambiguous_names: AmbiguousNames,
}

impl Printer {
    /// Makes a printer for a run that is about to start. Only [`Format::Pretty`] uses `color`.
    pub fn new(format: Format, color: bool) -> Self {
        Self {
            format,
            terminal: TerminalPrinter::new(color),
            suite: None,
            ambiguous_names: AmbiguousNames::default(),
        }
    }

    /// Returns the text that comes before a run's first case.
    pub fn start(&mut self, start: &RunStart) -> String {
        let mut text = String::new();
        self.write_start(&mut text, Some(start), &mut start.plan.iter());
        text
    }

    /// Starts a run. `start` is `None` for a record that has no start event.
    fn write_start(
        &mut self,
        out: &mut String,
        start: Option<&RunStart>,
        plans: &mut dyn Iterator<Item = &CasePlan>,
    ) {
        self.suite = start.map(|start| start.suite.clone());
        if self.format == Format::Pretty {
            self.terminal.write_start(out, start, plans);
        }
    }

    /// Returns the text for one case of the run that was started last.
    pub fn case(&mut self, case: &CaseResults) -> String {
        let (mut text, suite) = (String::new(), self.suite.as_ref());
        match self.format {
            Format::Pretty => {
                self.terminal.write_case(&mut text, &CaseRows::shown(case));
                put!(&mut text, "{}", policy_text(case));
            }
            Format::Json => export::write_json_lines(&mut text, case, suite),
            Format::Bencher => {
                for row in &case.benchmarks {
                    if let Some(time) = row.per_call().filter(|_| !row.exploratory) {
                        let name = self.ambiguous_names.qualify(suite, &row.name);
                        export::write_bencher_line(&mut text, &name, time, row.unit());
                    }
                }
            }
            Format::Markdown | Format::Bmf => {}
        }
        text
    }

    /// Returns the text that comes after the last case. For Markdown and BMF, that is the whole
    /// document.
    pub fn finish(&self, runs: &[RunResults]) -> String {
        match self.format {
            Format::Pretty => {
                let color = self.terminal.color;
                table_key(runs, color) + &terminal_ending(runs, color)
            }
            Format::Markdown => markdown::document(runs),
            Format::Bmf => export::bmf_document(runs),
            Format::Json | Format::Bencher => String::new(),
        }
    }

    /// Returns what ends the `pretty` format: the failures, the warnings, and what changed. It
    /// has no colour, and goes to standard error beside another format.
    pub fn ending(runs: &[RunResults]) -> String {
        terminal_ending(runs, false)
    }

    /// Returns the whole text of finished runs. For a single run, it is the text that the run
    /// printed as it went.
    ///
    /// If several suites use one benchmark name, that name is preceded by its package and target.
    /// In JSON, the package and target are fields of their own instead.
    pub fn all(format: Format, color: bool, runs: &[RunResults]) -> String {
        let mut printer = Self::new(format, color);
        printer.ambiguous_names = AmbiguousNames::among(runs);
        let mut text = String::new();
        for run in runs {
            if format == Format::Pretty && runs.len() > 1 {
                printer.terminal.write_run_heading(&mut text, run);
            }
            let mut plans = run.cases.iter().map(|case| &case.plan);
            printer.write_start(&mut text, run.start.as_ref(), &mut plans);
            for case in &run.cases {
                put!(&mut text, "{}", printer.case(case));
            }
        }
        put!(&mut text, "{}", printer.finish(runs));
        text
    }
}
