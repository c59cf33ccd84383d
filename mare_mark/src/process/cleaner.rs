//! Turns a process into the cleaner before its `main` starts.
//!
//! The cleaner is another instance of the bench executable. A hand-written `main` would check its
//! arguments, take locks and make files before it first called this crate.

use super::platform;
use super::progress::ProgressFile;

extern "C" fn run_cleaner_if_asked() {
    platform::run_cleaner_if_asked(ProgressFile::remove_all_of);
}

platform::before_main!(run_cleaner_if_asked);
