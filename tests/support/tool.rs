//! The `mare-mark` executable, and folders to run it in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

/// Cargo tells a test only about the executables of its own package.
static EXECUTABLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    build.args([
        "build",
        "--package=mare_mark",
        "--bin=mare-mark",
        "--message-format=json-render-diagnostics",
    ]);
    let built = Ran::of(build.current_dir(env!("CARGO_MANIFEST_DIR"))).exited(0);
    let messages = built
        .stdout
        .lines()
        .map(|line| line.parse::<serde_json::Value>().unwrap());
    messages
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .next_back()
        .unwrap()
});

/// `mare-mark` with these arguments, in `folder`, with none of the caller's settings for it.
pub fn mare_mark(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(&*EXECUTABLE);
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with("MARE_MARK_") || name == "CARGO_TARGET_DIR" {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).args(arguments);
    command
}

/// An empty folder at `path`, in place of whatever was there.
pub fn emptied(path: impl Into<PathBuf>) -> PathBuf {
    let path = path.into();
    if path.exists() {
        fs::remove_dir_all(&path).unwrap();
    }
    fs::create_dir_all(&path).unwrap();
    path
}

/// Writes a file, and the folders above it.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Runs git in `folder` with the arguments in `line`, which is split at spaces. It must succeed.
#[track_caller]
pub fn git(folder: &Path, line: &str) {
    let mut git = Command::new("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null")
        .args(["-c", "user.name=T", "-c", "user.email=t@example.invalid"])
        .args(["-c", "protocol.file.allow=always"]);
    Ran::of(git.args(line.split(' ')).current_dir(folder)).exited(0);
}

/// Makes `folder` a git repository, and commits all its files.
#[track_caller]
pub fn commit_all(folder: &Path) {
    for line in ["init -q", "add .", "commit -qm first"] {
        git(folder, line);
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// Its exit code.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Ran {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn said(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in:\n{}",
            self.stderr
        );
        self
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}
