//! Calls the participants of a validation step, and groups equal results into classes.
//!
//! A result is only borrowed for the duration of a callback, yet it must be compared with the
//! results of later calls. So when a result equals none before it, the remaining participants are
//! called from inside its callback. Only the first result of each class stays alive in this way.

use super::erased::render_bounded;
use super::family::ResultFamily;
use super::participants::{ObservedCall, Participant, ParticipantSet, StepContext};
use super::result::{BorrowedResult, OutcomeDetail, ResultSink};
use super::result_ops::ResultOps;
use super::routine::{CheckableRoutine, Routine};
use super::runtime::RuntimeHandle;
use crate::model::Role;
use crate::runner::clock::nanos;

/// The maximum number of unequal results that are alive at once. Each takes a few stack frames.
const MAX_LIVE_CLASSES: usize = 64;
/// The number of bytes of a result's text in which its first difference from another is sought.
const MAX_RESULT_TEXT: usize = 16 * 1024 * 1024;

/// The [`ParticipantSet`] of a case whose results are of the family `F`.
pub(crate) struct TypedParticipants<'s, F: ResultFamily + ?Sized> {
    result_ops: &'s ResultOps<F>,
    participants: Vec<Participant<'s>>,
    /// One routine for each participant. It is taken out while it runs, so that the others can be
    /// called from inside its callback.
    routines: Vec<Option<Box<dyn CheckableRoutine<F> + 's>>>,
}

/// Compares a result with the first result of each live class, and returns the class that matches.
type FindClass<'c, F> = &'c dyn Fn(&BorrowedResult<'_, '_, F>) -> Option<usize>;

impl<'s, F: ResultFamily + ?Sized> TypedParticipants<'s, F> {
    pub fn new(result_ops: &'s ResultOps<F>) -> Self {
        Self {
            result_ops,
            participants: Vec::new(),
            routines: Vec::new(),
        }
    }

    pub fn push(
        &mut self,
        participant: Participant<'s>,
        routine: Box<dyn CheckableRoutine<F> + 's>,
    ) {
        self.participants.push(participant);
        self.routines.push(Some(routine));
    }

    /// Takes out a participant's routine, and calls `work` with it inside its runtime.
    fn with_checkable(
        &mut self,
        participant: usize,
        work: &mut dyn FnMut(&mut Self, &mut dyn CheckableRoutine<F>),
    ) {
        // A routine is missing only after a panic, whose unwinding dropped it.
        let Some(mut routine) = self.routines[participant].take() else {
            return;
        };
        let runtime = self.participants[participant].runtime;
        RuntimeHandle::within(runtime, || work(self, &mut *routine));
        self.routines[participant] = Some(routine);
    }

