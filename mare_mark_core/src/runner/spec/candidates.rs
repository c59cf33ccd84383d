//! The candidates of a tuned case, which are turned into implementations only when they are needed.
//!
//! The supervisor turns all of them into implementations, to make the plan. A worker does so only
//! for the few that take part in its round.

use super::function::FunctionInfo;
use super::scale::Scale;
use crate::runner::payload::BorrowCandidate;
use crate::tune::{IntoCandidateSpace, SearchSpace, TuneError};
use std::borrow::Borrow;
use std::cell::LazyCell;
use std::rc::Rc;

/// A search space that passed its checks, or the reason why it did not.
pub(crate) type CheckedSpace = Result<Rc<SearchSpace>, TuneError>;
/// See [`Candidates::implementation`].
type MakeImplementationFn = Box<dyn Fn(usize, &FunctionInfo) -> Option<FunctionInfo>>;

/// The candidates of one case, with their type erased.
pub(crate) struct Candidates {
    /// It is built on first use, because a worker never needs it.
    search_space: LazyCell<CheckedSpace, Box<dyn FnOnce() -> CheckedSpace>>,
    make_implementation: MakeImplementationFn,
}

impl Candidates {
    /// Takes the candidates of `space`, for a case with these `scales`.
    ///
    /// `make` describes the implementation for one candidate. It receives the candidate's id, the
    /// list of all candidates, the candidate's index in that list, and the case's one function.
    pub(super) fn new<S: Clone + 'static, C: 'static>(
        space: impl IntoCandidateSpace<S, Candidate = C>,
        scales: Vec<Scale>,
        make: impl Fn(&str, &Rc<[C]>, usize, &FunctionInfo) -> FunctionInfo + 'static,
    ) -> Self {
        let values = scales
            .iter()
            .filter_map(|scale| scale.value.downcast_ref::<S>().cloned())
            .collect();
        let labels = scales.into_iter().map(|scale| scale.text).collect();
        let (all, id_of, build_space) = space.into_candidate_space().into_parts(values, labels);
        let make_implementation = move |index: usize, function: &FunctionInfo| {
            let id = id_of(all.get(index)?);
            let mut implementation = make(&id, &all, index, function);
            implementation.plan.name = id;
            Some(implementation)
        };
        Self {
            search_space: LazyCell::new(Box::new(move || build_space().map(Rc::new))),
            make_implementation: Box::new(make_implementation),
        }
    }

    pub(super) fn search_space(&self) -> &CheckedSpace {
        &self.search_space
    }

    /// Describes the implementation that calls `function` with the candidate at `index`. Returns
    /// `None` if there is no such candidate.
    pub(super) fn implementation(
        &self,
        index: usize,
        function: &FunctionInfo,
    ) -> Option<FunctionInfo> {
        (self.make_implementation)(index, function)
    }
}

/// One candidate in a shared list of them.
pub(super) struct CandidateRef<C> {
    pub all: Rc<[C]>,
    pub index: usize,
}

impl<C: Borrow<P>, P: ?Sized> BorrowCandidate<P> for CandidateRef<C> {
    fn borrow_candidate(&self) -> &P {
        self.all[self.index].borrow()
    }
}
