//! What whole runs come to: counts by decision, the geometric mean, and the benchmarks that need a look.

use super::{units, verdict};
use crate::analysis::{Basis, BenchmarkResult, Comparison, RunResults, Status};
use crate::model::{CompactSort, Decision, Suite};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The names that more than one suite uses.
#[derive(Debug, Default)]
pub(super) struct SharedNames(HashSet<String>);

impl SharedNames {
    pub fn among(runs: &[RunResults]) -> Self {
        let mut owners = HashMap::new();
        let rows = runs
            .iter()
            .flat_map(|run| run.benchmarks().map(move |row| (&row.name, suite(run))));
        let shared = rows.filter(|(name, suite)| *owners.entry(*name).or_insert(*suite) != *suite);
        Self(shared.map(|(name, _)| name.clone()).collect())
    }

    /// `name`, after its package and target where another suite uses it too.
    pub fn distinct(&self, suite: Option<&Suite>, name: &str) -> String {
        suite
            .filter(|_| self.0.contains(name))
            .map_or_else(|| name.to_owned(), |suite| format!("{suite}/{name}"))
    }
}

pub(super) fn suite(run: &RunResults) -> Option<&Suite> {
    run.start.as_ref().map(|start| &start.suite)
}

/// `24 benchmarks, 1 failed, 2 unsupported`.
pub(super) fn totals(runs: &[RunResults]) -> String {
    let rows = || runs.iter().flat_map(RunResults::benchmarks);
    let mut text = units::counted(rows().count(), "benchmark");
    let failed = rows().filter(|row| row.status.is_failure()).count();
    let unsupported = rows()
        .filter(|row| row.status == Status::Unsupported)
        .count();
    for (count, what) in [(failed, "failed"), (unsupported, "unsupported")] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}

/// Counts by decision, with the comparisons that are marked as unchecked apart.
fn tally<'r>(comparisons: impl Iterator<Item = (bool, &'r Comparison)>) -> String {
    let mut counts: BTreeMap<(bool, Decision), usize> = BTreeMap::new();
    comparisons.for_each(|(unchecked, comparison)| {
        *counts.entry((unchecked, comparison.decision)).or_default() += 1
    });
    let words = |((unchecked, decision), count)| {
        format!(
            "{count} {decision}{}",
            if unchecked { " (unchecked)" } else { "" }
        )
    };
    counts.into_iter().map(words).collect::<Vec<_>>().join(", ")
}

/// A label and the counts by decision, for each kind of comparison that was made.
pub(super) fn decisions(runs: &[RunResults]) -> Vec<(String, String)> {
    let rows = || runs.iter().flat_map(RunResults::benchmarks);
    let builds = || rows().filter_map(|row| row.vs_build.as_ref());
    let mut lines = Vec::new();
    let rankings = runs
        .iter()
        .flat_map(|run| &run.cases)
        .flat_map(verdict::rankings);
    let ranked = tally(
        rankings.filter_map(|(row, unchecked)| Some((unchecked, row.vs_implementation.as_ref()?))),
    );
    if !ranked.is_empty() {
        lines.push(("vs the first implementation".to_owned(), ranked));
    }
    if let Some(first) = builds().next() {
        let label = first
            .baseline
            .as_deref()
            .filter(|_| builds().all(|other| other.baseline == first.baseline));
        let paired = builds().filter(|comparison| comparison.basis != Some(Basis::Unpaired));
        let logs: Vec<f64> = paired
            .filter_map(|vs| Some((vs.delta_pct? / 100.0).max(-1.0 + 1e-12).ln_1p()))
            .collect();
        let mut counts = tally(builds().map(|comparison| (false, comparison)));
        if !logs.is_empty() {
            let mean = logs.iter().sum::<f64>() / logs.len() as f64;
            counts += &format!("; geometric mean {}", units::change(mean.exp_m1() * 100.0));
        }
        lines.push((format!("vs {}", label.unwrap_or("the baselines")), counts));
    }
    lines
}

/// Why a benchmark is singled out, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Concern {
    ResultChanged,
    /// Slower by enough to fail the gate.
    Regression,
    Slower,
}

impl Concern {
    pub fn label(self) -> &'static str {
        match self {
            Self::ResultChanged => "RESULT CHANGED",
            Self::Regression => "REGRESSION",
            Self::Slower => "slower",
        }
    }
}

/// The benchmarks that got slower or changed their results, by concern and then the largest slowdown first.
pub(super) fn concerns(runs: &[RunResults]) -> Vec<(Concern, String, &Comparison)> {
    let names = SharedNames::among(runs);
    let mut concerns = Vec::new();
    for run in runs {
        let gated: HashSet<&str> = run.regressions().map(|row| row.name.as_str()).collect();
        for row @ BenchmarkResult { name, .. } in run.benchmarks() {
            let Some(comparison) = &row.vs_build else {
                continue;
            };
            let slowdown = if gated.contains(name.as_str()) {
                Concern::Regression
            } else {
                Concern::Slower
            };
            let found = [
                comparison.result_changed.then_some(Concern::ResultChanged),
                (comparison.decision == Decision::Slower).then_some(slowdown),
            ];
            let found = found.into_iter().flatten();
            concerns.extend(
                found.map(|concern| (concern, names.distinct(suite(run), name), comparison)),
            );
        }
    }
    let delta = |comparison: &Comparison| comparison.delta_pct.unwrap_or(0.0);
    concerns.compact_sort_by(|a, b| a.0.cmp(&b.0).then(delta(b.2).total_cmp(&delta(a.2))));
    concerns
}
