//! How long a user waits for the suite, with a comparison and the report.

use super::{Outcome, Row};
use crate::Result;
use crate::builds::{Build, Variant};
use crate::lab::Lab;
use crate::mare::Baseline;
use crate::peers;
use crate::table::{Line, median};
use std::path::Path;

pub const ROW: Row = Row {
    name: "wall-time",
    needs: |_| vec![Build::Mare(Variant::Base), Build::Criterion],
    measure,
};

fn measure(lab: &Lab, results: &Path) -> Result<Outcome> {
    let baseline = Baseline::save(lab, Variant::Base, results)?;
    let run = |_| {
        Ok(baseline
            .compare(Variant::Base, &[&lab.suite_filter()], lab.kernels.len())?
            .seconds)
    };
    let runs = lab.times(3);
    let ours = median((0..runs).map(run).collect::<Result<Vec<f64>>>()?);
    let theirs = lab.peer(|| Ok(peers::criterion_comparison(lab)?.seconds))?;
    let line = Line {
        measure: format!(
            "Wall time for {} kernels with a comparison, report included",
            lab.kernels.len()
        ),
        target: "at most a tenth of Criterion's",
        mare_mark: format!("{ours:.1} s (median of {runs})"),
        criterion: theirs.map(|seconds| format!("{seconds:.1} s (one run)")),
        met: theirs.map(|theirs| ours <= theirs / 10.0),
        ..Line::default()
    };
    Ok(Outcome {
        lines: vec![line],
        details: String::new(),
    })
}
