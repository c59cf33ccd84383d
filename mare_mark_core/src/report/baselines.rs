//! Describes the baseline builds of a run: where each came from, and how it differs from the
//! current build.

use super::append::{Joined, put};
use super::{escape, units};
use crate::model::{Build, CompactSort, RunStart};

/// How many characters of a commit's hash are shown.
const SHORT_COMMIT_LENGTH: usize = 9;

/// The description of one baseline build.
pub(super) struct Baseline {
    /// Its name and origin, such as `previous (main, 012345678, 5 minutes old)`.
    pub title: String,
    /// One sentence for each compiler setting in which it differs from the current build.
    pub differences: Vec<String>,
}

/// The name of the run's build at `index`. Baselines that share a label are numbered.
pub(super) fn build_name(start: &RunStart, index: usize) -> String {
    let label = &start.builds[index].label;
    let baselines = start.builds[1..].iter();
    if baselines.filter(|other| other.label == *label).count() > 1 {
        format!("{label} #{index}")
    } else {
        label.clone()
    }
}

/// Abbreviates a commit's hash.
pub(super) fn short_commit(hash: &str) -> &str {
    escape::first_characters(hash, SHORT_COMMIT_LENGTH)
}

/// Describes each baseline of the run. These are all its builds but the first.
pub(super) fn describe(start: &RunStart) -> Vec<Baseline> {
    let mut baselines = Vec::new();
    for index in 1..start.builds.len() {
        let build = &start.builds[index];
        let provenance = &build.provenance;
        let mut origin = Joined::new(", ");
        origin.push_some(provenance.branch.as_deref());
        origin.push_some(provenance.revision.as_deref().map(short_commit));
        if provenance.dirty == Some(true) {
            origin.push(&"with uncommitted edits");
        }
        if let Some(built_at) = &provenance.timestamp
            && let Some(run_at) = &start.environment.provenance.timestamp
            && let Some(age) = units::age(built_at, run_at)
        {
            origin.push(&age);
        }
        let mut title = build_name(start, index);
        if !origin.is_empty() {
            put!(&mut title, " ({origin})");
        }
        baselines.push(Baseline {
            title,
            differences: differences(&start.builds[0], build),
        });
    }
    baselines
}

/// One sentence for each setting that both builds record, and in which they differ.
fn differences(current: &Build, baseline: &Build) -> Vec<String> {
    let features = (feature_list(baseline), feature_list(current));
    let settings = [
        ("rustc", &baseline.toolchain, &current.toolchain),
        ("features", &features.0, &features.1),
        ("flags", &baseline.flags, &current.flags),
    ];
    let mut sentences = Vec::new();
    for (setting, then, now) in settings {
        if let (Some(then), Some(now)) = (then, now)
            && then != now
        {
            let (then, now) = (quoted_or_none(then), quoted_or_none(now));
            sentences.push(format!("different {setting}: {then} then, {now} now"));
        }
    }
    sentences
}

/// The build's Cargo features, sorted and joined with commas.
///
/// A build with no recorded toolchain did not record its features either. It gives `None`, because
/// its empty list means that they are unknown.
fn feature_list(build: &Build) -> Option<String> {
    build.toolchain.as_ref()?;
    let mut features = build.features.clone();
    features.compact_sort_by(Ord::cmp);
    Some(features.join(","))
}

fn quoted_or_none(value: &str) -> String {
    if value.is_empty() {
        "none".to_owned()
    } else {
        format!("`{value}`")
    }
}
