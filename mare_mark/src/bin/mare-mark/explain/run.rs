//! Carries out `explain`: builds with debug information, measures, explains, and stores the result.

use super::compose::{Folders, SampledBuild, add_profiles, or_note};
use super::confirm::{self, baseline_of};
use super::find::{self, Benchmark};
use super::instructions::{Counter, Workload};
use super::lines::Checkout;
use super::measure::Measurement;
use super::options::{bench_words, remove_variables};
use crate::builds::{
    BenchTarget, Pair, Project, Revision, Side, SideRequest, build_current, build_pairs,
    lock_folder, older_and_newer,
};
use crate::common_options::set_output_folder;
use crate::error::Error;
use crate::exit_code::{FAILURE, SUCCESS};
use crate::explanation_text::with_explanations;
use crate::streams::{self, eprint_line};
use mare_mark::__command::{Matches, build_id, kept_executable, plain, refresh_report};
use mare_mark::analysis::BenchmarkResult;
use mare_mark::model::{Explanation, NoticeKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, slice};

/// The benchmark to explain, and what is known before it is measured.
struct Request<'r> {
    benchmark: &'r Benchmark,
    /// The id of the executable that `cargo bench` runs.
    ordinary_id: String,
    /// The baseline's revision, if the user named one.
    revision: Option<Revision>,
    /// The revision that takes the working tree's place, if the user named a range.
    newer: Option<Revision>,
    /// The folder of this command's builds and temporary files.
    folder: PathBuf,
    /// The working tree, the copy of it that has the drop-in in Criterion's place, or a copy of `newer`.
    current: Side,
}

pub(crate) fn run(matches: &Matches, color: bool) -> Result<u8, Error> {
    let words = bench_words(matches)?;
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(Error::Usage("`explain` needs x86-64 Linux".to_owned()));
    }
    let project = Project::find(matches)?;
    let names = matches.text("revision").map(older_and_newer).transpose()?;
    let [revision, newer] = names.unwrap_or_default().map(|name| {
        name.map(|it| project.repository()?.revision(it))
            .transpose()
    });
    let (revision, newer, home) = (revision?, newer?, project.output_folder());
    // This is the build of `cargo bench` or `compare`, which is usually there already. Its id tells
    // which of the kept builds has the working tree's code, and so cannot be the baseline.
    let _lock = lock_folder(&project.copies_folder())?;
    let copy = project.current_folder();
    let side = SideRequest {
        revision: newer.as_ref(),
        ..SideRequest::default()
    };
    let mut current = project.first_side(&side, &copy)?;
    let targets = build_current(&mut current, &matches.texts("bench"))?.targets;
    let benchmarks = find::list(&current.cargo, &targets)?;
    let benchmark = find::choose(&benchmarks, matches.text("name").expect("it is required"))?;
    let target = &targets[benchmark.target];
    let request = Request {
        benchmark,
        ordinary_id: build_id(&target.executable)?,
        revision,
        newer,
        folder: home.join("explain"),
        current,
    };

    let pair = request.build(&project, target)?;
    eprint_line(&format!("profiling {}", benchmark.name));
    let mut command = request.bench_command(&pair, &home, &words);
    let mut measurement = Measurement::take(&mut command, &request.folder)?;
    let explained = request.explain(&measurement, &pair);
    let outcome = explained.and_then(|explanation| Ok(measurement.add(explanation)?));
    let text = with_explanations(slice::from_ref(&measurement.results), color);
    streams::print(&text).map_err(Error::Stdout)?;
    outcome?;

    let on_wait = || eprint_line("waiting for another run to finish");
    let report = refresh_report(measurement.output_folder(), &on_wait)?;
    let line = format!("\nreport: {}\n", plain(&report.to_string_lossy()));
    streams::print(&line).map_err(Error::Stdout)?;
    let has_profile = (measurement.results.explanation).is_some_and(|it| !it.frames.is_empty());
    Ok(if has_profile && measurement.has_succeeded {
        SUCCESS
    } else {
        FAILURE
    })
}

