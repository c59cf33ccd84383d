//! Runs the supervisor on the cases and the command line that the Criterion drop-in supplies.

use super::loading::Loading;
use super::manifest::Description;
use crate::analysis::RunResults;
use crate::cli::bench::arguments;
use crate::cli::bench::error::Error;
use crate::cli::bench::isolation;
use crate::cli::bench::options::{BaselineChoice, Mode, Options};
use crate::cli::bench::origin::Origin;
use crate::cli::bench::selection::Pattern;
use crate::cli::bench::supervisor::{self, Next};
use crate::cli::bench::workspace::Workspace;
use crate::cli::variables::variable;
use crate::model::{CasePlan, Overrides};
use crate::process::{HAS_PROCESSES, platform};
use crate::runner::schedule::ProfileLength;
use crate::runner::wire::Manifest;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

/// A command line, with the settings for which only Criterion has options.
#[derive(Debug, Default)]
pub struct Invocation {
    /// The arguments, translated into this crate's options.
    pub arguments: Vec<OsString>,
    /// Whether `--baseline` may name a baseline that does not exist.
    pub is_lenient: bool,
    /// Whether to leave this build out of those that later runs compare with.
    pub discards_build: bool,
    /// The names of the benchmarks that are selected even if no filter matches them.
    pub unfiltered: Vec<String>,
    /// The name of saved results to show instead of measuring.
    pub loaded_baseline: Option<String>,
}

/// A measured run whose results are to be kept.
#[derive(Debug)]
pub struct Measured<'m> {
    /// What the run found.
    pub results: &'m RunResults,
    /// The name that `--save-baseline` gave.
    pub save_as: Option<&'m str>,
    /// Whether the options named the build to compare with.
    pub has_chosen_baseline: bool,
}

/// The benchmarks that the caller must loop in its own process, for a profiler.
#[derive(Debug)]
pub struct Profiling {
    /// The names of the benchmarks that the command line selects.
    pub names: Vec<String>,
    /// How long to loop each.
    pub length: ProfileLength,
    /// The folder for the profiles of this bench target. It may not exist yet.
    pub folder: PathBuf,
}

/// How [`supervise`] ended.
#[derive(Debug)]
pub enum SupervisorOutcome {
    /// The run is over, and the process should exit with this code.
    Exit(u8),
    /// The command line asks for profiling, which the caller must do.
    Profile(Profiling),
    /// The command line asks for saved results, which the caller must show.
    Load(Loading),
}

/// Does what `invocation` asks with the described cases, and prints any error.
///
/// A case's own budget applies only if it is less than the budget that it would otherwise get.
/// `save` is called after a measured run, unless its results are to be discarded.
pub fn supervise(
    origin: &Origin,
    description: Description,
    invocation: Invocation,
    save: &mut dyn FnMut(Measured<'_>),
) -> SupervisorOutcome {
    let outcome = try_supervise(origin, description, invocation, save);
    // The user's `main` may go on after this, and Ctrl-C must be able to end it.
    platform::stop_catching_interrupts();
    outcome.unwrap_or_else(|error| SupervisorOutcome::Exit(error.report() as u8))
}

fn try_supervise(
    origin: &Origin,
    description: Description,
    mut invocation: Invocation,
    save: &mut dyn FnMut(Measured<'_>),
) -> Result<SupervisorOutcome, Error> {
    let loaded_baseline = invocation.loaded_baseline.take();
    let (manifest, mut options) = prepare(origin, description, invocation)?;
    // Without processes the benchmarks have run already, and have shown their progress.
    options.is_quiet |= !HAS_PROCESSES;
    if let (Some(name), Mode::Measure) = (loaded_baseline, &options.mode) {
        return Loading::new(name, manifest, options).map(SupervisorOutcome::Load);
    }
    let mut after_run = |results: &RunResults| {
        if options.keeps_build {
            save(Measured {
                results,
                save_as: options.save_as.as_deref(),
                has_chosen_baseline: !matches!(
                    options.baseline,
                    BaselineChoice::Previous | BaselineChoice::None
                ),
            });
        }
    };
    match supervisor::run(&manifest, &options, origin, &mut after_run)? {
        Next::Exit(exit) => Ok(SupervisorOutcome::Exit(exit as u8)),
        Next::Profile { plan, length } => {
            profiling(origin, &plan, length).map(SupervisorOutcome::Profile)
        }
    }
}

/// Reads the options, and applies them to the described cases.
pub(super) fn prepare(
    origin: &Origin,
    mut description: Description,
    invocation: Invocation,
) -> Result<(Manifest, Options), Error> {
    let options = read_options(invocation, &description.cases)?;
    let default_budget = options.protocol.limits(&Overrides::default()).budget_secs;
    for case in &mut description.cases {
        let own_budget = &mut case.overrides.budget_secs;
        own_budget.take_if(|budget| *budget >= default_budget);
    }
    Ok((description.into_manifest(origin), options))
}

pub(super) fn read_options(invocation: Invocation, cases: &[CasePlan]) -> Result<Options, Error> {
    let mut options = Options::new(arguments::parse(invocation.arguments, &variable, cases)?)?;
    options.keeps_build &= !invocation.discards_build;
    if !options.selection.filters.is_empty() {
        for name in invocation.unfiltered {
            options.selection.filters.push(Pattern::Exact(name));
        }
    }
    if invocation.is_lenient
        && let BaselineChoice::Named(name) = &options.baseline
    {
        options.baseline = BaselineChoice::NamedIfSaved(name.clone());
    }
    if options.save_as.is_some() && invocation.discards_build {
        return Err(Error::Usage(
            "a baseline cannot be both saved and discarded; remove --save-baseline or \
             --discard-baseline"
                .to_owned(),
        ));
    }
    if !HAS_PROCESSES && options.selection.shard.is_some() {
        return Err(Error::Usage(
            "--shard does not work in WebAssembly for Criterion's benchmarks, because each runs \
             before the rest are known; use filters"
                .to_owned(),
        ));
    }
    Ok(options)
}

pub(super) fn profiling(
    origin: &Origin,
    plan: &[CasePlan],
    length: ProfileLength,
) -> Result<Profiling, Error> {
    let mut names = Vec::new();
    for case in plan {
        for benchmark in &case.benchmarks {
            names.push(benchmark.name.clone());
        }
    }
    let mut folder = isolation::output_folder(origin)?;
    folder.extend(["profiles", origin.package, origin.crate_name]);
    Ok(Profiling {
        names,
        length,
        folder,
    })
}

/// Returns Cargo's target directory for this executable.
pub fn target_directory(origin: &Origin) -> PathBuf {
    if HAS_PROCESSES {
        return Workspace::ask_cargo(origin)
            .target_directory(&env::current_exe().unwrap_or_default());
    }
    // Cargo cannot be asked, but the output folder is known to be within reach.
    let mut folder = isolation::output_folder(origin).unwrap_or_default();
    folder.pop();
    folder
}
