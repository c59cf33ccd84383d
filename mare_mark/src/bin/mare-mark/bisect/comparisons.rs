//! Compares two commits, and stores each result so that a bisection that was stopped can go on.

use super::commit_builds::CommitBuilds;
use super::options::REFUSED_OPTIONS;
use super::search::Change;
use crate::builds::{BenchTarget, Pair, Revision};
use crate::common_options::{BASELINE_OPTIONS, remove_variables_of};
use crate::error::Error;
use crate::exit_code::USAGE;
use crate::records;
use crate::streams::eprint_line;
use mare_mark::__command::{StoreError, about_time, write_atomically};
use mare_mark::analysis::RunResults;
use mare_mark::generator::stable_fingerprint;
use mare_mark::model::Decision;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

/// Each step of effort multiplies the budget by this, which about halves an interval.
const BUDGET_FACTOR: f64 = 4.0;

/// What one run found.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Measured {
    /// The benchmarks that could be compared, by name.
    pub changes: BTreeMap<String, Change>,
    /// The largest budget of a benchmark.
    budget_secs: f64,
}

pub(super) struct Comparisons<'c> {
    pub builds: CommitBuilds<'c>,
    words: &'c [&'c str],
    /// The folder of the stored results, and of the records that they are from.
    folder: PathBuf,
    /// The commits that have failed to build a target, with that target.
    broken: Vec<(String, String)>,
}

impl<'c> Comparisons<'c> {
    /// `words` are the filters and options for the benches.
    pub fn new(builds: CommitBuilds<'c>, words: &'c [&'c str]) -> Result<Self, Error> {
        let variables =
            env::vars_os().filter(|it| it.0.to_string_lossy().starts_with("MARE_MARK_"));
        let settings = format!("{words:?} {:?}", variables.collect::<BTreeMap<_, _>>());
        let folder = builds
            .folder
            .join(format!("results-{}", &stable_fingerprint(&settings)[7..23]));
        if folder.exists() {
            eprint_line("resuming the bisection that was stopped");
        }
        fs::create_dir_all(&folder).map_err(StoreError::io("create", &folder))?;
        Ok(Self {
            builds,
            words,
            folder,
            broken: Vec::new(),
        })
    }

    /// Removes the results, so that the next bisection measures afresh. The builds stay.
    pub fn finish(self) -> Result<(), StoreError> {
        fs::remove_dir_all(&self.folder).map_err(StoreError::io("remove", &self.folder))
    }

    /// Compares the counterparts of `target` in an older and a newer commit. Returns `None` if either
    /// has none.
    pub fn measure(
        &mut self,
        target: &BenchTarget,
        [old, new]: [&Revision; 2],
        effort: u32,
    ) -> Result<Option<Measured>, Error> {
        let key = format!("{} {} {} {effort}", target.suite(), old.commit, new.commit);
        let file = self
            .folder
            .join(format!("{}.json", &stable_fingerprint(&key)[7..39]));
        if let Some(stored) = fs::read(&file)
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok())
        {
            return Ok(Some(stored));
        }
        let earlier = match effort.checked_sub(1) {
            Some(less) => self.measure(target, [old, new], less)?,
            None => None,
        };
        let Some(pair) = self.pair(target, [old, new])? else {
            return Ok(None);
        };
        let again = if effort > 0 { ", for longer" } else { "" };
        eprint_line(&format!(
            "comparing {}..{} in {}{again}",
            old.name,
            new.name,
            target.suite()
        ));
        let budget = earlier
            .map(|it| it.budget_secs * BUDGET_FACTOR)
            .filter(|it| *it > 0.0);
        let measured = self.run(&pair, [old, new], budget)?;
        let bytes = serde_json::to_vec(&measured).map_err(|it| Error::Failed(it.to_string()))?;
        write_atomically(&file, &bytes)?;
        Ok(Some(measured))
    }

    fn pair(
        &mut self,
        wanted: &BenchTarget,
        commits: [&Revision; 2],
    ) -> Result<Option<Pair>, Error> {
        let keys = commits.map(|it| (it.commit.clone(), wanted.suite()));
        if keys.iter().any(|key| self.broken.contains(key)) {
            return Ok(None);
        }
        let mut built = Vec::new();
        // The newer commit comes first, because building it may use the copy that the older must stay in.
        for (position, key) in keys.into_iter().enumerate().rev() {
            match self.builds.target(commits[position], wanted, position)? {
                Some(target) => built.push(target),
                None => {
                    self.broken.push(key);
                    return Ok(None);
                }
            }
        }
        let (old, new) = (built.remove(1), built.remove(0));
        if old.cargo.is_none() {
            self.builds.restore_newest_files()?;
        }
        Ok(Some(Pair {
            target: new.target,
            cargo: new.cargo,
            baseline: Some(old.target.executable),
        }))
    }

    fn run(
        &self,
        pair: &Pair,
        [old, new]: [&Revision; 2],
        budget_secs: Option<f64>,
    ) -> Result<Measured, Error> {
        let (home, list) = (self.folder.join("output"), self.folder.join("records.txt"));
        // Without the records of earlier steps, a run has less to put in its report.
        let _ = fs::remove_dir_all(&home);
        fs::write(&list, "").map_err(StoreError::io("write", &list))?;
        let mut command = pair.command();
        remove_variables_of(&mut command, REFUSED_OPTIONS);
        remove_variables_of(&mut command, BASELINE_OPTIONS);
        old.describe_baseline(&mut command);
        new.describe_current(&mut command);
        command
            .args(["--quiet", "--output-format=pretty"])
            .args(self.words)
            .args(budget_secs.map(|seconds| format!("--budget={seconds}")))
            .env("MARE_MARK_HOME", &home)
            .env("MARE_MARK_RECORD_LIST", &list)
            .stdout(Stdio::null());
        let status = command
            .status()
            .map_err(|error| Error::launch(&command, error))?;
        if status.code() == Some(USAGE.into()) {
            return Err(Error::Usage(format!(
                "{} does not accept the options after `--`",
                pair.target.suite()
            )));
        }
        let paths = fs::read_to_string(&list).map_err(StoreError::io("read", &list))?;
        let mut measured = Measured::default();
        for path in paths.lines() {
            for run in records::read(Path::new(path))? {
                if !run.complete {
                    let message =
                        "a comparison did not finish; run the same command again to resume";
                    return Err(Error::Failed(message.to_owned()));
                }
                measured.add(&run);
            }
        }
        Ok(measured)
    }
}

impl Measured {
    fn add(&mut self, run: &RunResults) {
        for row in run.benchmarks() {
            let comparison = row.vs_build.clone();
            if let Some(comparison) = comparison.filter(|it| it.decision != Decision::Incomparable)
            {
                let sentences = about_time(row);
                self.changes.insert(
                    row.name.clone(),
                    Change {
                        comparison,
                        sentences,
                    },
                );
            }
        }
        if let Some(start) = &run.start {
            for case in &start.plan {
                let limits = start.protocol.limits(&case.overrides);
                self.budget_secs = self.budget_secs.max(limits.budget_secs);
            }
        }
    }
}
