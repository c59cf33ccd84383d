//! Runs the mode that the options ask for, in the process that the user started.
//!
//! The supervisor needs only a manifest of the benchmarks, and runs no payload itself. Profiling
//! does run payloads in this process, so that mode is handed back to the caller.

use super::console::{self, Stdout};
use super::error::{Error, Exit};
use super::options::{Mode, Options};
use super::origin::Origin;
use super::selection::{Ignored, Selection};
use super::{isolation, list_mode, measure, replay_mode, test_mode};
use crate::analysis::RunResults;
use crate::model::CasePlan;
use crate::process::platform;
use crate::runner::schedule::ProfileLength;
use crate::runner::wire::Manifest;
use std::process;

/// What the caller of [`run`] must do next.
pub(super) enum Next {
    /// End the process, because the run is over.
    Exit(Exit),
    /// Loop each benchmark of `plan` in this process for `length`.
    Profile {
        plan: Vec<CasePlan>,
        length: ProfileLength,
    },
}

/// `after_run` gets the results of a measured run, while no other run can write to its folder.
pub(super) fn run(
    manifest: &Manifest,
    options: &Options,
    origin: &Origin,
    after_run: &mut dyn FnMut(&RunResults),
) -> Result<Next, Error> {
    isolation::report_fatal_faults(manifest, options, origin);
    let stdout = Stdout::default();
    let plan = || select_cases(manifest, &options.selection);
    let exit = match &options.mode {
        Mode::List => list_mode::run(manifest, options, &stdout),
        Mode::Replay(token) => replay_mode::run(token, manifest, options, origin, &stdout)?,
        Mode::Test => test_mode::run(&plan(), manifest, options, origin, &stdout)?,
        Mode::Measure => measure::run(plan(), manifest, options, origin, &stdout, after_run)?,
        &Mode::Profile(length) => {
            if let Some(core) = options.workers.core
                && let Err(error) = platform::pin(process::id(), core)
            {
                console::warn(&format!("cannot keep to one core: {error}"));
            }
            return Ok(Next::Profile {
                plan: plan(),
                length,
            });
        }
    };
    stdout.finish().map_err(Error::Stdout)?;
    Ok(Next::Exit(exit))
}

/// Returns the selected cases. If there are none, it prints the reason.
pub(super) fn select_cases(manifest: &Manifest, selection: &Selection) -> Vec<CasePlan> {
    let plan = selection.plan(manifest, selection.ignored);
    if plan.is_empty() {
        let any_shard_has = |ignored| {
            let mut cases = manifest.cases.iter();
            cases.any(|case| selection.count(case, ignored) > 0)
        };
        let reason = if any_shard_has(selection.ignored) {
            "all the selected benchmarks belong to other shards"
        } else if selection.ignored == Ignored::Skipped && any_shard_has(Ignored::Only) {
            "every benchmark that matches is marked `ignore`; --include-ignored runs them"
        } else {
            "no benchmark matches; --list shows their names"
        };
        console::eprint_line(&format!("{}: {reason}", manifest.suite));
    }
    plan
}
