//! A measured run: from the selected cases to a record, kept builds, a report and an exit code.

use super::baselines::{self, Baseline};
use super::cargo::Workspace;
use super::console::{self, say, warn};
use super::environment;
use super::error::{Error, Exit};
use super::options::variable;
use super::progress::Progress;
use super::supervisor::Supervisor;
use crate::analysis::{Analysis, CaseResults, RunResults};
use crate::event::{JsonlSink, Sink, StreamingSink, TeeSink};
use crate::model::{
    Build, CasePlan, Decision, Event, Notice, NoticeKind, Provenance, RunStart, Suite,
};
use crate::process::{ProcessLauncher, platform};
use crate::report::{Format, Printer, plain, policy_text};
use crate::runner::clock::SystemClock;
use crate::runner::schedule::{Run, RunError};
use crate::store::{Executable, KeptBuild, KeptBuilds, OutputFolder, StoreError};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::{env, iter, panic, thread};

const UNOPTIMIZED: &str = "this build is not optimised, so its times say little and it is not kept as a baseline; \
    use `cargo bench`, with an `opt-level` above 0";
const UNALIGNED: &str = "functions are not aligned, so a verdict of a few percent may come from link order alone; \
    link with lld, or set RUSTFLAGS=\"-C llvm-args=-align-all-functions=6\"";
const SPLIT: &str = "note: with several codegen units, an unrelated edit can change what is inlined; \
    `codegen-units = 1` under `[profile.bench]`, in both builds, guards against that";

/// What must be asked of other programs and of the disk before a run can start.
struct Survey {
    workspace: Workspace,
    tree: Provenance,
    executable: Executable,
    home: OutputFolder,
}

impl Survey {
    /// Cargo, git and the hash each take milliseconds, so they run side by side.
    fn take(Supervisor { origin, .. }: &Supervisor) -> Result<Self, Error> {
        let path = env::current_exe().map_err(Error::Workers)?;
        let (workspace, tree, executable) = thread::scope(|scope| {
            let workspace = scope.spawn(|| Workspace::ask_cargo(origin));
            let executable = scope.spawn(|| Executable::open(platform::own_executable(&path)));
            let tree = environment::working_tree(origin.manifest_dir);
            let workspace = workspace
                .join()
                .unwrap_or_else(|payload| panic::resume_unwind(payload));
            (
                workspace,
                tree,
                executable
                    .join()
                    .unwrap_or_else(|payload| panic::resume_unwind(payload)),
            )
        });
        let home = OutputFolder::create(workspace.home(&path))?;
        Ok(Self {
            workspace,
            tree,
            executable: executable?,
            home,
        })
    }
}

