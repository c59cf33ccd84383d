//! A case with its types erased. Both the builder and the attributes produce this.

use super::binders::{Binders, TypedBinders};
use super::candidates::{CandidateRef, Candidates, CheckedSpace};
use super::function::{FunctionInfo, FunctionSpec};
use super::scale::{Scale, Scales};
use super::source::InputSource;
use crate::model::{Overrides, SourceLocation};
use crate::runner::payload::{BorrowCandidate, ResultFamily, ResultOps, downcast};
use crate::tune::IntoCandidateSpace;
use std::any::{Any, TypeId};
use std::borrow::Borrow;
use std::marker::PhantomData;
use std::rc::Rc;

/// Returns how many bytes or elements a call on an input processes.
type ThroughputFn = Rc<dyn Fn(&dyn Any) -> f64>;

/// One case, ready to be compiled into a plan.
///
/// Its *functions* are its implementations followed by its oracles, and are indexed in that order.
#[derive(Clone)]
pub struct CaseSpec {
    pub(crate) id: String,
    /// Whether the user gave the id. If not, and the case has only one implementation, the names of
    /// its benchmarks leave out the name of that implementation.
    pub(crate) has_explicit_id: bool,
    pub(crate) location: SourceLocation,
    pub(crate) source: InputSource,
    /// `None` if the case declares no scales.
    pub(crate) scales: Option<Vec<Scale>>,
    pub(crate) implementations: Vec<FunctionInfo>,
    /// A valid case has at most one.
    pub(crate) oracles: Vec<FunctionInfo>,
    /// The names of the relations that must hold between results.
    pub(crate) relations: Vec<String>,
    pub(crate) binders: Rc<dyn Binders>,
    pub(crate) bytes: Option<ThroughputFn>,
    pub(crate) elements: Option<ThroughputFn>,
    pub(crate) threads: Option<u32>,
    pub(crate) has_async_generator: bool,
    /// The mistakes that were found while the case was built. Compiling the plan reports them.
    pub(crate) problems: Vec<String>,
    pub(crate) overrides: Overrides,
    /// The number of datasets in a pool, if the user fixed it.
    pub(crate) pool: Option<u32>,
    /// Whether the user asked for the exclusive schedule.
    pub(crate) exclusive: bool,
    /// The number of consecutive calls on one state that are validated.
    pub(crate) steps: u32,
    /// The candidates of a tuned case. Until [`with_candidates`](Self::with_candidates) is called,
    /// such a case has a single implementation, which is the function that they all call.
    pub(crate) candidates: Option<Rc<Candidates>>,
}

impl CaseSpec {
    /// Makes a case with every option at its default.
    pub fn new<S, F: ResultFamily + ?Sized>(
        id: impl Into<String>,
        location: SourceLocation,
        source: InputSource,
        scales: Scales<S>,
        (implementations, oracles): (Vec<FunctionSpec<F>>, Vec<FunctionSpec<F>>),
        result_ops: ResultOps<F>,
    ) -> Self {
        let mut binders = Vec::new();
        let mut take_binders = |functions: Vec<FunctionSpec<F>>| {
            let mut infos = Vec::new();
            for function in functions {
                infos.push(function.info);
                binders.push(function.bind);
            }
            infos
        };
        let implementations = take_binders(implementations);
        let oracles = take_binders(oracles);
        let mut relations = Vec::new();
        for (name, _) in &result_ops.relations {
            relations.push(name.clone());
        }
        let mut problems = Vec::new();
        if scales.has_unnamed {
            problems.push(
                "a scale has neither `Display` nor `Debug`; derive one, or name it with `labeled`"
                    .to_owned(),
            );
        }
        Self {
            id: id.into(),
            has_explicit_id: true,
            location,
            source,
            scales: scales.list,
            implementations,
            oracles,
            relations,
            binders: Rc::new(TypedBinders {
                binders,
                result_ops,
            }),
            bytes: None,
            elements: None,
            threads: None,
            has_async_generator: false,
            problems,
            overrides: Overrides::default(),
            pool: None,
            exclusive: false,
            steps: 1,
            candidates: None,
        }
    }

