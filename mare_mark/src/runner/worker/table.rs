//! Bringing implementations' results together, while they are all still on loan, to see which are equal.

use super::text;
use crate::model::{Fingerprint, Role};
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{
    Bound, Families, Give, Lent, Position, PositionTracker, Remark, Routine, RuntimeHandle,
};
use crate::runner::spec::{Judge, MemberInfo};
use std::any::Any;
use std::cell::Cell;

/// How many unequal results are held at once. Each takes a few frames of the stack.
const MAX_CLASSES: usize = 64;

/// A participant.
#[derive(Clone, Copy)]
pub(crate) struct Seat<'s> {
    pub info: &'s MemberInfo,
    pub is_oracle: bool,
    /// Its own runtime, where it does not share the case's.
    pub runtime: Option<&'s RuntimeHandle>,
}

/// What one call was seen to do.
#[derive(Debug, Default)]
pub(crate) struct Sighting {
    pub participant: usize,
    pub remark: Remark,
    pub is_err: bool,
    /// Which group of equal results it is in; `None` where it has nothing to compare.
    pub class: Option<usize>,
    /// What the case's `check` said of it.
    pub property: Option<bool>,
    pub fingerprint: Option<Fingerprint>,
    /// Its result's text, where something was amiss.
    pub text: Option<String>,
    pub call_ns: u64,
}

/// One call of each of some participants on one dataset.
pub(crate) struct Meeting<'m> {
    pub dataset: usize,
    pub step: u32,
    pub input: &'m dyn Any,
    /// Which of the case's relations stands in for equality.
    pub relation: Option<usize>,
    pub fingerprint_results: bool,
    pub tracker: &'m PositionTracker,
    pub clock: &'m dyn Clock,
    /// Set once two results turn out to be of a type that cannot be compared.
    pub incomparable: Cell<bool>,
}

impl Meeting<'_> {
    fn go(&self, role: Role, participant: usize) {
        self.tracker.set(Position {
            role,
            participant: participant as u32,
            dataset: self.dataset as u32,
            step: self.step,
        });
    }
}

