//! Carries out a measured run, from the selected cases to a record, a report and an exit code.

use super::baseline::Baseline;
use super::choose_baselines::choose_baselines;
use super::ending::print_report_path;
use super::environment;
use super::exit_code::{exit_code, gate_needs_comparison};
use super::keep_build::keep_build;
use super::notices::{self, UNOPTIMIZED};
use super::output::{print_path, printable};
use super::record::{RunSetup, add_to_record_list, record};
use super::start::{check_fits_in_record, run_start};
use crate::analysis::{CaseResults, RunResults};
use crate::cli::bench::console::{Stdout, eprint_line, warn};
use crate::cli::bench::error::{Error, Exit};
use crate::cli::bench::isolation;
use crate::cli::bench::options::Options;
use crate::cli::bench::origin::Origin;
use crate::model::{CasePlan, Overrides, Suite};
use crate::process::ProcessLauncher;
use crate::runner::wire::Manifest;
use crate::store::{KeptBuilds, OutputFolder, StoreError};
use std::path::PathBuf;

pub(in crate::cli::bench) fn run(
    mut plan: Vec<CasePlan>,
    manifest: &Manifest,
    options: &Options,
    origin: &Origin,
    stdout: &Stdout,
    after_run: &mut dyn FnMut(&RunResults),
) -> Result<Exit, Error> {
    if plan.is_empty() {
        return Ok(Exit::Success);
    }
    if options.save_as.is_some() && !manifest.build.optimized {
        return Err(Error::Usage(format!("--save-baseline: {UNOPTIMIZED}")));
    }
    let context = isolation::gather_context(origin)?;
    let folder = &context.output_folder;
    let _lock = folder.lock(&|| {
        let root = printable(folder.root());
        eprint_line(&format!("waiting for another run in {root} to finish"));
    })?;

    // Find the builds to compare with, and ask each which benchmarks it has.
    let mut kept = KeptBuilds::open(folder, &context.suite)?;
    kept.warnings.iter().for_each(|warning| warn(warning));
    let own_id = (options.debug_build_of.as_deref()).unwrap_or(context.build_id());
    let (mut baselines, missing_baseline) =
        choose_baselines(&options.baseline, &kept, own_id, &mut plan)?;
    let rerun = || context.workspace.rerun_command();
    let mut launcher =
        ProcessLauncher::new(options.workers, manifest, &rerun).map_err(Error::Workers)?;
    let timeout = options.protocol.limits(&Overrides::default()).timeout();
    for baseline in &mut baselines {
        baseline.load_manifest(&mut launcher, &context, timeout)?;
    }

    // Measure, and write the record.
    let start = run_start(plan, &manifest.build, options, &context, &kept, &baselines);
    let mut notices = notices::about_builds(&manifest.build, &baselines);
    notices.extend(notices::about_single_process(manifest));
    notices.extend(missing_baseline);
    if let Some(Baseline { manifest: old, .. }) = baselines.first() {
        let selection = &options.selection;
        notices.append(&mut notices::removed_benchmarks(
            old,
            manifest,
            &start.plan,
            selection,
        ));
    }
    check_fits_in_record(&start)?;
    let (file, record_path) = folder.create_record(&start.run_id)?;
    add_to_record_list(&record_path)?;
    isolation::record_fatal_faults(&record_path, folder.root());
    let mut policy_result = Ok(());
    let mut after_case = |results: &CaseResults| match save_policy(results, folder, &start.suite) {
        Ok(None) => {}
        Ok(Some(path)) => print_path("policy", &path, options.format, stdout),
        // The record holds the policy too, so the run goes on and reports this at its end.
        Err(error) => policy_result = Err(error),
    };
    let setup = RunSetup {
        start: &start,
        manifest,
        baselines: &baselines,
        notices,
    };
    let results = record(setup, &mut launcher, file, options, stdout, &mut after_case)
        .map_err(|error| Error::Write(record_path, error))?;
    let is_interrupted = !results.complete && launcher.is_interrupted();
    drop(launcher);
    after_run(&results);

    // Keep the build and write the report. The report is written even if something was not saved.
    let keep_result = if let Some(executable) = &context.executable
        && options.keeps_build
        && environment::given_revision().is_none()
    {
        let (current, name) = (&start.builds[0], options.save_as.as_deref());
        keep_build(&mut kept, executable, current, &results, name)
    } else {
        Ok(())
    };
    let report = folder.refresh_report()?;
    report.warnings.iter().for_each(|warning| warn(warning));
    print_report_path(&report.path, options.format, stdout);
    keep_result?;
    policy_result?;

    if is_interrupted {
        return Ok(Exit::Interrupted);
    }
    let needs_comparison = gate_needs_comparison(&results, manifest, &baselines, options);
    Ok(exit_code(
        &results,
        needs_comparison,
        options.is_strict,
        origin,
    ))
}

/// Saves the policy of a tuned case, and returns its path. Other cases have no policy.
///
/// It is called as soon as the case is measured, so that the cases after it can load the policy.
fn save_policy(
    results: &CaseResults,
    folder: &OutputFolder,
    suite: &Suite,
) -> Result<Option<PathBuf>, StoreError> {
    let Some(tuning) = &results.tuning else {
        return Ok(None);
    };
    let plan = &results.plan;
    let is_whole_case =
        plan.benchmarks.len() == plan.implementations.len() * plan.scales.len().max(1);
    folder.save_policy(suite, tuning, is_whole_case).map(Some)
}
