//! Validates every participant on every dataset of a pool.
//!
//! Each dataset goes through three checks: the participants' results are compared step by step, the
//! case's relations are tested on each pair of them, and the input must not have changed.

use super::case::LoadedCase;
use super::datasets::{combine_fingerprints, content_digest};
use super::pool::Pool;
use super::text::truncate_for_record;
use super::verdict::{StepResults, mismatch, verdict};
use crate::experiment::vote;
use crate::model::{Fingerprint, Role, Validation, ValidationStatus as Status};
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{
    ObservedCall, OutcomeDetail, ParticipantSet, Position, PositionTracker, StepContext,
};
use crate::runner::wire::CheckReport;
use std::any::Any;
use std::cell::Cell;

/// What validation has found out about one participant so far.
#[derive(Default)]
struct ParticipantLog {
    /// The verdict on the current dataset. It stays `None` for the oracle unless that changes the
    /// input, and for a participant that has stopped.
    current: Option<Validation>,
    /// The verdicts on the earlier datasets. Datasets that ended alike share one, which counts
    /// them.
    verdicts: Vec<Validation>,
    /// The fingerprints of its results, in the order of the calls.
    result_fingerprints: Vec<Fingerprint>,
    /// Whether there was a result that has no fingerprint.
    lacks_fingerprint: bool,
    first_call_ns: Option<u64>,
    /// Whether it was invalid or unsupported on a dataset, and so skips the remaining ones.
    has_stopped: bool,
}

impl ParticipantLog {
    fn record_call(&mut self, call: &ObservedCall) {
        self.first_call_ns.get_or_insert(call.call_ns);
        match &call.fingerprint {
            Some(fingerprint) => self.result_fingerprints.push(fingerprint.clone()),
            None => self.lacks_fingerprint = true,
        }
    }

    /// Takes the verdict on one step. The first of the most severe stands for the whole sequence.
    fn record_step(&mut self, verdict: Validation) {
        let severity = |verdict: &Validation| (verdict.status.severity(), verdict.is_suspect());
        let current = self.current.as_ref();
        if current.is_none_or(|current| severity(&verdict) > severity(current)) {
            self.current = Some(verdict);
        }
    }

    /// Takes the final verdict on one dataset.
    fn record_dataset(&mut self, verdict: Validation) {
        self.has_stopped = matches!(verdict.status, Status::Invalid | Status::Unsupported);
        let ending = |it: &Validation| (it.status, it.actual_kind, it.returned_err);
        let mut earlier = self.verdicts.iter_mut();
        match earlier.find(|earlier| ending(earlier) == ending(&verdict)) {
            Some(earlier) => earlier.datasets = Some(earlier.datasets.unwrap_or(1) + 1),
            None => self.verdicts.push(verdict),
        }
    }

    /// Whether the participant ran on the current dataset, and nothing was found against it.
    fn is_passing(&self) -> bool {
        let status = self.current.as_ref().map(|verdict| verdict.status);
        matches!(status, Some(Status::Valid | Status::Skipped))
    }

    /// Moves the verdicts to `report`, as those of the participant called `name`.
    fn add_to_report(&mut self, name: &str, report: &mut CheckReport) {
        if let Some(first) = self.verdicts.first_mut()
            && !self.has_stopped
            && !self.lacks_fingerprint
        {
            first.result_fingerprint = Some(combine_fingerprints(&self.result_fingerprints));
        }
        // Reasons, traps and flags come from the user's code, so they can have any length.
        let truncate = |texts: &mut [String]| {
            for text in texts {
                *text = truncate_for_record(std::mem::take(text));
            }
        };
        for verdict in &mut self.verdicts {
            verdict.implementation = name.to_owned();
            truncate(verdict.reason.as_mut_slice());
            truncate(verdict.trap.as_mut_slice());
            truncate(&mut verdict.expected_flags);
            truncate(&mut verdict.actual_flags);
        }
        report.validations.append(&mut self.verdicts);
        report.call_ns.push(self.first_call_ns.unwrap_or(0));
    }
}

/// Validates participants on one pool.
pub(super) struct PoolValidator<'v> {
    pub case: &'v LoadedCase,
    pub pool: &'v Pool,
    /// For each participant, the index of its function in the case.
    pub functions: &'v [usize],
    pub tracker: &'v PositionTracker,
    pub clock: &'v dyn Clock,
    pub fingerprint_results: bool,
}

