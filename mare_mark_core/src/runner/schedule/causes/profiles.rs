//! Samples where the time of a benchmark goes in each build, after its verdict has been reached.

use super::code::CodeAnswers;
use super::reasons::{Reasons, Unanswered};
use crate::model::{CompactSort, Event, Metrics, Profile};
use crate::runner::payload::Stacks;
use crate::runner::schedule::batches::{BatchPlan, CountEffect};
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::exploration::Design;
use crate::runner::schedule::participants::{Participant, Roster, record_metrics};
use crate::runner::schedule::side_worker::start_side_worker;
use std::time::Duration;

/// How long each build is sampled. The shorter time gives about 1,500 samples, which tell a function
/// that has gained 4 % of the whole time from chance.
const CAUSES_TIME: Duration = Duration::from_millis(150);
const STACKS_TIME: Duration = Duration::from_secs(1);
/// The time of one sampled batch.
const BATCH_NS: f64 = 25_000_000.0;

/// Which benchmarks a run profiles.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Profiling {
    Never,
    /// Those that are faster or slower than in the baseline.
    #[default]
    Changes,
    /// All of them, for longer, and with their stacks in the record.
    WithStacks,
}

/// Profiles the benchmarks that `profiling` selects. `changed` are those that are faster or slower.
pub fn record_profiles<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    design: &Design,
    (profiling, changed): (Profiling, &[Participant]),
    code: &CodeAnswers,
    reasons: &mut Reasons,
) -> Result<(), RunError> {
    // A profile divides time among functions, which says nothing about another unit.
    if io.spawner.launcher().inspector().is_none() || roster.case().plan.unit.is_some() {
        return Ok(());
    }
    let plans = design.batches(roster);
    for builds in plans.chunk_by(BatchPlan::is_same_implementation) {
        let is_wanted = match profiling {
            Profiling::Never => false,
            Profiling::Changes => changed.contains(&builds[0].participant),
            Profiling::WithStacks => true,
        };
        if is_wanted
            && let Err(why) = profile(io, roster, builds, design.pool_size, profiling, code)
        {
            reasons.give("the cause of a change is unknown", why, io.sink)?;
        }
    }
    Ok(())
}

/// Profiles one implementation. `builds` has its plan in the current build, and then any in the baseline.
fn profile<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    builds: &[BatchPlan],
    pool_size: u32,
    profiling: Profiling,
    code: &CodeAnswers,
) -> Result<(), Unanswered> {
    let records_stacks = profiling == Profiling::WithStacks;
    let mut all = Vec::new();
    for plan in builds {
        // The current build's stacks are of use by themselves, but its causes are not.
        for needed in if records_stacks {
            std::slice::from_ref(plan)
        } else {
            builds
        } {
            io.inspector().open(needed.participant.build)?;
        }
        let time = if records_stacks {
            STACKS_TIME
        } else {
            CAUSES_TIME
        };
        let stacks = sample(io, roster, plan, pool_size, time)?;
        if records_stacks {
            let metrics = Metrics {
                stacks: stacks.clone(),
                ..Metrics::default()
            };
            record_metrics(io.sink, roster.case(), plan.participant, metrics)?;
        }
        all.push(stacks);
    }
    if let ([current, baseline], Some(code)) = (&all[..], code.of(builds[0].participant)) {
        let profile = Profile {
            case: code.case.clone(),
            implementation: code.implementation.clone(),
            scale: code.scale.clone(),
            functions: io.inspector().attribute(
                builds[1].participant.build,
                [current, baseline],
                code,
            ),
        };
        io.sink.emit(&Event::Profile(profile))?;
    }
    Ok(())
}

/// Samples one participant for about `time`, in a worker of its own.
fn sample<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    plan: &BatchPlan,
    pool_size: u32,
    time: Duration,
) -> Result<Stacks, Unanswered> {
    let mut worker = start_side_worker(io, roster, plan.participant, pool_size, false)?;
    // What a first call does once is no part of the time, and so must be no part of the profile.
    if !plan.call_exceeds(roster.case().limits.budget()) {
        worker.time(plan.participant, plan.request(0))?;
    }
    let mut request = plan.request(0);
    if plan.allows_long_runs() {
        request = plan.long_request((BATCH_NS / plan.call_wall_ns) as u64);
    }
    let (started, mut stacks) = (io.spawner.now(), Stacks::new());
    loop {
        stacks.append(&mut worker.sample(plan.participant, request)?);
        request.start = (request.start + request.iterations as usize) % pool_size as usize;
        if io.spawner.now() >= started + time || plan.count_effect == CountEffect::SlowsWithEachCall
        {
            break;
        }
    }
    worker.shutdown()?;
    Ok(merge_equal(stacks))
}

fn merge_equal(mut stacks: Stacks) -> Stacks {
    stacks.compact_sort_by(|a, b| a.0.cmp(&b.0));
    stacks.dedup_by(|next, kept| {
        let is_same = next.0 == kept.0;
        if is_same {
            kept.1 += next.1;
        }
        is_same
    });
    stacks
}
