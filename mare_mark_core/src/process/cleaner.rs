//! Turns a process into the cleaner before its `main` starts.
//!
//! The cleaner is another instance of the bench executable. A hand-written `main` would check its
//! arguments, take locks and make files before it first called this crate.

use super::platform;
use super::progress::ProgressFile;
use super::temporary_folder::TemporaryFolder;
use std::env;

/// The variable that tells the cleaner the path of the workers' temporary folder.
pub(super) const FOLDER_VARIABLE: &str = "MARE_MARK_CLEANER_FOLDER";

fn remove_files_of(supervisor: u32) {
    ProgressFile::remove_all_of(supervisor);
    if let Some(path) = env::var_os(FOLDER_VARIABLE) {
        drop(TemporaryFolder { path: path.into() });
    }
}

extern "C" fn run_cleaner_if_asked() {
    platform::run_cleaner_if_asked(remove_files_of);
}

platform::before_main!(run_cleaner_if_asked);
