//! The builder's cases.

use super::{
    CaseSpec, Implementation, IntoScale, Judge, Member, MemberInfo, Render, Scales, Source,
    shrink_known,
};
use crate::generator::{Context, Generator, canonical_fingerprint};
use crate::model::SourceLocation;
use crate::runner::payload::Owned;
use crate::tune::IntoCandidateSpace;
use serde::Serialize;
use std::any::Any;
use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;
use std::rc::Rc;

type Setting = Box<dyn FnOnce(&mut CaseSpec)>;

/// One question: inputs of type `I` at scales of type `S`, and implementations that each give a result of type `R`.
///
/// The others are compared against the first implementation. See [`BenchSpec`](super::BenchSpec) for an example.
pub struct Case<S, I, R: 'static> {
    id: String,
    location: SourceLocation,
    source: Source,
    scales: Scales<S>,
    implementations: Vec<Member<Owned<R>>>,
    oracles: Vec<Member<Owned<R>>>,
    judge: Judge<Owned<R>>,
    settings: Vec<Setting>,
    input: PhantomData<I>,
}

impl<S, I, R> Debug for Case<S, I, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Case").field(&self.id).finish()
    }
}

impl<S: Clone + Debug + 'static, R: PartialEq + Debug + 'static> Case<S, S, R> {
    /// A case with no generator, whose input is the scale itself.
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
    /// A case whose inputs come from `generator`. Strings, integers and vectors of strings or numbers shrink by
    /// themselves; for other inputs see [`Generator::shrink`].
    #[track_caller]
    pub fn new(id: impl Into<String>, generator: Generator<S, I>) -> Self
    where
        I: Debug,
        R: PartialEq + Debug,
    {
        let mut source = Source::generated(generator, render_debug());
        source
            .shrink
            .get_or_insert_with(|| Rc::new(|input: &dyn Any, k| shrink_known(input, k).flatten()));
        Self {
            id: id.into(),
            location: SourceLocation::caller(),
            source,
            scales: Scales::new(PhantomData, |_| None),
            implementations: Vec::new(),
            oracles: Vec::new(),
            judge: Judge::<Owned<R>>::new(|a, b| Some(a == b), |_| None, render_debug()),
            settings: Vec::new(),
            input: PhantomData,
        }
    }

    fn set(mut self, setting: impl FnOnce(&mut CaseSpec) + 'static) -> Self {
        self.settings.push(Box::new(setting));
        self
    }

    /// Adds scales, each named by its `Display` text unless it is [`labeled`](super::labeled).
    #[must_use]
    pub fn scales<How>(mut self, scales: impl IntoIterator<Item: IntoScale<S, How>>) -> Self
    where
        S: Display,
    {
        self.scales.text = |scale| Some(scale.to_string());
        self.scales.extend(scales);
        self
    }

    /// Adds one scale, of a type that need not have a text.
    #[must_use]
    pub fn scale(mut self, label: impl Into<String>, scale: S) -> Self {
        self.scales
            .push::<super::Labeled<super::scale::Itself>>(super::labeled(label, scale));
        self
    }

    /// Adds an implementation.
    #[must_use]
    pub fn implementation(mut self, implementation: Implementation<I, R>) -> Self {
        self.implementations.push(implementation.member);
        self
    }

    /// Adds an implementation that is `unsupported` at the scales where `when` is false.
    #[must_use]
    pub fn implementation_when(
        self,
        mut implementation: Implementation<I, R>,
        when: impl Fn(&S) -> bool + 'static,
    ) -> Self {
        implementation.member.when(PhantomData, when);
        self.implementation(implementation)
    }

