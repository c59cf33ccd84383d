//! An implementation or an oracle, with the types of its input and state erased.

use super::source::typed;
use crate::fixture::{Access, Declaration, SetupPolicy};
use crate::model::{ImplementationPlan, SourceLocation};
use crate::runner::payload::{Binding, Bound, Families, IntoRuntime, RuntimeFactory, Style};
use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;
use std::rc::Rc;

type Predicate = Rc<dyn Fn(&dyn Any) -> bool>;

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

pub(super) type Bind<F> = Rc<dyn for<'i> Fn(Binding<'i>) -> Box<dyn Bound<F> + 'i>>;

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
            plan: ImplementationPlan {
                name: name.into(),
                ..ImplementationPlan::default()
            },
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
        Self {
            info,
            bind: Rc::new(bind),
        }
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
    pub fn when<S: 'static>(
        &mut self,
        _scale: PhantomData<S>,
        when: impl Fn(&S) -> bool + 'static,
    ) {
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
