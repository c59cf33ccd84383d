//! A case with its types erased: what the builder and the attributes both produce.

use super::candidates::Candidates;
use super::source::typed;
use super::{Render, Scale, Scales, Source};
use crate::fixture::{Access, Declaration, SetupPolicy};
use crate::model::{Fingerprint, ImplementationPlan, Overrides, SourceLocation};
use crate::runner::payload::{Binding, Bound, Families, IntoRuntime, Of, RuntimeFactory, Style};
use crate::runner::worker::{Bench, Seat, Table};
use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;
use std::rc::Rc;

type Predicate = Rc<dyn Fn(&dyn Any) -> bool>;
type Amount = Rc<dyn Fn(&dyn Any) -> f64>;

/// All that is known of an implementation or an oracle but how to call it.
#[derive(Clone)]
pub(crate) struct MemberInfo {
    pub plan: ImplementationPlan,
    pub location: SourceLocation,
    pub access: Access,
    pub style: Style,
    pub fixture: Option<Declaration>,
    pub input_type: (TypeId, &'static str),
    pub when: Option<Predicate>,
    /// Why it lends no result, where it does not.
    pub unchecked: Option<&'static str>,
    pub synchronize: Option<Rc<dyn Fn()>>,
    pub is_async: bool,
    pub runtime: Option<RuntimeFactory>,
    /// What was found wrong while it was described.
    pub faults: Vec<String>,
    /// What its binding gets, if it is a candidate.
    pub candidate: Option<Rc<dyn Any>>,
}

impl MemberInfo {
    pub fn policy(&self) -> SetupPolicy {
        SetupPolicy::new(self.access, self.fixture.as_ref())
    }

    pub fn supports(&self, scale: &dyn Any) -> bool {
        self.when.as_ref().is_none_or(|when| when(scale))
    }
}

type Bind<F> = Rc<dyn for<'i> Fn(Binding<'i>) -> Box<dyn Bound<F> + 'i>>;

/// An implementation or an oracle whose results are of the family `F`.
pub struct Member<F: Families + ?Sized> {
    pub(crate) info: MemberInfo,
    pub(super) bind: Bind<F>,
}

impl<F: Families + ?Sized> Member<F> {
    /// A function that takes inputs of the type `I`, or state made from them, by `access`.
    pub fn new<I: 'static>(
        name: impl Into<String>,
        location: SourceLocation,
        _input: PhantomData<I>,
        access: Access,
        bind: impl for<'i> Fn(Binding<'i>) -> Box<dyn Bound<F> + 'i> + 'static,
    ) -> Self {
        let info = MemberInfo {
            plan: ImplementationPlan { name: name.into(), ..ImplementationPlan::default() },
            location,
            access,
            style: Style::Direct,
            fixture: None,
            input_type: (TypeId::of::<I>(), type_name::<I>()),
            when: None,
            unchecked: None,
            synchronize: None,
            is_async: false,
            runtime: None,
            faults: Vec::new(),
            candidate: None,
        };
        Self { info, bind: Rc::new(bind) }
    }

    /// Sets its version.
    pub fn version(&mut self, version: impl ToString) {
        self.info.plan.version = Some(version.to_string());
    }

    /// Runs it only when asked for.
    pub fn ignore(&mut self) {
        self.info.plan.ignored = true;
    }

    /// Also times its calls one by one.
    pub fn latency(&mut self, enabled: bool) {
        self.info.plan.latency = enabled;
    }

    /// Says why it lends no result.
    pub fn unchecked(&mut self, reason: &'static str) {
        self.info.unchecked = Some(reason);
    }

    /// Supports only the scales for which `when` is true.
    pub fn when<S: 'static>(&mut self, _scale: PhantomData<S>, when: impl Fn(&S) -> bool + 'static) {
        self.info.when = Some(Rc::new(move |scale| when(typed(scale))));
    }

    /// Calls `hook` just before the clock starts and stops.
    pub fn synchronize(&mut self, hook: impl Fn() + 'static) {
        self.info.synchronize = Some(Rc::new(hook));
    }

    /// Says that it is an `async fn`.
    pub fn asynchronous(&mut self) {
        (self.info.is_async, self.info.style) = (true, Style::Async);
    }

    /// Says that it runs its own loop.
    pub fn manual(&mut self) {
        self.info.style = Style::Manual;
    }

    /// Runs it on the runtime that `runtime` gives.
    pub fn runtime<R: IntoRuntime<How>, How>(&mut self, runtime: impl Fn() -> R + 'static) {
        self.info.is_async = true;
        self.info.runtime = Some(Rc::new(move || runtime().into_runtime()));
    }
}

