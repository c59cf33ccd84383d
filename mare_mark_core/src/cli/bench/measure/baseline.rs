//! A build that the current one is compared with, and what to record if it cannot run.

use super::context::RunContext;
use super::own_files::files_to_replace;
use crate::analysis::CaseResults;
use crate::cli::bench::console::warn;
use crate::cli::bench::error::Error;
use crate::cli::variables::variable;
use crate::model::{Build, EnvironmentSnapshot, Event, Metrics, Notice, NoticeKind, timestamp_ns};
use crate::process::ProcessLauncher;
use crate::runner::connection::WorkerError;
use crate::runner::wire::Manifest;
use crate::store::{Executable, KeptBuild, KeptBuilds};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, mem};

/// How much of a failed baseline's standard error is quoted.
const MAX_QUOTED_CHARACTERS: usize = 200;

/// A build to compare with.
pub(super) struct Baseline {
    pub build: Build,
    /// The path of its executable.
    pub path: PathBuf,
    /// Its benchmarks. This is empty before [`Self::load_manifest`], and if it cannot run.
    pub manifest: Manifest,
    /// The reason why it cannot run.
    pub failure: Option<String>,
    /// The description of a named baseline, which holds the times from when it was saved.
    saved: Option<KeptBuild>,
}

impl Baseline {
    fn new(build: Build, path: PathBuf) -> Self {
        Self {
            build,
            path,
            manifest: Manifest::default(),
            failure: None,
            saved: None,
        }
    }

    /// Makes a baseline of a build that an earlier run kept without a name.
    pub fn previous(builds: &KeptBuilds, kept: &KeptBuild) -> Self {
        let mut baseline = Self::new(kept.build.clone(), builds.executable(kept));
        baseline.build.label = "previous".to_owned();
        baseline
    }

    /// Makes a baseline of the build that was saved under `name`.
    pub fn named(builds: &KeptBuilds, kept: &KeptBuild, name: &str) -> Self {
        let mut baseline = Self::new(kept.build.clone(), builds.executable(kept));
        baseline.build.label = name.to_owned();
        baseline.saved = Some(kept.clone());
        baseline.failure = builds.check(kept).err().map(|error| error.to_string());
        baseline
    }

    /// Makes a baseline of the executable that `--baseline-exe` names.
    ///
    /// The `MARE_MARK_BASELINE_*` variables, which `mare-mark compare` sets, say where it came
    /// from. Without them, its label is its path, and its time is that of the file.
    pub fn from_executable(given: &Path) -> Result<Self, Error> {
        let path = find_executable(given);
        let executable = Executable::open(&path)
            .map_err(|error| Error::Usage(format!("--baseline-exe: {error}")))?;
        let text = |name: &str| Some(variable(name)?.to_string_lossy().into_owned());
        let modified = || {
            let time = path.metadata().ok()?.modified().ok()?;
            (time >= UNIX_EPOCH).then(|| humantime::format_rfc3339_seconds(time).to_string())
        };
        let mut build = Build {
            id: executable.id,
            label: text("MARE_MARK_BASELINE_LABEL")
                .unwrap_or_else(|| given.to_string_lossy().into_owned()),
            ..Build::default()
        };
        build.provenance.revision = text("MARE_MARK_BASELINE_REVISION");
        build.provenance.timestamp = text("MARE_MARK_BASELINE_TIMESTAMP").or_else(modified);
        if let Some(text) = &build.provenance.timestamp
            && timestamp_ns(text).is_none()
        {
            warn(&format!(
                "MARE_MARK_BASELINE_TIMESTAMP is `{text}`, so the baseline's age is not known; \
                 write it like 2026-03-04T12:00:00+02:00"
            ));
        }
        Ok(Self::new(build, path))
    }

