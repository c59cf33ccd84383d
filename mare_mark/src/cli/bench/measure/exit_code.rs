//! Decides the exit code of a measured run from its failures and from the regression gate.

use super::baseline::Baseline;
use crate::analysis::RunResults;
use crate::cli::bench::console::eprint_line;
use crate::cli::bench::error::Exit;
use crate::cli::bench::options::Options;
use crate::model::Decision;
use crate::report::{plain, units};
use crate::runner::wire::Manifest;

/// Returns whether the run must fail unless it has compared a benchmark with a baseline.
///
/// That is so under `--fail-on-regression`, with one exception. A shard that got only new
/// benchmarks has nothing to compare, and leaves the gate to the shards that do.
pub(super) fn gate_needs_comparison(
    results: &RunResults,
    manifest: &Manifest,
    baselines: &[Baseline],
    options: &Options,
) -> bool {
    let other_shards_compare = |baseline: &Baseline| {
        (options.selection).is_shard_of_a_comparison(manifest, &baseline.manifest)
    };
    options.protocol.gate_pct.is_some()
        && (results.benchmarks().any(|row| row.vs_build.is_some())
            || !baselines.iter().any(other_shards_compare))
}

/// Returns the exit code, and prints the reason if the gate fails.
///
/// A failed benchmark takes precedence over a regression.
pub(super) fn exit_code(results: &RunResults, needs_comparison: bool) -> Exit {
    if results.has_failures() {
        return Exit::Failure;
    }
    let regressions = results.regressions().count();
    if regressions > 0 {
        let found = units::counted(regressions, "regression");
        eprint_line(&format!("error: the gate found {found}"));
        return Exit::Regression;
    }
    if needs_comparison && let Some(reason) = why_nothing_was_compared(results) {
        let reason = plain(reason);
        eprint_line(&format!("error: the gate had nothing to compare: {reason}"));
        return Exit::Failure;
    }
    Exit::Success
}

/// Returns `None` if at least one benchmark was compared with a baseline.
fn why_nothing_was_compared(results: &RunResults) -> Option<&str> {
    let mut first_reason = None;
    for row in results.benchmarks() {
        if let Some(verdict) = &row.vs_build {
            if verdict.decision != Decision::Incomparable {
                return None;
            }
            first_reason = first_reason.or(verdict.reason.as_deref());
        }
    }
    Some(first_reason.unwrap_or("the baseline has none of these benchmarks"))
}