impl PoolValidator<'_> {
    /// Validates the participants, one dataset at a time. A participant that fails on a dataset is
    /// not run on the later ones.
    pub fn validate(&self, set: &mut dyn ParticipantSet<'_>) -> CheckReport {
        let started = self.clock.now();
        let mut logs = Vec::new();
        for _ in self.functions {
            logs.push(ParticipantLog::default());
        }
        for (dataset, &input) in self.pool.inputs().iter().enumerate() {
            self.compare_results(set, self.context(dataset, input, None), &mut logs);
            for relation in 0..self.case.spec.relations.len() {
                self.check_relation(set, dataset, input, relation, &mut logs);
            }
            let input_changed = self.has_changed(dataset, input);
            if input_changed {
                self.blame_for_changed_input(dataset, &mut logs);
            }
            for (log, participant) in logs.iter_mut().zip(set.participants()) {
                let Some(mut verdict) = log.current.take() else {
                    continue;
                };
                verdict.dataset_id = self.pool.job.first_dataset + dataset as u64;
                if verdict.status.is_failure() {
                    verdict.fingerprint = Some(self.pool.fingerprints[dataset].clone());
                }
                verdict.culprit = if participant.is_oracle {
                    Role::Oracle
                } else {
                    Role::Implementation
                };
                log.record_dataset(verdict);
            }
            if input_changed {
                break;
            }
        }

        let mut report = CheckReport {
            wall_ns: nanos(self.clock.now().saturating_sub(started)),
            ..CheckReport::default()
        };
        for (log, participant) in logs.iter_mut().zip(set.participants()) {
            log.add_to_report(participant.name, &mut report);
        }
        report
    }

    /// Returns the context for the first step on `input`.
    fn context<'c>(
        &'c self,
        dataset: usize,
        input: &'c dyn Any,
        relation: Option<usize>,
    ) -> StepContext<'c> {
        StepContext {
            dataset,
            step: 0,
            input,
            relation,
            fingerprint_results: self.fingerprint_results && relation.is_none(),
            tracker: self.tracker,
            clock: self.clock,
            incomparable: Cell::new(false),
        }
    }

    /// Runs a sequence of calls of each participant that has not stopped, compares the results of
    /// each step, and logs the verdicts.
    fn compare_results(
        &self,
        set: &mut dyn ParticipantSet<'_>,
        mut context: StepContext<'_>,
        logs: &mut [ParticipantLog],
    ) {
        let steps = self.case.spec.steps;
        let mut order = Vec::new();
        for (index, participant) in set.participants().iter().enumerate() {
            // The oracle goes first, so that every result is compared with the oracle's own.
            let place = if participant.is_oracle {
                0
            } else {
                order.len()
            };
            if !logs[index].has_stopped {
                order.insert(place, index);
            }
        }
        set.begin_sequences(&order, &context);
        let mut running = order.clone();
        for step in 0..steps {
            context.step = step;
            let calls = set.step(&running, &context);
            let results = StepResults::new(set.participants(), &calls, &context);
            running.clear();
            for call in &calls {
                let log = &mut logs[call.participant];
                log.record_call(call);
                let is_oracle = set.participants()[call.participant].is_oracle;
                let mut verdict = results.verdict_on(call);
                if steps > 1 && verdict.status != Status::Valid {
                    verdict.step_id = Some(step);
                }
                let has_ended = matches!(
                    call.detail,
                    OutcomeDetail::Trap(_) | OutcomeDetail::Unsupported(_)
                );
                if !has_ended && (is_oracle || verdict.status != Status::Invalid) {
                    running.push(call.participant);
                }
                // A trap may cut a sequence short only if a comparison confirmed that it is right.
                if has_ended && verdict.status == Status::Skipped && step + 1 < steps {
                    verdict.status = Status::Invalid;
                    verdict.oracle = Some("steps".to_owned());
                    verdict.reason = Some("it trapped before the last of its `steps`".to_owned());
                }
                if !is_oracle {
                    log.record_step(verdict);
                }
            }
        }
        set.end_sequences(&order, &context);
    }

    /// Tests one of the case's relations on each pair of participants that are still passing. Those
    /// that break it with the most others become invalid.
    fn check_relation(
        &self,
        set: &mut dyn ParticipantSet<'_>,
        dataset: usize,
        input: &dyn Any,
        relation: usize,
        logs: &mut [ParticipantLog],
    ) {
        let mut context = self.context(dataset, input, Some(relation));
        // For each pair that breaks the relation, `evidence` has the two calls that broke it.
        let (mut broken_pairs, mut evidence) = (Vec::new(), Vec::new());
        for a in 0..logs.len() {
            for b in a + 1..logs.len() {
                if logs[a].is_passing()
                    && logs[b].is_passing()
                    && let Some(calls) = self.first_violation(set, [a, b], &mut context)
                {
                    broken_pairs.push((a, b));
                    evidence.push(calls);
                }
            }
        }

        let name = &self.case.spec.relations[relation];
        for (wrong, partner) in vote::outvoted(broken_pairs) {
            let found = evidence.iter().find_map(|calls| {
                let call_of = |index| calls.iter().find(|call| call.participant == index);
                Some((calls, call_of(partner)?, call_of(wrong)?))
            });
            let Some((calls, partner_call, wrong_call)) = found else {
                continue;
            };
            let reason = format!(
                "its result and that of `{}` break the relation `{name}`",
                set.participants()[partner].name
            );
            let mut verdict = mismatch(calls, partner_call, wrong_call, name, &reason);
            verdict.actual_kind = Some(wrong_call.detail.kind());
            logs[wrong].current = Some(verdict);
        }
    }

    /// Runs the sequences of two participants, and returns their calls at the first step at which
    /// they break the relation in `context`.
    fn first_violation(
        &self,
        set: &mut dyn ParticipantSet<'_>,
        pair: [usize; 2],
        context: &mut StepContext<'_>,
    ) -> Option<Vec<ObservedCall>> {
        set.begin_sequences(&pair, context);
        let violation = (0..self.case.spec.steps).find_map(|step| {
            context.step = step;
            let calls = set.step(&pair, context);
            // The second result gets a class of its own if the relation does not hold.
            (calls[1].class == Some(1)).then_some(calls)
        });
        set.end_sequences(&pair, context);
        violation
    }

    /// Whether a dataset's content differs from what was generated. An implementation can change
    /// it despite the shared reference, through a `Cell` or a `Mutex` for example.
    fn has_changed(&self, dataset: usize, input: &dyn Any) -> bool {
        self.tracker.set_role(Role::Generator);
        self.pool.content_hashed
            && content_digest(&self.case.spec, input)
                .is_some_and(|digest| digest.fingerprint != self.pool.fingerprints[dataset])
    }

    /// Discards the verdicts on a dataset that has changed, and makes invalid the participants that
    /// changed it.
    fn blame_for_changed_input(&self, dataset: usize, logs: &mut [ParticipantLog]) {
        let mut culprits = Vec::new();
        for (participant, log) in logs.iter().enumerate() {
            if !log.has_stopped && self.changes_input(participant, dataset) {
                culprits.push(participant);
            }
        }
        let reason = "the input changed behind its shared reference; \
                      take it by `&mut`, or keep such state in a fixture";
        for (participant, log) in logs.iter_mut().enumerate() {
            // If nobody did it again, every implementation that had the input is blamed.
            let is_blamed =
                culprits.contains(&participant) || (culprits.is_empty() && log.current.is_some());
            log.current =
                is_blamed.then(|| verdict(Status::Invalid, Some("fingerprint"), Some(reason)));
        }
    }

    /// Runs one participant alone on a new copy of a dataset, and returns whether the copy changed.
    fn changes_input(&self, participant: usize, dataset: usize) -> bool {
        self.tracker
            .set(Position::new(Role::Generator, participant, dataset));
        let Some(input) = self.pool.regenerate(self.case, dataset) else {
            return false;
        };
        let fingerprint = || Some(content_digest(&self.case.spec, &*input)?.fingerprint);
        let before = fingerprint();
        // All the participants are bound, so that their indices in positions stay the same.
        let mut set = self.case.bind(self.functions, &[&*input], self.tracker);
        let context = self.context(0, &*input, None);
        set.with_routine(participant, &mut |routine| _ = routine.prepare(&()));
        set.begin_sequences(&[participant], &context);
        for _ in 0..self.case.spec.steps {
            set.step(&[participant], &context);
        }
        set.end_sequences(&[participant], &context);
        fingerprint() != before
    }
}
