//! What the command line means for a hand-written `main` that runs in the supervisor's process.

use super::supervise::Invocation;
use crate::cli::bench::arguments;
use crate::cli::bench::options::{Mode, Options};
use crate::cli::bench::selection::{Ignored, Selection};
use crate::cli::variables::variable;
use crate::model::{BenchmarkPlan, CasePlan};
use crate::process::platform::StdoutDiversion;
use crate::report::Format;

/// The options that concern the user's own code in `main`.
pub struct MainOptions {
    /// It is `None` if the benchmarks are only to be listed.
    selection: Option<Selection>,
    /// Whether standard output is for a program to read.
    is_stdout_reserved: bool,
}

impl MainOptions {
    /// Reads the options, or returns `None` if they have a mistake or ask for the help.
    pub fn of(invocation: Invocation) -> Option<Self> {
        let arguments = arguments::parse(invocation.arguments, &variable, &[]).ok()?;
        let options = Options::new(arguments).ok()?;
        let is_listing = matches!(options.mode, Mode::List);
        Some(Self {
            is_stdout_reserved: is_listing || options.format != Format::Pretty,
            selection: (!is_listing).then_some(options.selection),
        })
    }

    /// Whether the benchmark with this name is to be run. One that `is_unfiltered` needs no filter to
    /// match it.
    pub fn selects(&self, name: &str, is_unfiltered: bool) -> bool {
        let benchmark = BenchmarkPlan {
            name: name.to_owned(),
            ..BenchmarkPlan::default()
        };
        self.selection.as_ref().is_some_and(|selection| {
            selection.ignored != Ignored::Only
                && (is_unfiltered
                    || selection.includes(&CasePlan::default(), &benchmark, Ignored::Included))
        })
    }

    /// Sends what `main` prints to standard error, if it would otherwise corrupt the results.
    pub fn divert_stdout_if_reserved(&self) -> Option<StdoutDiversion> {
        self.is_stdout_reserved
            .then(StdoutDiversion::begin)
            .and_then(Result::ok)
    }
}
