//! Checks a git revision out into a separate folder, without writing to the user's repository.

use super::git::{git, output};
use crate::error::Error;
use crate::streams::eprint_line;
use mare_mark::__command::StoreError;
use mare_mark::generator::stable_fingerprint;
use std::fs;
use std::path::{Path, PathBuf};

/// Writes a commit and its submodules to `tree`, and returns the paths of the files.
///
/// The repository's own index is left alone. Separate index files are kept in the folder `indexes`.
pub(super) fn export(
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
