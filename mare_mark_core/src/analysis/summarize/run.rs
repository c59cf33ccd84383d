//! Computes the results of a run that has ended.

use super::case::case_results;
use super::settings::RunSettings;
use crate::analysis::events::RunEvents;
use crate::analysis::results::RunResults;
use crate::model::RunSummary;

/// Returns the results of `run`. A run that was killed has no `summary`.
pub(crate) fn run_results(mut run: RunEvents, summary: Option<&RunSummary>) -> RunResults {
    run.add_pending_checks();
    let settings = RunSettings::new(run.start.as_ref(), summary);
    let mut cases = Vec::new();
    // The loop frees the events of each case as it goes, which keeps the peak memory low.
    for events in run.cases {
        let case = case_results(&events, &settings);
        if !case.benchmarks.is_empty() || !case.failures.is_empty() || case.tuning.is_some() {
            cases.push(case);
        }
    }
    let (run_id, environment) = match (&run.start, summary) {
        (Some(start), _) => (start.run_id.as_str(), Some(&start.environment)),
        (None, Some(summary)) => (summary.run_id.as_str(), summary.environment.as_ref()),
        (None, None) => ("", None),
    };
    RunResults {
        run_id: run_id.to_owned(),
        environment: environment.cloned(),
        seed: settings.seed,
        complete: summary.is_some_and(|summary| summary.complete != Some(false)),
        cases,
        start: run.start,
        notices: run.notices,
        explanation: run.explanation,
    }
}