/// A case's functions on one pool, with the type of their results erased.
pub(crate) trait Bench<'s> {
    fn seats(&self) -> &[Seat<'s>];

    /// Does `work` with a participant's routine, inside its runtime.
    fn with_routine(&mut self, participant: usize, work: &mut dyn FnMut(&mut dyn Routine));

    /// Starts or ends a participant's sequence of calls.
    fn sequence(&mut self, participant: usize, meeting: &Meeting<'_>, begin: bool);

    /// Makes the next call of each of `participants`, in that order.
    fn meet(&mut self, participants: &[usize], meeting: &Meeting<'_>) -> Vec<Sighting>;
}

pub(crate) struct Table<'s, F: Families + ?Sized> {
    judge: &'s Judge<F>,
    seats: Vec<Seat<'s>>,
    /// Each is taken out while its result is on loan.
    bounds: Vec<Option<Box<dyn Bound<F> + 's>>>,
}

/// Finds the class of a result among those held.
type Classify<'c, F> = &'c dyn Fn(&Lent<'_, '_, F>) -> Option<usize>;

impl<'s, F: Families + ?Sized> Table<'s, F> {
    pub fn new(judge: &'s Judge<F>) -> Self {
        Self {
            judge,
            seats: Vec::new(),
            bounds: Vec::new(),
        }
    }

    pub fn add(&mut self, seat: Seat<'s>, bound: Box<dyn Bound<F> + 's>) {
        self.seats.push(seat);
        self.bounds.push(Some(bound));
    }

    fn with_bound(
        &mut self,
        participant: usize,
        work: &mut dyn FnMut(&mut Self, &mut dyn Bound<F>),
    ) {
        // Absent only after a panic, which dropped it on the way out.
        let Some(mut bound) = self.bounds[participant].take() else {
            return;
        };
        RuntimeHandle::within(self.seats[participant].runtime, || work(self, &mut *bound));
        self.bounds[participant] = Some(bound);
    }

    /// BatchRequest the participants that `seen` does not have yet. A result that equals none of the `classes` held is itself
    /// held, by going on from inside its loan, so only unequal results are ever alive together.
    fn gather(
        &mut self,
        all: &[usize],
        meeting: &Meeting<'_>,
        seen: &mut Vec<Sighting>,
        classes: usize,
        classify: Classify<'_, F>,
    ) {
        while let Some(&participant) = all.get(seen.len()) {
            let (judge, seat, at) = (self.judge, self.seats[participant], seen.len());
            meeting.go(Role::Implementation, participant);
            self.with_bound(participant, &mut |table, bound| {
                let started = meeting.clock.now();
                let mut take = |mut lent: Lent<'_, '_, F>| {
                    let call_ns = nanos(meeting.clock.now().saturating_sub(started));
                    meeting.go(Role::Check, participant);
                    lent.value = lent.value.filter(|_| seat.info.unchecked.is_none());
                    let comparable = lent.value.is_some()
                        || (matches!(lent.remark, Remark::Trap(_))
                            && seat.info.unchecked.is_none());
                    let known = if comparable { classify(&lent) } else { None };
                    let checks = judge
                        .check
                        .as_ref()
                        .filter(|_| !seat.is_oracle && meeting.relation.is_none());
                    seen.push(Sighting {
                        participant,
                        remark: lent.remark.clone(),
                        is_err: lent.is_err,
                        class: comparable.then(|| {
                            known.unwrap_or(if classes < MAX_CLASSES { classes } else { at })
                        }),
                        property: checks
                            .zip(lent.value)
                            .map(|(check, value)| check(meeting.input, value)),
                        fingerprint: lent
                            .value
                            .filter(|_| meeting.fingerprint_results)
                            .and_then(|value| (judge.fingerprint)(value)),
                        text: None,
                        call_ns,
                    });
                    let leads = comparable && known.is_none();
                    if leads && classes < MAX_CLASSES {
                        table.gather(all, meeting, seen, classes + 1, &|other| {
                            classify(other)
                                .or_else(|| agree(judge, &lent, other, meeting).then_some(classes))
                        });
                        meeting.go(Role::Check, participant);
                    }
                    let disputed = leads
                        && seen
                            .iter()
                            .any(|other| other.class.is_some_and(|class| class > 0));
                    if disputed || seen[at].property == Some(false) {
                        seen[at].text = lent
                            .value
                            .and_then(|value| text::of_result(&|out| (judge.render)(value, out)));
                    }
                    // Its result drops next.
                    meeting.go(Role::Implementation, participant);
                };
                bound.step(meeting.dataset, Give::new(&mut take));
            });
        }
    }
}

/// Whether two calls ended alike. Results that cannot be compared do not disagree, and the meeting is told.
fn agree<F: Families + ?Sized>(
    judge: &Judge<F>,
    a: &Lent<'_, '_, F>,
    b: &Lent<'_, '_, F>,
    meeting: &Meeting<'_>,
) -> bool {
    fn said(remark: &Remark) -> Option<&Remark> {
        Some(remark).filter(|remark| matches!(remark, Remark::Flags(_) | Remark::Trap(_)))
    }
    let (Some(x), Some(y)) = (a.value, b.value) else {
        return a.remark == b.remark;
    };
    if let Some(relation) = meeting.relation {
        return (judge.relations[relation].1)(x, y) == Some(true);
    }
    let equal = (judge.equal)(x, y);
    // `==` is false for a NaN, which the fingerprints put right.
    let same_bits = || Some((judge.fingerprint)(x)? == (judge.fingerprint)(y)?);
    let verdict = if equal == Some(true) || judge.compares {
        equal
    } else {
        same_bits().or(equal)
    };
    meeting
        .incomparable
        .set(meeting.incomparable.get() || verdict.is_none());
    said(&a.remark) == said(&b.remark) && verdict != Some(false)
}

impl<'s, F: Families + ?Sized> Bench<'s> for Table<'s, F> {
    fn seats(&self) -> &[Seat<'s>] {
        &self.seats
    }

    fn with_routine(&mut self, participant: usize, work: &mut dyn FnMut(&mut dyn Routine)) {
        self.with_bound(participant, &mut |_, bound| work(bound));
    }

    fn sequence(&mut self, participant: usize, meeting: &Meeting<'_>, begin: bool) {
        meeting.go(Role::Fixture, participant);
        self.with_bound(participant, &mut |_, bound| {
            if begin {
                bound.begin(meeting.dataset)
            } else {
                bound.end(meeting.dataset)
            }
        });
    }

    fn meet(&mut self, participants: &[usize], meeting: &Meeting<'_>) -> Vec<Sighting> {
        let mut seen = Vec::with_capacity(participants.len());
        self.gather(participants, meeting, &mut seen, 0, &|_| None);
        seen
    }
}
