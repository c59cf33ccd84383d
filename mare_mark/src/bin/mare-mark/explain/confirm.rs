//! Checks that the builds with debug information show the change that the user came to explain.
//!
//! Debug information should leave the code alone, but it can change how a crate is divided among
//! codegen units, and so what is inlined.

use mare_mark::analysis::{Comparison, RunResults, analyze};
use mare_mark::event::Reader;
use mare_mark::model::{Build, Decision, Event};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

/// Returns the latest comparison of the benchmark `name` between the ordinary build `build_id` and
/// `baseline`, among the records in `output_folder`.
pub(super) fn earlier_comparison(
    output_folder: &Path,
    name: &str,
    build_id: &str,
    baseline: &Build,
    is_revision: bool,
) -> Option<Comparison> {
    let entries = fs::read_dir(output_folder.join("runs")).ok()?.flatten();
    let mut records: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    records.sort();
    records.iter().rev().find_map(|record| {
        let mut events = Reader::new(BufReader::new(File::open(record).ok()?)).flatten();
        let first = events.next()?;
        if !matches!(&first, Event::RunStart(start) if start.builds.first()?.id == build_id) {
            return None;
        }
        let events: Vec<Event> = [first].into_iter().chain(events).collect();
        let run = analyze(&events).pop()?;
        let (_, other) = baseline_of(&run, name)?;
        // `compare` builds a revision in another folder, so its executable has another id.
        let is_same_revision = is_revision
            && other.provenance.revision == baseline.provenance.revision
            && other.provenance.dirty != Some(true);
        let comparison = run.benchmark(name)?.vs_build.clone();
        comparison.filter(|_| other.id == baseline.id || is_same_revision)
    })
}

/// Returns the build that `run` compared the benchmark `name` with, and its index.
pub(super) fn baseline_of<'r>(run: &'r RunResults, name: &str) -> Option<(usize, &'r Build)> {
    let id = &run.benchmark(name)?.case;
    let case = run.cases.iter().find(|case| case.plan.id == *id)?;
    let index = case.plan.baseline?;
    Some((index, run.start.as_ref()?.builds.get(index)?))
}

fn is_change(decision: Decision) -> bool {
    matches!(decision, Decision::Slower | Decision::Faster)
}

/// Returns a warning if `now`, the comparison of the builds with debug information, shows no change,
/// or not the one that was found `earlier`.
pub(super) fn warning(now: &Comparison, earlier: Option<&Comparison>) -> Option<String> {
    let (found, pct) = (now.decision, now.delta_pct?);
    if let Some(earlier) = earlier
        && let Some(earlier_pct) = earlier.delta_pct
        && is_change(earlier.decision)
        && (found != earlier.decision || pct / earlier_pct < 0.5)
    {
        let part = if found == earlier.decision {
            "only part of"
        } else {
            "none of"
        };
        return Some(format!(
            "the ordinary build was {} ({earlier_pct:+.1}%), but the one with debug information is \
             {found} ({pct:+.1}%), so this profile may show {part} that change",
            earlier.decision
        ));
    }
    (!is_change(found)).then(|| {
        format!(
            "these builds show no clear change ({found}, {pct:+.1}%), so the differences below may \
             be noise"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_change_that_is_gone_or_much_smaller_gets_a_warning() {
        let vs = |decision: &str, pct: f64| -> Comparison {
            serde_json::from_value(json!({"decision": decision, "delta_pct": pct})).unwrap()
        };
        let earlier = vs("slower", 40.0);
        let after = |decision, pct| warning(&vs(decision, pct), Some(&earlier));
        assert_eq!(after("slower", 35.0), None);
        assert!(after("slower", 8.0).unwrap().contains("only part of"));
        assert!(
            after("equivalent", 0.1)
                .unwrap()
                .contains("slower (+40.0%), but")
        );
        assert!(after("faster", -30.0).unwrap().contains("none of"));
        assert_eq!(warning(&vs("faster", -9.0), None), None);
        assert!(
            warning(&vs("inconclusive", 3.0), None)
                .unwrap()
                .contains("may be noise")
        );
    }
}
