//! Checks a git revision out into a separate folder, without writing to the user's repository.

use super::manifest_paths::rewrite_outside_paths;
use crate::error::Error;
use crate::streams::eprint_line;
use mare_mark::__command::StoreError;
use mare_mark::generator::stable_fingerprint;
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

fn git(folder: &Path) -> Command {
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
fn output(command: &mut Command, failure: &str) -> Result<String, Error> {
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

/// A commit of the repository that a workspace is in.
pub(crate) struct Revision {
    /// The root folder of the repository.
    pub root: PathBuf,
    /// The full hash.
    pub commit: String,
    /// When it was committed.
    time: SystemTime,
}

impl Revision {
    /// Resolves a branch, tag or commit in the repository around `folder`.
    pub fn find(folder: &Path, name: &str) -> Result<Self, Error> {
        let failure = format!("{} is not in a git repository", folder.display());
        let root = output(git(folder).args(["rev-parse", "--show-toplevel"]), &failure)?;
        let parse = |name: &str| {
            output(
                git(folder).args(["rev-parse", "--verify", "--end-of-options", name]),
                "",
            )
        };
        let commit = parse(name)
            .and_then(|object| parse(&format!("{object}^{{commit}}")))
            .map_err(|_| {
                Error::Usage(format!(
                    "`{name}` is not a commit of {root}; a shallow clone must fetch it first"
                ))
            })?;
        let mut show = git(folder);
        let time = output(
            show.args(["show", "-s", "--no-show-signature", "--format=%ct", &commit]),
            "no commit time",
        )?;
        let time =
            SystemTime::UNIX_EPOCH + Duration::from_secs(time.parse::<u32>().unwrap_or(0).into());
        Ok(Self {
            root: canonical(Path::new(&root))?,
            commit,
            time,
        })
    }

    /// Makes a bench's `command` compare with `executable`, which was built from this revision.
    /// `name` is the revision as the user wrote it.
    pub fn set_as_baseline(&self, command: &mut Command, name: &str, executable: &Path) {
        let timestamp = humantime::format_rfc3339_seconds(self.time).to_string();
        command
            .arg("--baseline-exe")
            .arg(executable)
            .env("MARE_MARK_BASELINE_LABEL", name)
            .env("MARE_MARK_BASELINE_REVISION", &self.commit)
            .env("MARE_MARK_BASELINE_TIMESTAMP", timestamp);
    }

    /// Returns the root of the checkout that [`Self::check_out`] makes in `folder`.
    pub fn tree_in(folder: &Path) -> PathBuf {
        folder.join("tree")
    }

    /// Makes `folder/tree` hold this revision, and returns the copy of `manifest` there.
    ///
    /// Only the files that differ from the last checkout are written, so that Cargo rebuilds no
    /// more than it must. `workspace` is the root folder of the working tree's workspace.
    pub fn check_out(
        &self,
        folder: &Path,
        manifest: &Path,
        workspace: &Path,
    ) -> Result<PathBuf, Error> {
        let tree = Self::tree_in(folder);
        let files = export(&self.root, &self.commit, &tree, folder)?;
        let copy_of = |original: &Path| {
            Ok::<_, Error>(
                canonical(original)?
                    .strip_prefix(&self.root)
                    .ok()
                    .map(|path| tree.join(path)),
            )
        };
        let copy = copy_of(manifest)?.filter(|copy| files.contains(copy));
        let copy = copy.ok_or_else(|| {
            Error::Failed(format!(
                "commit {} has no {}",
                self.commit,
                manifest.display()
            ))
        })?;

        for file in files
            .iter()
            .filter(|file| file.ends_with("Cargo.toml") && !file.is_symlink())
        {
            let original = self.root.join(file.strip_prefix(&tree).unwrap_or(file));
            edit_manifest(file, &|text| {
                rewrite_outside_paths(text, &original, &self.root)
            })?;
        }
        // If the checkout has no workspace of its own, Cargo would find the one around the folder,
        // and refuse the package for not being a member of it.
        let nearest = copy.ancestors().skip(1).find(|folder| is_workspace(folder));
        if nearest.is_some_and(|folder| !folder.starts_with(&tree)) {
            edit_manifest(&copy, &|text| format!("{text}\n[workspace]\n"))?;
        }
        // If no lock file is committed, both builds should still get the same dependencies.
        let lock = workspace.join("Cargo.lock");
        if let Ok(Some(copy)) = copy_of(&lock)
            && !files.contains(&copy)
        {
            fs::copy(&lock, &copy).map_err(StoreError::io("write", &copy))?;
        }
        Ok(copy)
    }
}

fn canonical(path: &Path) -> Result<PathBuf, StoreError> {
    fs::canonicalize(path).map_err(StoreError::io("find", path))
}

/// Writes a commit and its submodules to `tree`, and returns the paths of the files.
///
/// The repository's own index is left alone. Separate index files are kept in the folder `indexes`.
fn export(
    repository: &Path,
    commit: &str,
    tree: &Path,
    indexes: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let index = indexes.join(format!(
        "{}.index",
        &stable_fingerprint(&tree.to_string_lossy())[7..23]
    ));
    fs::create_dir_all(tree).map_err(StoreError::io("create", tree))?;
    let run = |arguments: &[&str]| {
        let mut command = git(repository);
        command
            .env("GIT_INDEX_FILE", &index)
            .env("GIT_WORK_TREE", tree)
            .args(arguments);
        output(
            &mut command,
            &format!("cannot check out {commit} of {}", repository.display()),
        )
    };
    // The caller holds the folder's lock, so any lock of git's is left from a run that was killed.
    let _ = fs::remove_file(index.with_extension("index.lock"));
    run(&["read-tree", "-u", "--reset", commit])?;

    let mut files = Vec::new();
    for entry in run(&["ls-tree", "-r", "-z", "--full-tree", commit])?.split('\0') {
        let Some((head, path)) = entry.split_once('\t') else {
            continue;
        };
        match head.strip_prefix("160000 commit ") {
            None => files.push(tree.join(path)),
            Some(commit) if repository.join(path).join(".git").exists() => {
                files.extend(export(
                    &repository.join(path),
                    commit,
                    &tree.join(path),
                    indexes,
                )?);
            }
            Some(_) => eprint_line(&format!(
                "warning: the submodule {path} is not initialised, and is left empty"
            )),
        }
    }
    Ok(files)
}

fn is_workspace(folder: &Path) -> bool {
    let text = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    text.lines()
        .any(|line| line.trim_start().starts_with("[workspace"))
}

/// Applies `change` to the text of a manifest, and writes the file only if the text has changed.
///
/// A manifest that is not text is skipped. Cargo will refuse it, if the build needs it at all.
fn edit_manifest(file: &Path, change: &dyn Fn(&str) -> String) -> Result<(), StoreError> {
    let Ok(text) = fs::read_to_string(file) else {
        return Ok(());
    };
    let changed = change(&text);
    if changed == text {
        Ok(())
    } else {
        fs::write(file, changed).map_err(StoreError::io("write", file))
    }
}