/// Whether two results are equal; `None` where the type cannot say.
pub(crate) type Equal<F> = Box<dyn for<'a, 'b> Fn(&Of<'a, F>, &Of<'b, F>) -> Option<bool>>;
type Digester<F> = Box<dyn for<'a> Fn(&Of<'a, F>) -> Option<Fingerprint>>;
type Renderer<F> = Box<dyn for<'a> Fn(&Of<'a, F>, &mut dyn std::fmt::Write) -> Option<std::fmt::Result>>;
type Property<F> = Box<dyn for<'a> Fn(&dyn Any, &Of<'a, F>) -> bool>;

/// What can be asked of a case's results.
pub struct Judge<F: Families + ?Sized> {
    pub(crate) equal: Equal<F>,
    /// Whether `equal` is the user's own, and so the last word.
    pub(crate) compares: bool,
    pub(crate) fingerprint: Digester<F>,
    pub(crate) render: Renderer<F>,
    pub(crate) check: Option<Property<F>>,
    pub(crate) relations: Vec<(String, Equal<F>)>,
}

impl<F: Families + ?Sized> Judge<F> {
    /// A judge that uses what the result type offers. Each function gives `None` where it offers nothing.
    pub fn new(
        equal: impl for<'a, 'b> Fn(&Of<'a, F>, &Of<'b, F>) -> Option<bool> + 'static,
        fingerprint: impl for<'a> Fn(&Of<'a, F>) -> Option<Fingerprint> + 'static,
        render: impl for<'a> Fn(&Of<'a, F>, &mut dyn std::fmt::Write) -> Option<std::fmt::Result> + 'static,
    ) -> Self {
        let (equal, fingerprint, render) = (Box::new(equal), Box::new(fingerprint), Box::new(render));
        Self { equal, compares: false, fingerprint, render, check: None, relations: Vec::new() }
    }

    /// Uses `compare` in place of `==`.
    pub fn compare(&mut self, compare: impl for<'a, 'b> Fn(&Of<'a, F>, &Of<'b, F>) -> bool + 'static) {
        self.equal = Box::new(move |a, b| Some(compare(a, b)));
        self.compares = true;
    }

    /// Requires a property of every result.
    pub fn check<I: 'static>(
        &mut self,
        _input: PhantomData<I>,
        check: impl for<'a> Fn(&I, &Of<'a, F>) -> bool + 'static,
    ) {
        self.check = Some(Box::new(move |input, result| check(typed(input), result)));
    }
}

impl<R: 'static> Judge<crate::runner::payload::Owned<R>> {
    /// The same judge for results that arrive as `dyn Any`.
    pub fn into_dynamic(self) -> Judge<crate::runner::payload::Dynamic> {
        fn cast<R: 'static>(result: &dyn Any) -> &R {
            let advice = "give the function a `map` to that type, or mark it `unchecked`";
            result.downcast_ref().unwrap_or_else(|| panic!("the case's results are `{}`; {advice}", type_name::<R>()))
        }
        let Self { equal, compares, fingerprint, render, check, .. } = self;
        let mut judge = Judge::<crate::runner::payload::Dynamic>::new(
            move |a, b| equal(cast::<R>(a), cast::<R>(b)),
            move |result| fingerprint(cast::<R>(result)),
            move |result, out| render(cast::<R>(result), out),
        );
        judge.compares = compares;
        if let Some(check) = check {
            judge.check = Some(Box::new(move |input, result| check(input, cast::<R>(result))));
        }
        judge
    }
}

/// Binds a case's functions to a pool.
pub(crate) trait Panel {
    /// Seats the members at the given indices; the oracle's comes after the implementations'.
    fn seat<'i>(&'i self, seats: Vec<(usize, Seat<'i>, Binding<'i>)>) -> Box<dyn Bench<'i> + 'i>;
}

struct TypedPanel<F: Families + ?Sized> {
    binds: Vec<Bind<F>>,
    judge: Judge<F>,
}

