//! The steps of a run that depend on benchmarks having worker processes of their own. In WebAssembly,
//! the folder `single_process` takes the place of this file.

use super::bridge::waiting::{OwnWrites, Resumption, wait};
use super::error::Error;
use super::measure::RunContext;
use super::options::Options;
use super::origin::Origin;
use super::program::Program;
use super::workspace::Workspace;
use crate::process::SupervisorConnection;
use crate::runner::clock::SystemClock;
use crate::runner::wire::{Manifest, Request};
use crate::runner::worker::{Service, Worker};
use std::path::{Path, PathBuf};
use std::{env, process};

/// Makes the program's cases available to workers. If this process was started as a worker, it serves
/// them and does not return.
pub(super) fn offer_cases(program: &mut Program<'_>) {
    let Some(mut channel) = SupervisorConnection::open() else {
        return;
    };
    // The first request may ask for a process to fork workers from.
    let mut request = channel.receive();
    if let Request::Open(job) = &request
        && !job.prebuilt_cases.is_empty()
    {
        program.prebuild(&job.prebuilt_cases);
        let mut writes = OwnWrites::AT_START;
        match channel
            .can_fork()
            .then(|| wait(&mut channel, "", &|_| true, &mut writes))
        {
            Some(Resumption::Serve(job)) => request = Request::Open(job),
            _ => process::exit(0),
        }
    }
    let (clock, host) = (SystemClock::new(), channel.host());
    let mut worker = Worker::new(program, &clock, host);
    channel.reply(&worker.answer(&request));
    channel.serve(&mut worker)
}

/// Finds the executable, the workspace and the output folder of a measured run.
pub(super) fn gather_context(origin: &Origin) -> Result<RunContext, Error> {
    RunContext::gather(origin)
}

/// Returns the output folder, without creating it.
pub(super) fn output_folder(origin: &Origin) -> Result<PathBuf, Error> {
    let executable = env::current_exe().map_err(Error::Workers)?;
    Ok(Workspace::ask_cargo(origin).output_folder(&executable))
}

/// Prepares to report a panic that ends this process. A panic in a worker process never does.
pub(super) fn report_fatal_faults(_: &Manifest, _: &Options, _: &Origin) {}

/// Prepares to finish the record and the report in the output folder after such a panic.
pub(super) fn record_fatal_faults(_record: &Path, _output_folder: &Path) {}
