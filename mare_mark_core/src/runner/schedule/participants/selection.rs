//! Chooses the participants with which the measurement of a case at one scale begins.

use super::events::{record_notice, record_unsupported};
use super::participant::{CURRENT_BUILD, Participant};
use super::roster::Roster;
use crate::event::Sink;
use crate::model::{CasePlan, CompactSort, NoticeKind};
use crate::runner::schedule::scaled_case::ScaledCase;
use std::io;

/// The cases that one build has, sorted by id. A baseline that cannot run has none.
pub struct BuildCases(Vec<CasePlan>);

impl BuildCases {
    pub fn new(mut cases: Vec<CasePlan>) -> Self {
        cases.compact_sort_by(|a, b| a.id.cmp(&b.id));
        Self(cases)
    }

    fn get(&self, id: &str) -> Option<&CasePlan> {
        let index = self.0.binary_search_by(|case| case.id.as_str().cmp(id));
        Some(&self.0[index.ok()?])
    }
}

/// Makes the roster of a case. Each selected benchmark is measured, in the current build and in the
/// baseline if that has it too. The implementations that the filters left out become references.
///
/// `offers` says what each build of the run offers. A benchmark that is unsupported at this
/// scale, or that the baseline lacks, is recorded as such.
pub fn select_participants<'a>(
    case: ScaledCase<'a>,
    offers: &[BuildCases],
    sink: &mut dyn Sink,
) -> io::Result<Roster<'a>> {
    let plan = case.plan;
    let can_run = |&build: &usize| offers.get(build).is_some_and(|it| !it.0.is_empty());
    let mut baseline = plan.baseline.filter(can_run);
    let has_other_unit = |theirs: &CasePlan| theirs.unit != plan.unit;
    let is_unit_changed = baseline
        .take_if(|build| offers[*build].get(&plan.id).is_some_and(has_other_unit))
        .is_some();
    let in_baseline = baseline.map_or(Vec::new(), |build| offered(&case, &offers[build]));
    let baseline_of = |participant: Participant| {
        let build = baseline.filter(|_| in_baseline.contains(&participant.implementation))?;
        Some(participant.in_build(build))
    };

    let mut measured = Vec::new();
    let mut is_selected = vec![false; plan.implementations.len()];
    for benchmark in case.benchmarks() {
        let participant = Participant::current(benchmark.implementation);
        is_selected[benchmark.implementation] = true;
        if benchmark.unsupported {
            record_unsupported(sink, &case, participant)?;
            continue;
        }
        measured.push(participant);
        if let Some(old) = baseline_of(participant) {
            measured.push(old);
        } else if is_unit_changed {
            let message = "the baseline measures it in another unit";
            record_notice(
                sink,
                &case,
                Some(participant),
                NoticeKind::Incomparable,
                message,
            )?;
        } else if baseline.is_some() {
            let message = "added: the baseline has no such benchmark";
            record_notice(sink, &case, Some(participant), NoticeKind::Added, message)?;
        }
    }

    // In an isolated case each implementation has its own worker, so results cannot be compared.
    let mut references = Vec::new();
    for index in offered(&case, &offers[CURRENT_BUILD]) {
        if !(plan.isolated || is_selected[index] || plan.implementations[index].ignored) {
            let participant = Participant::current(index);
            references.push(participant);
            references.extend(baseline_of(participant));
        }
    }

    let mut builds = vec![CURRENT_BUILD];
    builds.extend(baseline);
    Ok(Roster::new(case, measured, references, builds))
}

/// Returns the implementations of `case` that a build can run at the case's
/// scale, as indices into the current build's list. The two builds' lists are matched by name.
fn offered(case: &ScaledCase<'_>, build: &BuildCases) -> Vec<usize> {
    let mut indices = Vec::new();
    let Some(theirs) = build.get(&case.plan.id) else {
        return indices;
    };
    let ours = &case.plan.implementations;
    for benchmark in &theirs.benchmarks {
        if benchmark.unsupported || theirs.scale_text(benchmark.scale) != case.scale_text() {
            continue;
        }
        let index = benchmark.implementation;
        let Some(name) = theirs.implementations.get(index).map(|it| &it.name) else {
            continue;
        };
        // Two builds usually list their implementations in the same order, which saves a search.
        if ours.get(index).is_some_and(|it| it.name == *name) {
            indices.push(index);
        } else {
            indices.extend(ours.iter().position(|it| it.name == *name));
        }
    }
    indices
}
