//! A git revision's files in a folder of their own, with nothing written to the user's repository.

use super::{Error, streams};
use mare_mark::__command::StoreError;
use mare_mark::generator::stable_fingerprint;
use regex_lite::{Captures, Regex};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

/// Settings under which reading a tree writes only the index and the files that it is given.
const SETTINGS: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // A git hook inherits these, and they would send a submodule's commands to the wrong repository.
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    command
        .current_dir(folder)
        .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}

/// What a command prints. If it fails, the error is `failure` and git's own words.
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
pub(super) struct Revision {
    root: PathBuf,
    pub commit: String,
    pub time: SystemTime,
}

impl Revision {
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
            root: real(Path::new(&root))?,
            commit,
            time,
        })
    }

    /// Makes `folder/tree` hold this revision, and gives the copy of `manifest` there.
    ///
    /// Only files that differ from the last checkout are written, so Cargo rebuilds no more than it must.
    pub fn check_out(
        &self,
        folder: &Path,
        manifest: &Path,
        workspace: &Path,
    ) -> Result<PathBuf, Error> {
        let tree = folder.join("tree");
        let files = export(&self.root, &self.commit, &tree, folder)?;
        let copy_of = |original: &Path| {
            Ok::<_, Error>(
                real(original)?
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
            edit(file, &|text| anchor_paths(text, &original, &self.root))?;
        }
        // Cargo would take a package with no workspace of its own for a stray member of the one around the folder.
        let nearest = copy.ancestors().skip(1).find(|folder| is_workspace(folder));
        if nearest.is_some_and(|folder| !folder.starts_with(&tree)) {
            edit(&copy, &|text| format!("{text}\n[workspace]\n"))?;
        }
        // Where no lock file is committed, both sides should still get the same dependencies.
        let lock = workspace.join("Cargo.lock");
        if let Ok(Some(copy)) = copy_of(&lock)
            && !files.contains(&copy)
        {
            fs::copy(&lock, &copy).map_err(StoreError::io("write", &copy))?;
        }
        Ok(copy)
    }
}

fn real(path: &Path) -> Result<PathBuf, StoreError> {
    fs::canonicalize(path).map_err(StoreError::io("find", path))
}

/// Writes a commit and its submodules to `tree`, through index files of our own in `indexes`, and lists the files.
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
    // The caller holds the folder's lock, so git's is left from a run that was killed.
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
            Some(_) => streams::tell(format_args!(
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

/// A manifest that is not text is left for Cargo to refuse, if the build needs it at all.
fn edit(file: &Path, change: &dyn Fn(&str) -> String) -> Result<(), StoreError> {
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

/// The manifest's text, with each `path` that leaves the repository made absolute, as the copy has other neighbours.
fn anchor_paths(text: &str, manifest: &Path, root: &Path) -> String {
    let pattern =
        Regex::new(r#"\bpath\s*=\s*["']([^"'\n]*\.\.[^"'\n]*)["']"#).expect("the pattern is valid");
    let anchor = |found: &Captures<'_>| {
        let mut target = manifest.parent().unwrap_or(root).to_owned();
        let mut leaves = false;
        for component in Path::new(&found[1]).components() {
            match component {
                Component::ParentDir => drop(target.pop()),
                Component::CurDir => {}
                other => target.push(other),
            }
            leaves |= !target.starts_with(root);
        }
        match target.strip_prefix(root) {
            // A JSON string is also a TOML string.
            Err(_) => format!(
                "path = {}",
                serde_json::Value::from(target.to_string_lossy())
            ),
            // It goes out and comes back in by the repository's name, which the copy does not have.
            Ok(inside) if leaves => {
                let depth = manifest
                    .strip_prefix(root)
                    .map_or(0, |path| path.components().count() - 1);
                let path = format!("./{}{}", "../".repeat(depth), inside.to_string_lossy());
                format!("path = {}", serde_json::Value::from(path))
            }
            Ok(_) => found[0].to_owned(),
        }
    };
    pattern.replace_all(text, anchor).into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_paths_that_leave_the_repository_are_changed() {
        let anchored = |text| {
            anchor_paths(
                text,
                Path::new("/code/repo/app/Cargo.toml"),
                Path::new("/code/repo"),
            )
        };
        assert_eq!(
            anchored("a = { path = \"../lib\" }"),
            "a = { path = \"../lib\" }"
        );
        assert_eq!(
            anchored("a.path='./../../other/lib'"),
            "a.path = \"/code/other/lib\""
        );
        assert_eq!(anchored("path = \"../../repo/lib\""), "path = \"./../lib\"");
    }
}