pub(super) fn run(supervisor: &Supervisor, mut plan: Vec<CasePlan>) -> Result<Exit, Error> {
    let Supervisor {
        manifest, options, ..
    } = supervisor;
    if plan.is_empty() {
        return Ok(Exit::Success);
    }
    if options.save_as.is_some() && !manifest.build.optimized {
        return Err(Error::Usage(format!("--save-baseline: {UNOPTIMIZED}")));
    }
    let Survey {
        workspace,
        tree,
        executable,
        home,
    } = Survey::take(supervisor)?;
    let _turn = home.lock(&|| {
        say(&format!(
            "waiting for another run in {} to finish",
            shown(home.root())
        ))
    })?;
    let suite = Suite {
        target: workspace.target().1.to_owned(),
        ..manifest.suite.clone()
    };
    let mut builds = KeptBuilds::open(&home, &suite)?;
    builds.warnings.iter().for_each(|warning| warn(warning));
    let (mut baselines, absence) =
        baselines::choose(&options.against, &builds, &executable.id, &mut plan)?;

    let rerun = || workspace.command();
    let mut workers = ProcessLauncher::new(options.workers, &rerun).map_err(Error::Workers)?;
    baselines
        .iter_mut()
        .try_for_each(|baseline| baseline.consult(&workers, options))?;
    workers.baselines = baselines
        .iter()
        .map(|baseline| baseline.path.clone())
        .collect();

    let environment = environment::snapshot(&manifest.build, tree, options.workers.core.is_some());
    let first_run = builds
        .with_id(&executable.id)
        .map_or(&environment.provenance, |kept| &kept.build.provenance);
    let (id, label, provenance) = (
        executable.id.clone(),
        "current".to_owned(),
        first_run.clone(),
    );
    let current = Build {
        id,
        label,
        provenance,
        ..manifest.build.clone()
    };
    let mut command = rerun();
    // `cargo bench` adds this itself.
    command.extend(
        (command[1] != "bench")
            .then(|| "--bench".to_owned())
            .into_iter()
            .chain(options.words.clone()),
    );
    let start = RunStart {
        run_id: environment.provenance.run_id.clone().unwrap_or_default(),
        suite,
        seed: Some(options.seed),
        protocol: options.protocol,
        environment,
        builds: iter::once(&current)
            .chain(baselines.iter().map(|baseline| &baseline.build))
            .cloned()
            .collect(),
        plan,
        command,
        ..RunStart::default()
    };
    let mut notices = build_notices(&current, &baselines);
    notices.extend(absence);
    notices.extend(
        baselines
            .iter()
            .take(1)
            .flat_map(|latest| latest.removed(manifest, &start.plan, options)),
    );

    if let Err(error) = JsonlSink::new(io::sink()).emit(&Event::RunStart(Box::new(start.clone()))) {
        let advice = "measure fewer at once, with a filter or --shard";
        return Err(Error::Usage(format!(
            "the selected benchmarks do not fit in one record, as {error}; {advice}"
        )));
    }
    let (file, path) = home.create_record(&start.run_id)?;
    announce(&path)?;
    let unsaved = RefCell::new(Ok(()));
    let session = Session {
        supervisor,
        start: &start,
        baselines: &baselines,
        home: &home,
        unsaved: &unsaved,
        analysis: RefCell::default(),
    };
    let results = session
        .record(&mut workers, file, notices)
        .map_err(|error| Error::Write(path, error))?;
    let is_interrupted = !results.complete && workers.is_interrupted();
    drop(workers);

    let name = options.save_as.as_deref();
    let kept = if options.keeps_build {
        keep(&mut builds, &executable, &current, &results, name)
    } else {
        Ok(())
    };
    let report = home.refresh_report()?;
    report.warnings.iter().for_each(|warning| warn(warning));
    let line = format!("report: {}", shown(&report.path));
    if options.format == Format::Pretty {
        supervisor.stdout.print(&format!("{line}\n"))
    } else {
        say(&line)
    }
    kept?;
    unsaved.into_inner()?;
    // A shard that was dealt only new benchmarks leaves the gate to the others.
    let is_excused = results.benchmarks().all(|row| row.vs_build.is_none())
        && baselines.iter().any(|baseline| {
            options
                .selection
                .is_shard_of_a_comparison(manifest, &baseline.manifest)
        });
    let is_gated = options.protocol.gate_pct.is_some() && !is_excused;
    let exit = if is_interrupted {
        Exit::Interrupted
    } else {
        judge(&results, is_gated)
    };
    if exit == Exit::Regression && !supervisor.origin.is_one_unit() {
        say(SPLIT);
    }
    Ok(exit)
}

fn shown(path: &Path) -> String {
    plain(&path.to_string_lossy()).into_owned()
}

fn build_notices(current: &Build, baselines: &[Baseline]) -> Vec<Notice> {
    let running = || {
        baselines
            .iter()
            .filter(|baseline| baseline.trouble.is_none())
            .map(|baseline| &baseline.build)
    };
    let mut notices = Vec::new();
    if !current.optimized {
        notices.push(Notice::new(NoticeKind::Unoptimized, UNOPTIMIZED));
    } else if !current.aligned {
        notices.push(Notice::new(NoticeKind::Unaligned, UNALIGNED));
    } else if running().any(|build| !build.aligned) {
        notices.push(Notice::new(
            NoticeKind::Unaligned,
            format!("the baseline's {UNALIGNED}"),
        ));
    }
    if running().any(|build| !build.optimized) {
        notices.push(Notice::new(
            NoticeKind::Unoptimized,
            "the baseline is not optimised, so beating it says little",
        ));
    }
    notices
}

