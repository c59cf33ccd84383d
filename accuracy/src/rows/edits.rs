//! Builds that differ by something that should not matter.

use super::{Outcome, Row};
use crate::Result;
use crate::builds::Build;
use crate::builds::Variant::{self, Allocation, Base, Edit, LinkOrder};
use crate::lab::Lab;
use crate::mare::Baseline;
use crate::peers;
use crate::table::Line;
use crate::verdicts::{Share, Verdict, by_kernel};
use std::path::Path;

pub const ROW: Row = Row {
    name: "edits",
    needs: |lab| {
        let tango = [Base]
            .iter()
            .chain(&VARIANTS[..KINDS])
            .copied()
            .map(Build::Tango);
        builds(lab).into_iter().chain(tango).collect()
    },
    measure,
};

const KINDS: usize = 3;
#[rustfmt::skip]
const VARIANTS: [Variant; 12] = [
    LinkOrder(1), Edit(1), Allocation(24),
    LinkOrder(2), Edit(2), Allocation(1_000),
    LinkOrder(3), Edit(3), Allocation(5_000),
    LinkOrder(4), Edit(4), Allocation(70_000),
];

/// Pairs of a new build and an old one: each variant against the base, and then against the next of its kind.
pub fn pairs(lab: &Lab) -> impl Iterator<Item = (Variant, Variant)> {
    let siblings = VARIANTS.into_iter().zip(VARIANTS.into_iter().skip(KINDS));
    VARIANTS
        .into_iter()
        .map(|new| (new, Base))
        .chain(siblings)
        .cycle()
        .take(lab.times(20))
}

pub fn builds(lab: &Lab) -> Vec<Build> {
    pairs(lab)
        .flat_map(|(new, old)| [Build::Mare(new), Build::Mare(old)])
        .collect()
}

fn measure(lab: &Lab, results: &Path) -> Result<Outcome> {
    let mut verdicts = Vec::new();
    for (new, old) in pairs(lab) {
        let run = Baseline::save(lab, old, results)?.compare(
            new,
            &[&lab.suite_filter()],
            lab.kernels.len(),
        )?;
        verdicts.extend(run.judge(Verdict::is_change)?);
    }
    let changed = Share::among(&verdicts, Verdict::is_change);
    let distinct = pairs(lab).collect::<std::collections::BTreeSet<_>>().len();
    let line = Line {
        measure: format!(
            "{distinct} pairs of builds that differ by an unrelated edit, an allocation or link order"
        ),
        target: "at most 2 % called changed",
        mare_mark: format!(
            "{changed} changed; {} inconclusive",
            Share::among(&verdicts, Verdict::is_inconclusive)
        ),
        tango: lab.peer(|| {
            Ok(format!(
                "{} changed",
                peers::tango_suite(lab, &VARIANTS[..KINDS])?
            ))
        })?,
        met: Some(changed.percent() <= 2.0),
        ..Line::default()
    };
    Ok(Outcome {
        details: by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
