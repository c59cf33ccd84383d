//! Runs the root package's examples as real bench executables, and reads the records that they
//! write.

use crate::command::CommandResult;
use crate::files::empty_folder;
use mare_mark::analysis::{RunResults, analyze};
use mare_mark::event::Reader;
use mare_mark::model::Event;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

/// The path of each example's executable and of the `mare-mark` command, by name. `cargo test` has
/// usually built the examples already, but it does not tell a test where they are, so Cargo is asked
/// again. Built together with them, the command needs no second build of the library.
static EXECUTABLES: LazyLock<BTreeMap<String, PathBuf>> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    build.args([
        "build",
        "--workspace",
        "--examples",
        "--bins",
        "--message-format=json-render-diagnostics",
    ]);
    build.args(cfg!(feature = "gemm").then_some("--features=gemm"));
    let built = CommandResult::of(build.current_dir(env!("CARGO_MANIFEST_DIR"))).assert_code(0);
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

/// Returns the executable of the example or the command called `name`.
pub fn executable(name: &str) -> &'static Path {
    &EXECUTABLES[name]
}

/// A bench executable, with folders that belong to one test.
pub struct Bench {
    /// The executable to run.
    pub executable: PathBuf,
    /// The output folder (`MARE_MARK_HOME`). It does not exist until a run measures something.
    pub home: PathBuf,
    /// The working directory of each run. It starts empty, and can hold the test's own files.
    pub folder: PathBuf,
}

impl Bench {
    /// Prepares the example called `name`, with new folders for the test called `test`.
    pub fn new(name: &str, test: &str) -> Self {
        let executable = executable(name).to_owned();
        let folder = empty_folder(executable.with_file_name("scratch").join(name).join(test));
        Self {
            executable,
            home: folder.join("home"),
            folder,
        }
    }

    /// Returns a command that runs the executable with exactly these arguments. The caller's own
    /// `MARE_MARK_` variables are removed.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.executable);
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("MARE_MARK_"))
        {
            command.env_remove(name);
        }
        command
            .env("MARE_MARK_HOME", &self.home)
            .env("CRITERION_HOME", self.folder.join("criterion"))
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::null());
        command.current_dir(&self.folder).args(arguments);
        command
    }

    /// Returns a command that runs the executable as `cargo bench -- ARGUMENTS` does. Unless the
    /// arguments set a budget, it is so small that only the minimum number of rounds runs.
    pub fn measuring(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.env("MARE_MARK_BUDGET", "0.02").arg("--bench");
        command
    }

    /// Measures, asserts the exit code, and returns the JSON rows by benchmark name.
    #[track_caller]
    pub fn rows(&self, arguments: &[&str], code: i32) -> BTreeMap<String, Value> {
        rows(
            &CommandResult::of(
                self.measuring(arguments)
                    .env("MARE_MARK_OUTPUT_FORMAT", "json"),
            )
            .assert_code(code)
            .stdout,
        )
    }

    /// Returns the path of the latest record.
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

    /// Reads the events of the latest record.
    pub fn events(&self) -> Vec<Event> {
        Reader::new(fs::read(self.record()).unwrap().as_slice())
            .map(Result::unwrap)
            .collect()
    }

    /// Analyses the latest record.
    pub fn results(&self) -> RunResults {
        analyze(&self.events()).remove(0)
    }
}

/// Parses the output of `--output-format json`, and returns its `benchmark` lines by name. Every
/// line must be JSON.
pub fn rows(output: &str) -> BTreeMap<String, Value> {
    let lines = output
        .lines()
        .map(|line| line.parse::<Value>().unwrap())
        .filter(|line| line["type"] == "benchmark");
    lines
        .map(|row| (row["name"].as_str().unwrap().to_owned(), row))
        .collect()
}
