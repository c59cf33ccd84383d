//! Keeps a built bench target in a folder, from which it can run later or on another machine.

use super::cargo::BenchTarget;
use crate::error::Error;
use mare_mark::__command::{StoreError, first_used_file, write_atomically};
use mare_mark::generator::stable_fingerprint;
use std::env::consts::EXE_EXTENSION;
use std::fs;
use std::path::Path;

/// Returns why `target` cannot run from anywhere but its target directory.
pub(crate) fn why_not_movable(target: &BenchTarget) -> Option<String> {
    let file = first_used_file(&target.executable)?;
    let (suite, file) = (target.suite(), file.display());
    Some(format!(
        "{suite} may use `{file}`, which it looks for where Cargo built it"
    ))
}

/// Copies `target` into `folder`. `root` is that of the side it was built from.
pub(crate) fn save(target: &BenchTarget, root: &Path, folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(StoreError::io("create", folder))?;
    let name = &stable_fingerprint(&target.suite())[7..23];
    let mut saved = target.clone();
    saved.executable = Path::new(name).with_extension(EXE_EXTENSION);
    saved.folder = (target.folder.strip_prefix(root).unwrap_or(&target.folder)).to_owned();
    let copy = folder.join(&saved.executable);
    fs::copy(&target.executable, &copy).map_err(StoreError::io("write", &copy))?;
    // The description is written last, so that it never stands for half a file.
    let description = serde_json::to_vec(&saved).map_err(|it| Error::Failed(it.to_string()))?;
    Ok(write_atomically(
        &copy.with_extension("json"),
        &description,
    )?)
}

/// Returns the targets that were saved in `folder`, to be run in the packages under `root`.
pub(crate) fn load_all(folder: &Path, root: &Path) -> Result<Vec<BenchTarget>, Error> {
    let mut targets = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_none_or(|it| it != "json") {
            continue;
        }
        let read = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        let mut target: BenchTarget = read.map_err(StoreError::io("read", &path))?;
        target.executable = folder.join(&target.executable);
        target.folder = root.join(&target.folder);
        allow_running(&target.executable)?;
        targets.push(target);
    }
    targets.sort_by_key(BenchTarget::suite);
    Ok(targets)
}

/// Restores the permission to run a file, which the archives of CI services drop.
fn allow_running(executable: &Path) -> Result<(), StoreError> {
    let failure = || StoreError::io("run", executable);
    let metadata = fs::metadata(executable).map_err(failure())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if metadata.permissions().mode() & 0o100 == 0 {
            fs::set_permissions(executable, fs::Permissions::from_mode(0o755)).map_err(failure())?;
        }
    }
    #[cfg(not(unix))]
    let _ = metadata;
    Ok(())
}
