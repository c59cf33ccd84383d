//! The functions with which a case compares, fingerprints, prints and checks its results.

use super::erased::downcast;
use super::family::{DynamicResult, OwnedResult, ResultFamily, ResultType};
use crate::model::Fingerprint;
use std::any::{Any, type_name};
use std::fmt;
use std::marker::PhantomData;

/// Tests a pair of results. It returns `None` if their type cannot be compared.
type CompareFn<F> = Box<dyn for<'a, 'b> Fn(&ResultType<'a, F>, &ResultType<'b, F>) -> Option<bool>>;
type FingerprintFn<F> = Box<dyn for<'a> Fn(&ResultType<'a, F>) -> Option<Fingerprint>>;
type RenderFn<F> =
    Box<dyn for<'a> Fn(&ResultType<'a, F>, &mut dyn fmt::Write) -> Option<fmt::Result>>;
/// Tests a result, given the input that it came from.
type CheckFn<F> = Box<dyn for<'a> Fn(&dyn Any, &ResultType<'a, F>) -> bool>;

/// The operations on a case's results, whose types are of the family `F`.
pub struct ResultOps<F: ResultFamily + ?Sized> {
    pub(crate) equal: CompareFn<F>,
    /// Whether `equal` is the user's `compare`. If so, equal fingerprints never overrule it.
    pub(crate) has_custom_compare: bool,
    pub(crate) fingerprint: FingerprintFn<F>,
    pub(crate) render: RenderFn<F>,
    /// The case's `check`, which every result must pass.
    pub(crate) check: Option<CheckFn<F>>,
    /// The relations that must hold between the results of any two implementations, by name.
    pub(crate) relations: Vec<(String, CompareFn<F>)>,
}

impl<F: ResultFamily + ?Sized> ResultOps<F> {
    /// Makes the operations from the result type's `PartialEq`, `Serialize` and `Debug`. Each
    /// function returns `None` if the type lacks the trait.
    pub fn new(
        equal: impl for<'a, 'b> Fn(&ResultType<'a, F>, &ResultType<'b, F>) -> Option<bool> + 'static,
        fingerprint: impl for<'a> Fn(&ResultType<'a, F>) -> Option<Fingerprint> + 'static,
        render: impl for<'a> Fn(&ResultType<'a, F>, &mut dyn fmt::Write) -> Option<fmt::Result>
        + 'static,
    ) -> Self {
        Self {
            equal: Box::new(equal),
            has_custom_compare: false,
            fingerprint: Box::new(fingerprint),
            render: Box::new(render),
            check: None,
            relations: Vec::new(),
        }
    }

    /// Uses `compare` in place of `==`.
    pub fn compare(
        &mut self,
        compare: impl for<'a, 'b> Fn(&ResultType<'a, F>, &ResultType<'b, F>) -> bool + 'static,
    ) {
        self.equal = Box::new(move |a, b| Some(compare(a, b)));
        self.has_custom_compare = true;
    }

    /// Requires `check` to be true for every input and its result.
    pub fn check<I: 'static>(
        &mut self,
        _input_type: PhantomData<I>,
        check: impl for<'a> Fn(&I, &ResultType<'a, F>) -> bool + 'static,
    ) {
        self.check = Some(Box::new(move |input, result| {
            check(downcast(input), result)
        }));
    }
}

impl<R: 'static> ResultOps<OwnedResult<R>> {
    /// Converts these to operations on results that arrive as `dyn Any`. The new operations panic
    /// on a result that is not an `R`.
    pub fn into_dynamic(self) -> ResultOps<DynamicResult> {
        fn cast<R: 'static>(result: &dyn Any) -> &R {
            let advice = "give the function a `map` to that type, or mark it `unchecked`";
            result.downcast_ref().unwrap_or_else(|| {
                panic!("the case's results are `{}`; {advice}", type_name::<R>())
            })
        }
        let Self {
            equal,
            has_custom_compare,
            fingerprint,
            render,
            check,
            ..
        } = self;
        let mut dynamic = ResultOps::<DynamicResult>::new(
            move |a, b| equal(cast::<R>(a), cast::<R>(b)),
            move |result| fingerprint(cast::<R>(result)),
            move |result, out| render(cast::<R>(result), out),
        );
        dynamic.has_custom_compare = has_custom_compare;
        if let Some(check) = check {
            dynamic.check = Some(Box::new(move |input, result| {
                check(input, cast::<R>(result))
            }));
        }
        dynamic
    }
}
