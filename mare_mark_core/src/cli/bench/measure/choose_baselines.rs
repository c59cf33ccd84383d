//! Chooses the builds that a run compares with, and tells each case which of them is its baseline.

use super::baseline::Baseline;
use crate::cli::bench::console::warn;
use crate::cli::bench::error::Error;
use crate::cli::bench::options::BaselineChoice;
use crate::model::{CasePlan, CompactSort, Notice, NoticeKind};
use crate::store::{KeptBuild, KeptBuilds};
use std::cmp::Reverse;

/// Returns the baselines, the latest first, and a notice if the one that was asked for is missing.
///
/// It sets `baseline` in each case of `plan` to the number of a build: the first baseline is 1,
/// because the current build is 0. Tuned cases get no baseline.
pub(super) fn choose_baselines(
    choice: &BaselineChoice,
    builds: &KeptBuilds,
    current_id: &str,
    plan: &mut [CasePlan],
) -> Result<(Vec<Baseline>, Option<Notice>), Error> {
    let baseline = match choice {
        BaselineChoice::None => return Ok((Vec::new(), None)),
        BaselineChoice::Previous => return Ok((previous_builds(builds, current_id, plan), None)),
        BaselineChoice::Executable(path) => Baseline::from_executable(path)?,
        BaselineChoice::Named(name) | BaselineChoice::NamedIfSaved(name) => {
            let Some(kept) = builds.named(name) else {
                let reason = match choice {
                    BaselineChoice::Named(_) => why_missing(builds, name)?,
                    _ => format!("there is no baseline named `{name}`"),
                };
                let message = format!("{reason}, so this run is compared with nothing");
                let notice = Notice::new(NoticeKind::Incomparable, message.as_str());
                return Ok((Vec::new(), Some(notice)));
            };
            Baseline::named(builds, kept, name)
        }
    };
    for case in plan.iter_mut().filter(|case| !case.tuned) {
        case.baseline = Some(1);
    }
    Ok((vec![baseline], None))
}

/// Gives each case the latest different build that measured it, and returns those builds. A build
/// whose copy is damaged is passed over.
fn previous_builds(builds: &KeptBuilds, current_id: &str, plan: &mut [CasePlan]) -> Vec<Baseline> {
    let previous = |case: &CasePlan, damaged: &[&KeptBuild]| {
        let kept = builds.previous(&case.id, current_id, damaged);
        kept.filter(|_| !case.tuned)
    };
    let position = |list: &[&KeptBuild], kept: &KeptBuild| {
        let mut others = list.iter();
        others.position(|other| other.build.id == kept.build.id)
    };
    let (mut distinct, mut damaged) = (Vec::new(), Vec::new());
    for case in &*plan {
        while let Some(kept) = previous(case, &damaged)
            && position(&distinct, kept).is_none()
        {
            match builds.check(kept) {
                Ok(()) => distinct.push(kept),
                Err(error) => {
                    warn(&format!(
                        "{error}; this run is not compared with that earlier build"
                    ));
                    damaged.push(kept);
                }
            }
        }
    }
    distinct.compact_sort_by_key(|kept| Reverse(kept.latest_run_number()));
    for case in plan {
        let index = previous(case, &damaged).and_then(|kept| position(&distinct, kept));
        case.baseline = index.map(|index| index + 1);
    }
    let mut baselines = Vec::new();
    for kept in distinct {
        baselines.push(Baseline::previous(builds, kept));
    }
    baselines
}

/// Explains why this bench target has no baseline called `name`.
///
/// If no target has the name, the user has probably mistyped it, which is an error. If other
/// targets have it, this target is simply newer than the baseline, and the run goes on.
fn why_missing(builds: &KeptBuilds, name: &str) -> Result<String, Error> {
    if builds.has_file_for(name) {
        return Ok(format!(
            "the file that describes the baseline `{name}` cannot be read"
        ));
    }
    let mut quoted_names = Vec::new();
    for saved in &builds.names_of_all_targets() {
        if saved == name {
            return Ok(format!(
                "the baseline `{name}` was saved for other bench targets only"
            ));
        }
        quoted_names.push(format!("`{saved}`"));
    }
    let hint = if quoted_names.is_empty() {
        "save one with --save-baseline".to_owned()
    } else {
        format!("saved: {}", quoted_names.join(", "))
    };
    Err(Error::Usage(format!(
        "there is no baseline named `{name}`; {hint}"
    )))
}
