//! The types by which one annotated function finds another's.
//!
//! A key is a type alias, and not a type with associated types, because only an alias may mention a private type on
//! behalf of a public function.

use crate::generator::Context;
use crate::runner::payload::{Families, Nothing};
use crate::runner::spec::{Scales, Source};
use std::any::Any;
use std::marker::PhantomData;
use std::ops::Deref;

/// The scale type of a generator's parameter.
#[diagnostic::on_unimplemented(
    message = "a generator takes `&mut Context` or `&mut Context<Scale>`, not `&mut {Self}`"
)]
pub trait ContextOf {
    /// The `S` of `Context<S>`.
    type Scale;
}

impl<S> ContextOf for Context<S> {
    type Scale = S;
}

/// A generator, ready to be a case's source.
pub struct Described {
    /// Its inputs.
    pub source: Source,
    /// Whether it needs a runtime.
    pub is_async: bool,
    /// Whether it plainly asks for its scale.
    pub reads_scale: bool,
}

/// Implemented for the tag that `#[generator]` makes.
pub trait Describe {
    /// The generator.
    fn describe() -> Described;
}

/// What the name of a generator means as a type.
pub struct Generated<Tag, S, I>(PhantomData<(Tag, S, I)>);

/// What the name of any other function means there, so that one error can say so and the rest still compiles.
pub enum NotAGenerator {}

/// What may stand after `input =`.
pub trait GeneratorKey {
    /// [`Given`], or `Guessed` for a function that is no generator.
    type Input;
    /// What describes it.
    type Tag: Describe;
}

impl<Tag: Describe, S, I> GeneratorKey for Generated<Tag, S, I> {
    type Input = Given<S, I>;
    type Tag = Tag;
}

impl GeneratorKey for NotAGenerator {
    type Input = Guessed;
    type Tag = Self;
}

/// What the name of a generator means when its attribute has an error, which is enough.
pub enum Misdeclared {}

impl GeneratorKey for Misdeclared {
    type Input = Guessed;
    type Tag = NotAGenerator;
}

#[diagnostic::do_not_recommend]
impl IsGenerator for Misdeclared {}

impl Describe for NotAGenerator {
    fn describe() -> Described {
        unreachable!("a case with such an input does not compile")
    }
}

#[diagnostic::on_unimplemented(
    message = "this function is not a generator",
    label = "put `#[mare_mark::generator(id = \"…\", version = 1)]` on it"
)]
pub trait IsGenerator {}

#[diagnostic::do_not_recommend]
impl<Tag, S, I> IsGenerator for Generated<Tag, S, I> {}

/// Compiles only for a generator.
pub fn is_generator<G: IsGenerator>() {}

#[diagnostic::on_unimplemented(
    message = "the generators of one case must have the same scale and input types",
    label = "this one differs from the first; give it a case of its own"
)]
pub trait SameInput<First> {}

#[diagnostic::do_not_recommend]
impl<T> SameInput<T> for T {}

/// The generator `G`, which must make the inputs of the case `K`.
pub fn described<K: CaseKey, G: GeneratorKey<Input: SameInput<K::Input>>>() -> Described {
    G::Tag::describe()
}

/// A case whose first function names its scale and input types.
pub struct Given<S, I>(PhantomData<(S, I)>);

/// A case with no generator whose first function takes only a fixture's state. Each function's own signature, or its
/// fixture's, then says what the scale is, and the plan checks that they agree.
pub enum Inferred {}

/// A case whose generator has an error. It takes each function's word for the input, and the usual type for the scale.
pub enum Guessed {}

impl<S, I> Given<S, I> {
    /// What the case's scales are added to.
    pub fn listing(scales: &mut Scales<S>) -> &mut Scales<S> {
        scales
    }
}

impl Inferred {
    /// What the case's scales are added to.
    pub fn listing<S>(scales: &mut Scales<S>) -> &mut Scales<S> {
        scales
    }
}

impl Guessed {
    /// What the case's scales are added to.
    pub fn listing<S>(_: &mut Scales<S>) -> AnyScales {
        AnyScales
    }
}

/// Takes scales of any type, for a case that does not compile and whose scales' type is only a guess.
pub struct AnyScales;

impl AnyScales {
    /// Is never called.
    pub fn push<T>(self, _: T) {}

    /// Is never called.
    pub fn extend<T>(self, _: T) {}
}

