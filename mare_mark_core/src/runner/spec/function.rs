//! Describes one function of a case, which is either an implementation or an oracle.

use super::source::TypeInfo;
use crate::fixture::{Access, Declaration, SetupPolicy};
use crate::model::{ImplementationPlan, SourceLocation};
use crate::runner::payload::{
    AsyncRuntime, Binding, CallStyle, CheckableRoutine, ResultFamily, RuntimeFactory, downcast,
};
use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;

type ScalePredicate = Rc<dyn Fn(&dyn Any) -> bool>;

/// Everything about a function except the code that calls it.
#[derive(Clone)]
pub(crate) struct FunctionInfo {
    /// The part that is written to the record, such as the name and the version.
    pub plan: ImplementationPlan,
    pub location: SourceLocation,
    pub access: Access,
    pub style: CallStyle,
    pub fixture: Option<Declaration>,
    pub input_type: TypeInfo,
    /// The `when` option, which says whether the function supports a scale.
    pub when: Option<ScalePredicate>,
    /// The reason why its results are not checked, if they are not.
    pub unchecked_reason: Option<&'static str>,
    /// The hook to call just before the clock starts and just before it stops.
    pub synchronize: Option<Rc<dyn Fn()>>,
    /// Whether the function or its fixture is async, or it names a runtime.
    pub needs_runtime: bool,
    /// The `runtime` option.
    pub runtime: Option<RuntimeFactory>,
    /// The mistakes that were found while it was described. Compiling the plan reports them.
    pub problems: Vec<String>,
    /// If it stands for a candidate, the data that its [`Binding`] receives.
    pub candidate: Option<Rc<dyn Any>>,
}

impl FunctionInfo {
    pub fn setup_policy(&self) -> SetupPolicy {
        SetupPolicy::new(self.access, self.fixture.as_ref())
    }

    pub fn supports(&self, scale: &dyn Any) -> bool {
        self.when.as_ref().is_none_or(|when| when(scale))
    }
}

/// Binds a function to a pool, and returns the routine that calls it there.
pub(super) type BindFn<F> = Rc<dyn for<'i> Fn(Binding<'i>) -> Box<dyn CheckableRoutine<F> + 'i>>;

/// A function whose results are of the family `F`. The types of its input and state are erased.
pub struct FunctionSpec<F: ResultFamily + ?Sized> {
    pub(crate) info: FunctionInfo,
    pub(super) bind: BindFn<F>,
}

impl<F: ResultFamily + ?Sized> FunctionSpec<F> {
    /// Describes a function for inputs of the type `I`. `access` says how it takes the input, or
    /// the state that is made from the input.
    pub fn new<I: 'static>(
        name: impl Into<String>,
        location: SourceLocation,
        _input_type: PhantomData<I>,
        access: Access,
        bind: impl for<'i> Fn(Binding<'i>) -> Box<dyn CheckableRoutine<F> + 'i> + 'static,
    ) -> Self {
        let info = FunctionInfo {
            plan: ImplementationPlan {
                name: name.into(),
                ..ImplementationPlan::default()
            },
            location,
            access,
            style: CallStyle::Direct,
            fixture: None,
            input_type: TypeInfo::of::<I>(),
            when: None,
            unchecked_reason: None,
            synchronize: None,
            needs_runtime: false,
            runtime: None,
            problems: Vec::new(),
            candidate: None,
        };
        Self {
            info,
            bind: Rc::new(bind),
        }
    }

    /// Sets the version under which the function is recorded.
    pub fn version(&mut self, version: impl ToString) {
        self.info.plan.version = Some(version.to_string());
    }

    /// Runs the function only under `--ignored` or `--include-ignored`.
    pub fn ignore(&mut self) {
        self.info.plan.ignored = true;
    }

    /// Sets whether its calls are also timed one by one.
    pub fn latency(&mut self, enabled: bool) {
        self.info.plan.latency = enabled;
    }

    /// Leaves its results unchecked. The report shows `reason`.
    pub fn unchecked(&mut self, reason: &'static str) {
        self.info.unchecked_reason = Some(reason);
    }

    /// Supports only the scales for which `when` is true.
    pub fn when<S: 'static>(
        &mut self,
        _scale_type: PhantomData<S>,
        when: impl Fn(&S) -> bool + 'static,
    ) {
        self.info.when = Some(Rc::new(move |scale| when(downcast(scale))));
    }

    /// Calls `hook` just before the clock starts and just before it stops.
    pub fn synchronize(&mut self, hook: impl Fn() + 'static) {
        self.info.synchronize = Some(Rc::new(hook));
    }

    /// Marks the function as an `async fn`.
    pub fn asynchronous(&mut self) {
        self.info.needs_runtime = true;
        self.info.style = CallStyle::Async;
    }

    /// Marks the function as one that runs and times its own loop.
    pub fn manual(&mut self) {
        self.info.style = CallStyle::Manual;
    }

    /// Runs the function on the runtime that `factory` returns.
    pub fn runtime(&mut self, factory: impl Fn() -> Box<dyn AsyncRuntime> + 'static) {
        self.info.needs_runtime = true;
        self.info.runtime = Some(Rc::new(factory));
    }
}

impl<F: ResultFamily> FunctionSpec<F> {
    /// Makes the one function of a tuned case from the builder. There, the data of each candidate
    /// is a whole `FunctionSpec`, and this function forwards to it.
    pub(super) fn forwarding_to_candidate<I: 'static>(location: SourceLocation) -> Self {
        Self::new(
            "candidates",
            location,
            PhantomData::<I>,
            Access::Shared,
            |binding| (binding.candidate_data::<Self>().bind)(binding),
        )
    }
}
