//! The public builder of one case, whose types the compiler checks.

use super::candidates::Candidates;
use super::case_spec::CaseSpec;
use super::function::FunctionSpec;
use super::implementation::Implementation;
use super::scale::{IntoScale, Itself, Labeled, Scales, labeled};
use super::source::{InputSource, shrink_common_type};
use crate::generator::{Context, Generator, canonical_fingerprint};
use crate::model::SourceLocation;
use crate::runner::payload::{OwnedResult, Render, ResultOps};
use crate::tune::IntoCandidateSpace;
use serde::Serialize;
use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;
use std::rc::Rc;

/// An option that is applied once the case's types have been erased.
type Setting = Box<dyn FnOnce(&mut CaseSpec)>;

/// One question to measure. It has inputs of type `I` at scales of type `S`, and implementations
/// that each return a result of type `R`.
///
/// The first implementation is the one that the others are compared against. See
/// [`BenchSpec`](super::BenchSpec) for an example.
pub struct Case<S, I, R: 'static> {
    id: String,
    location: SourceLocation,
    source: InputSource,
    scales: Scales<S>,
    implementations: Vec<FunctionSpec<OwnedResult<R>>>,
    oracles: Vec<FunctionSpec<OwnedResult<R>>>,
    result_ops: ResultOps<OwnedResult<R>>,
    settings: Vec<Setting>,
    input: PhantomData<I>,
}

impl<S, I, R> Debug for Case<S, I, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Case").field(&self.id).finish()
    }
}

impl<S: Clone + Debug + 'static, R: PartialEq + Debug + 'static> Case<S, S, R> {
    /// Makes a case with no generator, whose input is the scale itself.
    #[track_caller]
    pub fn of_scales(id: impl Into<String>) -> Self {
        let mut case = Self::new(
            id,
            Generator::opaque("", "", |cx: &mut Context<S>| cx.scale()),
        );
        case.source.generator = None;
        case
    }
}

