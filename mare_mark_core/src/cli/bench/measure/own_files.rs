//! Lets a baseline use the programs and libraries that were built with it.
//!
//! A bench that runs its package's binary, or loads its `cdylib`, looks for it where Cargo has since
//! put the current one. Both builds would then measure the same code.

use super::context::RunContext;
use crate::process::platform;
use crate::store::{Executable, folder_of_used_files, names_own_program, used_files};
use std::path::{Path, PathBuf};

/// Returns the files that the workers of `baseline` must find at other paths, each with its path. The
/// error says why the baseline cannot be compared.
///
/// If there are any, the first is the baseline itself, at the path of the current executable. It then
/// also finds what it looks for beside itself.
pub(super) fn files_to_replace(
    baseline: &Path,
    context: &RunContext,
) -> Result<Vec<[PathBuf; 2]>, String> {
    let (own_folder, current_folder) = (folder_of_used_files(baseline), &context.profile_folder);
    if baseline == context.path {
        return Ok(Vec::new());
    }
    let mut pairs = vec![[baseline.to_owned(), context.path.clone()]];
    let mut changed = None;
    for name in used_files(baseline, current_folder) {
        let (own, current) = (own_folder.join(&name), current_folder.join(&name));
        if own != current && names_own_program(baseline, &own) {
            continue;
        }
        let hash = |path: &Path| Executable::open(path).ok().map(|it| it.id);
        let Some(own_hash) = hash(&own).filter(|_| own != current) else {
            let name = name.display();
            return Err(format!(
                "the baseline may use `{name}`, and the one that was built with it was not kept"
            ));
        };
        if hash(&current) != Some(own_hash) {
            changed.get_or_insert(name);
        }
        pairs.push([own, current]);
    }
    if pairs.len() == 1 {
        return Ok(Vec::new());
    }
    match (platform::can_replace_files(&pairs), changed) {
        (Ok(()), _) => Ok(pairs),
        (Err(_), None) => Ok(Vec::new()),
        (Err(error), Some(name)) => Err(format!(
            "the baseline would use the current `{}`, because this system does not let a process \
             have a mount namespace of its own ({error})",
            name.display()
        )),
    }
}
