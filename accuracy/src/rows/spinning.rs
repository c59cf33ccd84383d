//! The rows `two-spinning` and `six-spinning`: the verdicts on the kernels while other processes
//! compete for every core.

use crate::background_load::{BackgroundLoad, Load};
use crate::builds::{Build, Variant};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use crate::verdicts::{Verdict, table_by_kernel};
use std::path::Path;

pub const TWO: Row = Row {
    name: "two-spinning",
    builds,
    prepare: None,
    measure: |cx, results| measure(cx, results, 2),
};

pub const SIX: Row = Row {
    name: "six-spinning",
    builds,
    prepare: None,
    measure: |cx, results| measure(cx, results, 6),
};

const SLOWER: Variant = Variant::MoreWork(10);
/// With all twelve kernels, these give 204 comparisons with a copy, and 48 with a slowdown.
const COPY_RUNS: usize = 17;
const SLOWER_RUNS: usize = 4;

fn builds(_: &Context) -> Vec<Build> {
    vec![
        Build::MareMark(Variant::Base),
        Build::Repeated(Variant::Base),
        Build::Repeated(SLOWER),
    ]
}

/// Whether a verdict on the slower build denies that it is slower.
fn denies_slowdown(verdict: &Verdict) -> bool {
    !verdict.is_slower() && !verdict.is_inconclusive()
}

fn measure(cx: &Context, results: &Path, processes: usize) -> Result<RowReport> {
    let loads = (0..processes).map(|_| BackgroundLoad::start(Load::Spin));
    let _loads = loads.collect::<Result<Vec<_>>>()?;
    let (filter, kernels) = (cx.suite_filter(), cx.options.kernels.len());
    let run = |baseline: Baseline, variant, runs, is_wrong: fn(&Verdict) -> bool| -> Result<_> {
        let mut verdicts = Vec::new();
        for _ in 0..cx.repetitions(runs) {
            verdicts.extend(
                baseline
                    .judge(variant, &[&filter], kernels, is_wrong)?
                    .verdicts,
            );
        }
        Ok(verdicts)
    };
    let baseline = Baseline::save(cx, Variant::Base, results)?;
    let copies = run(baseline, Variant::Base, COPY_RUNS, Verdict::is_change)?;
    let baseline = Baseline::save_repeated(cx, results)?;
    let slowed = run(baseline, SLOWER, SLOWER_RUNS, denies_slowdown)?;

    let changed = Share::among(&copies, Verdict::is_change);
    let inconclusive = Share::among(&copies, Verdict::is_inconclusive);
    let denied = Share::among(&slowed, denies_slowdown);
    let found = Share::among(&slowed, Verdict::is_slower);
    let lines = vec![
        Line {
            measure: format!("A build against a copy, with {processes} other processes spinning"),
            target: "at most 1 % called changed",
            mare_mark: format!("{changed} changed; {inconclusive} inconclusive"),
            met: Some(changed.percent() <= 1.0),
            ..Line::default()
        },
        Line {
            measure: format!(
                "10 % more work in each kernel, with {processes} other processes spinning"
            ),
            target: "never `faster` or `equivalent`",
            mare_mark: format!("{denied} faster or equivalent; {found} found"),
            met: Some(denied.count == 0),
            ..Line::default()
        },
    ];
    let details =
        table_by_kernel(&lines[0].measure, &copies) + &table_by_kernel(&lines[1].measure, &slowed);
    Ok(RowReport { lines, details })
}
