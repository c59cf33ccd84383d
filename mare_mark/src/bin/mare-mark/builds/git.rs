//! Asks git about a repository and its commits, without writing to it.

use crate::error::Error;
use mare_mark::__command::StoreError;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

/// With these settings, `git read-tree` writes only to the index and the folder that it is given.
const GIT_SETTINGS: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

pub(super) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // These are set when this command runs in a git hook. They would send the commands for a
    // submodule to the wrong repository.
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    command
        .current_dir(folder)
        .args(GIT_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}

/// Runs a command and returns what it prints. If it fails, the error is `failure` followed by git's
/// own message.
pub(super) fn output(command: &mut Command, failure: &str) -> Result<String, Error> {
    let output = command
        .output()
        .map_err(|error| Error::launch(command, error))?;
    let text = |bytes| {
        String::from_utf8_lossy(bytes)
            .trim_end_matches('\n')
            .to_owned()
    };
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(Error::Failed(format!(
            "{failure}: {}",
            text(&output.stderr).replace('\n', " ")
        )))
    }
}

pub(super) fn canonical(path: &Path) -> Result<PathBuf, StoreError> {
    fs::canonicalize(path).map_err(StoreError::io("find", path))
}

/// Splits `A..B` into its two names. As in git, one that is left out is `HEAD`.
pub(crate) fn split_range(text: &str) -> Result<Option<[&str; 2]>, Error> {
    if text.contains("...") {
        return Err(Error::Usage(format!(
            "`{text}` has three dots; write A..B, and use `git merge-base` to find a common ancestor"
        )));
    }
    let names = text.split_once("..").map(<[&str; 2]>::from);
    Ok(names.map(|names| names.map(|it| if it.is_empty() { "HEAD" } else { it })))
}

/// Returns the names of the two sides in `A..B`, or in `A` alone, whose newer side is the working tree.
pub(crate) fn older_and_newer(text: &str) -> Result<[Option<&str>; 2], Error> {
    Ok(split_range(text)?.map_or([Some(text), None], |names| names.map(Some)))
}

/// A commit.
#[derive(Clone)]
pub(crate) struct Revision {
    /// What the user called it, or else the start of its hash.
    pub name: String,
    /// The full hash.
    pub commit: String,
    /// The first line of its message.
    pub subject: String,
    /// The hashes of its parents.
    pub parents: Vec<String>,
    /// When it was committed.
    time: SystemTime,
}

impl Revision {
    /// Tells a bench's `command` that its baseline was built from this revision.
    pub fn describe_baseline(&self, command: &mut Command) {
        let timestamp = humantime::format_rfc3339_seconds(self.time).to_string();
        command
            .env("MARE_MARK_BASELINE_LABEL", &self.name)
            .env("MARE_MARK_BASELINE_REVISION", &self.commit)
            .env("MARE_MARK_BASELINE_TIMESTAMP", timestamp);
    }

    /// Tells a bench's `command` that it was built from this revision, and not from the working tree.
    pub fn describe_current(&self, command: &mut Command) {
        command.env("MARE_MARK_CURRENT_REVISION", &self.commit);
    }
}

/// The repository that a workspace is in.
#[derive(Clone)]
pub(crate) struct Repository {
    pub root: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self, Error> {
        let failure = format!("{} is not in a git repository", folder.display());
        let root = output(git(folder).args(["rev-parse", "--show-toplevel"]), &failure)?;
        Ok(Self {
            root: canonical(Path::new(&root))?,
        })
    }

    fn ask(&self, arguments: &[&str]) -> Result<String, Error> {
        let failure = format!("`git {}` failed", arguments[0]);
        output(git(&self.root).args(arguments), &failure)
    }

    /// Resolves a branch, tag or commit.
    pub fn revision(&self, name: &str) -> Result<Revision, Error> {
        let parse = |name: &str| self.ask(&["rev-parse", "--verify", "--end-of-options", name]);
        let commit = parse(name)
            .and_then(|object| parse(&format!("{object}^{{commit}}")))
            .map_err(|_| {
                Error::Usage(format!(
                    "`{name}` is not a commit of {}; a shallow clone must fetch it first",
                    self.root.display()
                ))
            })?;
        let mut revision = self.log(&["--max-count=1", &commit])?.remove(0);
        name.clone_into(&mut revision.name);
        Ok(revision)
    }

    /// Returns the latest commit that both commits descend from.
    pub fn common_ancestor(&self, commits: [&str; 2]) -> Option<Revision> {
        let commit = self.ask(&["merge-base", commits[0], commits[1]]).ok()?;
        self.log(&["--max-count=1", &commit]).ok()?.pop()
    }

    /// Returns `old`, and then the commits that lead from it to `new`. A merge stands for all the
    /// commits that it brought in.
    pub fn history(&self, old: &Revision, new: &str) -> Result<Vec<Revision>, Error> {
        let range = format!("{}..{new}", old.commit);
        let mut commits = vec![old.clone()];
        // If `old` is on a branch that was merged, the commits before that merge do not have its changes.
        let descendants = self.ask(&["rev-list", "--ancestry-path", &range, "--"])?;
        let descendants: BTreeSet<&str> = descendants.lines().collect();
        let line = self.log(&["--first-parent", "--reverse", &range])?;
        commits.extend(
            line.into_iter()
                .filter(|it| descendants.contains(&*it.commit)),
        );
        Ok(commits)
    }

    fn log(&self, arguments: &[&str]) -> Result<Vec<Revision>, Error> {
        let start = [
            "log",
            "--no-show-signature",
            "--format=%H%x00%ct%x00%P%x00%s",
        ];
        let text = self.ask(&[&start, arguments, &["--"]].concat())?;
        let read = |line: &str| {
            let mut fields = line.split('\0');
            let mut field = || fields.next().unwrap_or_default();
            let (commit, seconds) = (field(), field().parse::<u32>().unwrap_or(0));
            Revision {
                name: format!("{commit:.9}"),
                commit: commit.to_owned(),
                parents: field().split_whitespace().map(str::to_owned).collect(),
                subject: field().to_owned(),
                time: SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into()),
            }
        };
        Ok(text.lines().map(read).collect())
    }

    /// Returns the files and whole folders of the working tree that git ignores, relative to its root.
    pub fn ignored_paths(&self) -> Result<Vec<PathBuf>, Error> {
        let text = self.ask(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        Ok(text.split_terminator('\0').map(PathBuf::from).collect())
    }
}