    /// Calls the participants in `order` that are not in `calls` yet, and adds them to it.
    ///
    /// The callers up the stack hold the first results of `live_classes` classes, and `find_class`
    /// compares a result with those. A result that starts a new class recurses.
    fn call_remaining(
        &mut self,
        order: &[usize],
        context: &StepContext<'_>,
        calls: &mut Vec<ObservedCall>,
        live_classes: usize,
        find_class: FindClass<'_, F>,
    ) {
        while let Some(&participant) = order.get(calls.len()) {
            let (ops, index) = (self.result_ops, calls.len());
            let is_checked = self.participants[participant].unchecked_reason.is_none();
            let is_oracle = self.participants[participant].is_oracle;
            let check = ops.check.as_ref();
            let check = check.filter(|_| !is_oracle && context.relation.is_none());
            let has_room = live_classes < MAX_LIVE_CLASSES;
            // A result that there is no room to keep alive gets a class that no other result has.
            let new_class = if has_room { live_classes } else { index };

            context.set_position(Role::Implementation, participant);
            self.with_checkable(participant, &mut |this, routine| {
                let started = context.clock.now();
                let mut receive = |mut result: BorrowedResult<'_, '_, F>| {
                    let call_ns = nanos(context.clock.now().saturating_sub(started));
                    context.set_position(Role::Check, participant);
                    result.value = result.value.filter(|_| is_checked);
                    let is_comparable = result.value.is_some()
                        || (is_checked && matches!(result.detail, OutcomeDetail::Trap(_)));
                    let known_class = if is_comparable {
                        find_class(&result)
                    } else {
                        None
                    };
                    calls.push(ObservedCall {
                        participant,
                        detail: result.detail.clone(),
                        is_err: result.is_err,
                        class: is_comparable.then_some(known_class.unwrap_or(new_class)),
                        passed_check: check
                            .zip(result.value)
                            .map(|(check, value)| check(context.input, value)),
                        fingerprint: result
                            .value
                            .filter(|_| context.fingerprint_results)
                            .and_then(|value| (ops.fingerprint)(value)),
                        text: None,
                        call_ns,
                    });

                    let starts_class = is_comparable && known_class.is_none();
                    if starts_class && has_room {
                        this.call_remaining(order, context, calls, live_classes + 1, &|other| {
                            find_class(other).or_else(|| {
                                results_agree(ops, &result, other, context).then_some(new_class)
                            })
                        });
                        context.set_position(Role::Check, participant);
                    }

                    let is_disputed = starts_class && calls.iter().any(|call| call.class > Some(0));
                    if is_disputed || calls[index].passed_check == Some(false) {
                        calls[index].text = result.value.and_then(|value| {
                            render_bounded(MAX_RESULT_TEXT, &|out| (ops.render)(value, out))
                        });
                    }
                    // The result is dropped next, which is the implementation's code.
                    context.set_position(Role::Implementation, participant);
                };
                routine.step(context.dataset, ResultSink::new(&mut receive));
            });
        }
    }
}

/// Whether two calls had equal outcomes or, if `context` names a relation, satisfy that relation.
///
/// Values that cannot be compared count as equal, and `context.incomparable` is set.
fn results_agree<F: ResultFamily + ?Sized>(
    ops: &ResultOps<F>,
    a: &BorrowedResult<'_, '_, F>,
    b: &BorrowedResult<'_, '_, F>,
    context: &StepContext<'_>,
) -> bool {
    let (Some(a_value), Some(b_value)) = (a.value, b.value) else {
        return a.detail == b.detail;
    };
    if let Some(relation) = context.relation {
        let (_, holds) = &ops.relations[relation];
        return holds(a_value, b_value) == Some(true);
    }
    let mut equal = (ops.equal)(a_value, b_value);
    if equal != Some(true) && !ops.has_custom_compare {
        // A NaN is not `==` to itself, but it has the same fingerprint.
        let same_fingerprint = || Some((ops.fingerprint)(a_value)? == (ops.fingerprint)(b_value)?);
        equal = same_fingerprint().or(equal);
    }
    if equal.is_none() {
        context.incomparable.set(true);
    }
    a.detail.has_same_flags_and_trap(&b.detail) && equal != Some(false)
}

impl<'s, F: ResultFamily + ?Sized> ParticipantSet<'s> for TypedParticipants<'s, F> {
    fn participants(&self) -> &[Participant<'s>] {
        &self.participants
    }

    fn with_routine(&mut self, participant: usize, work: &mut dyn FnMut(&mut dyn Routine)) {
        self.with_checkable(participant, &mut |_, routine| work(routine));
    }

    fn begin_sequences(&mut self, participants: &[usize], context: &StepContext<'_>) {
        for &participant in participants {
            context.set_position(Role::Fixture, participant);
            self.with_checkable(participant, &mut |_, routine| {
                routine.begin_sequence(context.dataset);
            });
        }
    }

    fn step(&mut self, participants: &[usize], context: &StepContext<'_>) -> Vec<ObservedCall> {
        let mut calls = Vec::with_capacity(participants.len());
        self.call_remaining(participants, context, &mut calls, 0, &|_| None);
        calls
    }

    fn end_sequences(&mut self, participants: &[usize], context: &StepContext<'_>) {
        for &participant in participants {
            context.set_position(Role::Fixture, participant);
            self.with_checkable(participant, &mut |_, routine| {
                routine.end_sequence(context.dataset);
            });
        }
    }
}
