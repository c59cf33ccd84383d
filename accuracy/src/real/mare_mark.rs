//! Runs a real suite under mare_mark. A benchmark that fails is a result, and not an error.

use super::explanation::{self, Explanation};
use super::selection::{self, Selection, exact_filter};
use super::suites::Suite;
use crate::builds::{Build, RealBuild};
use crate::context::Context;
use crate::error::Result;
use crate::verdicts::Verdict;
use crate::watched::{self, Usage};
use crate::{files, store};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// The options of a reference run. It has too many rounds to stop at the first verdict.
const REFERENCE: [&str; 3] = ["--schedule=exclusive", "--budget=4", "--fewest-rounds=21"];

/// The result of one run against a baseline.
#[derive(Serialize, Deserialize)]
pub struct Comparison {
    /// There is one for each selected benchmark, in the selection's order.
    pub outcomes: Vec<Outcome>,
    pub usage: Usage,
    /// Holds the run's JSON rows in `stdout.txt`, its record in `runs/`, and its report.
    pub folder: PathBuf,
}

/// What a comparison found for one benchmark.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub name: String,
    /// The verdict, or why there is none.
    pub verdict: std::result::Result<Verdict, String>,
    #[serde(default)]
    pub explanation: Explanation,
}

/// The time that a run without a baseline gave.
#[derive(Serialize, Deserialize)]
pub struct Time {
    pub ns: f64,
    pub schedule: Option<String>,
}

/// Compares the edited build with the base build. `run` counts from 0, and chooses the seed.
pub fn across_edit(cx: &Context, selection: &Selection, run: usize) -> Result<Comparison> {
    let builds = [RealBuild::Edited, RealBuild::Base];
    with_defaults(cx, selection, builds, "edit", run)
}

/// Compares the base build with the previous version of its crate.
pub fn across_versions(cx: &Context, selection: &Selection, run: usize) -> Result<Comparison> {
    let builds = [RealBuild::Base, RealBuild::Previous];
    with_defaults(cx, selection, builds, "versions", run)
}

/// Like [`across_versions`], in a long run with the `exclusive` schedule. Under `--reference`, it
/// is the run that another mare_mark made.
pub fn reference(cx: &Context, selection: &Selection) -> Result<Comparison> {
    let id = cx.options.reference.as_ref().unwrap_or(&cx.id);
    let name = format!(
        "{id}/references/{}/{}",
        selection.suite.id(),
        selection.key()
    );
    let folder = cx.own_folder().with_file_name(name);
    let file = folder.with_extension("json");
    if *id != cx.id {
        return store::load(&file).ok_or(format!("there is no {}", file.display()).into());
    }
    store::load_or_measure(&file, || {
        let builds = [RealBuild::Base, RealBuild::Previous];
        let comparison = compare(cx, selection, builds, &REFERENCE.map(String::from), folder)?;
        if comparison
            .outcomes
            .iter()
            .all(|outcome| outcome.verdict.is_err())
        {
            let advice = "If this mare_mark has no `--schedule`, use `--reference`";
            let folder = comparison.folder.display();
            return Err(format!("the reference gave no verdict; see {folder}. {advice}.").into());
        }
        Ok(comparison)
    })
}

/// Makes a comparison with the default options, or loads it if any row has made it before.
fn with_defaults(
    cx: &Context,
    selection: &Selection,
    builds: [RealBuild; 2],
    label: &str,
    run: usize,
) -> Result<Comparison> {
    let seed = cx.options.first_seed.wrapping_add(run as u64);
    let name = format!(
        "real/{}/{label}-{}-seed-{seed}",
        selection.suite.id(),
        selection.key()
    );
    let folder = cx.results_folder().join(name);
    let mut arguments = vec![format!("--seed={seed}")];
    arguments.extend_from_slice(&cx.options.mare_mark_arguments);
    cx.resume(&folder.with_extension("json"), || {
        compare(cx, selection, builds, &arguments, folder)
    })
}

fn command(cx: &Context, suite: &Suite, executable: &Path, home: &Path) -> Command {
    let mut command = selection::command_at(cx, suite, executable);
    command
        .args(["--bench", "--quiet", "--output-format=json"])
        .env("MARE_MARK_HOME", home);
    command
}

/// The time after which a run of this many benchmarks is taken to hang.
fn time_limit(benchmarks: usize) -> Duration {
    Duration::from_secs(120 + 60 * benchmarks as u64)
}

