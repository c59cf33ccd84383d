//! Real bench executables, built from the root package's examples, and what they leave behind.

use crate::tool::{Ran, emptied};
use mare_mark::analysis::{RunResults, analyze};
use mare_mark::event::Reader;
use mare_mark::model::Event;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

/// `cargo test` has usually built them already, but it tells a test nothing of them.
static EXECUTABLES: LazyLock<BTreeMap<String, PathBuf>> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    build.args([
        "build",
        "--workspace",
        "--examples",
        "--message-format=json-render-diagnostics",
    ]);
    build.args(cfg!(feature = "gemm").then_some("--features=gemm"));
    let built = Ran::of(build.current_dir(env!("CARGO_MANIFEST_DIR"))).exited(0);
    let messages = built
        .stdout
        .lines()
        .map(|line| line.parse::<Value>().unwrap());
    messages
        .filter_map(|m| {
            Some((
                m["target"]["name"].as_str()?.to_owned(),
                m["executable"].as_str()?.into(),
            ))
        })
        .collect()
});

/// The executable of the example called `name`.
pub fn executable(name: &str) -> &'static Path {
    &EXECUTABLES[name]
}

/// An example, with an output folder of its own.
pub struct Bench {
    /// What to run.
    pub executable: PathBuf,
    /// Its `MARE_MARK_HOME`, which does not exist until it measures.
    pub home: PathBuf,
    /// An empty folder for the test's own files.
    pub folder: PathBuf,
}

impl Bench {
    /// The example called `name`, for the test called `test`.
    pub fn new(name: &str, test: &str) -> Self {
        let executable = executable(name).to_owned();
        let folder = emptied(executable.with_file_name("scratch").join(name).join(test));
        Self {
            executable,
            home: folder.join("home"),
            folder,
        }
    }

    /// The executable with exactly these arguments, and none of the caller's settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.executable);
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("MARE_MARK_"))
        {
            command.env_remove(name);
        }
        command
            .env("MARE_MARK_HOME", &self.home)
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::null());
        command.current_dir(&self.folder).args(arguments);
        command
    }

    /// The executable as `cargo bench -- ARGUMENTS` runs it, by default on a budget that allows the fewest rounds.
    pub fn measuring(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.env("MARE_MARK_BUDGET", "0.02").arg("--bench");
        command
    }

    /// Measures, expects the exit code, and gives the JSON rows by name.
    #[track_caller]
    pub fn rows(&self, arguments: &[&str], code: i32) -> BTreeMap<String, Value> {
        rows(
            &Ran::of(
                self.measuring(arguments)
                    .env("MARE_MARK_OUTPUT_FORMAT", "json"),
            )
            .exited(code)
            .stdout,
        )
    }

    /// The latest record.
    pub fn record(&self) -> PathBuf {
        let files = fs::read_dir(self.home.join("runs"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        files
            .filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "jsonl")
            })
            .max()
            .unwrap()
    }

    /// Its events.
    pub fn events(&self) -> Vec<Event> {
        Reader::new(fs::read(self.record()).unwrap().as_slice())
            .map(Result::unwrap)
            .collect()
    }

    /// What they come to.
    pub fn results(&self) -> RunResults {
        analyze(&self.events()).remove(0)
    }
}

/// The `benchmark` lines of `--output-format json`, by name. Every line must be JSON.
pub fn rows(output: &str) -> BTreeMap<String, Value> {
    let lines = output
        .lines()
        .map(|line| line.parse::<Value>().unwrap())
        .filter(|line| line["type"] == "benchmark");
    lines
        .map(|row| (row["name"].as_str().unwrap().to_owned(), row))
        .collect()
}
