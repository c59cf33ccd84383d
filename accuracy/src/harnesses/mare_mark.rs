//! Compares two builds with mare_mark through a saved baseline, and keeps the raw results.

use crate::builds::{Build, Variant};
use crate::command::output;
use crate::context::Context;
use crate::error::Result;
use crate::store;
use crate::verdicts::Verdict;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// A build that has been saved as the baseline, in a new `MARE_MARK_HOME`.
pub struct Baseline<'l> {
    cx: &'l Context,
    /// Gives the bench executable of a variant.
    build: fn(Variant) -> Build,
    variant: Variant,
    home: PathBuf,
    results: &'l Path,
}

/// The result of one run against a baseline.
#[derive(Serialize, Deserialize)]
pub struct Run {
    pub verdicts: Vec<Verdict>,
    pub seed: u64,
    /// The wall time of the whole process.
    pub seconds: f64,
    /// Whether `--fail-on-regression` made the run exit with 3.
    pub gate_failed: bool,
    /// It exists until the next baseline is saved.
    record: PathBuf,
}

impl<'l> Baseline<'l> {
    /// Saves `variant` as the baseline. Later comparisons keep their raw results in `results`.
    pub fn save(cx: &'l Context, variant: Variant, results: &'l Path) -> Result<Self> {
        Self::save_build(cx, Build::MareMark, variant, results)
    }

    /// Like [`save`](Self::save), for the base build of the repeated kernels.
    pub fn save_repeated(cx: &'l Context, results: &'l Path) -> Result<Self> {
        Self::save_build(cx, Build::Repeated, Variant::Base, results)
    }

    fn save_build(
        cx: &'l Context,
        build: fn(Variant) -> Build,
        variant: Variant,
        results: &'l Path,
    ) -> Result<Self> {
        let baseline = Self {
            cx,
            build,
            variant,
            home: cx.fresh_folder("home")?,
            results,
        };
        output(baseline.command(variant).args([
            "^hash(/|$)",
            "--preset",
            "quick",
            "--save-baseline",
            "old",
        ]))?;
        Ok(baseline)
    }

    fn command(&self, variant: Variant) -> Command {
        let mut command = Command::new((self.build)(variant).path(self.cx));
        command
            .args(["--bench", "--quiet", "--output-format", "json"])
            .current_dir(&self.cx.work);
        command
            .env("MARE_MARK_HOME", &self.home)
            .env("MARE_MARK_RECORD_LIST", self.home.join("records.txt"));
        command
    }

    /// Compares `variant` with the baseline, using a new seed, or loads that run if it was made
    /// before. If `is_wrong` is true for any verdict, the record is copied to the results folder.
    pub fn judge(
        &self,
        variant: Variant,
        arguments: &[&str],
        expected: usize,
        is_wrong: impl Fn(&Verdict) -> bool,
    ) -> Result<Run> {
        let seed = self.cx.next_seed();
        let builds = [variant, self.variant].map(|variant| (self.build)(variant).name());
        let name = format!("seed-{seed}-{}", store::digest((builds, arguments)));
        self.cx
            .resume(&self.results.join(format!("runs/{name}.json")), || {
                let run = self.compare(variant, arguments, expected, seed)?;
                if run.verdicts.iter().any(is_wrong) {
                    fs::copy(
                        &run.record,
                        self.results.join(format!("wrong-{name}.jsonl")),
                    )?;
                }
                Ok(run)
            })
    }

