//! A cost that comes once in 5,000 calls, which a median hides.

use super::{Outcome, Row};
use crate::Result;
use crate::builds::{Build, Variant};
use crate::lab::Lab;
use crate::mare::Baseline;
use crate::peers;
use crate::table::Line;
use crate::verdicts::{Decision, Share, Verdict, by_kernel};
use std::path::Path;

const SLOW: Variant = Variant::RareCost(50);

pub const ROW: Row = Row {
    name: "rare",
    needs: |_| {
        [Variant::Base, SLOW]
            .into_iter()
            .flat_map(|it| [Build::Mare(it), Build::Tango(it)])
            .collect()
    },
    measure,
};

fn measure(lab: &Lab, results: &Path) -> Result<Outcome> {
    let baseline = Baseline::save(lab, Variant::Base, results)?;
    let (mut lines, mut all) = (Vec::new(), Vec::new());
    for (steps, about) in [(100, "100 ns"), (1_000, "1 µs"), (10_000, "10 µs")] {
        let (filter, kernel, mut verdicts) = (
            format!("^rare/(.*/)?{steps}$"),
            format!("rare_{steps}"),
            Vec::new(),
        );
        for _ in 0..lab.times(12) {
            let run = baseline.compare(SLOW, &[&filter, "--budget", "2"], 1)?;
            verdicts.extend(run.judge(|verdict| !verdict.is_found())?);
        }
        let found = Share::among(&verdicts, Verdict::is_found);
        let denied = Share::among(&verdicts, |verdict| {
            verdict.decision == Decision::Equivalent
        })
        .count;
        lines.push(Line {
            measure: format!(
                "50 % more time from every 5,000th call, on about {about}, with a budget of 2 s"
            ),
            target: "never `equivalent`; found at least 90 % of the time",
            mare_mark: format!("{found}; {denied} equivalent"),
            tango: lab.peer(|| {
                Ok(peers::tango_finds(lab, SLOW, &kernel, &["-t", "2"], 2)?.to_string())
            })?,
            met: Some(denied == 0 && found.percent() >= 90.0),
            ..Line::default()
        });
        verdicts
            .iter_mut()
            .for_each(|verdict| verdict.kernel.clone_from(&kernel));
        all.extend(verdicts);
    }
    Ok(Outcome {
        lines,
        details: by_kernel("Rare costs", &all),
    })
}
