//! The `main` of a bench executable: from arguments to an exit code.

mod arguments;
mod baselines;
pub(crate) mod bridge;
mod cargo;
mod console;
mod environment;
mod error;
mod measure;
mod options;
mod origin;
mod program;
mod progress;
mod selection;
mod supervisor;
mod unmeasured;

pub use origin::Origin;
pub(crate) use program::Program;

use crate::process::{Channel, platform};
use crate::runner::clock::SystemClock;
use crate::runner::worker::Worker;
use error::{Error, Exit};
use options::Options;
use program::Offer;
use std::process::ExitCode;
use supervisor::Supervisor;

/// Serves as a worker if this process was started as one, and otherwise does what its arguments ask.
pub(crate) fn main(program: &Program<'_>, origin: &Origin) -> ExitCode {
    let offer = Offer { program, origin };
    if let Some(channel) = Channel::to_supervisor() {
        let (clock, host) = (SystemClock::new(), channel.host());
        channel.serve(&mut Worker::new(&offer, &clock, host));
    }
    supervise(&offer).unwrap_or_else(Error::report).into()
}

fn supervise(offer: &Offer<'_>) -> Result<Exit, Error> {
    // Scales are user code, and what that prints is no part of a listing or of results.
    let manifest = platform::with_stdout_diverted(|| offer.describe()).map_err(Error::Stdout)?;
    let options = Options::from_process(manifest.as_ref().map_or(&[], |manifest| &manifest.cases))?;
    let supervisor = Supervisor::new(manifest?, options, offer.origin);
    supervisor.run(&mut |plan, time| unmeasured::profile(&supervisor, plan, offer, time))
}
