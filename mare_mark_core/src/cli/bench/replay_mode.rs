//! `--replay`: runs a recorded failure again in a worker, and says whether it still fails.

use super::console::{self, Stdout};
use super::error::{Error, Exit};
use super::options::Options;
use super::origin::Origin;
use super::workspace::Workspace;
use crate::process::ProcessLauncher;
use crate::report::failure_text;
use crate::runner::clock::SystemClock;
use crate::runner::schedule;
use crate::runner::wire::Manifest;

/// Replays the failure that `token` describes. The token is the argument that the failure printed.
pub(super) fn run(
    token: &str,
    manifest: &Manifest,
    options: &Options,
    origin: &Origin,
    stdout: &Stdout,
) -> Result<Exit, Error> {
    let rerun = || Workspace::ask_cargo(origin).rerun_command();
    let mut launcher =
        ProcessLauncher::new(options.workers, manifest, &rerun).map_err(Error::Workers)?;
    let replayed = schedule::replay(token, manifest, &mut launcher, &SystemClock::new());
    if launcher.is_interrupted() {
        return Err(Error::Interrupted);
    }
    if options.shows_output {
        console::show_output("replay", launcher.captured_output().take());
    }
    let Some(failure) = replayed.map_err(Error::Replay)? else {
        stdout.print("replay: it passes now\n");
        return Ok(Exit::Success);
    };
    let text = failure_text(&failure, options.color);
    stdout.print(&format!("{text}\nreplay: it still fails\n"));
    Ok(Exit::Failure)
}
