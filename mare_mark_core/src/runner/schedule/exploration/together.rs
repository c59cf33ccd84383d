//! Finds out whether the workers of a case can be alive at the same time.
//!
//! They cannot if one fails only while the others are alive, or if one then takes another time than it
//! does alone. That happens when workers share a lock, a port or a file.

use super::design::Design;
use crate::runner::connection::StartOrder;
use crate::runner::schedule::batches::{BatchPlan, steady_call_ns};
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Participant, Roster, StepError};
use crate::runner::schedule::validation::{find_dropouts, run_checks};
use crate::runner::schedule::workers::{DatasetRange, RoundWorkers};

/// A participant's times alone and together agree if they are within this factor of each other. They
/// come from different processes at different moments, so only a large difference means anything.
const TOLERANCE: f64 = 1.25;
/// A participant's times must disagree in this many tries, each with fresh workers, to be believed.
const TRIES: usize = 3;
/// Each participant runs for a benchmark's budget divided by this, to find its time.
const RUN_BUDGET_DIVISOR: u32 = 200;

/// The nanoseconds per call of each participant.
pub type CallTimes = Vec<(Participant, f64)>;

/// Adds the steady time of each participant of `workers` to `times`.
pub fn add_call_times(
    workers: &mut RoundWorkers<'_>,
    plans: &mut dyn Iterator<Item = &BatchPlan>,
    times: &mut CallTimes,
) -> Result<(), StepError> {
    let run_time = workers.case.limits.budget() / RUN_BUDGET_DIVISOR;
    for plan in plans {
        if workers.measured.contains(&plan.participant) {
            times.push((plan.participant, steady_call_ns(workers, plan, run_time)?));
        }
    }
    Ok(())
}

/// Starts all workers, and returns them if each participant takes as long as it did `alone`. Returns
/// `None` if the workers cannot be alive together. `plans` are those that `alone` was measured with.
pub fn try_together<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    design: &Design,
    plans: &[BatchPlan],
    mut alone: CallTimes,
) -> Result<Option<RoundWorkers<'a>>, StepError> {
    let datasets = DatasetRange::new(0, design.pool_size);
    // Each entry is a participant whose times have disagreed in every try, and whether it was slower.
    let mut suspects: Option<Vec<(Participant, bool)>> = None;
    for tries in 1..=TRIES {
        io.spawner.set_trying_together(true);
        let attempt = time_together(io, roster, datasets.clone(), plans);
        io.spawner.set_trying_together(false);
        let (workers, together) = match attempt {
            Ok(both) => both,
            // Every worker has already run alone on these datasets, so the others caused this failure.
            Err(StepError::Dropouts(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        let mut disagreeing = disagreements(&alone, &together);
        if let Some(earlier) = &suspects {
            disagreeing.retain(|it| earlier.contains(it));
        }
        if disagreeing.is_empty() {
            return Ok(Some(workers));
        }
        drop(workers);
        suspects = Some(disagreeing);
        if tries < TRIES {
            alone = time_alone(io, roster, datasets.clone(), plans)?;
        }
    }
    Ok(None)
}

fn time_together<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    datasets: DatasetRange,
    plans: &[BatchPlan],
) -> Result<(RoundWorkers<'a>, CallTimes), StepError> {
    // The workers start in the same order in every try. If they overwrite each other's files, the same
    // participants are then affected every time.
    let mut round = io.spawner.begin_round(roster, datasets);
    let count = round.waiting();
    let mut workers = io.spawner.start(&mut round, count, io.sink)?;
    let mut times = CallTimes::new();
    run_checks(&mut workers, false)?;
    find_dropouts(&workers)?;
    add_call_times(&mut workers, &mut plans.iter(), &mut times)?;
    Ok((workers, times))
}

fn time_alone<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    datasets: DatasetRange,
    plans: &[BatchPlan],
) -> Result<CallTimes, StepError> {
    let launcher = io.spawner.launcher();
    launcher.renew_setups(StartOrder::RightAfterSetup);
    let (mut round, mut times) = (io.spawner.begin_round(roster, datasets), CallTimes::new());
    while let Some(mut worker) = io.spawn_next(&mut round)? {
        run_checks(&mut worker, false)?;
        add_call_times(&mut worker, &mut plans.iter(), &mut times)?;
        worker.shutdown()?;
    }
    Ok(times)
}

/// Returns each participant whose two times disagree, and whether it was slower together.
fn disagreements(alone: &CallTimes, together: &CallTimes) -> Vec<(Participant, bool)> {
    let mut found = Vec::new();
    for &(participant, together_ns) in together {
        if let Some(&(_, alone_ns)) = alone.iter().find(|it| it.0 == participant)
            && together_ns.max(alone_ns) > TOLERANCE * together_ns.min(alone_ns)
        {
            found.push((participant, together_ns > alone_ns));
        }
    }
    found
}
