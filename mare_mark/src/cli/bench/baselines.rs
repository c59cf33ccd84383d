//! Choosing the builds that a run compares with, and saying what keeps a comparison from being made.

use super::error::Error;
use super::options::{Against, Options, variable};
use crate::analysis::CaseResults;
use crate::model::{
    Build, CasePlan, CompactSort, EnvironmentSnapshot, Event, Metrics, Notice, NoticeKind,
};
use crate::process::ProcessLauncher;
use crate::runner::connection::WorkerError;
use crate::runner::wire::Manifest;
use crate::store::{Executable, KeptBuild, KeptBuilds};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long a kept build may take to list its benchmarks, unless `--timeout` says otherwise.
const PATIENCE: Duration = Duration::from_secs(10);

/// A build to compare with.
pub(super) struct Baseline {
    pub build: Build,
    pub path: PathBuf,
    /// What it offers, which is nothing until it has been asked, or if it cannot run.
    pub manifest: Manifest,
    /// Why it cannot run.
    pub trouble: Option<String>,
    /// A named baseline's stored times.
    stored: Option<KeptBuild>,
}

impl Baseline {
    fn new(build: Build, path: PathBuf) -> Self {
        Self {
            build,
            path,
            manifest: Manifest::default(),
            trouble: None,
            stored: None,
        }
    }

    fn kept(builds: &KeptBuilds, kept: &KeptBuild, label: &str) -> Self {
        Self::new(
            Build {
                label: label.to_owned(),
                ..kept.build.clone()
            },
            builds.executable(kept),
        )
    }

    fn at(given: &Path) -> Result<Self, Error> {
        let path = std::path::absolute(given).unwrap_or_else(|_| given.to_owned());
        let id = Executable::open(&path)
            .map_err(|error| Error::Usage(format!("--baseline-exe: {error}")))?
            .id;
        let told = |what: &str| {
            Some(
                variable(&format!("MARE_MARK_BASELINE_{what}"))?
                    .to_string_lossy()
                    .into_owned(),
            )
        };
        let modified = path
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok();
        let modified = modified.filter(|time| *time >= std::time::UNIX_EPOCH);
        let mut build = Build {
            id,
            label: told("LABEL").unwrap_or(given.display().to_string()),
            ..Build::default()
        };
        build.provenance.revision = told("REVISION");
        build.provenance.timestamp = told("TIMESTAMP")
            .or(modified.map(|it| humantime::format_rfc3339_seconds(it).to_string()));
        Ok(Self::new(build, path))
    }

    /// Asks the executable what it offers, and how it was built.
    pub fn consult(
        &mut self,
        workers: &ProcessLauncher<'_>,
        options: &Options,
    ) -> Result<(), Error> {
        let timeout = options
            .protocol
            .overrides
            .timeout_secs
            .map_or(PATIENCE, Duration::from_secs_f64);
        match workers.describe(&self.path, timeout) {
            Ok(manifest) => {
                let Build {
                    id,
                    label,
                    provenance,
                    ..
                } = std::mem::take(&mut self.build);
                self.build = Build {
                    id,
                    label,
                    provenance,
                    ..manifest.build.clone()
                };
                self.manifest = manifest;
            }
            Err(WorkerError::Failed(fault)) => {
                let said = fault
                    .stderr
                    .as_deref()
                    .and_then(|text| text.lines().find(|line| !line.trim().is_empty()));
                let said =
                    said.map(|line| format!(" ({})", line.chars().take(200).collect::<String>()));
                self.trouble = Some(format!(
                    "the baseline cannot run: {}{}",
                    fault.cause,
                    said.unwrap_or_default()
                ));
            }
            Err(WorkerError::Interrupted) => return Err(Error::Interrupted),
        }
        Ok(())
    }

    /// If it cannot run: why, for each scale of `case`, and its stored times where they mean something here.
    pub fn excuses(&self, case: &CaseResults, here: &EnvironmentSnapshot) -> Vec<Event> {
        let Some(mut message) = self.trouble.clone() else {
            return Vec::new();
        };
        let differing = self
            .stored
            .iter()
            .flat_map(|kept| kept.environment.incompatibilities(here))
            .collect::<Vec<_>>();
        if !differing.is_empty() {
            message += &format!(
                ", and its stored times were taken with another {}",
                differing.join(", ")
            );
        }
        let mut events = Vec::new();
        for rows in case.benchmarks.chunk_by(|a, b| a.scale == b.scale) {
            let (id, scale) = (&case.plan.id, rows[0].scale.clone().unwrap_or_default());
            let notice = Notice::new(NoticeKind::Incomparable, &message);
            events.push(Event::Notice(Notice {
                case: Some(id.clone()),
                scale: Some(scale.clone()),
                ..notice
            }));
            for row in rows {
                let stored_ns = self
                    .stored
                    .as_ref()
                    .filter(|_| differing.is_empty())
                    .and_then(|it| it.stored_ns(row));
                events.extend(stored_ns.map(|_| {
                    Event::Metrics(Metrics {
                        case: id.clone(),
                        implementation: row.implementation.clone(),
                        scale: scale.clone(),
                        build: case.plan.baseline.unwrap_or_default(),
                        stored_ns,
                        ..Metrics::default()
                    })
                }));
            }
        }
        events
    }

