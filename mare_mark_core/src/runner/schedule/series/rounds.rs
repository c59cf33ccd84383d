//! Runs rounds until every verdict is decided or the budget is spent, and records why they ended.

use super::concurrent::Concurrent;
use super::exclusive::Exclusive;
use super::extra_time::has_time_for_round;
use super::interleaved::Interleaved;
use super::round_plan::{RoundPlan, long_blocks};
use super::stopping::verdict_status;
use super::turns::{SeriesData, TurnTaking};
use crate::analysis::interleaving_message;
use crate::model::{Event, MAX_ROUNDS, NoticeKind, Schedule, SeriesEnd, StopReason};
use crate::runner::connection::StartOrder;
use crate::runner::schedule::budget::Budget;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::causes::CodeAnswers;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::exploration::Design;
use crate::runner::schedule::participants::{Participant, Roster, record_notice};
use crate::runner::schedule::retry::retry;
use crate::stats::{self, Look};
use std::time::Duration;

/// With fewer rounds than this, an interval is seldom narrow enough to decide. The record then says
/// what budget would give [`SUGGESTED_ROUNDS`].
const MIN_USEFUL_ROUNDS: u32 = 5;
const SUGGESTED_ROUNDS: u32 = 10;

/// Runs the rounds that decide the verdicts of a case.
///
/// If the controls show that the schedule changes a time, the rounds so far are abandoned, and the
/// case starts again in the exclusive schedule, with the budget that it had before them.
///
/// If a series shows a slowdown that would fail the gate, a second series is measured with a fresh
/// budget, and only that one counts. A gate therefore fails only on a slowdown that was seen twice.
///
/// The same is done for any change that forked workers show. All their rounds had the addresses and
/// the data of one run of `main`, and so its luck. In the second series each round has its own.
/// And it is done for a change in a benchmark whose `code` is the same in both builds.
///
/// Returns the benchmarks that are faster or slower than in the baseline.
pub fn run_confirmatory_rounds<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &mut Roster<'a>,
    budget: &mut Budget<'a>,
    design: &mut Design,
    code: &CodeAnswers,
) -> Result<Vec<Participant>, RunError> {
    let (mut next_round, mut is_confirming) = (0, false);
    loop {
        let spent_before = budget.spent();
        let forked_before = io.spawner.launcher().forked_workers();
        let series = match run_series(
            io,
            roster,
            budget,
            design,
            code,
            &mut next_round,
            is_confirming,
        )? {
            SeriesOutcome::NobodyLeft => return Ok(Vec::new()),
            SeriesOutcome::InterleavingChangesTime(loop_times) => {
                design.update_estimates(&loop_times);
                design.make_exclusive();
                design.record(roster, io.sink)?;
                budget.refund_since(spent_before);
                continue;
            }
            SeriesOutcome::Finished(series) => series,
        };
        // A series finishes with a penalty only if the user asked for interleaving.
        for &(participant, penalty) in series.penalties.iter().filter(|_| !is_confirming) {
            let message = interleaving_message(penalty);
            record_notice(
                io.sink,
                roster.case(),
                Some(participant),
                NoticeKind::Sensitive,
                &message,
            )?;
        }
        io.sink.emit(&Event::SeriesEnd(series.end))?;
        let has_shared_luck = io.spawner.launcher().forked_workers() > forked_before;
        let is_doubted = |&changed: &Participant| has_shared_luck || code.is_same(changed);
        if is_confirming || !(series.fails_gate || series.changed.iter().any(is_doubted)) {
            return Ok(series.changed);
        }
        is_confirming = true;
        budget.restart();
    }
}

/// How a series ended.
enum SeriesOutcome {
    Finished(FinishedSeries),
    /// Every participant dropped out.
    NobodyLeft,
    /// The controls showed that the series' times are not those of the participants alone. This has
    /// the nanoseconds per call that the participants took in loops of their own.
    InterleavingChangesTime(Vec<(Participant, f64)>),
}

/// A series that ran until its rule for stopping.
struct FinishedSeries {
    /// The penalties that the controls found in the current build.
    penalties: Vec<(Participant, f64)>,
    fails_gate: bool,
    changed: Vec<Participant>,
    /// The event that closes it in the record.
    end: SeriesEnd,
}

