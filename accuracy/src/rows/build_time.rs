//! How long a crate with one benchmark takes to build, from nothing and after an edit.

use super::{Outcome, Row};
use crate::Result;
use crate::command::{cargo, timed};
use crate::lab::{Lab, ROOT, repository};
use crate::table::{Line, median};
use std::fs;
use std::path::{Path, PathBuf};

pub const ROW: Row = Row {
    name: "build-time",
    needs: |_| Vec::new(),
    measure,
};

/// What each harness needs to measure `work`.
const MARE_MARK: &str = "mare_mark::main!(); #[mare_mark::case] fn one() -> u64 { work() }";
const CRITERION: &str =
    "fn one(c: &mut criterion::Criterion) { c.bench_function(\"one\", |b| b.iter(work)); }
    criterion::criterion_group!(benches, one); criterion::criterion_main!(benches);";
const DIVAN: &str = "fn main() { divan::main() } #[divan::bench] fn one() -> u64 { work() }";
const TANGO: &str =
    "tango_bench::tango_benchmarks!([tango_bench::benchmark_fn(\"one\", |b| b.iter(work))]);";

struct Crate {
    folder: PathBuf,
    source: &'static str,
    /// The cold build first.
    seconds: Vec<f64>,
}

impl Crate {
    fn new(lab: &Lab, name: &str, requirement: &str, source: &'static str) -> Result<Self> {
        let folder = lab.fresh_folder(&format!("one-bench/{name}"))?;
        let manifest = format!(
            "[workspace]\n[package]\nname = \"one\"\nedition = \"2024\"\n[dev-dependencies]\n{name} = {requirement}\n\
             [[bench]]\nname = \"one\"\npath = \"one.rs\"\nharness = false\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        // The same versions as in the other rows, which are already fetched.
        fs::copy(
            Path::new(ROOT).join("Cargo.lock"),
            folder.join("Cargo.lock"),
        )?;
        Ok(Self {
            folder,
            source,
            seconds: Vec::new(),
        })
    }

    fn edit_and_build(&mut self) -> Result<()> {
        let work = format!(
            "fn work() -> u64 {{ std::hint::black_box(7u64).pow({}) }}",
            self.seconds.len() + 2
        );
        fs::write(
            self.folder.join("one.rs"),
            format!("{work}\n{}\n", self.source),
        )?;
        let mut command = cargo();
        command
            .args(["bench", "--no-run", "--offline"])
            .current_dir(&self.folder);
        // A compiler cache would make a cold build warm.
        command
            .env("CARGO_TARGET_DIR", self.folder.join("target"))
            .env("RUSTC_WRAPPER", "");
        self.seconds.push(timed(&mut command)?.1);
        Ok(())
    }
}

fn line(measure: String, target: &'static str, most: f64, seconds: &[f64]) -> Line {
    let cell = |at: usize| seconds.get(at).map(|seconds| format!("{seconds:.2} s"));
    let ratio = seconds.get(1).map(|criterion| seconds[0] / criterion);
    Line {
        measure,
        target,
        mare_mark: format!(
            "{:.2} s{}",
            seconds[0],
            ratio
                .map(|ratio| format!(" ({ratio:.2}×)"))
                .unwrap_or_default()
        ),
        criterion: cell(1),
        divan: cell(2),
        tango: cell(3),
        met: ratio.map(|ratio| ratio <= most),
    }
}

fn measure(lab: &Lab, _results: &Path) -> Result<Outcome> {
    let ours = format!("{{ path = {:?} }}", repository().join("mare_mark"));
    let mut crates = vec![Crate::new(lab, "mare_mark", &ours, MARE_MARK)?];
    for (name, source) in [
        ("criterion", CRITERION),
        ("divan", DIVAN),
        ("tango-bench", TANGO),
    ] {
        crates.extend(lab.peer(|| Crate::new(lab, name, "\"*\"", source))?);
    }
    let edits = lab.times(5);
    for _ in 0..=edits {
        crates.iter_mut().try_for_each(Crate::edit_and_build)?;
    }
    let cold: Vec<f64> = crates.iter().map(|one| one.seconds[0]).collect();
    let edited: Vec<f64> = crates
        .iter()
        .map(|one| median(one.seconds[1..].iter().copied()))
        .collect();
    let lines = vec![
        line(
            "Cold build of a one-bench crate (one run)".to_owned(),
            "at most 1.2 times Criterion's",
            1.2,
            &cold,
        ),
        line(
            format!("Its build after an edit (median of {edits})"),
            "at most Criterion's",
            1.0,
            &edited,
        ),
    ];
    Ok(Outcome {
        lines,
        details: String::new(),
    })
}
