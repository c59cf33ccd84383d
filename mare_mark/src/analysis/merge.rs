//! Many runs as one set of results: the latest of each benchmark, keyed by package, target and name.

use super::{BenchmarkResult, CaseResults, Checked, RunResults};
use crate::model::{
    Build, CompactSort, NoticeKind, Role, Suite, ValidationFailure, environment_compatible,
};
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashMap, HashSet};

static NO_SUITE: Suite = Suite {
    package: String::new(),
    target: String::new(),
};

impl RunResults {
    pub(crate) fn suite(&self) -> &Suite {
        self.start.as_ref().map_or(&NO_SUITE, |start| &start.suite)
    }

    /// One of its builds; 0 is the one that it measured.
    pub(crate) fn build(&self, index: usize) -> Option<&Build> {
        self.start.as_ref()?.builds.get(index)
    }

    pub(crate) fn timestamp(&self) -> Option<&str> {
        self.environment.as_ref()?.provenance.timestamp.as_deref()
    }

    /// Whether its times may stand beside those of `other`.
    pub(crate) fn is_compatible_with(&self, other: &Self) -> bool {
        let environments = self.environment.as_ref().zip(other.environment.as_ref());
        std::ptr::eq(self, other)
            || environments.is_some_and(|(ours, theirs)| environment_compatible(ours, theirs))
    }

    pub(crate) fn revision(&self) -> Option<&str> {
        self.environment.as_ref()?.provenance.revision.as_deref()
    }

    fn is_shard(&self) -> bool {
        self.start
            .iter()
            .flat_map(|start| &start.command)
            .any(|word| word.starts_with("--shard"))
    }

    /// The benchmarks that its baseline had and it lacked.
    fn removed(&self) -> impl Iterator<Item = &str> {
        self.notices
            .iter()
            .filter(|notice| notice.kind == NoticeKind::Removed)
            .map(|notice| notice.message.as_str())
    }
}

/// A run that has a part in the merged results.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SourceRun<'r> {
    /// Its place among the runs that were given.
    pub index: usize,
    /// How many runs came after it.
    pub age: usize,
    pub run: &'r RunResults,
    /// Whether it came before the latest pass over the workspace.
    pub is_older: bool,
}

/// One run's result for one benchmark.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry<'r> {
    pub source: SourceRun<'r>,
    pub case: &'r CaseResults,
    pub result: &'r BenchmarkResult,
    /// The results at its scale in that run, itself among them.
    at_scale: &'r [BenchmarkResult],
    /// Its place in the run's `benchmarks()`.
    pub position: usize,
}

impl<'r> Entry<'r> {
    /// The build that `result.vs_build` compares with.
    pub fn baseline(&self) -> Option<&'r Build> {
        self.source.run.build(self.case.plan.baseline?)
    }

    /// Whether its results and those of the implementation that it is compared with are both known to be right.
    pub fn is_verified_against_first(&self) -> bool {
        self.result.validation == Checked::Passed && self.at_scale[0].validation == Checked::Passed
    }

    /// Whether its run compared any implementations at its scale.
    pub fn has_implementation_comparisons(&self) -> bool {
        self.at_scale
            .iter()
            .any(|result| result.vs_implementation.is_some())
    }
}

/// One benchmark over all runs.
#[derive(Debug)]
pub(crate) struct Row<'r> {
    pub latest: Entry<'r>,
    /// Its other results, newest first.
    pub earlier: Vec<Entry<'r>>,
}

/// One case over all runs.
#[derive(Debug)]
pub(crate) struct MergedCase<'r> {
    /// The latest run of any part of it.
    pub source: SourceRun<'r>,
    /// The case as that run saw it.
    pub latest: &'r CaseResults,
    /// Scale by scale, in declared order.
    pub rows: Vec<Row<'r>>,
    /// The failures that no later run has tried again.
    pub failures: Vec<(SourceRun<'r>, &'r ValidationFailure)>,
}

/// The latest results of everything in some runs. The order in which they are given does not matter.
#[derive(Debug)]
pub(crate) struct MergedRuns<'r> {
    /// Suite by suite, in source order.
    pub cases: Vec<MergedCase<'r>>,
    /// The latest pass, and every older run that a row or a failure comes from; newest first.
    pub sources: Vec<SourceRun<'r>>,
    /// The benchmarks that the latest pass found only in its baselines.
    pub removed: Vec<&'r str>,
}

