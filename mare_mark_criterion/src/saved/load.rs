//! Reads the results of saved baselines, for `--load-baseline`. Criterion may have saved them.

use super::estimates::{Estimate, Estimates};
use super::folders::{Folder, Folders};
use super::write::write_change;
use mare_mark::__bridge::Loading;
use mare_mark::analysis::{BenchmarkResult, CaseResults, RunResults};
use mare_mark::model::{BenchmarkPlan, Build, CasePlan, RunStart};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::{fmt, fs, io};

const NO_VERDICT: &str = "saved results were measured at different times, so a difference may \
    come from the machine; to compare the builds reliably, run with `--baseline` and without \
    `--load-baseline`";

/// Why the saved result of a benchmark cannot be used.
pub(crate) struct LoadError {
    baseline: String,
    path: PathBuf,
    cause: io::Error,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (baseline, path, cause) = (&self.baseline, self.path.display(), &self.cause);
        write!(
            f,
            "cannot load the baseline `{baseline}` from {path}: {cause}"
        )?;
        if cause.kind() == io::ErrorKind::NotFound {
            write!(
                f,
                "; save it with `--save-baseline {baseline}`, or leave this benchmark out"
            )?;
        }
        Ok(())
    }
}

/// Returns the saved results that `loading` asks for, with the change of each from the reference.
pub(crate) fn load_results(
    loading: &Loading,
    folders: &Folders<'_>,
) -> Result<RunResults, LoadError> {
    let (loaded, reference) = (&*loading.name, loading.reference.as_deref());
    let (mut results, mut start) = (RunResults::default(), RunStart::default());
    start.suite = loading.suite.clone();
    for label in [loaded].into_iter().chain(reference) {
        let mut build = Build::default();
        label.clone_into(&mut build.label);
        start.builds.push(build);
    }
    for mut plan in loading.plan.clone() {
        plan.baseline = reference.map(|_| 1);
        let mut case = CaseResults::default();
        for benchmark in &plan.benchmarks {
            let folder = folders.of(&benchmark.name);
            let ours = read(folder, loaded)?;
            let mut row = row(
                &plan,
                benchmark,
                folder,
                ours,
                sample_count(folder, loaded).unwrap_or(0),
            );
            match reference.map(|name| read(folder, name)) {
                Some(Ok(theirs)) => {
                    let change = change(ours, theirs);
                    row["vs_build"] = json!({
                        "baseline": reference,
                        "decision": "incomparable",
                        "basis": "unpaired",
                        "delta_pct": change.map(|it| it.point_estimate * 100.0),
                        "reason": NO_VERDICT,
                    });
                    // The files may be a read-only copy, and the change is shown in any case.
                    let _ = write_change(folder, change);
                }
                Some(Err(error))
                    if !loading.is_lenient || error.cause.kind() != io::ErrorKind::NotFound =>
                {
                    return Err(error);
                }
                _ => {}
            }
            let row = serde_json::from_value::<BenchmarkResult>(row);
            case.benchmarks.push(row.map_err(|error| LoadError {
                baseline: loaded.to_owned(),
                path: folder.baseline(loaded),
                cause: error.into(),
            })?);
        }
        start.plan.push(plan.clone());
        case.plan = plan;
        results.cases.push(case);
    }
    (results.start, results.complete) = (Some(start), true);
    Ok(results)
}

fn read(folder: &Folder<'_>, baseline: &str) -> Result<Estimate, LoadError> {
    let path = folder.baseline(baseline).join("estimates.json");
    let parse = |text: String| Ok(serde_json::from_str::<Estimates>(&text)?.typical());
    fs::read_to_string(&path)
        .and_then(parse)
        .map_err(|cause| LoadError {
            baseline: baseline.to_owned(),
            path,
            cause,
        })
}

/// The number of saved samples, each of which was a round.
fn sample_count(folder: &Folder<'_>, baseline: &str) -> Option<usize> {
    let text = fs::read_to_string(folder.baseline(baseline).join("sample.json")).ok()?;
    Some(text.parse::<Value>().ok()?["iters"].as_array()?.len())
}

/// The change from `theirs` to `ours` as a fraction, with the widest range that their intervals allow.
fn change(ours: Estimate, theirs: Estimate) -> Option<Estimate> {
    let (our_range, their_range) = (ours.confidence_interval, theirs.confidence_interval);
    (their_range.lower_bound > 0.0).then(|| {
        Estimate::new(
            ours.point_estimate / theirs.point_estimate - 1.0,
            our_range.lower_bound / their_range.upper_bound - 1.0,
            our_range.upper_bound / their_range.lower_bound - 1.0,
        )
    })
}

/// A benchmark's row, as a line of `--output-format json` has it.
fn row(
    plan: &CasePlan,
    benchmark: &BenchmarkPlan,
    folder: &Folder<'_>,
    saved: Estimate,
    rounds: usize,
) -> Value {
    let (unit, work) = (&folder.declaration.unit, folder.declaration.work());
    let estimate = saved.point_estimate * unit.scale;
    let per_call = json!({
        "estimate": estimate,
        "low": saved.confidence_interval.lower_bound * unit.scale,
        "high": saved.confidence_interval.upper_bound * unit.scale,
    });
    let mut row = json!({
        "name": benchmark.name,
        "case": plan.id,
        "implementation": plan.implementations[benchmark.implementation].name,
        "scale": plan.scales.get(benchmark.scale),
        "rounds": rounds,
    });
    if let Some(name) = &unit.name {
        let [per_byte, per_element] = [work.bytes, work.elements].map(|it| Some(estimate / it?));
        row["amount"] = json!({"unit": name, "per_call": per_call, "per_byte": per_byte, "per_element": per_element});
    } else {
        row["time_ns"] = per_call;
        if folder.declaration.throughput.is_some() {
            let [bytes, elements] =
                [work.bytes, work.elements].map(|it| Some(it? * 1e9 / estimate));
            row["throughput"] = json!({"bytes_per_second": bytes, "elements_per_second": elements});
        }
    }
    row
}
