//! Saying which builds a run compares with, and how they differ from the current one.

use super::units;
use crate::model::{Build, CompactSort, RunStart};

/// What a run calls the build at `index`. Builds that share a label are numbered.
pub(super) fn name(start: &RunStart, index: usize) -> Option<String> {
    let label = &start.builds.get(index)?.label;
    let is_shared = start
        .builds
        .iter()
        .skip(1)
        .filter(|other| other.label == *label)
        .count()
        > 1;
    Some(if is_shared {
        format!("{label} #{index}")
    } else {
        label.clone()
    })
}

/// For each baseline: its name and origin, and a sentence for each setting in which it differs.
pub(super) fn describe(start: &RunStart) -> Vec<(String, Vec<String>)> {
    let describe = |(index, build): (usize, &Build)| {
        let known = &build.provenance;
        let commit = known
            .revision
            .as_ref()
            .map(|commit| commit.chars().take(9).collect());
        let dirty = (known.dirty == Some(true)).then(|| "dirty".to_owned());
        let times = known
            .timestamp
            .as_ref()
            .zip(start.environment.provenance.timestamp.as_ref());
        let age = times.and_then(|(then, now)| units::age(then, now));
        let origin: Vec<String> = [known.branch.clone(), commit, dirty, age]
            .into_iter()
            .flatten()
            .collect();
        let name = name(start, index).unwrap_or_default();
        let line = if origin.is_empty() {
            name
        } else {
            format!("{name} ({})", origin.join(", "))
        };
        (line, differences(&start.builds[0], build))
    };
    start
        .builds
        .iter()
        .enumerate()
        .skip(1)
        .map(describe)
        .collect()
}

fn differences(current: &Build, baseline: &Build) -> Vec<String> {
    let settings = |build: &Build| {
        let mut features = build.features.clone();
        features.compact_sort_by(Ord::cmp);
        // A build that does not say how it was compiled does not say that it had no features.
        let features = build.toolchain.as_ref().map(|_| features.join(","));
        [
            ("rustc", build.toolchain.clone()),
            ("features", features),
            ("flags", build.flags.clone()),
        ]
    };
    let shown = |value: String| {
        if value.is_empty() {
            "none".to_owned()
        } else {
            format!("`{value}`")
        }
    };
    let pairs = settings(baseline).into_iter().zip(settings(current));
    pairs
        .filter_map(|((what, then), (_, now))| Some((what, then?, now?)))
        .filter(|(_, then, now)| then != now)
        .map(|(what, then, now)| {
            format!("different {what}: {} then, {} now", shown(then), shown(now))
        })
        .collect()
}
