//! Carries out `explain`: builds with debug information, measures, explains, and stores the result.

use super::compose::{Folders, SampledBuild, add_profiles, or_note};
use super::confirm::{self, baseline_of};
use super::find::{self, Benchmark};
use super::instructions::{Counter, Workload};
use super::lines::Checkout;
use super::measure::Measurement;
use super::options::{bench_words, remove_variables};
use crate::builds::{BenchTarget, Cargo, Pair, Revision, build_pairs, lock_folder};
use crate::error::Error;
use crate::exit_code::{FAILURE, SUCCESS};
use crate::explanation_text::with_explanations;
use crate::streams::{self, eprint_line};
use mare_mark::__command::{Matches, build_id, kept_executable, plain, refresh_report};
use mare_mark::analysis::BenchmarkResult;
use mare_mark::model::{Explanation, NoticeKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, slice};

/// The benchmark to explain, and what is known before it is measured.
struct Request<'r> {
    benchmark: &'r Benchmark,
    /// The id of the executable that `cargo bench` runs.
    ordinary_id: String,
    /// The revision as the user wrote it, and as git found it.
    revision: Option<(&'r str, Revision)>,
    /// The folder of this command's builds and temporary files.
    folder: PathBuf,
    workspace: PathBuf,
}

pub(crate) fn run(matches: &Matches, color: bool) -> Result<u8, Error> {
    let words = bench_words(matches)?;
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(Error::Usage("`explain` needs x86-64 Linux".to_owned()));
    }
    let cargo = Cargo::current(matches)?;
    let around = cargo.manifest.parent().unwrap_or(Path::new("."));
    let revision = match matches.text("revision") {
        Some(name) => Some((name, Revision::find(around, name)?)),
        None => None,
    };
    // This is the build of `cargo bench`, which is usually there already. Its id tells which of the
    // kept builds has the working tree's code, and so cannot be the baseline.
    let targets = cargo.build_working_tree(&matches.texts("bench"))?;
    let benchmarks = find::list(&cargo, &targets)?;
    let benchmark = find::choose(&benchmarks, matches.text("name").expect("it is required"))?;
    let target = &targets[benchmark.target];
    let home = cargo.target_directory().join("mare_mark");
    let request = Request {
        benchmark,
        ordinary_id: build_id(&target.executable)?,
        revision,
        folder: home.join("explain"),
        workspace: cargo.workspace_root(),
    };

    let _lock = lock_folder(&request.folder)?;
    let pair = request.build(&cargo, target)?;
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
    fn build(&self, cargo: &Cargo, target: &BenchTarget) -> Result<Pair, Error> {
        let folder = self.folder.display();
        eprint_line(&format!("building with debug information in {folder}"));
        let debug = cargo.with_debug_information(self.folder.join("current"));
        let narrowed = debug.running_only(target);
        let mut built = narrowed.build_working_tree(&[&target.name])?;
        let Some((name, revision)) = &self.revision else {
            return Ok(Pair {
                target: built.remove(0),
                cargo: narrowed,
                baseline: None,
            });
        };
        eprint_line(&format!("building {name} ({:.9})", revision.commit));
        let manifest = revision.check_out(&self.folder, &cargo.manifest, &self.workspace)?;
        let checkout = debug.for_checkout(manifest, self.folder.join("baseline"))?;
        Ok(build_pairs(built, &debug, &checkout, name)?.remove(0))
    }

    /// Returns the command that measures the benchmark and records its stacks. `home` is the output
    /// folder of the user's own runs.
    fn bench_command(&self, pair: &Pair, home: &Path, words: &[&str]) -> Command {
        let mut command = pair.cargo.bench_command(&[&pair.target.name]);
        remove_variables(&mut command);
        if env::var_os("MARE_MARK_HOME").is_none_or(|value| value.is_empty()) {
            command.env("MARE_MARK_HOME", home);
        }
        command
            .args([
                "--quiet",
                "--",
                "--record-stacks",
                "--exact",
                "--include-ignored",
            ])
            .arg(format!("--debug-build-of={}", self.ordinary_id));
        match (&self.revision, &pair.baseline) {
            (Some((name, revision)), Some(baseline)) => {
                revision.set_as_baseline(&mut command, name, baseline);
            }
            (Some(_), None) => _ = command.arg("--no-baseline"),
            (None, _) => {}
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
            return Err(Error::Failed(format!("`{name}` has no time to explain")));
        };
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
        let baseline = or_note(baseline, "this is a plain profile", notes);
        if baseline.is_some() {
            notes.extend(self.doubt_about_change(measurement, row));
        }
        // Debug information has real paths, without symbolic links.
        let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folders = Folders {
            workspace: &real(&self.workspace),
            checkout: self.revision.as_ref().map(|(_, revision)| Checkout {
                tree: real(&Revision::tree_in(&self.folder)),
                repository: revision.root.clone(),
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
                Some((name, _)) if pair.baseline.is_none() => format!("{name} has no such target"),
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
