//! The row `bisect`: how often `mare-mark bisect` finds a planted slowdown, and how long a repeated
//! `compare` takes to build. The project is a generated one whose bench names the real Criterion.

use crate::command::{self, cargo};
use crate::context::Context;
use crate::error::Result;
use crate::files;
use crate::row::{Row, RowReport};
use crate::seeded::random::Random;
use crate::stats::{Share, median};
use crate::table::{Line, section};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const ROW: Row = Row {
    name: "bisect",
    builds: |_| Vec::new(),
    prepare: Some(prepare),
    measure,
};

const COMMITS: usize = 30;
/// The planted commit raises the work of a call from the first of these to the second.
const PASSES: [u32; 2] = [20, 21];

const MANIFEST: &str = r#"[package]
name = "counted"
edition = "2024"
[workspace]
[lib]
bench = false
[dev-dependencies]
criterion = "0.8"
[[bench]]
name = "words"
harness = false
"#;

const BENCH: &str = r#"use criterion::{Criterion, criterion_group, criterion_main};
fn bench(c: &mut Criterion) {
    let text = "a few short words and one considerably longer one ".repeat(4);
    c.bench_function("buckets", |b| b.iter(|| counted::buckets(std::hint::black_box(&text))));
}
criterion_group!(all, bench);
criterion_main!(all);
"#;

/// The library at one commit.
#[derive(Default)]
struct Library {
    is_slower: bool,
    /// A constant in the measured code, which nothing is computed from. As the start of the hash, it would
    /// change which counters collide, and with that the time by up to 5 %.
    salt: u64,
    /// The number of functions that the benchmark does not run.
    other_functions: usize,
    is_broken: bool,
}

impl Library {
    fn source(&self) -> String {
        let (passes, salt) = (PASSES[usize::from(self.is_slower)], self.salt | 1 << 63);
        let mut source = String::from(if self.is_broken { "broken\n" } else { "" });
        for index in 0..self.other_functions {
            source += &format!(
                "pub fn other{index}(n: u64) -> String {{ format!(\"{{n:>{index}}}\") }}\n"
            );
        }
        source
            + &format!(
                "#[inline(never)]
                pub fn buckets(text: &str) -> [u32; 16] {{
                    std::hint::black_box({salt}u64);
                    let mut counts = [0; 16];
                    for _ in 0..std::hint::black_box({passes}) {{
                        for word in std::hint::black_box(text).split(' ') {{
                            let hash = word.bytes().fold(0u64, |it, byte| (it ^ byte as u64).wrapping_mul(31));
                            counts[hash as usize % 16] += 1;
                        }}
                    }}
                    counts
                }}\n"
            )
    }
}

#[derive(Serialize, Deserialize)]
struct Trial {
    /// The position of the planted commit, from 1.
    planted: usize,
    /// The position of each commit that was named, with its change in percent.
    named: Vec<(usize, f64)>,
    seconds: f64,
}

impl Trial {
    fn is_right(&self) -> bool {
        matches!(self.named[..], [(only, _)] if only == self.planted)
    }
}

fn project(cx: &Context) -> PathBuf {
    cx.work.join("bisect/project")
}

fn in_project<'c>(cx: &Context, command: &'c mut Command) -> &'c mut Command {
    command
        .current_dir(project(cx))
        .env("CARGO_TARGET_DIR", cx.work.join("bisect/target"))
}

fn mare_mark(cx: &Context, arguments: &[&str]) -> Command {
    let mut command = Command::new(cx.work.join("bisect/command/debug/mare-mark"));
    in_project(cx, command.args(arguments));
    command
}

fn git(cx: &Context, arguments: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=accuracy",
        "-c",
        "user.email=accuracy@example.invalid",
    ]);
    command::output(in_project(cx, git.args(arguments)))
}

fn write_library(cx: &Context, library: &Library) -> Result<()> {
    files::write(&project(cx).join("src/lib.rs"), library.source())
}

fn commit(cx: &Context, library: &Library) -> Result<String> {
    write_library(cx, library)?;
    git(cx, &["add", "."])?;
    git(
        cx,
        &[
            "commit",
            "--quiet",
            "--allow-empty",
            "--no-gpg-sign",
            "--message=edit",
        ],
    )?;
    Ok(git(cx, &["rev-parse", "HEAD"])?.trim().to_owned())
}

/// Makes a repository with one commit, and returns its hash.
fn start_history(cx: &Context) -> Result<String> {
    let folder = files::fresh_folder(project(cx))?;
    files::write(&folder.join("Cargo.toml"), MANIFEST)?;
    files::write(&folder.join("benches/words.rs"), BENCH)?;
    git(cx, &["init", "--quiet"])?;
    commit(cx, &Library::default())
}