/// A parameter of the type `&A`.
pub struct ByRef<A: ?Sized>(pub PhantomData<A>);
/// A parameter of the type `A`.
pub struct ByValue<A>(pub PhantomData<A>);
/// No parameter.
pub struct NoInput;

/// A case's scale and input types, for a function whose parameter is `Hint`.
pub trait Resolve<Hint> {
    type Scale;
    type Input;
}

impl<S, I, Hint> Resolve<Hint> for Given<S, I> {
    type Scale = S;
    type Input = I;
}

impl<A: ToOwned + ?Sized> Resolve<ByRef<A>> for Inferred {
    type Scale = A::Owned;
    type Input = A::Owned;
}

impl<A> Resolve<ByValue<A>> for Inferred {
    type Scale = A;
    type Input = A;
}

impl Resolve<NoInput> for Inferred {
    type Scale = ();
    type Input = ();
}

impl<Hint> Resolve<Hint> for Guessed
where
    Inferred: Resolve<Hint>,
{
    type Scale = usize;
    type Input = <Inferred as Resolve<Hint>>::Input;
}

type Types<In, Hint> = (
    PhantomData<<In as Resolve<Hint>>::Scale>,
    PhantomData<<In as Resolve<Hint>>::Input>,
);

/// The scale and input types of the case `K`.
pub fn types<K: CaseKey<Input: Resolve<Hint>>, Hint>(_: Hint) -> Types<K::Input, Hint> {
    (PhantomData, PhantomData)
}

/// A case with an `id`.
pub enum Named {}
/// A case with none.
pub enum Unnamed {}

/// What a function's mangled name means as a type: the case that it belongs to.
pub struct Key<Tag, Input, Family, Calling, Naming>(
    PhantomData<(Tag, Input, Family, Calling, Naming)>,
);

/// The parts of a [`Key`].
pub trait CaseKey {
    /// A type that no other case has.
    type Tag: 'static;
    /// [`Given`] or [`Inferred`].
    type Input;
    /// The family of its results.
    type Family: Families;
    /// `Solo` or `Threaded`.
    type Calling;
    /// [`Named`] or [`Unnamed`].
    type Naming;
}

impl<Tag: 'static, Input, Family: Families, Calling, Naming> CaseKey
    for Key<Tag, Input, Family, Calling, Naming>
{
    type Tag = Tag;
    type Input = Input;
    type Family = Family;
    type Calling = Calling;
    type Naming = Naming;
}

#[diagnostic::on_unimplemented(
    message = "a case needs an `id` once another function joins it",
    label = "add `id = \"…\"` to this function's `#[case]`"
)]
pub trait Joinable {}

#[diagnostic::do_not_recommend]
impl Joinable for Named {}

/// Compiles only for a case that has an id.
pub fn joinable<K: CaseKey<Naming: Joinable>>() {}

/// A result that can be looked at as the case's result type `R`. `How` only keeps the ways apart.
#[diagnostic::on_unimplemented(
    message = "this function's result is `{Self}`, and its case's is `{R}`",
    label = "convert it off the clock with `map = |result| …`, or mark the function `unchecked`"
)]
pub trait ResultOf<R: ?Sized, How> {
    /// The result; `None` in a case that has none.
    fn as_result(&self) -> Option<&R>;
}

macro_rules! results {
    ($($how:literal: [$($generics:tt)*] $from:ty => $to:ty, |$this:ident| $view:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ResultOf<$to, [(); $how]> for $from {
            fn as_result(&self) -> Option<&$to> {
                let $this = self;
                $view
            }
        }
    )*};
}

results! {
    0: [R: ?Sized] R => R, |this| Some(this);
    1: [T: Deref<Target = R>, R: ?Sized] T => R, |this| Some(&**this);
    2: [T, const N: usize] [T; N] => [T], |this| Some(this);
    3: [T: Any] T => dyn Any, |this| Some(this);
    4: [T: ?Sized] T => Nothing, |_this| None;
    5: [T, const N: usize] Box<[T; N]> => [T], |this| Some(&**this);
    6: [T: Deref<Target = Vec<E>>, E] T => [E], |this| Some(&***this);
}

/// Stands in for the marker of a fixture that has no `reset`.
pub struct NoReset;

impl NoReset {
    /// Is never called.
    pub fn reset<S: ?Sized, I: ?Sized>(self, _: &mut S, _: &I) {}
}