impl<S: Clone + 'static, I: 'static, R: 'static> Case<S, I, R> {
    /// Makes a case whose inputs come from `generator`.
    ///
    /// After a failure, an input that is a string, an integer, or a vector of strings or numbers is
    /// shrunk automatically. For other inputs, see [`Generator::shrink`].
    #[track_caller]
    pub fn new(id: impl Into<String>, generator: Generator<S, I>) -> Self
    where
        I: Debug,
        R: PartialEq + Debug,
    {
        let mut source = InputSource::from_generator(generator, render_debug());
        source
            .shrink
            .get_or_insert_with(|| Rc::new(shrink_common_type));
        Self {
            id: id.into(),
            location: SourceLocation::caller(),
            source,
            scales: Scales::new(PhantomData, |_| None),
            implementations: Vec::new(),
            oracles: Vec::new(),
            result_ops: ResultOps::<OwnedResult<R>>::new(
                |a, b| Some(a == b),
                |_| None,
                render_debug(),
            ),
            settings: Vec::new(),
            input: PhantomData,
        }
    }

    fn with_setting(mut self, setting: impl FnOnce(&mut CaseSpec) + 'static) -> Self {
        self.settings.push(Box::new(setting));
        self
    }

    /// Adds scales. Each is named by its `Display` text, unless it is [`labeled`].
    #[must_use]
    pub fn scales<How>(mut self, scales: impl IntoIterator<Item: IntoScale<S, How>>) -> Self
    where
        S: Display,
    {
        self.scales.name_of = |scale| Some(scale.to_string());
        self.scales.extend(scales);
        self
    }

    /// Adds one scale with the name `label`. Its type does not need to implement `Display`.
    #[must_use]
    pub fn scale(mut self, label: impl Into<String>, scale: S) -> Self {
        self.scales.push::<Labeled<Itself>>(labeled(label, scale));
        self
    }

    /// Adds an implementation.
    #[must_use]
    pub fn implementation(mut self, implementation: Implementation<I, R>) -> Self {
        self.implementations.push(implementation.function);
        self
    }

    /// Adds an implementation that is `unsupported` at the scales where `when` is false.
    #[must_use]
    pub fn implementation_when(
        self,
        mut implementation: Implementation<I, R>,
        when: impl Fn(&S) -> bool + 'static,
    ) -> Self {
        implementation.function.when(PhantomData, when);
        self.implementation(implementation)
    }

    /// Makes the case a search among candidates, instead of a comparison of implementations.
    ///
    /// `implement` receives a candidate's id and the candidate, and returns the implementation for
    /// it. That implementation is always named after the id. See [`tune`](crate::tune).
    ///
    /// ```
    /// use mare_mark::{BenchSpec, Case, EnvironmentSnapshot, Implementation, RunProtocol};
    /// use mare_mark::{analysis::analyze, event::MemorySink, validate_protocol};
    ///
    /// let case = Case::<u64, _, _>::of_scales("sum")
    ///     .scales([1_000])
    ///     .oracle(Implementation::new("formula", |n: &u64| n * (n - 1) / 2))
    ///     .candidates([1, 2], |id, &step| {
    ///         Implementation::new(id, move |n: &u64| (0..*n).step_by(step).sum::<u64>())
    ///     });
    /// let plan = BenchSpec::new("example").case(case).compile()?;
    /// let protocol = validate_protocol(RunProtocol::default())?;
    /// let mut sink = MemorySink::default();
    /// mare_mark::run(&plan, &protocol, 42, &EnvironmentSnapshot::default(), &mut sink)?;
    ///
    /// // A step of 2 is faster, but gives the wrong sum.
    /// let results = analyze(sink.events());
    /// let tuning = results[0].cases[0].tuning.as_ref();
    /// assert_eq!(tuning.and_then(|tuning| tuning.choice(1_000)), Some("1"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    #[track_caller]
    pub fn candidates<C: 'static>(
        mut self,
        space: impl IntoCandidateSpace<S, Candidate = C>,
        implement: impl Fn(&str, &C) -> Implementation<I, R> + 'static,
    ) -> Self {
        self.implementations
            .push(FunctionSpec::forwarding_to_candidate::<I>(
                SourceLocation::caller(),
            ));
        let space = space.into_candidate_space();
        self.with_setting(move |case| {
            let candidates = Candidates::new(space, case.all_scales(), move |id, all, index, _| {
                let function = implement(id, &all[index]).function;
                let mut info = function.info.clone();
                info.candidate = Some(Rc::new(function));
                info
            });
            case.candidates = Some(Rc::new(candidates));
        })
    }

    /// Sets the oracle, whose results are taken to be right. It is never timed. Without an oracle,
    /// the majority of the implementations decides which result is right.
    #[must_use]
    pub fn oracle(mut self, oracle: Implementation<I, R>) -> Self {
        self.oracles.push(oracle.function);
        self
    }

    /// Uses `compare` in place of `==`.
    #[must_use]
    pub fn compare(mut self, compare: impl Fn(&R, &R) -> bool + 'static) -> Self {
        self.result_ops.compare(compare);
        self
    }

    /// Requires `check` to be true for every input and its result.
    #[must_use]
    pub fn check(mut self, check: impl Fn(&I, &R) -> bool + 'static) -> Self {
        self.result_ops.check(PhantomData, check);
        self
    }

    /// Requires `holds` to be true for the results of every pair of implementations. It receives
    /// the result of the earlier implementation first.
    ///
    /// The implementations that break the relation with the most others are reported as wrong. The
    /// results must also still be equal. If they may differ, relax that with
    /// [`compare`](Self::compare).
    #[must_use]
    pub fn relation(
        mut self,
        name: impl Into<String>,
        holds: impl Fn(&R, &R) -> bool + 'static,
    ) -> Self {
        self.result_ops
            .relations
            .push((name.into(), Box::new(move |a, b| Some(holds(a, b)))));
        self
    }

    /// Fingerprints the results, so that a NaN equals itself, and so that a result that changed
    /// between builds is noticed.
    #[must_use]
    pub fn fingerprint_results(mut self) -> Self
    where
        R: Serialize,
    {
        self.result_ops.fingerprint = Box::new(|result| canonical_fingerprint(result).ok());
        self
    }

    /// Validates this many consecutive calls on one state.
    #[must_use]
    pub fn steps(self, steps: usize) -> Self {
        self.with_setting(move |case| case.steps(steps))
    }

    /// Fixes how many datasets a round cycles through.
    #[must_use]
    pub fn pool(self, datasets: usize) -> Self {
        self.with_setting(move |case| case.pool(datasets))
    }

    /// Measures this case with only one worker alive at a time, as in
    /// [`Schedule::Exclusive`](crate::Schedule::Exclusive). A schedule in the protocol overrides this.
    #[must_use]
    pub fn exclusive(self) -> Self {
        self.with_setting(|case| case.exclusive())
    }

    /// Sets how many bytes a call processes, so that throughput is reported.
    #[must_use]
    pub fn bytes(self, bytes: impl Fn(&I) -> usize + 'static) -> Self {
        self.with_setting(|case| case.bytes(PhantomData, move |input| bytes(input) as f64))
    }

    /// Sets how many elements a call processes, so that throughput is reported.
    #[must_use]
    pub fn elements(self, elements: impl Fn(&I) -> usize + 'static) -> Self {
        self.with_setting(|case| case.elements(PhantomData, move |input| elements(input) as f64))
    }

    /// Sets the wall-clock seconds to spend on each benchmark, unless the protocol sets them.
    #[must_use]
    pub fn budget(self, seconds: f64) -> Self {
        self.with_setting(move |case| case.budget(seconds))
    }

    /// Sets the seconds that one step of a worker process may take, unless the protocol sets them.
    #[must_use]
    pub fn timeout(self, seconds: f64) -> Self {
        self.with_setting(move |case| case.timeout(seconds))
    }

    /// Sets the smallest difference that matters, in percent. If the protocol sets a larger one,
    /// that applies instead.
    #[must_use]
    pub fn threshold(self, percent: f64) -> Self {
        self.with_setting(move |case| case.threshold(percent))
    }

    /// Erases the case's types.
    pub(super) fn into_spec(self) -> CaseSpec {
        let functions = (self.implementations, self.oracles);
        let mut case = CaseSpec::new(
            self.id,
            self.location,
            self.source,
            self.scales,
            functions,
            self.result_ops,
        );
        for setting in self.settings {
            setting(&mut case);
        }
        case
    }
}

/// Returns the [`Render`] function of a type that is known to implement `Debug`.
fn render_debug<T: Debug>() -> Render<T> {
    |value, out| Some(write!(out, "{value:?}"))
}