    /// A notice for each benchmark that the run would have selected, and that only this build has.
    pub fn removed(&self, current: &Manifest, plan: &[CasePlan], options: &Options) -> Vec<Notice> {
        let selection = &options.selection;
        let names: HashSet<&str> = current
            .cases
            .iter()
            .flat_map(|it| &it.benchmarks)
            .map(|it| &*it.name)
            .collect();
        let ids = |cases: &[CasePlan]| {
            cases
                .iter()
                .map(|case| case.id.clone())
                .collect::<HashSet<_>>()
        };
        let (here, anywhere) = (
            ids(plan),
            ids(&selection.matching(current, selection.ignored)),
        );
        let leads = selection.leads(current);
        let mut notices = Vec::new();
        for case in selection.matching(&self.manifest, selection.ignored) {
            if here.contains(&case.id) || (leads && !anywhere.contains(&case.id)) {
                notices.extend(
                    case.benchmarks
                        .iter()
                        .filter(|it| !names.contains(&*it.name))
                        .map(|benchmark| Notice {
                            case: Some(case.id.clone()),
                            implementation: case
                                .implementations
                                .get(benchmark.implementation)
                                .map(|it| it.name.clone()),
                            ..Notice::new(NoticeKind::Removed, &benchmark.name)
                        }),
                );
            }
        }
        notices
    }
}

/// The baselines of a run, the latest first, and what to say if the one asked for is absent. Points `plan` at them.
pub(super) fn choose(
    against: &Against,
    builds: &KeptBuilds,
    current: &str,
    plan: &mut [CasePlan],
) -> Result<(Vec<Baseline>, Option<Notice>), Error> {
    let only = match against {
        Against::Nothing => return Ok((Vec::new(), None)),
        Against::Previous => return Ok((previous(builds, current, plan), None)),
        Against::Executable(path) => Baseline::at(path)?,
        Against::IfSaved(name) if builds.named(name).is_none() => {
            let message = format!(
                "there is no baseline named `{name}`, so this run is compared with nothing"
            );
            return Ok((
                Vec::new(),
                Some(Notice::new(NoticeKind::Incomparable, message)),
            ));
        }
        Against::Named(name) | Against::IfSaved(name) => match builds.named(name) {
            Some(kept) => Baseline {
                stored: Some(kept.clone()),
                ..Baseline::kept(builds, kept, name)
            },
            None => return Ok((Vec::new(), Some(absent(builds, name)?))),
        },
    };
    plan.iter_mut()
        .filter(|case| !case.tuned)
        .for_each(|case| case.baseline = Some(1));
    Ok((vec![only], None))
}

fn previous(builds: &KeptBuilds, current: &str, plan: &mut [CasePlan]) -> Vec<Baseline> {
    let found: Vec<Option<&KeptBuild>> = plan
        .iter()
        .map(|case| builds.previous(&case.id, current).filter(|_| !case.tuned))
        .collect();
    let (mut distinct, mut seen): (Vec<&KeptBuild>, _) =
        (found.iter().flatten().copied().collect(), HashSet::new());
    distinct.retain(|kept| seen.insert(&kept.build.id));
    distinct.compact_sort_by_key(|kept| std::cmp::Reverse(kept.latest_run_number()));
    for (case, kept) in plan.iter_mut().zip(found) {
        case.baseline = kept
            .and_then(|kept| distinct.iter().position(|it| it.build.id == kept.build.id))
            .map(|at| at + 1);
    }
    distinct
        .into_iter()
        .map(|kept| Baseline::kept(builds, kept, "previous"))
        .collect()
}

/// A name that no target has is a slip. One that others have means that this target is newer than it.
fn absent(builds: &KeptBuilds, name: &str) -> Result<Notice, Error> {
    let names = builds.names_of_all_targets();
    let why = if builds.has_file_for(name) {
        format!("the description of the baseline `{name}` cannot be read")
    } else if names.contains(name) {
        format!("the baseline `{name}` was saved for other bench targets only")
    } else {
        let listed = names
            .iter()
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(", ");
        let hint = if names.is_empty() {
            "save one with --save-baseline".to_owned()
        } else {
            format!("saved: {listed}")
        };
        return Err(Error::Usage(format!(
            "there is no baseline named `{name}`; {hint}"
        )));
    };
    Ok(Notice::new(
        NoticeKind::Incomparable,
        format!("{why}, so this run is compared with nothing"),
    ))
}