    /// Sets how many bytes a call on an input processes.
    pub fn bytes<I: 'static>(
        &mut self,
        _input_type: PhantomData<I>,
        bytes: impl Fn(&I) -> f64 + 'static,
    ) {
        self.bytes = Some(Rc::new(move |input| bytes(downcast(input))));
    }

    /// Sets how many elements a call on an input processes.
    pub fn elements<I: 'static>(
        &mut self,
        _input_type: PhantomData<I>,
        elements: impl Fn(&I) -> f64 + 'static,
    ) {
        self.elements = Some(Rc::new(move |input| elements(downcast(input))));
    }

    /// Sets the budget in seconds.
    pub fn budget(&mut self, seconds: f64) {
        self.overrides.budget_secs = Some(seconds);
    }

    /// Sets the timeout in seconds.
    pub fn timeout(&mut self, seconds: f64) {
        self.overrides.timeout_secs = Some(seconds);
    }

    /// Sets the threshold in percent.
    pub fn threshold(&mut self, percent: f64) {
        self.overrides.threshold_pct = Some(percent);
    }

    /// Asks for the exclusive schedule.
    pub fn exclusive(&mut self) {
        self.exclusive = true;
    }

    /// Fixes the number of datasets in a pool.
    pub fn pool(&mut self, datasets: usize) {
        self.pool = Some(u32::try_from(datasets).unwrap_or(u32::MAX));
    }

    /// Sets how many consecutive calls on one state are validated.
    pub fn steps(&mut self, steps: usize) {
        self.steps = u32::try_from(steps).unwrap_or(u32::MAX);
    }

    /// Makes this a tuned case over `space`. Its one function takes a candidate as `&P`.
    pub fn candidates<P: ?Sized + 'static, S: Clone + 'static, Space>(
        &mut self,
        _scale_type: PhantomData<S>,
        space: Space,
    ) where
        Space: IntoCandidateSpace<S, Candidate: Borrow<P> + 'static>,
    {
        let candidates = Candidates::new(space, self.all_scales(), |_, all, index, function| {
            let all = Rc::clone(all);
            let candidate: Box<dyn BorrowCandidate<P>> = Box::new(CandidateRef { all, index });
            let mut implementation = function.clone();
            implementation.candidate = Some(Rc::new(candidate));
            implementation
        });
        self.candidates = Some(Rc::new(candidates));
    }

    /// Returns the search space of a tuned case, or the reason why it is invalid. Returns `None` if
    /// the case is not tuned.
    pub(crate) fn search_space(&self) -> Option<&CheckedSpace> {
        Some(self.candidates.as_ref()?.search_space())
    }

    /// Returns the case with the candidates at `indices` as its implementations. If there are no
    /// such candidates, the case is unchanged.
    pub(crate) fn with_candidates(mut self, indices: &mut dyn Iterator<Item = usize>) -> Self {
        if let (Some(candidates), Some(function)) = (&self.candidates, self.implementations.first())
        {
            let mut implementations = Vec::new();
            for index in indices {
                if let Some(implementation) = candidates.implementation(index, function) {
                    implementations.push(implementation);
                }
            }
            if !implementations.is_empty() {
                self.implementations = implementations;
                self.has_explicit_id = true;
            }
        }
        self
    }

    /// Returns the number of implementations and oracles.
    pub(crate) fn function_count(&self) -> usize {
        self.implementations.len() + self.oracles.len()
    }

    /// Returns the implementation or oracle at `index`.
    pub(crate) fn function(&self, index: usize) -> &FunctionInfo {
        self.implementations
            .get(index)
            .unwrap_or_else(|| &self.oracles[index - self.implementations.len()])
    }

    /// Returns the index of the binder of the function at `index`. All the candidates of a tuned
    /// case share the first binder.
    pub(crate) fn binder_index(&self, index: usize) -> usize {
        if self.candidates.is_some() {
            (index + 1).saturating_sub(self.implementations.len())
        } else {
            index
        }
    }

    /// Returns the scales. A case that declares none gets a single scale whose text is empty.
    pub(crate) fn all_scales(&self) -> Vec<Scale> {
        if let Some(scales) = &self.scales {
            return scales.clone();
        }
        // A generator that ignores its scale still takes a context, whose default scale is `usize`.
        let value: Rc<dyn Any> = if self.source.scale_type.id == TypeId::of::<usize>() {
            Rc::new(0usize)
        } else {
            Rc::new(())
        };
        vec![Scale {
            text: String::new(),
            value,
        }]
    }
}
