//! Decides the exit code of a measured run from its failures and from the regression gate.

use super::baseline::Baseline;
use super::ending::{final_exit, print_gate_line, print_note};
use crate::analysis::RunResults;
use crate::cli::bench::console::eprint_line;
use crate::cli::bench::error::Exit;
use crate::cli::bench::options::Options;
use crate::cli::bench::origin::Origin;
use crate::model::Decision;
use crate::report::{GateSummary, plain};
use crate::runner::wire::Manifest;
use std::slice;

const CODEGEN_UNITS_NOTE: &str = "note: an unrelated edit can change what the compiler inlines; \
    to make that less likely, set `codegen-units = 1` under `[profile.bench]` in both builds";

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

/// Returns the exit code. Under a gate it also prints what the gate found, as the run's last line.
///
/// A failure takes precedence over a regression, and a regression over a benchmark that the gate
/// could not clear.
pub(super) fn exit_code(
    results: &RunResults,
    needs_comparison: bool,
    is_strict: bool,
    origin: &Origin,
) -> Exit {
    let gate = GateSummary::of(slice::from_ref(results));
    let is_uncleared = is_strict && gate.as_ref().is_some_and(|gate| gate.uncleared() > 0);
    let exit = if results.has_failures() {
        Exit::Failure
    } else if results.regressions().next().is_some() {
        if !origin.has_one_codegen_unit() {
            print_note(CODEGEN_UNITS_NOTE);
        }
        Exit::Regression
    } else if needs_comparison && let Some(reason) = why_nothing_was_compared(results) {
        let reason = plain(reason);
        eprint_line(&format!(
            "error: --fail-on-regression had nothing to compare: {reason}"
        ));
        if is_uncleared {
            Exit::NotCleared
        } else {
            Exit::Failure
        }
    } else if is_uncleared {
        Exit::NotCleared
    } else {
        Exit::Success
    };
    if let Some(gate) = gate {
        print_gate_line(&gate.last_line(is_strict));
    }
    final_exit(exit)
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
