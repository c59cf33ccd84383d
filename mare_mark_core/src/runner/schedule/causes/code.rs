//! Finds out whether each benchmark of a case runs the same code as in the baseline.

use super::reasons::{Reasons, Unanswered};
use crate::analysis::MIN_LONG_ROUND_CALLS;
use crate::model::{Code, CodeComparison, Event, ExperimentDesign};
use crate::runner::schedule::batches::BatchPlan;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::exploration::Design;
use crate::runner::schedule::participants::{CURRENT_BUILD, Participant, Roster};
use crate::runner::schedule::scaled_case::ScaledCase;
use crate::runner::schedule::side_worker::start_side_worker;
use crate::runner::wire::BatchRequest;

/// A benchmark is traced for its budget divided by this, which is as long as a round runs it alone.
const TRACE_BUDGET_DIVISOR: f64 = 50.0;
/// The most functions that are named as changed.
const MAX_CHANGED_FUNCTIONS: usize = 100;

/// The answer for each implementation that is measured in both builds, by its index.
#[derive(Default)]
pub struct CodeAnswers(Vec<(usize, CodeComparison)>);

impl CodeAnswers {
    pub fn of(&self, participant: Participant) -> Option<&CodeComparison> {
        let mut answers = self.0.iter();
        Some(&answers.find(|it| it.0 == participant.implementation)?.1)
    }

    pub fn is_same(&self, participant: Participant) -> bool {
        self.of(participant).is_some_and(|it| it.code == Code::Same)
    }
}

/// Traces each benchmark that has a baseline, compares what it ran, and records the answers.
pub fn compare_code<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    design: &Design,
    reasons: &mut Reasons,
) -> Result<CodeAnswers, RunError> {
    let (case, mut answers) = (roster.case(), CodeAnswers::default());
    let has_inspector = io.spawner.launcher().inspector().is_some();
    let Some(baseline) = case.plan.baseline.filter(|_| has_inspector) else {
        return Ok(answers);
    };
    for plan in design.batches(roster) {
        let participant = plan.participant;
        if !participant.is_current() || !roster.measured().contains(&participant.in_build(baseline))
        {
            continue;
        }
        let mut answer = match trace_and_compare(io, roster, &plan, design.pool_size, baseline) {
            Ok(answer) => answer,
            Err(why) => CodeComparison {
                reason: Some(reasons.give("whether the code changed is unknown", why, io.sink)?),
                ..CodeComparison::default()
            },
        };
        answer.case.clone_from(&case.plan.id);
        answer.scale = case.scale_text().to_owned();
        answer.implementation = case.name(participant.implementation).to_owned();
        let mut recorded = answer.clone();
        recorded.changed_functions.truncate(MAX_CHANGED_FUNCTIONS);
        io.sink.emit(&Event::Code(recorded))?;
        answers.0.push((participant.implementation, answer));
    }
    Ok(answers)
}

fn trace_and_compare<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    plan: &BatchPlan,
    pool_size: u32,
    baseline: usize,
) -> Result<CodeComparison, Unanswered> {
    io.inspector().open(CURRENT_BUILD)?;
    io.inspector().open(baseline)?;
    let case = roster.case();
    let mut worker = start_side_worker(io, roster, plan.participant, pool_size, true)?;
    worker.time(plan.participant, traced_batch(case, plan, pool_size))?;
    let trace = worker.all[0].trace()?;
    worker.shutdown()?;
    if let Some(failure) = trace.failure {
        return Err(failure.into());
    }
    let inputs_vary =
        case.plan.generator.is_some() && case.protocol.design != ExperimentDesign::FixedDataset;
    Ok(io.inspector().compare(baseline, &trace, inputs_vary)?)
}

/// Returns a batch with as many calls as any round makes in one process, so that it also runs the
/// functions that only a rare call reaches.
fn traced_batch(case: &ScaledCase<'_>, plan: &BatchPlan, pool_size: u32) -> BatchRequest {
    let mut request = plan.request(0);
    if plan.allows_long_runs() {
        let budget = case.limits.budget();
        let by_time = budget.as_nanos() as f64 / TRACE_BUDGET_DIVISOR / plan.call_wall_ns;
        let by_count = if plan.can_afford_long_round(budget) {
            MIN_LONG_ROUND_CALLS
        } else {
            pool_size.into()
        };
        request = plan.long_request((by_time as u64).max(by_count));
    }
    request
}