impl Request<'_> {
    /// Builds `target` with debug information, and its counterpart in the revision if there is one.
    /// Each has a target directory of its own, so that the user's builds stay as they are.
    fn build(&self, project: &Project, target: &BenchTarget) -> Result<Pair, Error> {
        let folder = self.folder.display();
        eprint_line(&format!("building with debug information in {folder}"));
        let mut debug = self.current.clone();
        debug.cargo =
            (debug.cargo.running_only(target)).with_debug_information(self.folder.join("current"));
        let mut built = build_current(&mut debug, &[&target.name])?;
        let Some(revision) = &self.revision else {
            return Ok(Pair {
                target: built.targets.remove(0),
                cargo: Some(debug.cargo),
                baseline: None,
            });
        };
        eprint_line(&format!(
            "building {} ({:.9})",
            revision.name, revision.commit
        ));
        let request = SideRequest {
            revision: Some(revision),
            other: Some(&debug),
            ..SideRequest::default()
        };
        let mut old = project.copied_side(&request, &self.folder.join("baseline"))?;
        old.cargo = (old.cargo).with_debug_information(old.cargo.target_directory());
        let pair = build_pairs(built, &debug, &mut old)?.0.pop();
        pair.ok_or_else(|| Error::Failed(format!("{} does not build", revision.name)))
    }

    /// Returns the command that measures the benchmark and records its stacks. `home` is the output
    /// folder of the user's own runs.
    fn bench_command(&self, pair: &Pair, home: &Path, words: &[&str]) -> Command {
        let mut command = pair.command();
        remove_variables(&mut command);
        set_output_folder(&mut command, home);
        command
            .args(["--record-stacks", "--exact", "--include-ignored"])
            .arg(format!("--debug-build-of={}", self.ordinary_id));
        match (&self.revision, &pair.baseline) {
            (Some(revision), Some(_)) => revision.describe_baseline(&mut command),
            (Some(_), None) => _ = command.arg("--no-baseline"),
            (None, _) => {}
        }
        if let Some(newer) = &self.newer {
            newer.describe_current(&mut command);
        }
        command
            .args(words)
            .args(["--", &self.benchmark.listed_name]);
        command
    }

    fn explain(&self, measurement: &Measurement, pair: &Pair) -> Result<Explanation, Error> {
        let (run, name) = (&measurement.results, &self.benchmark.name);
        let row = run.benchmark(name).filter(|_| run.complete);
        let Some((row, time)) = row.and_then(|row| Some((row, row.time_ns?))) else {
            return Err(Error::Failed(format!(
                "`{name}` could not be timed, so there is nothing to explain"
            )));
        };
        if let Some(unit) = row.unit() {
            return Err(Error::Failed(format!(
                "`{name}` is measured in {unit}, and only a time can be explained"
            )));
        }
        let Some(stacks) = measurement.stacks(0) else {
            let notice = (run.notices.iter()).rfind(|it| it.kind == NoticeKind::Unexplained);
            let reason = notice.map_or("the run has no samples of it", |it| &it.message);
            let reason = reason
                .split_once(", because ")
                .map_or(reason, |(_, rest)| rest);
            return Err(Error::Failed(format!(
                "`{name}` cannot be profiled: {reason}"
            )));
        };
        let current = SampledBuild {
            label: "current",
            executable: pair.target.executable.clone(),
            stacks,
            call_ns: time.estimate,
        };

        let mut explanation = Explanation::default();
        explanation.name.clone_from(name);
        let notes = &mut explanation.notes;
        let baseline = self.baseline(measurement, row, &current, pair);
        let baseline = or_note(baseline, "only the current build is profiled", notes);
        if baseline.is_some() {
            notes.extend(self.doubt_about_change(measurement, row));
        }
        // Debug information has real paths, without symbolic links.
        let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folders = Folders {
            workspace: &real(&self.current.cargo.workspace_root()),
            checkout: self.revision.as_ref().map(|_| Checkout {
                tree: real(&Side::root_in(&self.folder.join("baseline"))),
                repository: real(&self.current.root),
            }),
            scratch: &self.folder,
        };
        add_profiles(&mut explanation, &current, baseline.as_ref(), &folders);

        let builds: Vec<&SampledBuild<'_>> = [&current].into_iter().chain(&baseline).collect();
        let workload = Workload {
            listed_name: &self.benchmark.listed_name,
            seed: run.seed.unwrap_or(0),
            call_ns: builds.iter().map(|it| it.call_ns).fold(0.0, f64::max),
            max_calls: row.longest_run.unwrap_or(1),
            folder: &pair.target.folder,
        };
        add_instruction_counts(&mut explanation, &builds, &workload, &self.folder);
        Ok(explanation)
    }

    /// Returns what the run recorded of the baseline, or a clause that says why there is nothing.
    fn baseline<'m>(
        &self,
        measurement: &'m Measurement,
        row: &BenchmarkResult,
        current: &SampledBuild<'_>,
        pair: &Pair,
    ) -> Result<SampledBuild<'m>, String> {
        let run = &measurement.results;
        let Some((index, build)) = baseline_of(run, &row.name) else {
            return Err(match &self.revision {
                Some(it) if pair.baseline.is_none() => format!("{} has no such target", it.name),
                _ => "there is no baseline".to_owned(),
            });
        };
        let comparison = row.vs_build.as_ref();
        let comparison = comparison.ok_or("the baseline does not have this benchmark")?;
        let delta_pct = (comparison.delta_pct).ok_or("the baseline cannot be compared")?;
        let stacks = (measurement.stacks(index)).ok_or("the baseline could not be profiled")?;
        let suite = run.start.as_ref().map(|start| &start.suite);
        let kept = || kept_executable(measurement.output_folder(), suite?, &build.id);
        // The label of a `--baseline-exe` is its path.
        let given = || pair.target.folder.join(&build.label);
        Ok(SampledBuild {
            label: &build.label,
            executable: pair.baseline.clone().or_else(kept).unwrap_or_else(given),
            stacks,
            call_ns: current.call_ns / (1.0 + delta_pct / 100.0),
        })
    }

    /// Returns a warning if the measured builds do not show a change, or not the user's.
    fn doubt_about_change(
        &self,
        measurement: &Measurement,
        row: &BenchmarkResult,
    ) -> Option<String> {
        let earlier = confirm::earlier_comparison(
            measurement.output_folder(),
            &row.name,
            &self.ordinary_id,
            baseline_of(&measurement.results, &row.name)?.1,
            self.revision.is_some(),
        );
        confirm::warning(row.vs_build.as_ref()?, earlier.as_ref())
    }
}

/// Adds the instruction count of each of `builds`, of which the current one is the first.
fn add_instruction_counts(
    explanation: &mut Explanation,
    builds: &[&SampledBuild<'_>],
    workload: &Workload<'_>,
    scratch: &Path,
) {
    let (notes, mut consequence) = (&mut explanation.notes, "there are no instruction counts");
    let Some(counter) = or_note(Counter::find(), consequence, notes) else {
        return;
    };
    eprint_line(&format!("counting instructions with {}", counter.name()));
    for build in builds {
        let count = counter.per_call(&build.executable, workload, scratch);
        let Some(count) = or_note(count, consequence, notes) else {
            return;
        };
        explanation.instructions.push(count);
        explanation.counted_by = counter.name().to_owned();
        consequence = "the baseline has no instruction count";
    }
}
