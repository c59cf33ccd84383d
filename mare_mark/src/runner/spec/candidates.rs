//! The candidates of a tuned case, which become its implementations only when they are needed.
//!
//! A supervisor enters them all, to make the plan. A worker enters the few of its round.

use super::{CaseSpec, Member, MemberInfo};
use crate::model::SourceLocation;
use crate::runner::payload::{Binding, Families};
use crate::tune::{IntoCandidateSpace, SearchSpace, TuneError};
use std::any::Any;
use std::borrow::Borrow;
use std::cell::LazyCell;
use std::marker::PhantomData;
use std::rc::Rc;

type Checked = Result<Rc<SearchSpace>, TuneError>;
/// The implementation for the candidate at an index, given the function that they all call.
type Enter = Box<dyn Fn(usize, &MemberInfo) -> Option<MemberInfo>>;

pub(crate) struct Candidates {
    field: LazyCell<Checked, Box<dyn FnOnce() -> Checked>>,
    enter: Enter,
}

/// One of a space's candidates.
struct Entrant<C>(Rc<[C]>, usize);

/// A candidate, as the type that its function takes a reference to.
trait Seen<P: ?Sized> {
    fn seen(&self) -> &P;
}

impl<C: Borrow<P>, P: ?Sized> Seen<P> for Entrant<C> {
    fn seen(&self) -> &P {
        self.0[self.1].borrow()
    }
}

impl<'i> Binding<'i> {
    fn entry<T: 'static>(&self) -> &'i T {
        self.candidate
            .and_then(<dyn Any>::downcast_ref)
            .expect("only an entered candidate is bound")
    }

    /// The candidate to call the function with.
    pub fn candidate<P: ?Sized + 'static>(&self) -> &'i P {
        self.entry::<Box<dyn Seen<P>>>().seen()
    }
}

impl<F: Families + 'static> Member<F> {
    /// Stands for candidates that each bring a member of their own.
    pub(super) fn delegate<I: 'static>(location: SourceLocation) -> Self {
        Self::new(
            "candidates",
            location,
            PhantomData::<I>,
            crate::fixture::Access::Shared,
            |binding| (binding.entry::<Self>().bind)(binding),
        )
    }
}

impl CaseSpec {
    /// Tunes the case's one function, which takes `&P` first, over `space`.
    pub fn candidates<P: ?Sized + 'static, S: Clone + 'static, Space>(
        &mut self,
        _scale: PhantomData<S>,
        space: Space,
    ) where
        Space: IntoCandidateSpace<S, Candidate: Borrow<P> + 'static>,
    {
        self.tune(space, |_, all, at, function| {
            let candidate: Box<dyn Seen<P>> = Box::new(Entrant(Rc::clone(all), at));
            MemberInfo {
                candidate: Some(Rc::new(candidate)),
                ..function.clone()
            }
        });
    }

    /// `make` is given a candidate's id, all the candidates, its index, and the case's one implementation.
    pub(super) fn tune<S: Clone + 'static, C: 'static>(
        &mut self,
        space: impl IntoCandidateSpace<S, Candidate = C>,
        make: impl Fn(&str, &Rc<[C]>, usize, &MemberInfo) -> MemberInfo + 'static,
    ) {
        let scales = self.all_scales();
        let values = scales
            .iter()
            .filter_map(|scale| scale.value.downcast_ref::<S>().cloned())
            .collect();
        let labels = scales.into_iter().map(|scale| scale.text).collect();
        let (all, id, field) = space.into_candidate_space().into_parts(values, labels);
        let enter = move |at: usize, function: &MemberInfo| {
            let id = id(all.get(at)?);
            let mut member = make(&id, &all, at, function);
            member.plan.name = id;
            Some(member)
        };
        let field: Box<dyn FnOnce() -> Checked> = Box::new(move || field().map(Rc::new));
        self.candidates = Some(Rc::new(Candidates {
            field: LazyCell::new(field),
            enter: Box::new(enter),
        }));
    }

    /// The checked space of a tuned case.
    pub(crate) fn field(&self) -> Option<&Checked> {
        self.candidates
            .as_ref()
            .map(|candidates| &*candidates.field)
    }

    /// The case with the candidates at `indices` as its implementations. With none, it is as it was.
    pub(crate) fn with_entered(&self, indices: &mut dyn Iterator<Item = usize>) -> Self {
        let mut case = self.clone();
        if let Some((candidates, function)) =
            self.candidates.as_ref().zip(self.implementations.first())
        {
            let entered: Vec<_> = indices
                .filter_map(|at| (candidates.enter)(at, function))
                .collect();
            if !entered.is_empty() {
                (case.implementations, case.named) = (entered, true);
            }
        }
        case
    }

    /// Which of the panel's functions the member at `index` calls.
    pub(crate) fn function_of(&self, index: usize) -> usize {
        if self.candidates.is_some() {
            (index + 1).saturating_sub(self.implementations.len())
        } else {
            index
        }
    }

    /// Why its candidates cannot be searched.
    pub(super) fn tuning_fault(&self) -> Option<String> {
        let fault = match self.field()? {
            Err(error) => return Some(error.to_string()),
            _ if self.implementations.len() > 1 => {
                "a case with `candidates` has one function, for one type; make the others candidates, or an oracle"
            }
            Ok(field) if field.reserves_datasets() && self.source.generator.is_none() => {
                "it has no generator, and so no datasets to hold out"
            }
            Ok(_) => return None,
        };
        Some(fault.to_owned())
    }
}

/// The space of each tuned case, by its id. Spaces hold the user's code, so only their own process has them.
#[derive(Clone, Default)]
pub(crate) struct SearchSpaces(pub Vec<(String, Rc<SearchSpace>)>);

impl SearchSpaces {
    pub fn of(&self, case: &str) -> Option<Rc<SearchSpace>> {
        self.0
            .iter()
            .find(|(id, _)| id == case)
            .map(|(_, field)| Rc::clone(field))
    }
}

impl std::fmt::Debug for SearchSpaces {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list()
            .entries(self.0.iter().map(|(id, _)| id))
            .finish()
    }
}

impl PartialEq for SearchSpaces {
    fn eq(&self, other: &Self) -> bool {
        self.0
            .iter()
            .map(|(id, field)| (id, &field.ids))
            .eq(other.0.iter().map(|(id, field)| (id, &field.ids)))
    }
}
