//! The row `rare`: how often a slowdown is found if it affects only one call in 5,000. A median
//! would hide it.

use crate::builds::{Build, Variant};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::harnesses::tango;
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use crate::verdicts::{Decision, Verdict, table_by_kernel};
use std::path::Path;

const SLOW: Variant = Variant::RareCost(50);

pub const ROW: Row = Row {
    name: "rare",
    builds: |_| {
        [Variant::Base, SLOW]
            .into_iter()
            .flat_map(|it| [Build::MareMark(it), Build::Tango(it)])
            .collect()
    },
    prepare: None,
    measure,
};

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let baseline = Baseline::save(cx, Variant::Base, results)?;
    let (mut lines, mut all) = (Vec::new(), Vec::new());
    for (steps, about) in [(100, "100 ns"), (1_000, "1 µs"), (10_000, "10 µs")] {
        let (filter, kernel, mut verdicts) = (
            format!("^rare/(.*/)?{steps}$"),
            format!("rare_{steps}"),
            Vec::new(),
        );
        for _ in 0..cx.repetitions(12) {
            let arguments = [&filter, "--budget", "2"];
            verdicts.extend(
                baseline
                    .judge(SLOW, &arguments, 1, |it| !it.is_slower())?
                    .verdicts,
            );
        }
        let found = Share::among(&verdicts, Verdict::is_slower);
        let called_equivalent = Share::among(&verdicts, |verdict| {
            verdict.decision == Decision::Equivalent
        })
        .count;
        lines.push(Line {
            measure: format!(
                "50 % more time from every 5,000th call, on about {about}, with a budget of 2 s"
            ),
            target: "never `equivalent`; found at least 90 % of the time",
            mare_mark: format!("{found}; {called_equivalent} equivalent"),
            tango: cx.peer_result(&format!("tango-{kernel}"), || {
                Ok(tango::detection_rate(cx, SLOW, &kernel, &["-t", "2"], 2)?.to_string())
            })?,
            met: Some(called_equivalent == 0 && found.percent() >= 90.0),
            ..Line::default()
        });
        verdicts
            .iter_mut()
            .for_each(|verdict| verdict.kernel.clone_from(&kernel));
        all.extend(verdicts);
    }
    Ok(RowReport {
        lines,
        details: table_by_kernel("Rare costs", &all),
    })
}
