//! How a case's results are compared, fingerprinted, shown and checked.

use super::source::typed;
use crate::model::Fingerprint;
use crate::runner::payload::{Dynamic, Families, Of, Owned};
use std::any::{Any, type_name};
use std::marker::PhantomData;

/// Whether two results are equal; `None` where the type cannot say.
pub(crate) type Equal<F> = Box<dyn for<'a, 'b> Fn(&Of<'a, F>, &Of<'b, F>) -> Option<bool>>;
type Digester<F> = Box<dyn for<'a> Fn(&Of<'a, F>) -> Option<Fingerprint>>;
type Renderer<F> =
    Box<dyn for<'a> Fn(&Of<'a, F>, &mut dyn std::fmt::Write) -> Option<std::fmt::Result>>;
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
        render: impl for<'a> Fn(&Of<'a, F>, &mut dyn std::fmt::Write) -> Option<std::fmt::Result>
        + 'static,
    ) -> Self {
        let (equal, fingerprint, render) =
            (Box::new(equal), Box::new(fingerprint), Box::new(render));
        Self {
            equal,
            compares: false,
            fingerprint,
            render,
            check: None,
            relations: Vec::new(),
        }
    }

    /// Uses `compare` in place of `==`.
    pub fn compare(
        &mut self,
        compare: impl for<'a, 'b> Fn(&Of<'a, F>, &Of<'b, F>) -> bool + 'static,
    ) {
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

impl<R: 'static> Judge<Owned<R>> {
    /// The same judge for results that arrive as `dyn Any`.
    pub fn into_dynamic(self) -> Judge<Dynamic> {
        fn cast<R: 'static>(result: &dyn Any) -> &R {
            let advice = "give the function a `map` to that type, or mark it `unchecked`";
            result.downcast_ref().unwrap_or_else(|| {
                panic!("the case's results are `{}`; {advice}", type_name::<R>())
            })
        }
        let Self {
            equal,
            compares,
            fingerprint,
            render,
            check,
            ..
        } = self;
        let mut judge = Judge::<Dynamic>::new(
            move |a, b| equal(cast::<R>(a), cast::<R>(b)),
            move |result| fingerprint(cast::<R>(result)),
            move |result, out| render(cast::<R>(result), out),
        );
        judge.compares = compares;
        if let Some(check) = check {
            judge.check = Some(Box::new(move |input, result| {
                check(input, cast::<R>(result))
            }));
        }
        judge
    }
}
