//! What is known of a kept build, and which builds are worth keeping.

use super::StoreError;
use crate::analysis::{BenchmarkResult, RunResults};
use crate::model::{Build, CompactSort, EnvironmentSnapshot, Fingerprint, environment_compatible};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

/// The version of a description. It may gain fields; any other change needs a new one.
const VERSION: u32 = 1;
/// How many builds without a name are kept for one bench target.
const KEPT_BUILDS: usize = 4;

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredTime {
    ns: f64,
    fingerprint: Option<Fingerprint>,
}

/// The description of a kept executable.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KeptBuild {
    version: u32,
    /// What `--save-baseline` called it.
    pub name: Option<String>,
    pub build: Build,
    /// Where its times were taken.
    pub environment: EnvironmentSnapshot,
    /// For each case that it got a time for, the number of the latest such run among the target's.
    turns: BTreeMap<String, u64>,
    /// By benchmark, for a named build only.
    times: BTreeMap<String, StoredTime>,
}

impl KeptBuild {
    /// The description of `build` after `run`, which has the number `turn`.
    pub fn new(name: Option<&str>, build: &Build, run: &RunResults, turn: u64) -> Self {
        let timed = || {
            run.benchmarks()
                .filter_map(|row| Some((row, row.time_ns?.estimate)))
        };
        let stored = |(row, ns): (&BenchmarkResult, f64)| {
            (
                row.name.clone(),
                StoredTime {
                    ns,
                    fingerprint: row.fingerprint.clone(),
                },
            )
        };
        Self {
            version: VERSION,
            name: name.map(str::to_owned),
            build: build.clone(),
            environment: run.environment.clone().unwrap_or_default(),
            turns: timed().map(|(row, _)| (row.case.clone(), turn)).collect(),
            times: timed().filter(|_| name.is_some()).map(stored).collect(),
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let read = || {
            let text = fs::read_to_string(path)?;
            let Versioned { version } = serde_json::from_str(&text)?;
            if version != VERSION {
                return Err(io::Error::other(format!(
                    "it is of version {version}, and this build reads {VERSION}"
                )));
            }
            let kept: Self = serde_json::from_str(&text)?;
            // The id names a file that will be run, and one day removed.
            if kept.build.id.is_empty()
                || !kept.build.id.bytes().all(|byte| byte.is_ascii_hexdigit())
            {
                return Err(io::Error::other("its build id is not a hash"));
            }
            Ok(kept)
        };
        read().map_err(StoreError::io("read", path))
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a description is plain data")
    }

    /// Adds what an earlier run of the same build found, where this one found nothing.
    pub(super) fn inherit(&mut self, earlier: &Self) {
        self.turns = earlier
            .turns
            .clone()
            .into_iter()
            .chain(std::mem::take(&mut self.turns))
            .collect();
        if environment_compatible(&self.environment, &earlier.environment) {
            self.times = earlier
                .times
                .clone()
                .into_iter()
                .chain(std::mem::take(&mut self.times))
                .collect();
        }
    }

    /// The number of its latest run.
    pub fn latest_run_number(&self) -> u64 {
        self.turns.values().copied().max().unwrap_or(0)
    }

    /// Its nanoseconds per call for the benchmark of `row`, if that was on the same input.
    pub fn stored_ns(&self, row: &BenchmarkResult) -> Option<f64> {
        self.times
            .get(&row.name)
            .filter(|time| time.fingerprint == row.fingerprint)
            .map(|time| time.ns)
    }
}

/// The latest of `builds`, other than `current`, that got a time for `case`.
pub(super) fn previous<'k>(
    builds: impl Iterator<Item = &'k KeptBuild>,
    case: &str,
    current: &str,
) -> Option<&'k KeptBuild> {
    let measured = builds
        .filter(|kept| kept.build.id != current)
        .filter_map(|kept| Some((kept.turns.get(case)?, kept)));
    measured
        .max_by_key(|(turn, _)| **turn)
        .map(|(_, kept)| kept)
}

/// The ids of the builds past the limit. Those that are the baseline of the most cases stay, and then the latest.
pub(super) fn surplus(builds: &[KeptBuild], current: &str) -> Vec<String> {
    let cases: HashSet<&String> = builds.iter().flat_map(|kept| kept.turns.keys()).collect();
    let mut served: HashMap<&str, usize> = HashMap::new();
    for kept in cases
        .into_iter()
        .filter_map(|case| previous(builds.iter(), case, current))
    {
        *served.entry(&kept.build.id).or_default() += 1;
    }
    let mut others: Vec<&KeptBuild> = builds
        .iter()
        .filter(|kept| kept.build.id != current)
        .collect();
    others.compact_sort_by_key(|kept| {
        Reverse((served.get(kept.build.id.as_str()), kept.latest_run_number()))
    });
    others
        .into_iter()
        .skip(KEPT_BUILDS - 1)
        .map(|kept| kept.build.id.clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One build per entry, run in that order on the cases named by its letters.
    fn history(runs: &[&str]) -> Vec<KeptBuild> {
        let build = |(turn, cases): (u64, &&str)| KeptBuild {
            turns: cases.chars().map(|case| (case.to_string(), turn)).collect(),
            ..KeptBuild::new(
                None,
                &Build {
                    id: turn.to_string(),
                    ..Build::default()
                },
                &RunResults::default(),
                turn,
            )
        };
        (1..).zip(runs).map(build).collect()
    }

    #[test]
    fn each_case_has_its_own_previous_build() {
        let builds = history(&["ab", "a", "a"]);
        let found = ["a", "b", "c"]
            .map(|case| previous(builds.iter(), case, "3").map(|kept| kept.build.id.as_str()));
        assert_eq!(found, [Some("2"), Some("1"), None]);
    }

    #[test]
    fn filtered_runs_do_not_push_out_the_last_full_one() {
        assert_eq!(surplus(&history(&["ab"; 5]), "5"), ["1"]);
        assert_eq!(surplus(&history(&["ab", "a", "a", "a", "a"]), "5"), ["2"]);
        assert_eq!(
            surplus(&history(&["abcdef", "a", "b", "c", "d"]), "5"),
            ["2"]
        );
    }
}