/// Builds the command, and has it compile the drop-in. Cargo compiles Criterion too.
fn prepare(cx: &Context) -> Result<()> {
    let mut build = cargo();
    build.args([
        "build",
        "--package=mare_mark",
        "--bin=mare-mark",
        "--target-dir",
    ]);
    command::output(
        build
            .arg(cx.work.join("bisect/command"))
            .current_dir(&cx.options.harness),
    )?;
    start_history(cx)?;
    command::output(&mut mare_mark(cx, &["compare", "HEAD", "--", "--list"]))?;
    cx.if_peers(|| command::output(in_project(cx, cargo().args(["bench", "--no-run"]))))
        .map(drop)
}

/// Plants a slowdown in a new history, in which one other commit does not build, and bisects it.
fn trial(cx: &Context, seed: u64) -> Result<Trial> {
    let mut random = Random::new(seed, "bisect");
    let planted = 1 + random.below(COMMITS);
    // Nothing could tell a slowdown from a broken commit just before it.
    let broken = random.pick((1..COMMITS).filter(|it| ![planted - 1, planted].contains(it)));
    let (mut commits, mut library) = (vec![start_history(cx)?], Library::default());
    for position in 1..=COMMITS {
        if random.below(2) == 0 {
            library.salt = random.next();
        } else {
            library.other_functions += 1;
        }
        (library.is_slower, library.is_broken) = (position >= planted, Some(position) == broken);
        commits.push(commit(cx, &library)?);
    }
    let range = format!("{}..HEAD", commits[0]);
    let started = std::time::Instant::now();
    let output = mare_mark(
        cx,
        &["bisect", &range, "--output-format=json", "--", "buckets"],
    )
    .output()?;
    let mut named = Vec::new();
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let line: Value = line.parse()?;
        let position = commits.iter().position(|it| line["commit"] == **it);
        // A range of candidates does not count as naming its last commit.
        let position = position
            .filter(|_| line["candidates"].is_null())
            .unwrap_or(0);
        named.push((position, line["delta_pct"].as_f64().unwrap_or(0.0)));
    }
    let seconds = started.elapsed().as_secs_f64();
    Ok(Trial {
        planted,
        named,
        seconds,
    })
}

/// Returns the median times that `compare` and `cargo bench --no-run` take to build after an edit.
fn rebuild_seconds(cx: &Context) -> Result<[f64; 2]> {
    start_history(cx)?;
    let saved = cx.work.join("bisect/saved");
    let mut compare = mare_mark(
        cx,
        &["compare", "HEAD", "--save-builds", &saved.to_string_lossy()],
    );
    command::output(&mut compare)?;
    let mut bench = cargo();
    in_project(cx, bench.args(["bench", "--no-run"]));
    command::output(&mut bench)?;
    let mut pairs = Vec::new();
    for salt in 1..=7 {
        write_library(
            cx,
            &Library {
                salt,
                ..Library::default()
            },
        )?;
        pairs.push([
            command::timed(&mut compare)?.1,
            command::timed(&mut bench)?.1,
        ]);
    }
    Ok([0, 1].map(|index| median(pairs.iter().map(|pair| pair[index]))))
}

fn measure(cx: &Context, results: &Path) -> Result<RowReport> {
    let mut trials = Vec::new();
    for _ in 0..cx.repetitions(20) {
        let seed = cx.next_seed();
        trials.push(cx.resume(&results.join(format!("seed-{seed}.json")), || {
            trial(cx, seed)
        })?);
    }
    let right = Share::among(&trials, Trial::is_right);
    let seconds = median(trials.iter().map(|it| it.seconds));
    let mut lines = vec![Line {
        measure: "A 5 % slowdown among 30 commits".to_owned(),
        target: "`bisect` names just that commit 19 times in 20",
        mare_mark: format!("{right}, in a median of {seconds:.0} s"),
        met: Some(right.percent() >= 95.0),
        ..Line::default()
    }];
    if let Some([ours, theirs]) =
        cx.if_peers(|| cx.resume(&results.join("rebuild.json"), || rebuild_seconds(cx)))?
    {
        lines.push(Line {
            measure: "Building for `compare` again after an edit (medians of 7)".to_owned(),
            target: "no longer than `cargo bench --no-run`",
            mare_mark: format!("{ours:.2} s"),
            criterion: Some(format!("{theirs:.2} s")),
            met: Some(ours <= theirs),
            ..Line::default()
        });
    }
    let wrong = trials.iter().filter(|it| !it.is_right());
    let wrong = wrong.map(|it| vec![it.planted.to_string(), format!("{:.1?}", it.named)]);
    let details = section(
        "Wrong bisections",
        &["Planted", "Named, with percent"],
        wrong,
    );
    Ok(RowReport { lines, details })
}
