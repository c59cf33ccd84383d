//! Decides what to do with a benchmark that the user's `main` has just declared.

use super::inline_worker::InlineWorker;
use super::manifest::Description;
use super::supervise::{Invocation, Profiling, prepare, profiling};
use crate::cli::bench::error::Error;
use crate::cli::bench::isolation;
use crate::cli::bench::options::Mode;
use crate::cli::bench::origin::Origin;
use crate::process::ProcessLauncher;
use crate::runner::clock::SystemClock;
use crate::runner::schedule::{self, ReplayError};

/// What to do with a benchmark.
pub enum Turn {
    /// Go on without calling its closure.
    Skip,
    /// Run its closure with this worker.
    Run(Box<InlineWorker>),
    /// Loop it for a profiler.
    Profile(Profiling),
    /// End `main`, because the command line has a mistake or asks for the help. The supervisor will
    /// find the same, and say so.
    Stop,
}

impl Turn {
    /// Decides for the only benchmark of `description`.
    pub fn of(origin: &Origin, description: Description, invocation: Invocation) -> Self {
        Self::try_of(origin, description, invocation).unwrap_or(Self::Stop)
    }

    fn try_of(
        origin: &Origin,
        description: Description,
        invocation: Invocation,
    ) -> Result<Self, Error> {
        let is_loading = invocation.loaded_baseline.is_some();
        let (manifest, options) = prepare(origin, description, invocation)?;
        let selected = options.selection.plan(&manifest, options.selection.ignored);
        match &options.mode {
            Mode::Replay(token) => {
                // This launcher starts no worker, so all that is found out is whose failure it is.
                let mut launcher = ProcessLauncher::new(options.workers, &manifest, &Vec::new)
                    .map_err(Error::Workers)?;
                match schedule::replay(token, &manifest, &mut launcher, &SystemClock::new()) {
                    Err(ReplayError::Gone(_)) => return Ok(Self::Skip),
                    Err(error @ ReplayError::Token(_)) => return Err(Error::Replay(error)),
                    _ => {}
                }
            }
            Mode::List => return Ok(Self::Skip),
            Mode::Measure if is_loading => return Ok(Self::Skip),
            _ if selected.is_empty() => return Ok(Self::Skip),
            &Mode::Profile(length) => {
                return profiling(origin, &selected, length).map(Self::Profile);
            }
            // Nothing is measured if the results could not be saved.
            Mode::Measure => _ = isolation::output_folder(origin)?,
            Mode::Test => {}
        }
        let worker = InlineWorker::new(*origin, manifest, options);
        Ok(Self::Run(Box::new(worker)))
    }
}
