//! The row `edits`: compares builds that differ only in dead code, a start-up allocation or link
//! order, so any reported change is false.

use crate::builds::Build;
use crate::builds::Variant::{self, Allocation, Base, Edit, LinkOrder};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::harnesses::tango;
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use crate::verdicts::{Verdict, table_by_kernel};
use std::path::Path;

pub const ROW: Row = Row {
    name: "edits",
    builds: |cx| {
        let tango = [Base]
            .iter()
            .chain(&VARIANTS[..KINDS])
            .copied()
            .map(Build::Tango);
        builds(cx.repetitions(RUNS))
            .into_iter()
            .chain(tango)
            .collect()
    },
    prepare: None,
    measure,
};

const RUNS: usize = 20;
/// The number of kinds of difference. `VARIANTS` cycles through them.
const KINDS: usize = 3;
#[rustfmt::skip]
const VARIANTS: [Variant; 12] = [
    LinkOrder(1), Edit(1), Allocation(24),
    LinkOrder(2), Edit(2), Allocation(1_000),
    LinkOrder(3), Edit(3), Allocation(5_000),
    LinkOrder(4), Edit(4), Allocation(70_000),
];

/// The pairs of a new build and an old build to compare. Each variant is paired with the base build
/// first, and then with the next variant of the same kind. The pairs repeat after 21.
pub fn pairs(count: usize) -> impl Iterator<Item = (Variant, Variant)> {
    let siblings = VARIANTS.into_iter().zip(VARIANTS.into_iter().skip(KINDS));
    VARIANTS
        .into_iter()
        .map(|new| (new, Base))
        .chain(siblings)
        .cycle()
        .take(count)
}

/// The builds of mare_mark's suite that [`pairs`] uses.
pub fn builds(count: usize) -> Vec<Build> {
    pairs(count)
        .flat_map(|(new, old)| [Build::MareMark(new), Build::MareMark(old)])
        .collect()
}

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let mut verdicts = Vec::new();
    for (new, old) in pairs(cx.repetitions(RUNS)) {
        let run = Baseline::save(cx, old, results)?.judge(
            new,
            &[&cx.suite_filter()],
            cx.options.kernels.len(),
            Verdict::is_change,
        )?;
        verdicts.extend(run.verdicts);
    }
    let changed = Share::among(&verdicts, Verdict::is_change);
    let distinct = pairs(cx.repetitions(RUNS))
        .collect::<std::collections::BTreeSet<_>>()
        .len();
    let line = Line {
        measure: format!(
            "{distinct} pairs of builds that differ by an unrelated edit, an allocation or link order"
        ),
        target: "at most 2 % called changed",
        mare_mark: format!(
            "{changed} changed; {} inconclusive",
            Share::among(&verdicts, Verdict::is_inconclusive)
        ),
        tango: cx
            .peer_result("tango-edits", || {
                tango::changed_kernels(cx, &VARIANTS[..KINDS])
            })?
            .map(|share| format!("{share} changed")),
        met: Some(changed.percent() <= 2.0),
        ..Line::default()
    };
    Ok(RowReport {
        details: table_by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