/// The rows about benchmarks in a run's output.
fn rows(stdout: &str) -> impl Iterator<Item = Value> {
    let objects = stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    objects.filter(|row| row["type"] == "benchmark")
}

fn compare(
    cx: &Context,
    selection: &Selection,
    builds: [RealBuild; 2],
    arguments: &[String],
    folder: PathBuf,
) -> Result<Comparison> {
    let [new, old] = builds.map(|build| Build::Real(selection.suite, build).path(cx));
    compare_executables(cx, selection, [&new, &old], arguments, folder)
}

/// Compares two executables of a suite in a new run, whose output goes to `folder`.
pub fn compare_executables(
    cx: &Context,
    selection: &Selection,
    [new, old]: [&Path; 2],
    arguments: &[String],
    folder: PathBuf,
) -> Result<Comparison> {
    let read =
        |path: &Path| fs::read(path).map_err(|_| format!("run `prepare` for {}", path.display()));
    if read(new)? == read(old)? {
        return Err(format!("the two builds of {} are the same", selection.suite.name).into());
    }
    let folder = files::fresh_folder(folder)?;
    let mut command = command(cx, selection.suite, new, &folder);
    command
        .arg("--baseline-exe")
        .arg(old)
        .args(selection.filter())
        .args(arguments);
    let finished = watched::run(&mut command, &folder, time_limit(selection.names.len()))?;
    // The run keeps a copy of its executable, which nothing will use.
    let _ = fs::remove_dir_all(folder.join("builds"));

    let rows: Vec<Value> = rows(&finished.stdout).collect();
    let seconds_each = finished.usage.seconds / selection.names.len() as f64;
    let events = explanation::events(&folder)?;
    let outcome = |name: &String| {
        let row = rows.iter().find(|row| row["name"] == **name);
        let verdict = match row {
            Some(row) => Verdict::from_row(row, seconds_each).map_err(|_| reason(row)),
            None => Err(format!(
                "no row ({})",
                finished.failure.as_deref().unwrap_or("success")
            )),
        };
        Outcome {
            name: name.clone(),
            verdict,
            explanation: row
                .map(|row| Explanation::read(row, &events))
                .unwrap_or_default(),
        }
    };
    let outcomes = selection.names.iter().map(outcome).collect();
    Ok(Comparison {
        outcomes,
        usage: finished.usage,
        folder,
    })
}

/// Why a row has no verdict, in one line.
fn reason(row: &Value) -> String {
    let (kind, reason) = if row["status"] == "ok" {
        (&row["vs_build"]["decision"], &row["vs_build"]["reason"])
    } else {
        (&row["status"], &row["reason"])
    };
    let reason = reason.as_str().and_then(|text| text.lines().next());
    format!(
        "{}: {}",
        kind.as_str().unwrap_or("not compared"),
        reason.unwrap_or_default()
    )
}

/// Measures one benchmark with no baseline. `home` keeps the output of the last such run, and the
/// records of all.
pub fn time(cx: &Context, suite: &'static Suite, name: &str, home: &Path) -> Result<Option<Time>> {
    fs::create_dir_all(home)?;
    let executable = Build::Real(suite, RealBuild::Base).path(cx);
    let mut command = command(cx, suite, &executable, home);
    command
        .args(["--no-baseline", &exact_filter(&[name.to_owned()])])
        .arg(format!("--seed={}", cx.next_seed()))
        .args(&cx.options.mare_mark_arguments);
    let finished = watched::run(&mut command, home, time_limit(1))?;
    let _ = fs::remove_dir_all(home.join("builds"));
    Ok(rows(&finished.stdout).find_map(|row| {
        Some(Time {
            ns: row["time_ns"]["estimate"].as_f64()?,
            schedule: row["schedule"].as_str().map(str::to_owned),
        })
    }))
}

/// How many of the suite's benchmarks pass when each is run once, as `cargo test` does.
pub fn passed_tests(cx: &Context, suite: &'static Suite, folder: &Path) -> Result<usize> {
    let folder = folder.join(suite.name);
    cx.resume(&folder.with_extension("json"), || {
        let mut command = selection::command(cx, suite, RealBuild::Base);
        let finished = watched::run(
            command.arg("--test"),
            &files::fresh_folder(folder)?,
            time_limit(10),
        )?;
        let passed = |line: &&str| line.starts_with("test ") && line.ends_with(" ... ok");
        Ok(finished.stdout.lines().filter(passed).count())
    })
}