/// The indices of `runs`, newest first.
fn newest_first(runs: &[&RunResults]) -> Vec<usize> {
    let by_content = |a: &RunResults, b: &RunResults| -> Ordering {
        crate::model::json::to_string(a).cmp(&crate::model::json::to_string(b))
    };
    let mut order: Vec<usize> = (0..runs.len()).collect();
    order.compact_sort_by(|&b, &a| {
        let (a, b) = (runs[a], runs[b]);
        (a.timestamp(), &a.run_id)
            .cmp(&(b.timestamp(), &b.run_id))
            .then_with(|| by_content(a, b))
    });
    order
}

/// The distinct runs, newest first. `cargo bench` makes one for each target and CI one for each shard, so the latest
/// pass reaches back until a target comes again or the commit changes.
fn sources<'r>(runs: &[&'r RunResults]) -> Vec<SourceRun<'r>> {
    let mut order = newest_first(runs);
    order.dedup_by(|a, b| runs[*a] == runs[*b]);
    let mut sources: Vec<SourceRun<'r>> = Vec::new();
    for index in order {
        let run = runs[index];
        let overlaps = |later: &RunResults| {
            let ids: HashSet<&str> = later
                .cases
                .iter()
                .map(|case| case.plan.id.as_str())
                .collect();
            run.cases
                .iter()
                .any(|case| ids.contains(case.plan.id.as_str()))
        };
        // Records with no plan name no target, and are told apart by their cases, as shards are.
        let is_part = |run: &RunResults| run.is_shard() || run.start.is_none();
        let is_older = sources.last().is_some_and(|last| last.is_older)
            || sources.iter().map(|source| source.run).any(|later| {
                let same_target = later.suite() == run.suite()
                    && (!(is_part(later) && is_part(run)) || overlaps(later));
                same_target || later.revision() != run.revision()
            });
        sources.push(SourceRun {
            index,
            age: sources.len(),
            run,
            is_older,
        });
    }
    sources
}

/// A case while runs are added to it, newest first.
struct Gathering<'r> {
    merged: MergedCase<'r>,
    rows: HashMap<&'r str, usize>,
    /// The case's place in the run that has the most cases, which knows source order best.
    rank: (Reverse<usize>, usize, usize),
}

impl<'r> Gathering<'r> {
    fn add_failures(&mut self, source: SourceRun<'r>, case: &'r CaseResults) {
        for failure in &case.failures {
            let failed = &failure.validation;
            let is_shared = matches!(
                failed.culprit,
                Role::Generator | Role::Startup | Role::Oracle
            );
            let tried_again = self
                .merged
                .rows
                .iter()
                .map(|row| row.latest.result)
                .any(|later| {
                    later.scale.as_deref().is_none_or(|scale| {
                        failed.scale.as_deref().is_none_or(|theirs| theirs == scale)
                    }) && (is_shared || later.implementation == failed.implementation)
                });
            let repeated = self.merged.failures.iter().any(|(later, held)| {
                let held = &held.validation;
                later.index != source.index
                    && (held.culprit, &held.implementation, &held.scale)
                        == (failed.culprit, &failed.implementation, &failed.scale)
            });
            if !tried_again && !repeated {
                self.merged.failures.push((source, failure));
            }
        }
    }

    fn add(&mut self, entry: Entry<'r>) {
        let at = *self
            .rows
            .entry(&entry.result.name)
            .or_insert(self.merged.rows.len());
        match self.merged.rows.get_mut(at) {
            Some(row) => row.earlier.push(entry),
            None => self.merged.rows.push(Row {
                latest: entry,
                earlier: Vec::new(),
            }),
        }
    }

    fn finish(mut self) -> MergedCase<'r> {
        let plan = &self.merged.latest.plan;
        let scales: HashMap<&str, usize> =
            plan.scales.iter().map(String::as_str).zip(0..).collect();
        let names: HashMap<&str, usize> = plan
            .implementations
            .iter()
            .map(|i| i.name.as_str())
            .zip(0..)
            .collect();
        self.merged.rows.compact_sort_by_key(|row| {
            let result = row.latest.result;
            let scale = result.scale.as_deref().unwrap_or_default();
            let place = |places: &HashMap<&str, usize>, text| {
                places.get(text).copied().unwrap_or(usize::MAX)
            };
            (
                place(&scales, scale),
                scale,
                place(&names, result.implementation.as_str()),
            )
        });
        self.merged
    }
}

