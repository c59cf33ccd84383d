//! Runs a real suite under Criterion. The results are kept for any mare_mark to be compared with.

use super::selection::{self, Selection, exact_filter};
use super::suites::Suite;
use crate::builds::RealBuild;
use crate::context::Context;
use crate::error::Result;
use crate::harnesses::units::parse_ns;
use crate::stats::median;
use crate::watched::{self, Finished, Usage};
use crate::{files, store};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long Criterion measures. A group's own settings in the bench override the shortened ones.
#[derive(Clone, Copy)]
pub enum Length {
    /// About as long as mare_mark takes for a benchmark that is not compared with anything.
    Short,
    /// Long enough that a fixed cost in each sample matters little.
    Longer,
    /// With the suite's own settings, and with plots.
    Full,
}

impl Length {
    fn arguments(self) -> Vec<&'static str> {
        let times = match self {
            Self::Short => ["--warm-up-time=0.04", "--measurement-time=0.12"],
            Self::Longer => ["--warm-up-time=0.1", "--measurement-time=0.4"],
            Self::Full => return Vec::new(),
        };
        [
            &times[..],
            &["--sample-size=10", "--nresamples=1001", "--noplot"],
        ]
        .concat()
    }
}

fn folder(cx: &Context, suite: &Suite) -> PathBuf {
    cx.peers_folder().join("real").join(suite.id())
}

/// Runs the selected benchmarks. Criterion compares them with any earlier run in `home`.
fn run(cx: &Context, selection: &Selection, length: Length, home: &Path) -> Result<Finished> {
    let mut command = selection::command(cx, selection.suite, RealBuild::Criterion);
    command
        .args(["--bench", "--color=never", &exact_filter(&selection.names)])
        .args(length.arguments())
        .env("CRITERION_HOME", home);
    let limit = Duration::from_secs(600 * selection.names.len() as u64);
    let finished = watched::run(&mut command, home, limit)?;
    if finished.failure.is_some() || times_ns(&finished.stdout).count() != selection.names.len() {
        return Err(format!(
            "Criterion did not time every benchmark; see {}",
            home.display()
        )
        .into());
    }
    Ok(finished)
}

/// The estimates in Criterion's output, which are the middle of `time: [1.0 ns 1.1 ns 1.2 ns]`.
fn times_ns(stdout: &str) -> impl Iterator<Item = f64> {
    stdout.lines().filter_map(|line| {
        let words: Vec<&str> = line.split_once("time:   [")?.1.split(' ').collect();
        parse_ns(&words.get(2..4)?.join(" "))
    })
}

fn full_usage_file(cx: &Context, selection: &Selection) -> PathBuf {
    folder(cx, selection.suite).join(format!("full-{}.json", selection.key()))
}

/// What a run with the suite's own settings uses, when it has an earlier run to compare with.
pub fn full_usage(cx: &Context, selection: &Selection) -> Result<Usage> {
    store::load_or_measure(&full_usage_file(cx, selection), || {
        let home = files::fresh_folder(full_usage_file(cx, selection).with_extension(""))?;
        run(cx, selection, Length::Short, &home)?;
        Ok(run(cx, selection, Length::Full, &home)?.usage)
    })
}

/// What the run with the suite's own settings used, if one is stored.
pub fn stored_full_usage(cx: &Context, selection: &Selection) -> Option<Usage> {
    store::load(&full_usage_file(cx, selection))
}

/// What a short run uses.
pub fn short_usage(cx: &Context, selection: &Selection) -> Result<Usage> {
    let file = folder(cx, selection.suite).join(format!("short-{}.json", selection.key()));
    store::load_or_measure(&file, || {
        let home = files::fresh_folder(file.with_extension(""))?;
        Ok(run(cx, selection, Length::Short, &home)?.usage)
    })
}

/// The file of every time that [`time_ns`] has measured in `suite`, by benchmark.
fn times_file(cx: &Context, suite: &Suite) -> PathBuf {
    folder(cx, suite).join("times.json")
}

/// Measures the nanoseconds per call of one benchmark, and adds them to the stored times.
pub fn time_ns(cx: &Context, suite: &'static Suite, name: &str, length: Length) -> Result<f64> {
    let alone = Selection {
        suite,
        names: vec![name.to_owned()],
        total: 1,
    };
    let finished = run(cx, &alone, length, &cx.fresh_folder("criterion-home")?)?;
    let time = times_ns(&finished.stdout)
        .next()
        .ok_or("Criterion gave no time")?;
    let file = times_file(cx, suite);
    let mut times: BTreeMap<String, Vec<f64>> = store::load(&file).unwrap_or_default();
    times.entry(name.to_owned()).or_default().push(time);
    store::save(&file, &times)?;
    Ok(time)
}

/// The median of the stored times of each benchmark in `suite` that has any.
pub fn stored_times_ns(cx: &Context, suite: &Suite) -> BTreeMap<String, f64> {
    let times: BTreeMap<String, Vec<f64>> = store::load(&times_file(cx, suite)).unwrap_or_default();
    times
        .into_iter()
        .map(|(name, times)| (name, median(times)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_estimates_of_time_are_read() {
        let stdout = "get   time:   [1.0 µs 1.5 µs 2.0 µs]\n\
                      change:\n time:   [-1.0% +0.5% +2.0%] (p = 0.50 > 0.05)\n";
        assert_eq!(times_ns(stdout).collect::<Vec<_>>(), [1_500.0]);
    }
}
