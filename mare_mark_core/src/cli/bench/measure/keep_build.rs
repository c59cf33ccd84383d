//! Saves the current build after a run, so that later runs can use it as a baseline.

use crate::analysis::RunResults;
use crate::cli::bench::console::{eprint_line, warn};
use crate::model::Build;
use crate::report::plain;
use crate::store::{Executable, KeptBuild, KeptBuilds, StoreError};

/// Keeps the build as the previous one for the cases that got a time, and also under `name` if the
/// user gave one. An unoptimised build is never kept as the previous one.
pub(super) fn keep_build(
    kept: &mut KeptBuilds,
    executable: &Executable,
    build: &Build,
    results: &RunResults,
    name: Option<&str>,
) -> Result<(), StoreError> {
    let run_number = kept.next_run_number();
    let mut keep = |name| kept.keep(executable, KeptBuild::new(name, build, results, run_number));
    let has_times = build.optimized && results.benchmarks().any(|row| row.time_ns.is_some());
    if has_times {
        keep(None)?;
    }
    let Some(name) = name else {
        return Ok(());
    };
    let refuse = |reason: &str| warn(&format!("the baseline `{name}` was not saved: {reason}"));
    if !results.complete {
        refuse("the run did not finish");
    } else if !has_times && results.has_failures() {
        refuse("no benchmark was timed");
    } else {
        keep(Some(name))?;
        eprint_line(&format!("saved the baseline `{}`", plain(name)));
    }
    Ok(())
}
