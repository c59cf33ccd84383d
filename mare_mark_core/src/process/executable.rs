//! What the supervisor knows about a bench executable that it starts workers from.

use super::worker::WORKER_VARIABLE;
use crate::runner::wire::MainProfile;
use std::fs;
use std::hint::black_box;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A worker may take this many times as long as the listing did to start, or to clean up.
const SETUP_TIMEOUT_FACTOR: u32 = 3;

/// The executable of one of a run's builds.
#[derive(Default)]
pub(super) struct BenchExecutable {
    /// It is `None` for this process's own executable.
    pub path: Option<PathBuf>,
    /// The files that its workers must find at other paths, each with that path. The first is itself.
    pub replaced_files: Vec<[PathBuf; 2]>,
    /// Whether its workers are told what they are by a variable, and not by an argument.
    pub reads_variable: bool,
    /// How long it took to start and to list its benchmarks.
    pub listing_time: Duration,
    /// What its `main` needs, if workers run the user's `main` and the executable can say.
    pub main: Option<MainProfile>,
}

impl BenchExecutable {
    /// The time that is added to a timeout in which a worker runs its setup or cleans up. Setup that
    /// finished in the listing is not a hang.
    pub fn setup_timeout(&self) -> Duration {
        self.listing_time.saturating_mul(SETUP_TIMEOUT_FACTOR)
    }
}

/// Returns whether the workers of the executable at `path` look for [`WORKER_VARIABLE`].
pub(super) fn reads_worker_variable(path: &Path) -> bool {
    // The optimiser must leave the name in this executable in one piece, for later builds to find.
    let name = black_box(WORKER_VARIABLE).as_bytes();
    holds_bytes(&fs::read(path).unwrap_or_default(), name)
}

/// Returns whether `wanted`, which must not be empty, is somewhere in `bytes`.
pub fn holds_bytes(mut bytes: &[u8], wanted: &[u8]) -> bool {
    while bytes.skip_until(wanted[0]).is_ok_and(|skipped| skipped > 0) {
        if bytes.starts_with(&wanted[1..]) {
            return true;
        }
    }
    false
}