/// Runs one series. `next_round` counts the finished rounds of all series of the case.
fn run_series<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &mut Roster<'a>,
    budget: &mut Budget<'a>,
    design: &Design,
    code: &CodeAnswers,
    next_round: &mut u64,
    is_confirming: bool,
) -> Result<SeriesOutcome, RunError> {
    let turns: &dyn TurnTaking = match design.schedule {
        Schedule::Interleaved => &Interleaved,
        Schedule::Exclusive => &Exclusive,
        Schedule::Concurrent => &Concurrent,
    };
    let case = *roster.case();
    let (first_round, spent_before_series) = (io.spawner.next_round(), budget.spent());
    let mut data = SeriesData::default();
    for &participant in roster.measured() {
        if !participant.is_current() && code.is_same(participant) {
            data.controls.leave_out(participant);
        }
    }
    let (mut rounds, mut is_long, mut normal_round_time) = (0, false, Duration::ZERO);
    let mut has_baseline = case.plan.baseline.is_some();
    let (stop, status) = loop {
        let spent_before_round = budget.spent();
        if is_confirming {
            io.spawner.launcher().renew_setups(StartOrder::Any);
        }
        let finished = retry(io, roster, budget, |io, roster, budget| {
            let current_build = (!has_baseline).then(|| roster.without_baseline());
            let roster = current_build.as_ref().unwrap_or(roster);
            let plan = RoundPlan::new(design, roster, budget.total(), *next_round, is_long);
            turns.run_round(io, roster, &plan, &mut data)
        })?;
        if finished.is_none() {
            return Ok(SeriesOutcome::NobodyLeft);
        }
        rounds += 1;
        *next_round += 1;
        if rounds == MIN_USEFUL_ROUNDS {
            budget.limit_free_setup();
        }
        if data.controls.rules_out(design.schedule, &case) {
            return Ok(SeriesOutcome::InterleavingChangesTime(
                data.controls.into_loop_times(),
            ));
        }
        if !is_long {
            normal_round_time = budget.spent().saturating_sub(spent_before_round);
        }

        // A series may end early only after certain numbers of rounds, called looks. Stopping
        // whenever the samples happen to seem clear would give too many wrong verdicts. That does
        // not apply to verdicts that rest on the code.
        let status = verdict_status(roster, &data.samples, code, rounds, Look::Interim);
        let may_stop = rounds >= case.limits.fewest_rounds;
        let is_clear = status.rounds_factor.is_none() && !status.needs_long_rounds;
        if may_stop && is_clear && (status.rests_on_code || stats::is_look(rounds as usize)) {
            break (StopReason::Clear, status);
        }
        // Where the code has decided every comparison with the baseline, the remaining rounds are
        // for comparing the implementations. The narrower interval of the final look must agree.
        if has_baseline && may_stop && !status.needs_baseline && !status.rests_on_code {
            has_baseline =
                verdict_status(roster, &data.samples, code, rounds, Look::Final).needs_baseline;
        }
        let extra_time = long_blocks(design, roster, budget.total()).wall_time();
        is_long = (status.needs_long_rounds || is_long_by_default(rounds, extra_time, budget))
            && budget.has_room_for(normal_round_time + extra_time)
            && !data.controls.suspects_slower_loop();
        let has_enough_rounds = case.plan.most_rounds.is_some_and(|max| rounds >= max);
        let has_time = has_time_for_round(&status, rounds, normal_round_time, budget);
        if (may_stop && (!has_time || has_enough_rounds)) || rounds >= MAX_ROUNDS {
            let status = verdict_status(roster, &data.samples, code, rounds, Look::Final);
            break (StopReason::Budget, status);
        }
    };

    let needed = spent_before_series + budget.uncharged() + normal_round_time * SUGGESTED_ROUNDS;
    let benchmarks = budget.total().div_duration_f64(case.limits.budget());
    let end = SeriesEnd {
        case: case.plan.id.clone(),
        scale: case.scale_text().to_owned(),
        first_round,
        stop,
        schedule: design.schedule,
        sharing_factor: data.controls.sharing_factor(),
        floor_ns: data.controls.empty_loop_ns(),
        needed_budget_secs: Some(round_up_seconds(needed.as_secs_f64() / benchmarks))
            .filter(|seconds| rounds < MIN_USEFUL_ROUNDS && seconds.is_finite()),
    };
    Ok(SeriesOutcome::Finished(FinishedSeries {
        penalties: data
            .controls
            .penalties()
            .filter(|it| it.0.is_current() && design.schedule == Schedule::Interleaved)
            .collect(),
        fails_gate: status.fails_gate,
        changed: status.changed,
        end,
    }))
}

/// Returns whether the round after `finished_rounds` is long even if no rare cost is suspected.
///
/// The third round is long, so that rare costs are looked for before the series can stop. If its
/// `extra_time` is brief, a single interruption could hide a rare cost, so the fourth is long too.
fn is_long_by_default(finished_rounds: u32, extra_time: Duration, budget: &Budget<'_>) -> bool {
    match finished_rounds {
        2 => extra_time <= budget.total(),
        3 => extra_time <= budget.total() / 20,
        _ => false,
    }
}

/// Rounds up to whole seconds, or to one significant digit below a second.
fn round_up_seconds(seconds: f64) -> f64 {
    let steps_per_second = 10f64.powf(-seconds.log10().floor().min(0.0));
    (seconds * steps_per_second).ceil() / steps_per_second
}
