//! Carries out `bisect`: confirms the changes between the two ends, and traces each to its commits.

use super::commit_builds::CommitBuilds;
use super::comparisons::Comparisons;
use super::options::BenchWords;
use super::output::{self, Culprit};
use super::search::{Change, History, is_inconclusive, measure_until_clear, search};
use crate::builds::{BenchTarget, Project, Repository, Revision, lock_folder, split_range};
use crate::common_options::CURRENT_BENCHES;
use crate::error::Error;
use crate::exit_code::SUCCESS;
use crate::streams::{self, eprint_line};
use mare_mark::__command::Matches;

pub(crate) fn run(matches: &Matches, color: bool) -> Result<u8, Error> {
    let words = BenchWords::new(matches)?;
    let range = matches.text("range").expect("it is required");
    let names = split_range(range)?.unwrap_or([range, "HEAD"]);
    let project = Project::find(matches)?;
    let repository = project.repository()?;
    let (good, bad) = (
        repository.revision(names[0])?,
        repository.revision(names[1])?,
    );
    let ancestor = repository.common_ancestor([&good.commit, &bad.commit]);
    if good.commit == bad.commit || ancestor.is_none_or(|it| it.commit != good.commit) {
        return Err(Error::Usage(format!(
            "{} does not come before {}; name the older commit first, also to find a speed-up",
            good.name, bad.name
        )));
    }
    let mut commits = repository.history(&good, &bad.commit)?;
    *commits.last_mut().expect("it has the oldest") = bad.clone();

    let _lock = lock_folder(&project.copies_folder())?;
    let shares_benches = matches.has(CURRENT_BENCHES.name);
    let builds = CommitBuilds::start(&project, &bad, &matches.texts("bench"), shares_benches)?;
    let targets = builds.newest_targets().to_vec();
    let mut comparisons = Comparisons::new(builds, &words.rest)?;
    let (mut compared, mut traced) = (0, 0);
    for target in &targets {
        let ends = comparisons.measure(target, [&good, &bad], 0)?;
        for (name, change) in ends.unwrap_or_default().changes {
            compared += 1;
            let mut benchmark = Benchmark {
                comparisons: &mut comparisons,
                target,
                name: &name,
                commits: commits.clone(),
            };
            let Some(change) = benchmark.confirm(change)? else {
                continue;
            };
            let culprits = benchmark.trace(repository, change.clone(), change.size())?;
            if culprits.is_empty() {
                eprint_line(&format!(
                    "note: {name} seemed to have changed, but a longer measurement does not confirm it"
                ));
                continue;
            }
            let text = if words.is_json {
                output::json(target, &name, &culprits)
            } else {
                output::text(&name, [&good, &bad], &change, &culprits, color)
            };
            streams::print(&text).map_err(Error::Stdout)?;
            traced += 1;
        }
    }
    comparisons.finish()?;
    let (good, bad) = (good.name, bad.name);
    match (compared, traced) {
        (0, _) => Err(Error::Failed(format!(
            "no benchmark could be compared between {good} and {bad}; check the filter, or use \
            --current-benches if {good} lacks the benchmark"
        ))),
        (_, 0) => Err(Error::Failed(format!(
            "there is no change to find: no commit from {good} to {bad} made a selected benchmark \
            slower or faster ({compared} compared)"
        ))),
        _ => Ok(SUCCESS),
    }
}

/// One benchmark in a series of commits.
struct Benchmark<'b, 'c> {
    comparisons: &'b mut Comparisons<'c>,
    target: &'b BenchTarget,
    name: &'b str,
    commits: Vec<Revision>,
}

impl History for Benchmark<'_, '_> {
    fn change(&mut self, commits: [usize; 2], effort: u32) -> Result<Option<Change>, Error> {
        let commits = commits.map(|index| &self.commits[index]);
        let measured = self.comparisons.measure(self.target, commits, effort)?;
        Ok(measured.and_then(|mut it| it.changes.remove(self.name)))
    }
}

impl Benchmark<'_, '_> {
    fn ends(&self) -> [usize; 2] {
        [0, self.commits.len() - 1]
    }

    /// Returns the change between the ends, if it is real and a commit can have made it. `first` is its
    /// first measurement.
    fn confirm(&mut self, first: Change) -> Result<Option<Change>, Error> {
        let (ends, name) = (self.ends(), self.name);
        let change = measure_until_clear(self, ends, first, &is_inconclusive)?;
        if is_inconclusive(&change) {
            eprint_line(&format!(
                "note: {name} is too noisy to tell whether it changed; try a larger `-- --budget`"
            ));
        } else if change.is_decided() && change.is_same_code() {
            eprint_line(&format!(
                "note: the time of {name} has changed, but it runs the same code, so no commit is to blame"
            ));
        }
        Ok(Some(change).filter(|it| it.is_decided() && !it.is_same_code()))
    }

    /// Finds the commits that made the `change` between the ends.
    fn trace(
        &mut self,
        repository: &Repository,
        change: Change,
        whole: f64,
    ) -> Result<Vec<Culprit>, Error> {
        let (ends, mut culprits) = (self.ends(), Vec::new());
        for finding in search(self, ends, change, whole)? {
            let [old, new] = finding.commits;
            let commits = self.commits[old + 1..=new].to_vec();
            let mut within = match &commits[..] {
                [merge] => self.trace_merged(repository, merge, finding.change.size(), whole)?,
                _ => Vec::new(),
            };
            if within.is_empty() {
                within.push(Culprit {
                    commits,
                    change: finding.change,
                    is_gradual: finding.is_gradual,
                });
            }
            culprits.extend(within);
        }
        Ok(culprits)
    }

    /// If `merge` is a merge, and its branch has most of the change of this `size`, finds the commits of
    /// that branch which made it.
    fn trace_merged(
        &mut self,
        repository: &Repository,
        merge: &Revision,
        size: f64,
        whole: f64,
    ) -> Result<Vec<Culprit>, Error> {
        let [first, second] = &merge.parents[..] else {
            return Ok(Vec::new());
        };
        let Some(start) = repository.common_ancestor([first, second]) else {
            return Ok(Vec::new());
        };
        let mut branch = Benchmark {
            comparisons: self.comparisons,
            commits: repository.history(&start, second)?,
            ..*self
        };
        let first = branch.change(branch.ends(), 0)?;
        match first.map(|it| branch.confirm(it)).transpose()?.flatten() {
            Some(change) if change.size() / size > 0.5 => branch.trace(repository, change, whole),
            _ => Ok(Vec::new()),
        }
    }
}