    /// Makes the case a search among candidates, in place of a comparison of implementations.
    ///
    /// `implement` is given a candidate's id, which is the name that it has, and the candidate. See [`tune`](crate::tune).
    ///
    /// ```
    /// use mare_mark::{BenchSpec, Case, EnvironmentSnapshot, Implementation, RunProtocol, validate_protocol};
    /// use mare_mark::{analysis::analyze, event::MemorySink};
    ///
    /// let case = Case::<u64, _, _>::of_scales("sum")
    ///     .scales([1_000])
    ///     .oracle(Implementation::new("formula", |n: &u64| n * (n - 1) / 2))
    ///     .candidates([1, 2], |id, &step| Implementation::new(id, move |n: &u64| (0..*n).step_by(step).sum::<u64>()));
    /// let plan = BenchSpec::new("example").case(case).compile()?;
    /// let (protocol, mut sink) = (validate_protocol(RunProtocol::default())?, MemorySink::default());
    /// mare_mark::run(&plan, &protocol, 42, &EnvironmentSnapshot::default(), &mut sink)?;
    ///
    /// // A step of 2 is faster, and wrong.
    /// let results = analyze(sink.events());
    /// assert_eq!(results[0].cases[0].tuning.as_ref().and_then(|tuning| tuning.choice(1_000)), Some("1"));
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
            .push(Member::delegate::<I>(SourceLocation::caller()));
        let space = space.into_candidate_space();
        self.set(move |case| {
            case.tune(space, move |id, all, at, _| {
                let member = implement(id, &all[at]).member;
                let info = member.info.clone();
                MemberInfo {
                    candidate: Some(Rc::new(member)),
                    ..info
                }
            });
        })
    }

    /// Sets the reference, which is never timed and decides who is wrong. Without one, the majority decides.
    #[must_use]
    pub fn oracle(mut self, oracle: Implementation<I, R>) -> Self {
        self.oracles.push(oracle.member);
        self
    }

    /// Uses `compare` in place of `==`.
    #[must_use]
    pub fn compare(mut self, compare: impl Fn(&R, &R) -> bool + 'static) -> Self {
        self.judge.compare(compare);
        self
    }

    /// Requires a property of every result.
    #[must_use]
    pub fn check(mut self, check: impl Fn(&I, &R) -> bool + 'static) -> Self {
        self.judge.check(PhantomData, check);
        self
    }

    /// Also requires that `holds` for the results of every pair of implementations, the earlier one first.
    ///
    /// Those that break it with the most others are wrong. It applies on top of equality; where results may differ
    /// freely, loosen that with [`compare`](Self::compare).
    #[must_use]
    pub fn relation(
        mut self,
        name: impl Into<String>,
        holds: impl Fn(&R, &R) -> bool + 'static,
    ) -> Self {
        self.judge
            .relations
            .push((name.into(), Box::new(move |a, b| Some(holds(a, b)))));
        self
    }

    /// Fingerprints results, so that a NaN equals itself and a result that changed between builds is noticed.
    #[must_use]
    pub fn fingerprint_results(mut self) -> Self
    where
        R: Serialize,
    {
        self.judge.fingerprint = Box::new(|result| canonical_fingerprint(result).ok());
        self
    }

    /// Validates this many consecutive calls on one state.
    #[must_use]
    pub fn steps(self, steps: usize) -> Self {
        self.set(move |case| case.steps(steps))
    }

    /// Fixes how many datasets a round cycles through.
    #[must_use]
    pub fn pool(self, datasets: usize) -> Self {
        self.set(move |case| case.pool(datasets))
    }

    /// Says how many bytes a call processes, for throughput.
    #[must_use]
    pub fn bytes(self, bytes: impl Fn(&I) -> usize + 'static) -> Self {
        self.set(|case| case.bytes(PhantomData, move |input| bytes(input) as f64))
    }

    /// Says how many elements a call processes, for throughput.
    #[must_use]
    pub fn elements(self, elements: impl Fn(&I) -> usize + 'static) -> Self {
        self.set(|case| case.elements(PhantomData, move |input| elements(input) as f64))
    }

    /// Sets the wall-clock seconds per benchmark, unless the protocol does.
    #[must_use]
    pub fn budget(self, seconds: f64) -> Self {
        self.set(move |case| case.budget(seconds))
    }

    /// Sets the seconds that one step of a worker process may take, unless the protocol does.
    #[must_use]
    pub fn timeout(self, seconds: f64) -> Self {
        self.set(move |case| case.timeout(seconds))
    }

    /// Sets the smallest difference that matters, in percent, unless the protocol sets a larger one.
    #[must_use]
    pub fn threshold(self, percent: f64) -> Self {
        self.set(move |case| case.threshold(percent))
    }

    pub(super) fn erase(self) -> CaseSpec {
        let members = (self.implementations, self.oracles);
        let mut case = CaseSpec::new(
            self.id,
            self.location,
            self.source,
            self.scales,
            members,
            self.judge,
        );
        self.settings
            .into_iter()
            .for_each(|setting| setting(&mut case));
        case
    }
}

/// Writes the `Debug` text of a type that is known to have one.
fn render_debug<T: Debug>() -> Render<T> {
    |value, out| Some(write!(out, "{value:?}"))
}