impl<F: Families + ?Sized> Panel for TypedPanel<F> {
    fn seat<'i>(&'i self, seats: Vec<(usize, Seat<'i>, Binding<'i>)>) -> Box<dyn Bench<'i> + 'i> {
        let mut table = Table::new(&self.judge);
        for (member, seat, binding) in seats {
            table.add(seat, (self.binds[member])(binding));
        }
        Box::new(table)
    }
}

/// One case, ready to be compiled into a plan.
#[derive(Clone)]
pub struct CaseSpec {
    pub(crate) id: String,
    /// Whether the user gave the id. Otherwise a lone implementation is left out of the benchmarks' names.
    pub(crate) named: bool,
    pub(crate) location: SourceLocation,
    pub(crate) source: Source,
    pub(crate) scales: Option<Vec<Scale>>,
    pub(crate) implementations: Vec<MemberInfo>,
    pub(crate) oracles: Vec<MemberInfo>,
    pub(crate) relations: Vec<String>,
    pub(crate) panel: Rc<dyn Panel>,
    pub(crate) bytes: Option<Amount>,
    pub(crate) elements: Option<Amount>,
    pub(crate) threads: Option<u32>,
    pub(crate) is_async: bool,
    pub(crate) faults: Vec<String>,
    pub(crate) overrides: Overrides,
    pub(crate) pool: Option<u32>,
    pub(crate) steps: u32,
    pub(crate) candidates: Option<Rc<Candidates>>,
}

impl CaseSpec {
    /// A case with every option at its default.
    pub fn new<S, F: Families + ?Sized>(
        id: impl Into<String>,
        location: SourceLocation,
        source: Source,
        scales: Scales<S>,
        (implementations, oracles): (Vec<Member<F>>, Vec<Member<F>>),
        judge: Judge<F>,
    ) -> Self {
        let infos = |members: &[Member<F>]| members.iter().map(|member| member.info.clone()).collect::<Vec<_>>();
        let unnamed = "a scale has neither `Display` nor `Debug`; derive one, or name it with `labeled`";
        Self {
            id: id.into(),
            named: true,
            location,
            source,
            scales: scales.list,
            implementations: infos(&implementations),
            oracles: infos(&oracles),
            relations: judge.relations.iter().map(|(name, _)| name.clone()).collect(),
            panel: Rc::new(TypedPanel {
                binds: implementations.into_iter().chain(oracles).map(|member| member.bind).collect(),
                judge,
            }),
            bytes: None,
            elements: None,
            threads: None,
            is_async: false,
            faults: scales.unnamed.then(|| unnamed.to_owned()).into_iter().collect(),
            overrides: Overrides::default(),
            pool: None,
            steps: 1,
            candidates: None,
        }
    }

    /// Sets how many bytes a call on an input processes.
    pub fn bytes<I: 'static>(&mut self, _input: PhantomData<I>, bytes: impl Fn(&I) -> f64 + 'static) {
        self.bytes = Some(Rc::new(move |input| bytes(typed(input))));
    }

    /// Sets how many elements a call on an input processes.
    pub fn elements<I: 'static>(&mut self, _input: PhantomData<I>, elements: impl Fn(&I) -> f64 + 'static) {
        self.elements = Some(Rc::new(move |input| elements(typed(input))));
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

    /// Fixes the pool's size.
    pub fn pool(&mut self, datasets: usize) {
        self.pool = Some(u32::try_from(datasets).unwrap_or(u32::MAX));
    }

    /// Sets how many consecutive calls on one state are validated.
    pub fn steps(&mut self, steps: usize) {
        self.steps = u32::try_from(steps).unwrap_or(u32::MAX);
    }

    /// The implementation or, after them, the oracle at `index`.
    pub(crate) fn member(&self, index: usize) -> &MemberInfo {
        self.implementations.get(index).unwrap_or_else(|| &self.oracles[index - self.implementations.len()])
    }

    /// Its scales; a case that declares none has one with no text.
    pub(crate) fn all_scales(&self) -> Vec<Scale> {
        self.scales.clone().unwrap_or_else(|| {
            // A generator that ignores its scale still has a context, whose type is `usize` unless it says otherwise.
            let value: Rc<dyn Any> =
                if self.source.scale_type.0 == TypeId::of::<usize>() { Rc::new(0usize) } else { Rc::new(()) };
            vec![Scale { text: String::new(), value }]
        })
    }
}

/// Writes the `Debug` text of a type that is known to have one.
pub(super) fn render_debug<T: std::fmt::Debug>() -> Render<T> {
    |value, out| Some(write!(out, "{value:?}"))
}
