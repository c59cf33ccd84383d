//! Running benchmarks that cannot be stored, because they borrow from a `main` that declares them one by one.
//!
//! The executable describes them itself, as isolated cases. Each worker is then a [`InlineWorker`] in that `main`, and serves
//! its one benchmark from within the call that declares it.

mod guest;

pub use guest::{InlineWorker, Work};

use super::cargo::Workspace;
use super::error::{Error, Exit};
use super::options::{Against, Options, variable};
use super::supervisor::Supervisor;
use super::{Origin, arguments};
use crate::model::{CasePlan, Overrides};
use crate::runner::wire::Manifest;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// The most benchmarks that an executable may declare.
pub const MAX_BENCHMARKS: usize = crate::model::MAX_BENCHMARKS;

/// What a run is asked.
#[derive(Debug, Default)]
pub struct Invocation {
    /// A command line in this crate's grammar.
    pub arguments: Vec<OsString>,
    /// Whether `--baseline` may name one that does not exist.
    pub is_lenient: bool,
    /// Whether to leave this build out of those that later runs compare with.
    pub discards_build: bool,
}

/// Benchmarks for the caller to loop in its own process.
#[derive(Debug)]
pub struct Profiling {
    /// Those that the command line selects.
    pub names: Vec<String>,
    /// How long to loop each.
    pub time: Duration,
    /// Where profiles of this target go. It may not exist yet.
    pub folder: PathBuf,
}

/// How a supervisor ended.
#[derive(Debug)]
pub enum SupervisorOutcome {
    /// The run is over, with this exit code.
    Exit(u8),
    /// The rest is up to the caller.
    Profile(Profiling),
}

fn manifest(origin: &Origin, cases: Vec<CasePlan>) -> Manifest {
    Manifest {
        suite: origin.suite(),
        build: origin.build(),
        cases,
        ..Manifest::default()
    }
}

/// Does what `invocation` asks with `cases`. A case's budget counts only where it is less than the preset's.
pub fn supervise(
    origin: &Origin,
    cases: Vec<CasePlan>,
    invocation: Invocation,
) -> SupervisorOutcome {
    try_to_supervise(origin, cases, invocation)
        .unwrap_or_else(|error| SupervisorOutcome::Exit(error.report() as u8))
}

fn try_to_supervise(
    origin: &Origin,
    mut cases: Vec<CasePlan>,
    invocation: Invocation,
) -> Result<SupervisorOutcome, Error> {
    let mut options = Options::read(arguments::parse(invocation.arguments, &variable, &cases)?)?;
    options.keeps_build = !invocation.discards_build;
    if let (Against::Named(name), true) = (&options.against, invocation.is_lenient) {
        options.against = Against::IfSaved(name.clone());
    }
    if options.save_as.is_some() && invocation.discards_build {
        return Err(Error::Usage(
            "a baseline cannot be both saved and discarded".to_owned(),
        ));
    }
    let usual = options.protocol.limits(&Overrides::default()).budget_secs;
    for CasePlan { overrides, .. } in &mut cases {
        overrides.budget_secs.take_if(|budget| *budget >= usual);
    }

    let mut profiled = None;
    let exit =
        Supervisor::new(manifest(origin, cases), options, origin).run(&mut |plan, time| {
            let names = plan
                .iter()
                .flat_map(|case| &case.benchmarks)
                .map(|benchmark| benchmark.name.clone());
            profiled = Some((names.collect(), time));
            Exit::Success
        })?;
    let Some((names, time)) = profiled else {
        return Ok(SupervisorOutcome::Exit(exit as u8));
    };
    let home = Workspace::ask_cargo(origin).home(&std::env::current_exe().map_err(Error::Workers)?);
    let folder = home
        .join("profiles")
        .join(origin.package)
        .join(origin.crate_name);
    Ok(SupervisorOutcome::Profile(Profiling {
        names,
        time,
        folder,
    }))
}
