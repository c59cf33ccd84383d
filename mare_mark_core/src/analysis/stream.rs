//! The entry point of the analysis: splits a stream of events into runs, and returns their results.

use super::events::RunEvents;
use super::results::{CaseResults, RunResults};
use super::summarize::{RunSettings, case_results, run_results};
use crate::model::Event;
use std::fmt;

/// Returns the results of each run in `events`.
pub fn analyze<'e>(events: impl IntoIterator<Item = &'e Event>) -> Vec<RunResults> {
    let mut analysis = Analysis::default();
    for event in events {
        analysis.push(event);
    }
    analysis.finish()
}

/// Does what [`analyze`] does, one event at a time, for a record that is too large to hold in
/// memory.
#[derive(Default)]
pub struct Analysis {
    finished: Vec<RunResults>,
    /// The run that has begun and has not ended yet.
    open: Option<RunEvents>,
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis")
            .field("finished", &self.finished.len())
            .finish_non_exhaustive()
    }
}

impl Analysis {
    /// Takes the next event. A `run_start` event opens a run, and a `summary` event closes it.
    pub fn push(&mut self, event: &Event) {
        match event {
            Event::RunStart(start) => {
                self.close_without_summary();
                self.open = Some(RunEvents::from_start(start));
            }
            Event::Summary(summary) => {
                let run = self.open.take().unwrap_or_default();
                self.finished.push(run_results(run, Some(summary)));
            }
            other => self.open.get_or_insert_default().push(other),
        }
    }

    /// Returns the results so far of one case of the run that is still open.
    pub(crate) fn case(&self, id: &str) -> Option<CaseResults> {
        let run = self.open.as_ref()?;
        let settings = RunSettings::new(run.start.as_ref(), None);
        Some(case_results(run.find_case(id)?, &settings))
    }

    /// Returns the results of each run, in the order of the record.
    pub fn finish(mut self) -> Vec<RunResults> {
        self.close_without_summary();
        self.finished
    }

    /// Ends the open run, if there is one. It has no summary, so it counts as incomplete.
    fn close_without_summary(&mut self) {
        if let Some(run) = self.open.take() {
            self.finished.push(run_results(run, None));
        }
    }
}