/// Adds the record's path to the list that a calling tool asked for.
fn announce(record: &Path) -> Result<(), Error> {
    let Some(list) = variable("MARE_MARK_RECORD_LIST") else {
        return Ok(());
    };
    let line = [record.as_os_str().as_encoded_bytes(), b"\n"].concat();
    let written = File::options()
        .create(true)
        .append(true)
        .open(&list)
        .and_then(|mut file| file.write_all(&line));
    written.map_err(|error| Error::Write(std::path::absolute(&list).unwrap_or(list.into()), error))
}

/// A run whose record is being written.
struct Session<'s> {
    supervisor: &'s Supervisor,
    start: &'s RunStart,
    baselines: &'s [Baseline],
    home: &'s OutputFolder,
    /// Why a policy could not be saved. The record has it, so the run goes on.
    unsaved: &'s RefCell<Result<(), StoreError>>,
    analysis: RefCell<Analysis>,
}

impl Session<'_> {
    /// Measures the plan, and prints results as they come. An error is the record's.
    fn record(
        self,
        workers: &mut ProcessLauncher<'_>,
        file: File,
        notices: Vec<Notice>,
    ) -> io::Result<RunResults> {
        let Supervisor {
            manifest,
            options,
            stdout,
            ..
        } = self.supervisor;
        let analyse = StreamingSink::new(|event: &Event| {
            self.analysis.borrow_mut().push(event);
            Ok(())
        });
        let (mut sink, clock, printed) = (
            TeeSink::new(JsonlSink::new(file), analyse),
            SystemClock::new(),
            workers.printed(),
        );
        let manifests = iter::once(manifest)
            .chain(self.baselines.iter().map(|it| &it.manifest))
            .cloned()
            .collect();
        let mut printer = Printer::new(options.format, options.color);
        let mut progress = Progress::new(
            &self.start.plan,
            options.is_quiet,
            options.workers.forwards_output,
        );
        // Once nobody reads the results, only a gate or a baseline to save is worth the wait.
        let is_wanted = || {
            !stdout.is_closed() || options.protocol.gate_pct.is_some() || options.save_as.is_some()
        };

        let mut run = Run::start(self.start.clone(), manifests, workers, &mut sink, &clock)
            .map_err(into_io)?;
        if options.format != Format::Pretty {
            notices
                .iter()
                .filter(|it| it.kind != NoticeKind::Removed)
                .for_each(|notice| warn(&notice.message));
        }
        notices
            .into_iter()
            .try_for_each(|notice| run.emit(Event::Notice(notice)))
            .map_err(into_io)?;
        stdout.print(&printer.start(self.start));
        let mut is_complete = true;
        for case in &self.start.plan {
            is_complete = is_wanted() && self.measure(&mut run, case, &mut progress)?;
            if options.shows_output {
                console::show_output(&case.id, printed.take());
            }
            if let Some(results) = self.analysis.borrow().case(&case.id) {
                stdout.print(&printer.case(&results));
                if matches!(options.format, Format::Bencher | Format::Bmf)
                    && results.tuning.is_some()
                {
                    // These formats have no place for it.
                    say(policy_text(&results).trim());
                }
                self.save_policy(&results);
            }
            if !is_complete {
                break;
            }
        }
        run.finish(is_complete).map_err(into_io)?;
        let mut runs = self.analysis.take().finish();
        stdout.print(&printer.finish(&runs));
        Ok(runs.pop().unwrap_or_default())
    }

    /// Saves a tuned case's policy at once, so that the cases after it can load it.
    fn save_policy(&self, CaseResults { plan, tuning, .. }: &CaseResults) {
        let (
            Supervisor {
                options, stdout, ..
            },
            Some(tuning),
        ) = (self.supervisor, tuning)
        else {
            return;
        };
        let is_whole =
            plan.benchmarks.len() == plan.implementations.len() * plan.scales.len().max(1);
        match self.home.save_policy(&self.start.suite, tuning, is_whole) {
            Ok(path) if options.format == Format::Pretty => {
                stdout.print(&format!("policy: {}\n", shown(&path)))
            }
            Ok(path) => say(&format!("policy: {}", shown(&path))),
            Err(error) => *self.unsaved.borrow_mut() = Err(error),
        }
    }

    /// Measures one case, and says whether it got to the end.
    fn measure(
        &self,
        run: &mut Run<'_, '_>,
        case: &CasePlan,
        progress: &mut Progress,
    ) -> io::Result<bool> {
        progress.begin_case(case);
        let measured = case
            .benchmarks
            .chunk_by(|a, b| case.tuned || a.scale == b.scale)
            .try_for_each(|benchmarks| {
                progress.begin_scale(case, benchmarks[0].scale, benchmarks.len());
                if case.tuned {
                    run.tune(case)
                } else {
                    run.measure(case, benchmarks[0].scale)
                }
            });
        progress.clear();
        if let Some(broken) = case
            .baseline
            .map(|at| &self.baselines[at - 1])
            .filter(|it| it.trouble.is_some())
        {
            let results = self.analysis.borrow().case(&case.id).unwrap_or_default();
            let excuses = broken.excuses(&results, &self.start.environment);
            excuses
                .into_iter()
                .try_for_each(|event| run.emit(event))
                .map_err(into_io)?;
        }
        match measured {
            Err(RunError::Io(error)) => Err(error),
            other => Ok(other.is_ok()),
        }
    }
}