impl<'r> MergedRuns<'r> {
    pub fn new(runs: &[&'r RunResults]) -> Self {
        let mut sources = sources(runs);
        let mut cases: BTreeMap<(&Suite, &str), Gathering<'r>> = BTreeMap::new();
        let mut gone: HashSet<(&Suite, &str)> = HashSet::new();
        let mut removed = Vec::new();
        for &source in &sources {
            let (suite, mut positions) = (source.run.suite(), 0..);
            for (place, case) in source.run.cases.iter().enumerate() {
                let rank = (Reverse(source.run.cases.len()), source.age, place);
                let gathering = cases
                    .entry((suite, &case.plan.id))
                    .or_insert_with(|| Gathering {
                        merged: MergedCase {
                            source,
                            latest: case,
                            rows: Vec::new(),
                            failures: Vec::new(),
                        },
                        rows: HashMap::new(),
                        rank,
                    });
                gathering.rank = gathering.rank.min(rank);
                // Each search has its own finalists, so only the latest is shown.
                if (case.plan.tuned || gathering.merged.latest.plan.tuned)
                    && !std::ptr::eq(gathering.merged.latest, case)
                {
                    positions.start += case.benchmarks.len();
                    continue;
                }
                gathering.add_failures(source, case);
                let mut featured = case.featured();
                let scales = case.benchmarks.chunk_by(|a, b| a.scale == b.scale);
                let results = scales
                    .flat_map(|at_scale| at_scale.iter().map(move |result| (result, at_scale)));
                for ((result, at_scale), position) in results.zip(&mut positions) {
                    if featured.next() == Some(false) {
                        continue;
                    }
                    if gathering.rows.contains_key(result.name.as_str())
                        || !gone.contains(&(suite, &result.name))
                    {
                        gathering.add(Entry {
                            source,
                            case,
                            result,
                            at_scale,
                            position,
                        });
                    }
                }
                let is_gone = |name: &Option<String>| {
                    name.as_deref()
                        .is_some_and(|name| gone.contains(&(suite, name)))
                };
                gathering.merged.failures.retain(|(from, failure)| {
                    from.index != source.index || !is_gone(&failure.name)
                });
            }
            for name in source.run.removed() {
                if gone.insert((suite, name)) && !source.is_older {
                    removed.push(name);
                }
            }
        }
        let mut cases: Vec<_> = cases
            .into_iter()
            .map(|((suite, _), gathering)| (suite, gathering))
            .collect();
        cases.compact_sort_by_key(|(suite, gathering)| (*suite, gathering.rank));
        let mut cases: Vec<MergedCase<'r>> = cases
            .into_iter()
            .map(|(_, gathering)| gathering.finish())
            .collect();
        cases.retain(|case| {
            !(case.rows.is_empty() && case.failures.is_empty() && case.source.is_older)
        });

        let of_rows = cases
            .iter()
            .flat_map(|case| &case.rows)
            .map(|row| row.latest.source.index);
        let of_failures = cases
            .iter()
            .flat_map(|case| &case.failures)
            .map(|(source, _)| source.index);
        let shown: HashSet<usize> = of_rows.chain(of_failures).collect();
        sources.retain(|source| !source.is_older || shown.contains(&source.index));
        Self {
            cases,
            sources,
            removed,
        }
    }

    /// The latest result of each benchmark.
    pub fn entries(&self) -> impl Iterator<Item = &Entry<'r>> {
        self.cases
            .iter()
            .flat_map(|case| &case.rows)
            .map(|row| &row.latest)
    }
}

/// Whether each run is among the latest `most` of its suite, or of one of its cases or benchmarks.
///
/// Word that a benchmark was removed counts as a run of it, and so outlives the results that it hides.
pub(crate) fn runs_to_keep(runs: &[&RunResults], most: usize) -> Vec<bool> {
    let mut seen: HashMap<(&Suite, bool, &str), usize> = HashMap::new();
    let mut retained = vec![false; runs.len()];
    for index in newest_first(runs) {
        let run = runs[index];
        let cases = run
            .cases
            .iter()
            .map(|case| case.plan.id.as_str())
            .chain([""])
            .map(|id| (true, id));
        let benchmarks = run
            .benchmarks()
            .map(|row| row.name.as_str())
            .chain(run.removed())
            .map(|name| (false, name));
        for (is_case, name) in cases.chain(benchmarks).collect::<HashSet<_>>() {
            let count = seen.entry((run.suite(), is_case, name)).or_default();
            *count += 1;
            retained[index] |= *count <= most;
        }
    }
    retained
}