    /// Compares `variant` with the baseline. It is an error if the run does not give exactly
    /// `expected` verdicts, or if it compared other builds than the intended ones.
    fn compare(
        &self,
        variant: Variant,
        arguments: &[&str],
        expected: usize,
        seed: u64,
    ) -> Result<Run> {
        let mut command = self.command(variant);
        command
            .args(["--baseline", "old", "--seed", &seed.to_string()])
            .args(arguments)
            .args(&self.cx.options.mare_mark_arguments);
        let errors = self.results.join("stderr.txt");
        let started = Instant::now();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(File::create(&errors)?)
            .spawn()?;
        let lines = BufReader::new(child.stdout.take().ok_or("no output")?).lines();
        let lines: Vec<_> = lines
            .map(|line| (line, started.elapsed().as_secs_f64()))
            .collect();
        let status = child.wait()?;
        let seconds = started.elapsed().as_secs_f64();
        if !matches!(status.code(), Some(0 | 3)) {
            return Err(format!("{command:?}: {status}\n{}", fs::read_to_string(errors)?).into());
        }

        let verdicts = self.read_verdicts(lines, variant, seed)?;
        if verdicts.len() != expected {
            return Err(format!("{command:?}: {} verdicts, not {expected}", verdicts.len()).into());
        }

        let record = fs::read_to_string(self.home.join("records.txt"))?
            .lines()
            .last()
            .ok_or("no record")?
            .into();
        let gate_failed = status.code() == Some(3);
        let run = Run {
            verdicts,
            seed,
            seconds,
            gate_failed,
            record,
        };
        let builds = &run.first_event("run_start")?["builds"];
        if builds[1]["id"].is_null()
            || (builds[0]["id"] == builds[1]["id"]) != (variant == self.variant)
        {
            return Err(format!(
                "{variant:?} against {:?} compared the wrong builds: {builds}",
                self.variant
            )
            .into());
        }
        Ok(run)
    }

    /// Compares the base build with this baseline on a single kernel. It always makes a new run.
    pub fn compare_kernel(&self, kernel: &str) -> Result<Run> {
        let filter = format!("^{kernel}(/|$)");
        self.compare(Variant::Base, &[&filter], 1, self.cx.next_seed())
    }

    /// Reads the verdicts from a run's output, and appends its rows to `rows.jsonl`. Each line of
    /// output comes with the seconds after which it arrived.
    fn read_verdicts(
        &self,
        lines: Vec<(io::Result<String>, f64)>,
        variant: Variant,
        seed: u64,
    ) -> Result<Vec<Verdict>> {
        let mut rows = Vec::new();
        for (line, at) in lines {
            let row: Value = serde_json::from_str(&line?)?;
            rows.extend((row["type"] == "benchmark").then_some((row, at)));
        }
        let mut log = File::options()
            .create(true)
            .append(true)
            .open(self.results.join("rows.jsonl"))?;
        let (mut verdicts, mut before) = (Vec::new(), 0.0);
        // The rows of a case are printed together, so the case's time is divided among them.
        for case in rows.chunk_by(|(a, _), (b, _)| a["case"] == b["case"]) {
            let arrived = case[case.len() - 1].1;
            let seconds = (arrived - std::mem::replace(&mut before, arrived)) / case.len() as f64;
            for (row, _) in case {
                let mut logged = row.clone();
                logged["builds"] = format!("{variant:?} against {:?}", self.variant).into();
                (logged["seed"], logged["seconds"]) = (seed.into(), seconds.into());
                log.write_all(format!("{logged}\n").as_bytes())?;
                verdicts.push(Verdict::from_row(row, seconds)?);
            }
        }
        Ok(verdicts)
    }
}

impl Run {
    /// The record's first event of this type.
    pub fn first_event(&self, kind: &str) -> Result<Value> {
        self.events(kind)?
            .next()
            .ok_or_else(|| format!("no `{kind}` in {}", self.record.display()).into())
    }

    /// The record's events of this type.
    pub fn events(&self, kind: &str) -> Result<impl Iterator<Item = Value>> {
        let lines = BufReader::new(File::open(&self.record)?)
            .lines()
            .map_while(|line| line.ok());
        let named = lines.filter(move |line| line.contains(kind));
        Ok(named
            .filter_map(|line| serde_json::from_str::<Value>(&line).ok())
            .filter(move |event| event["type"] == kind))
    }
}
