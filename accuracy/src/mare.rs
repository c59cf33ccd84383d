//! Comparing builds with mare_mark, through a saved baseline, and keeping the evidence.

use crate::Result;
use crate::builds::{Build, Variant};
use crate::command::output;
use crate::lab::Lab;
use crate::verdicts::Verdict;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// A new mare_mark home in which one build is saved as the baseline.
pub struct Baseline<'l> {
    lab: &'l Lab,
    variant: Variant,
    home: PathBuf,
    results: &'l Path,
}

/// One run against a baseline.
pub struct Run {
    pub verdicts: Vec<Verdict>,
    pub seed: u64,
    pub seconds: f64,
    pub gate_failed: bool,
    record: PathBuf,
    results: PathBuf,
}

impl<'l> Baseline<'l> {
    /// Rows and records of later runs go to `results`.
    pub fn save(lab: &'l Lab, variant: Variant, results: &'l Path) -> Result<Self> {
        let baseline = Self {
            lab,
            variant,
            home: lab.fresh_folder("home")?,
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
        let mut command = Command::new(Build::Mare(variant).path(self.lab));
        command
            .args(["--bench", "--quiet", "--output-format", "json"])
            .current_dir(&self.lab.work);
        command
            .env("MARE_MARK_HOME", &self.home)
            .env("MARE_MARK_RECORD_LIST", self.home.join("records.txt"));
        command
    }

    /// Runs `variant` with a new seed. Anything but `expected` verdicts, from the intended builds, is an error.
    pub fn compare(&self, variant: Variant, arguments: &[&str], expected: usize) -> Result<Run> {
        let seed = self.lab.next_seed();
        let mut command = self.command(variant);
        command
            .args(["--baseline", "old", "--seed", &seed.to_string()])
            .args(arguments)
            .args(&self.lab.passed_on);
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
        // The rows of a case arrive together, and share its time.
        for case in rows.chunk_by(|(a, _), (b, _)| a["case"] == b["case"]) {
            let ended = case[case.len() - 1].1;
            let each = (ended - std::mem::replace(&mut before, ended)) / case.len() as f64;
            for (row, _) in case {
                let mut logged = row.clone();
                logged["builds"] = format!("{variant:?} against {:?}", self.variant).into();
                (logged["seed"], logged["seconds"]) = (seed.into(), each.into());
                log.write_all(format!("{logged}\n").as_bytes())?;
                verdicts.push(Verdict::from_row(row, each)?);
            }
        }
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
            results: self.results.to_owned(),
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
}

impl Run {
    /// Keeps the record if any verdict `is_wrong`, and gives up the verdicts.
    pub fn judge(self, is_wrong: impl Fn(&Verdict) -> bool) -> Result<Vec<Verdict>> {
        if self.verdicts.iter().any(is_wrong) {
            fs::copy(
                &self.record,
                self.results.join(format!("wrong-seed-{}.jsonl", self.seed)),
            )?;
        }
        Ok(self.verdicts)
    }

    /// The record's first event of this type.
    pub fn first_event(&self, kind: &str) -> Result<Value> {
        self.events(kind)?
            .next()
            .ok_or_else(|| format!("no `{kind}` in {}", self.record.display()).into())
    }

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
