//! The gate on a large suite, after an edit that should not matter.

use super::{Outcome, Row, edits};
use crate::Result;
use crate::lab::Lab;
use crate::mare::Baseline;
use crate::table::Line;
use crate::verdicts::{Share, Verdict, by_kernel};
use std::path::Path;

pub const ROW: Row = Row {
    name: "gate",
    needs: edits::builds,
    measure,
};

const BENCHMARKS: usize = 200;

fn measure(lab: &Lab, results: &Path) -> Result<Outcome> {
    let (mut failures, mut verdicts) = (Vec::new(), Vec::new());
    for (new, old) in edits::pairs(lab) {
        let run = Baseline::save(lab, old, results)?.compare(
            new,
            &["^gate_", "--fail-on-regression"],
            BENCHMARKS,
        )?;
        let word = if run.gate_failed { "failed" } else { "passed" };
        eprintln!(
            "the gate {word} {new:?} against {old:?}, seed {}, in {:.0} s",
            run.seed, run.seconds
        );
        failures.push(run.gate_failed);
        verdicts.extend(run.judge(Verdict::is_change)?);
    }
    let passed = Share::among(&failures, |failed| !failed);
    let [changed, unclear] =
        [Verdict::is_change, Verdict::is_inconclusive].map(|is| Share::among(&verdicts, is));
    let line = Line {
        measure: format!("The gate, on {BENCHMARKS} benchmarks, after such an edit"),
        target: "passes at least 19 times in 20",
        mare_mark: format!("passed {passed}; {changed} changed; {unclear} inconclusive"),
        met: Some(passed.percent() >= 95.0),
        ..Line::default()
    };
    Ok(Outcome {
        details: by_kernel(&line.measure, &verdicts),
        lines: vec![line],
    })
}