fn into_io(error: RunError) -> io::Error {
    if let RunError::Io(error) = error {
        error
    } else {
        io::ErrorKind::Interrupted.into()
    }
}

/// Keeps the build for later runs to compare with, and under `name` if there is one.
fn keep(
    builds: &mut KeptBuilds,
    executable: &Executable,
    build: &Build,
    results: &RunResults,
    name: Option<&str>,
) -> Result<(), Error> {
    let turn = builds.next_run_number();
    let has_times = build.optimized && results.benchmarks().any(|row| row.time_ns.is_some());
    if has_times {
        builds.keep(executable, KeptBuild::new(None, build, results, turn))?;
    }
    match name {
        Some(name) if results.complete && (has_times || !results.has_failures()) => {
            builds.keep(executable, KeptBuild::new(Some(name), build, results, turn))?;
            say(&format!("saved the baseline `{}`", plain(name)));
        }
        Some(name) if results.complete => warn(&format!(
            "the baseline `{name}` was not saved: nothing got a time"
        )),
        Some(name) => warn(&format!(
            "the baseline `{name}` was not saved: the run did not finish"
        )),
        None => {}
    }
    Ok(())
}

/// A failure outranks a regression, and a gate that compared nothing has not passed.
fn judge(results: &RunResults, is_gated: bool) -> Exit {
    let verdicts = || results.benchmarks().filter_map(|row| row.vs_build.as_ref());
    let regressions = results.regressions().count();
    if results.has_failures() {
        Exit::Failure
    } else if regressions > 0 {
        say(&format!(
            "error: the gate found {}",
            crate::report::units::counted(regressions, "regression")
        ));
        Exit::Regression
    } else if is_gated && verdicts().all(|verdict| verdict.decision == Decision::Incomparable) {
        let reason = verdicts().find_map(|verdict| verdict.reason.as_deref());
        let reason = reason.unwrap_or("the baseline has none of these benchmarks");
        say(&format!(
            "error: the gate had nothing to compare: {}",
            plain(reason)
        ));
        Exit::Failure
    } else {
        Exit::Success
    }
}