    /// Adds the executable to the launcher's builds, and asks it which benchmarks it has and how it
    /// was compiled.
    ///
    /// If it cannot answer or cannot use its own files, the reason is stored in `failure`. The only error is an interrupt.
    pub fn load_manifest(
        &mut self,
        launcher: &mut ProcessLauncher<'_>,
        context: &RunContext,
        timeout: Duration,
    ) -> Result<(), Error> {
        if self.failure.is_some() {
            // A damaged copy is never run. It is the only baseline, so no other takes its number.
            return Ok(());
        }
        let replaced_files = files_to_replace(&self.path, context).unwrap_or_else(|reason| {
            self.failure = Some(reason);
            Vec::new()
        });
        match launcher.add_baseline(&self.path, replaced_files, timeout) {
            Ok(_) if self.failure.is_some() => {}
            Ok(manifest) => {
                // The executable does not know its own hash, label or provenance.
                let known = mem::replace(&mut self.build, manifest.build.clone());
                self.build.id = known.id;
                self.build.label = known.label;
                self.build.provenance = known.provenance;
                self.manifest = manifest;
            }
            Err(WorkerError::Failed(fault)) => {
                let mut reason = format!("the baseline cannot run: {}", fault.cause);
                let stderr = fault.stderr.as_deref().unwrap_or_default();
                if let Some(line) = stderr.lines().find(|line| !line.trim().is_empty()) {
                    reason += &format!(" ({line:.MAX_QUOTED_CHARACTERS$})");
                }
                self.failure = Some(reason);
            }
            Err(WorkerError::Interrupted) => return Err(Error::Interrupted),
        }
        Ok(())
    }

    /// Returns the events to record for `case` if this baseline cannot run.
    ///
    /// Each scale gets a notice with the reason. A named baseline also contributes the times from
    /// when it was saved, provided that they were taken in an environment like `environment`.
    pub fn events_for_failure(
        &self,
        case: &CaseResults,
        environment: &EnvironmentSnapshot,
    ) -> Vec<Event> {
        let Some(mut message) = self.failure.clone() else {
            return Vec::new();
        };
        let mut saved = self.saved.as_ref();
        if let Some(kept) = saved {
            let differences = kept.environment.incompatibilities(environment);
            if !differences.is_empty() {
                message += ", and the times that were saved with it cannot be used, because \
                    they were taken with another ";
                message += &differences.join(", ");
                saved = None;
            }
        }
        let mut events = Vec::new();
        for rows in case.benchmarks.chunk_by(|a, b| a.scale == b.scale) {
            let (id, scale) = (&case.plan.id, rows[0].scale.clone().unwrap_or_default());
            let mut notice = Notice::new(NoticeKind::Incomparable, message.as_str());
            notice.case = Some(id.clone());
            notice.scale = Some(scale.clone());
            events.push(Event::Notice(notice));
            for row in rows {
                if let Some(stored_ns) = saved.and_then(|kept| kept.stored_ns(row)) {
                    events.push(Event::Metrics(Metrics {
                        case: id.clone(),
                        implementation: row.implementation.clone(),
                        scale: scale.clone(),
                        build: case.plan.baseline.unwrap_or_default(),
                        stored_ns: Some(stored_ns),
                        ..Metrics::default()
                    }));
                }
            }
        }
        events
    }
}

/// Returns the absolute path of the file that `--baseline-exe` names.
///
/// Cargo starts a bench in its package's root, but `PWD` still names the folder that the user was
/// in. A relative path is tried from the first and then from the second.
fn find_executable(given: &Path) -> PathBuf {
    let from_here = std::path::absolute(given).unwrap_or_else(|_| given.to_owned());
    let package = variable("CARGO_MANIFEST_DIR").and_then(|it| fs::canonicalize(it).ok());
    let is_started_by_cargo = package.is_some() && package == fs::canonicalize(".").ok();
    let Some(folder) = variable("PWD").filter(|_| is_started_by_cargo) else {
        return from_here;
    };
    let from_user = Path::new(&folder).join(given);
    match (from_here.canonicalize(), from_user.canonicalize()) {
        (Err(_), _) => return from_user,
        (Ok(taken), Ok(other)) if taken != other => warn(&format!(
            "--baseline-exe could mean two files, and {} is used; to use {}, give its absolute \
             path",
            from_here.display(),
            from_user.display()
        )),
        _ => {}
    }
    from_here
}
