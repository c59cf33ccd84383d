//! The description of one kept build, and the rules that choose among such builds.
//!
//! A kept build is a copy of a bench executable that a later run can use as its baseline. Each run
//! of a bench target has a number, which is higher than those of all its earlier runs.

use super::error::StoreError;
use super::name_map::NameMap;
use crate::analysis::{BenchmarkResult, RunResults};
use crate::model::{
    Build, CompactSort, EnvironmentSnapshot, Fingerprint, environment_compatible, json,
};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::path::Path;
use std::{fs, io};

/// The version of a description's format. The format may gain fields, but any other change needs a
/// new version.
const VERSION: u32 = 1;
/// The most builds without a name that are kept for one bench target.
const MAX_UNNAMED_BUILDS: usize = 4;

/// A benchmark's time in the run that saved a build. It is shown if the build can no longer run.
#[derive(Clone, Serialize, Deserialize)]
struct StoredTime {
    /// Nanoseconds per call.
    ns: f64,
    /// The fingerprint of the input that was timed.
    fingerprint: Option<Fingerprint>,
}

/// The description of a kept build, which is stored as JSON beside the copy of its executable.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KeptBuild {
    version: u32,
    /// The name that `--save-baseline` gave the build.
    pub name: Option<String>,
    pub build: Build,
    /// The environment in which its times were measured.
    pub environment: EnvironmentSnapshot,
    /// For each case, the number of the latest run in which this build got a time for it.
    #[serde(rename = "turns")]
    run_numbers: NameMap<u64>,
    /// The time of each benchmark. Only a named build has any.
    times: NameMap<StoredTime>,
}

impl KeptBuild {
    /// Describes `build` after `run`, which has the number `run_number`.
    pub fn new(name: Option<&str>, build: &Build, run: &RunResults, run_number: u64) -> Self {
        let (mut run_numbers, mut times) = (NameMap::new(), NameMap::new());
        for row in run.benchmarks() {
            let Some(time) = row.time_ns else { continue };
            run_numbers.insert(&row.case, run_number);
            if name.is_some() {
                let (ns, fingerprint) = (time.estimate, row.fingerprint.clone());
                times.insert(&row.name, StoredTime { ns, fingerprint });
            }
        }
        Self {
            version: VERSION,
            name: name.map(str::to_owned),
            build: build.clone(),
            environment: run.environment.clone().unwrap_or_default(),
            run_numbers,
            times,
        }
    }

    /// Reads a description from its file.
    pub(super) fn read(path: &Path) -> Result<Self, StoreError> {
        fs::read_to_string(path)
            .and_then(|text| Self::from_json(&text))
            .map_err(StoreError::io("read", path))
    }

    fn from_json(text: &str) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Versioned { version } = json::from_str(text)?;
        if version != VERSION {
            return Err(io::Error::other(format!(
                "it is in format version {version}, and this mare_mark reads only version \
                 {VERSION}"
            )));
        }
        let kept: Self = json::from_str(text)?;
        // The id names a file that will be run and later removed, so it must not be a path.
        let id = &kept.build.id;
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(io::Error::other("its build id is not a hash"));
        }
        Ok(kept)
    }

    /// Copies from an earlier description of the same build whatever this one lacks. Times are
    /// copied only if they were measured in a compatible environment.
    pub(super) fn inherit(&mut self, earlier: &Self) {
        self.run_numbers.fill_from(&earlier.run_numbers);
        if environment_compatible(&self.environment, &earlier.environment) {
            self.times.fill_from(&earlier.times);
        }
    }

    /// Returns the number of the latest run in which this build got a time.
    pub fn latest_run_number(&self) -> u64 {
        let entries = self.run_numbers.entries().iter();
        entries.map(|entry| entry.1).max().unwrap_or(0)
    }

    /// Returns this build's stored nanoseconds per call for the benchmark of `row`, if they were
    /// measured on the same input.
    pub fn stored_ns(&self, row: &BenchmarkResult) -> Option<f64> {
        self.times
            .get(&row.name)
            .filter(|time| time.fingerprint == row.fingerprint)
            .map(|time| time.ns)
    }
}

/// Returns the build that most recently got a time for `case`, other than the one with
/// `current_id`.
pub(super) fn previous<'k>(
    builds: &mut dyn Iterator<Item = &'k KeptBuild>,
    case: &str,
    current_id: &str,
) -> Option<&'k KeptBuild> {
    let (mut latest, mut latest_number) = (None, 0);
    for kept in builds {
        if let Some(&number) = kept.run_numbers.get(case)
            && number >= latest_number
            && kept.build.id != current_id
        {
            (latest, latest_number) = (Some(kept), number);
        }
    }
    latest
}

/// Returns the ids of the unnamed `builds` to remove, so that no more than the limit remain.
///
/// The current build always stays. Of the others, those that are the [`previous`] build of the most
/// cases stay, and among equals the latest.
pub(super) fn ids_to_remove(builds: &[KeptBuild], current_id: &str) -> Vec<String> {
    let mut others = Vec::new();
    for kept in builds.iter().filter(|kept| kept.build.id != current_id) {
        let cases = kept.run_numbers.entries().iter().filter(|(case, _)| {
            previous(&mut builds.iter(), case, current_id)
                .is_some_and(|baseline| baseline.build.id == kept.build.id)
        });
        let priority = (cases.count(), kept.latest_run_number());
        others.push((priority, &kept.build.id));
    }
    others.compact_sort_by_key(|&(priority, _)| Reverse(priority));
    let mut ids = Vec::new();
    for &(_, id) in others.iter().skip(MAX_UNNAMED_BUILDS - 1) {
        ids.push(id.clone());
    }
    ids
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns one build for each entry of `runs`. The builds ran in that order, each on the cases
    /// that are named by its entry's letters. A build's id is its run number, from 1.
    fn history(runs: &[&str]) -> Vec<KeptBuild> {
        let describe = |(run_number, cases): (u64, &&str)| {
            let build = Build {
                id: run_number.to_string(),
                ..Build::default()
            };
            let mut kept = KeptBuild::new(None, &build, &RunResults::default(), run_number);
            for case in cases.chars() {
                kept.run_numbers.insert(&case.to_string(), run_number);
            }
            kept
        };
        (1..).zip(runs).map(describe).collect()
    }

    #[test]
    fn each_case_has_its_own_previous_build() {
        let builds = history(&["ab", "a", "a"]);
        let found = ["a", "b", "c"]
            .map(|case| previous(&mut builds.iter(), case, "3").map(|kept| kept.build.id.as_str()));
        assert_eq!(found, [Some("2"), Some("1"), None]);
    }

    #[test]
    fn filtered_runs_do_not_evict_the_last_full_run() {
        assert_eq!(ids_to_remove(&history(&["ab"; 5]), "5"), ["1"]);
        assert_eq!(
            ids_to_remove(&history(&["ab", "a", "a", "a", "a"]), "5"),
            ["2"]
        );
        assert_eq!(
            ids_to_remove(&history(&["abcdef", "a", "b", "c", "d"]), "5"),
            ["2"]
        );
    }
}
