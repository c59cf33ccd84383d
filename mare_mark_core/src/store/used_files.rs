//! Finds the programs and libraries that Cargo built beside a bench executable, and that it may run
//! or load. They are part of its build, so a baseline needs its own.

use super::files::readable_entries;
use super::layout::profile_folder_around;
use crate::model::CompactSort;
use crate::process::holds_bytes;
use std::env::consts::{DLL_EXTENSION, EXE_EXTENSION};
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};

/// The folder, within that of a profile, in which Cargo puts bench executables and libraries.
const DEPENDENCIES_FOLDER: &str = "deps";
/// The extension of the folder that holds the used files of a copied executable.
pub(super) const FOLDER_EXTENSION: &str = "files";

/// Returns the folder that has the files which were built with `executable`. It is that of Cargo's
/// profile, such as `target/release`, or one beside a copy of the executable.
pub(crate) fn folder_of_used_files(executable: &Path) -> PathBuf {
    // An example has no way to name the package's programs.
    let parent = executable.parent().filter(|it| !it.ends_with("examples"));
    match parent.and_then(profile_folder_around) {
        Some(folder) => folder.to_owned(),
        None => executable.with_extension(FOLDER_EXTENSION),
    }
}

/// Returns the files in a profile's `folder` that `executable` may use, relative to that folder.
///
/// A program counts if the executable holds the end of its path, or reads the variables in which Cargo
/// names programs. A library counts if the executable names it, or can load any library.
pub(crate) fn used_files(executable: &Path, folder: &Path) -> Vec<PathBuf> {
    let (mut used, mut contents) = (Vec::new(), None);
    let profile = Path::new(folder.file_name().unwrap_or_default());
    for inner in ["", DEPENDENCIES_FOLDER] {
        for entry in readable_entries(&folder.join(inner)) {
            let path = Path::new(inner).join(entry.file_name());
            let name = entry.file_name().to_string_lossy().into_owned();
            let extension = path.extension().unwrap_or_default();
            // A library with a hash in its name is a procedural macro, which only the compiler loads.
            let is_library = extension == DLL_EXTENSION && !name.contains('-');
            let is_program =
                inner.is_empty() && extension == EXE_EXTENSION && !name.starts_with('.');
            if !(is_library || is_program) || !entry.path().is_file() {
                continue;
            }
            let bytes = contents.get_or_insert_with(|| fs::read(executable).unwrap_or_default());
            let is_used = if is_library {
                holds_bytes(bytes, name.as_bytes()) || loads_libraries(bytes)
            } else {
                holds_path(bytes, &profile.join(name)) || reads_program_variables(bytes)
            };
            if is_used {
                used.push(path);
            }
        }
    }
    used.compact_sort_by(Ord::cmp);
    used
}

/// Returns the files in the `folder` beside a copied executable, in the order of [`used_files`].
pub(super) fn copied_files(folder: &Path) -> Vec<PathBuf> {
    let mut copied = Vec::new();
    for inner in ["", DEPENDENCIES_FOLDER] {
        for entry in readable_entries(&folder.join(inner)) {
            // A file that is half written has a name that starts with a dot.
            if entry.path().is_file() && !entry.file_name().as_encoded_bytes().starts_with(b".") {
                copied.push(Path::new(inner).join(entry.file_name()));
            }
        }
    }
    copied.compact_sort_by(Ord::cmp);
    copied
}

/// Returns whether `executable` reaches `program` by a path that it was compiled with, and so cannot
/// take another build's for it.
pub(crate) fn names_own_program(executable: &Path, program: &Path) -> bool {
    let bytes = fs::read(executable).unwrap_or_default();
    holds_path(&bytes, program) && !reads_program_variables(&bytes)
}

fn holds_path(bytes: &[u8], path: &Path) -> bool {
    holds_bytes(bytes, path.as_os_str().as_encoded_bytes())
}

// The next two functions spell their words in the other case, so that they do not find their own.

fn reads_program_variables(bytes: &[u8]) -> bool {
    let prefix = black_box("cargo_bin_exe_").to_ascii_uppercase();
    holds_bytes(bytes, prefix.as_bytes())
}

fn loads_libraries(bytes: &[u8]) -> bool {
    // The standard library imports a function that loads libraries into every Windows program.
    let import = black_box("DLOPEN\0").to_ascii_lowercase();
    cfg!(windows)
        || ["\0", "\0_"]
            .iter()
            .any(|start| holds_bytes(bytes, format!("{start}{import}").as_bytes()))
}
