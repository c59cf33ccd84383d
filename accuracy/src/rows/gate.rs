//! The row `gate`: how often `--fail-on-regression` passes on a large suite, after an edit that
//! should not affect its speed. It uses the same pairs of builds as the row `edits`.

use super::edits;
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::mare_mark::Baseline;
use crate::row::{Row, RowReport};
use crate::stats::Share;
use crate::table::Line;
use crate::verdicts::{Verdict, table_by_kernel};
use std::path::Path;

pub const ROW: Row = Row {
    name: "gate",
    builds: |cx| edits::builds(cx.repetitions(RUNS)),
    prepare: None,
    measure,
};

const RUNS: usize = 100;
/// The number of benchmarks in the suite whose names start with `gate_`.
const BENCHMARKS: usize = 200;

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let (mut failures, mut verdicts) = (Vec::new(), Vec::new());
    for (new, old) in edits::pairs(cx.repetitions(RUNS)) {
        let run = Baseline::save(cx, old, results)?.judge(
            new,
            &["^gate_", "--fail-on-regression"],
            BENCHMARKS,
            Verdict::is_change,
        )?;
        let word = if run.gate_failed { "failed" } else { "passed" };
        eprintln!(
            "the gate {word} {new:?} against {old:?}, seed {}, in {:.0} s",
            run.seed, run.seconds
        );
        failures.push(run.gate_failed);
        verdicts.extend(run.verdicts);
    }
    let passed = Share::among(&failures, |failed| !failed);
    let [changed, inconclusive] =
        [Verdict::is_change, Verdict::is_inconclusive].map(|is| Share::among(&verdicts, is));
    let line = Line {
        measure: format!("The gate, on {BENCHMARKS} benchmarks, after such an edit"),
        target: "passes at least 99 times in 100",
        mare_mark: format!("passed {passed}; {changed} changed; {inconclusive} inconclusive"),
        met: Some(passed.percent() >= 99.0),
        ..Line::default()
    };
    Ok(RowReport {
        details: table_by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
