//! Makes the notices that are known before measuring: about how the builds were compiled, and
//! about benchmarks that were removed.

use super::baseline::Baseline;
use crate::cli::bench::selection::Selection;
use crate::model::{Build, CasePlan, Notice, NoticeKind};
use crate::process::HAS_PROCESSES;
use crate::runner::wire::Manifest;
use std::collections::HashSet;

pub(super) const UNOPTIMIZED: &str = "this build is not optimised, so its times say little and it \
    is not kept as a baseline; use `cargo bench`, with an `opt-level` above 0";
const UNOPTIMIZED_BASELINE: &str =
    "the baseline is not optimised, so beating it says little; build it with `cargo bench`";
const UNALIGNED: &str = "functions are not aligned, so a change of a few percent may come only from \
    where the linker put them; use `mare-mark compare`, which aligns them, or pass \
    `-C llvm-args=-align-all-functions=6` to rustc in the variable RUSTFLAGS";

/// Returns notices about builds that are not optimised, or whose functions are not aligned.
pub(super) fn about_builds(current: &Build, baselines: &[Baseline]) -> Vec<Notice> {
    let (mut has_unaligned_baseline, mut has_unoptimized_baseline) = (false, false);
    for baseline in baselines {
        if baseline.failure.is_none() {
            has_unaligned_baseline |= !baseline.build.aligned;
            has_unoptimized_baseline |= !baseline.build.optimized;
        }
    }
    let mut notices = Vec::new();
    let mut add = |kind, message: &str| notices.push(Notice::new(kind, message));
    if !current.optimized {
        add(NoticeKind::Unoptimized, UNOPTIMIZED);
    } else if !current.aligned && HAS_PROCESSES {
        // In WebAssembly the runner decides where machine code goes, so the user can do nothing.
        add(NoticeKind::Unaligned, UNALIGNED);
    } else if has_unaligned_baseline {
        add(
            NoticeKind::Unaligned,
            &format!("the baseline's {UNALIGNED}"),
        );
    }
    if has_unoptimized_baseline {
        add(NoticeKind::Unoptimized, UNOPTIMIZED_BASELINE);
    }
    notices
}

/// Returns a notice of what the run gives up, if it has no worker processes.
pub(super) fn about_single_process(manifest: &Manifest) -> Option<Notice> {
    if HAS_PROCESSES {
        return None;
    }
    let mut message = "WebAssembly runs everything in one process, so no other build is compared, \
        all measurements share one heap, a panic ends the run, a hang is not stopped, and "
        .to_owned();
    message += match manifest.main {
        Some(_) => "the functions of a group are not ranked",
        None => "a failing input is not reduced to a smaller one",
    };
    // Cargo sets this variable for whatever it runs.
    if std::env::var_os("CARGO").is_none() {
        message += "; a `MARE_MARK_*` variable counts only if the runner passes it on";
    }
    Some(Notice::new(NoticeKind::SingleProcess, message))
}

/// Returns a notice for each benchmark that only `baseline` has, and that would have been selected.
///
/// Each is reported by one shard only: the shard whose `plan` has its case, or the one with the
/// first share if no shard has the case.
pub(super) fn removed_benchmarks(
    baseline: &Manifest,
    current: &Manifest,
    plan: &[CasePlan],
    selection: &Selection,
) -> Vec<Notice> {
    let (mut current_names, mut cases_of_any_shard) = (HashSet::new(), HashSet::new());
    for case in &current.cases {
        for benchmark in &case.benchmarks {
            current_names.insert(benchmark.name.as_str());
        }
        if selection.count(case, selection.ignored) > 0 {
            cases_of_any_shard.insert(case.id.as_str());
        }
    }
    let mut cases_of_this_shard = HashSet::new();
    for case in plan {
        cases_of_this_shard.insert(case.id.as_str());
    }
    let has_first_share = selection.has_first_share(current);

    let mut notices = Vec::new();
    for case in &baseline.cases {
        let is_reported_here = cases_of_this_shard.contains(case.id.as_str())
            || (has_first_share && !cases_of_any_shard.contains(case.id.as_str()));
        for benchmark in &case.benchmarks {
            if is_reported_here
                && !current_names.contains(benchmark.name.as_str())
                && selection.includes(case, benchmark, selection.ignored)
            {
                let implementation = case.implementations.get(benchmark.implementation);
                let mut notice = Notice::new(NoticeKind::Removed, benchmark.name.as_str());
                notice.case = Some(case.id.clone());
                notice.implementation = implementation.map(|plan| plan.name.clone());
                notices.push(notice);
            }
        }
    }
    notices
}
