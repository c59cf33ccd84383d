//! The row `floor`: the time that each harness reports for a benchmark that does nothing.

use crate::builds::{Build, Variant};
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::harnesses::{criterion, divan, tango};
use crate::row::{Row, RowReport};
use crate::stats::median;
use crate::store;
use crate::table::Line;
use std::path::Path;

pub const ROW: Row = Row {
    name: "floor",
    builds: |_| {
        vec![
            Build::MareMark(Variant::Base),
            Build::Criterion,
            Build::Divan,
            Build::Tango(Variant::Base),
        ]
    },
    prepare: None,
    measure,
};

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let baseline = Baseline::save(cx, Variant::Base, results)?;
    let (runs, [mut ours, mut criterion, mut divan, mut tango]) =
        (cx.repetitions(15), [const { Vec::new() }; 4]);
    for run in 0..runs {
        let file = results.join(format!(
            "runs/{}.json",
            store::digest((run, cx.options.first_seed, cx.options.peers))
        ));
        let times = cx.resume(&file, || {
            Ok([
                Some(baseline.compare_kernel("empty")?.verdicts[0].time_ns),
                cx.if_peers(|| criterion::time_ns(cx, "empty", "1"))?,
                cx.if_peers(|| divan::time_ns(cx, "empty", "1"))?,
                cx.if_peers(|| tango::empty_loop_ns(cx))?,
            ])
        })?;
        for (series, time) in [&mut ours, &mut criterion, &mut divan, &mut tango]
            .into_iter()
            .zip(times)
        {
            series.extend(time);
        }
    }
    let [ours, criterion, divan, tango] = [ours, criterion, divan, tango].map(median);
    let line = Line {
        measure: format!("The empty loop (medians of {runs})"),
        target: "no higher than Criterion's",
        mare_mark: format!("{ours:.3} ns"),
        criterion: cx.options.peers.then(|| format!("{criterion:.3} ns")),
        divan: cx
            .options
            .peers
            .then(|| format!("{divan:.3} ns, after subtracting its loop")),
        tango: cx.options.peers.then(|| format!("{tango:.1} ns")),
        met: cx.options.peers.then_some(ours <= criterion),
    };
    Ok(RowReport {
        lines: vec![line],
        details: String::new(),
    })
}
