//! The types through which the expansion of one annotated function learns the types of another.
//!
//! An attribute sees only its own function. So each one declares a *key* beside its function: a
//! type alias whose arguments carry the scale, input and result types. `input = generator` and
//! `against = function` expand to uses of those aliases, and the compiler checks that they fit.
//!
//! A key is an alias, and not a type with associated types, because only an alias may mention a
//! private type on behalf of a public function.

use crate::generator::Context;
use crate::runner::payload::{NoResult, ResultFamily};
use crate::runner::spec::{InputSource, Scales};
use std::any::Any;
use std::marker::PhantomData;
use std::ops::Deref;

/// Extracts the scale type from the type of a generator's parameter.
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

/// What `#[generator]` knows about its function.
pub struct GeneratorInfo {
    /// The source that calls the generator.
    pub source: InputSource,
    /// Whether the generator is an `async fn`, and so needs a runtime.
    pub is_async: bool,
    /// Whether `cx.scale` appears in the generator's body.
    pub reads_scale: bool,
}

/// A type that stands for one generator. `#[generator]` declares one for each function.
pub trait GeneratorTag {
    /// Describes the generator.
    fn info() -> GeneratorInfo;
}

/// The key of a generator with scales of type `S` and inputs of type `I`. The alias has the same
/// name as the generator's function.
pub struct GeneratorTypes<Tag, S, I>(PhantomData<(Tag, S, I)>);

/// The key that is used when `input =` names a function without `#[generator]`. It lets one error
/// say so, while the rest of the expansion still compiles.
pub enum NotAGenerator {}

/// The key of a function that is named by `input =`.
pub trait GeneratorKey {
    /// [`KnownTypes`], or `GuessedTypes` if the function is not a valid generator.
    type Input;
    /// The type that describes the generator.
    type Tag: GeneratorTag;
}

impl<Tag: GeneratorTag, S, I> GeneratorKey for GeneratorTypes<Tag, S, I> {
    type Input = KnownTypes<S, I>;
    type Tag = Tag;
}

impl GeneratorKey for NotAGenerator {
    type Input = GuessedTypes;
    type Tag = Self;
}

/// The key of a generator whose own attribute has an error. It causes no further errors.
pub enum InvalidGenerator {}

impl GeneratorKey for InvalidGenerator {
    type Input = GuessedTypes;
    type Tag = NotAGenerator;
}

#[diagnostic::do_not_recommend]
impl IsGenerator for InvalidGenerator {}

impl GeneratorTag for NotAGenerator {
    fn info() -> GeneratorInfo {
        unreachable!("a case with such an input does not compile")
    }
}

/// The key of a function that has `#[generator]`.
#[diagnostic::on_unimplemented(
    message = "this function is not a generator",
    label = "put `#[mare_mark::generator(id = \"…\", version = 1)]` on it"
)]
pub trait IsGenerator {}

#[diagnostic::do_not_recommend]
impl<Tag, S, I> IsGenerator for GeneratorTypes<Tag, S, I> {}

/// A call of this compiles only if `G` is the key of a generator.
pub fn is_generator<G: IsGenerator>() {}

/// Says that a generator has the same scale and input types as the first generator of its case.
#[diagnostic::on_unimplemented(
    message = "the generators of one case must have the same scale and input types",
    label = "this one differs from the first; give it a case of its own"
)]
pub trait SameInput<First> {}

#[diagnostic::do_not_recommend]
impl<T> SameInput<T> for T {}

/// Describes the generator `G`. This compiles only if `G` makes the inputs of the case `K`.
pub fn generator_info<K: CaseKey, G: GeneratorKey<Input: SameInput<K::Input>>>() -> GeneratorInfo {
    G::Tag::info()
}

/// The scale type `S` and the input type `I` of a case whose first function or generator names
/// them.
pub struct KnownTypes<S, I>(PhantomData<(S, I)>);

/// The types of a case that has no generator, and whose first function takes only a fixture's
/// state.
///
/// Each function then takes the scale type from its own signature or its fixture's. Compiling the
/// plan checks that they all agree.
pub enum InferredTypes {}

/// The types of a case whose generator has an error. To avoid further errors, the input type is
/// whatever each function takes, and the scale type is `usize`.
pub enum GuessedTypes {}

impl<S, I> KnownTypes<S, I> {
    /// Returns the list to which the expansion adds the case's scales.
    pub fn scale_list(scales: &mut Scales<S>) -> &mut Scales<S> {
        scales
    }
}

impl InferredTypes {
    /// Returns the list to which the expansion adds the case's scales.
    pub fn scale_list<S>(scales: &mut Scales<S>) -> &mut Scales<S> {
        scales
    }
}

impl GuessedTypes {
    /// Returns a list that accepts any scale, so that the scales cause no further errors.
    pub fn scale_list<S>(_: &mut Scales<S>) -> AnyScales {
        AnyScales
    }
}

/// Accepts scales of any type, for a case that already fails to compile and whose scale type is
/// only a guess. Its methods never run.
pub struct AnyScales;

impl AnyScales {
    /// Stands in for [`Scales::push`].
    pub fn push<T>(self, _: T) {}

    /// Stands in for [`Scales::extend`].
    pub fn extend<T>(self, _: T) {}
}

/// Describes an input parameter of the type `&A` or `&mut A`.
pub struct ByRef<A: ?Sized>(pub PhantomData<A>);
/// Describes an input parameter of the type `A`.
pub struct ByValue<A>(pub PhantomData<A>);
/// Describes a function that has no input parameter.
pub struct NoInput;

/// Gives a case's scale and input types to one of its functions. `Parameter` describes that
/// function's input parameter, and is [`ByRef`], [`ByValue`] or [`NoInput`].
pub trait ResolveTypes<Parameter> {
    type Scale;
    type Input;
}

impl<S, I, Parameter> ResolveTypes<Parameter> for KnownTypes<S, I> {
    type Scale = S;
    type Input = I;
}

impl<A: ToOwned + ?Sized> ResolveTypes<ByRef<A>> for InferredTypes {
    type Scale = A::Owned;
    type Input = A::Owned;
}

impl<A> ResolveTypes<ByValue<A>> for InferredTypes {
    type Scale = A;
    type Input = A;
}

impl ResolveTypes<NoInput> for InferredTypes {
    type Scale = ();
    type Input = ();
}

impl<Parameter> ResolveTypes<Parameter> for GuessedTypes
where
    InferredTypes: ResolveTypes<Parameter>,
{
    type Scale = usize;
    type Input = <InferredTypes as ResolveTypes<Parameter>>::Input;
}

type TypeWitnesses<In, Parameter> = (
    PhantomData<<In as ResolveTypes<Parameter>>::Scale>,
    PhantomData<<In as ResolveTypes<Parameter>>::Input>,
);

/// Returns a `PhantomData` of the scale type of the case `K`, and one of its input type.
pub fn case_types<K: CaseKey<Input: ResolveTypes<Parameter>>, Parameter>(
    _: Parameter,
) -> TypeWitnesses<K::Input, Parameter> {
    (PhantomData, PhantomData)
}

/// Marks a case that has an `id`.
pub enum Named {}
/// Marks a case that has no `id`.
pub enum Unnamed {}

/// The key of a case. Each function with `#[case]` has an alias for it, under a name that is
/// derived from the function's own.
pub struct Key<Tag, Input, Family, Threading, Naming>(
    PhantomData<(Tag, Input, Family, Threading, Naming)>,
);

/// Gives access to the arguments of a [`Key`].
pub trait CaseKey {
    /// A type that no other case has.
    type Tag: 'static;
    /// The scale and input types: [`KnownTypes`] or [`InferredTypes`].
    type Input;
    /// The family of the case's results.
    type Family: ResultFamily;
    /// `SingleThreaded` or `MultiThreaded`.
    type Threading;
    /// [`Named`] or [`Unnamed`].
    type Naming;
}

impl<Tag: 'static, Input, Family: ResultFamily, Threading, Naming> CaseKey
    for Key<Tag, Input, Family, Threading, Naming>
{
    type Tag = Tag;
    type Input = Input;
    type Family = Family;
    type Threading = Threading;
    type Naming = Naming;
}

/// Says that other functions may join a case.
#[diagnostic::on_unimplemented(
    message = "a case needs an `id` once another function is compared `against` it",
    label = "add `id = \"…\"` to this function's `#[case]`"
)]
pub trait Joinable {}

#[diagnostic::do_not_recommend]
impl Joinable for Named {}

/// A use of this compiles only if the case `K` has an `id`.
pub fn joinable<K: CaseKey<Naming: Joinable>>() {}

/// A function's result that can be viewed as `R`, the result type of its case. `How` only keeps the
/// implementations from overlapping.
#[diagnostic::on_unimplemented(
    message = "this function's result is `{Self}`, but it is checked against a `{R}`",
    label = "convert it with `map = |result| …`, which is not timed, or mark the function `unchecked`"
)]
pub trait ResultOf<R: ?Sized, How> {
    /// Returns the result as an `R`, or `None` if the case has no result.
    fn as_result(&self) -> Option<&R>;
}

/// Implements [`ResultOf`] for each line of the form `NUMBER: [GENERICS] FROM => TO, CLOSURE;`.
macro_rules! impl_result_of {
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

impl_result_of! {
    0: [R: ?Sized] R => R, |this| Some(this);
    1: [T: Deref<Target = R>, R: ?Sized] T => R, |this| Some(&**this);
    2: [T, const N: usize] [T; N] => [T], |this| Some(this);
    3: [T: Any] T => dyn Any, |this| Some(this);
    4: [T: ?Sized] T => NoResult, |_this| None;
    5: [T, const N: usize] Box<[T; N]> => [T], |this| Some(&**this);
    6: [T: Deref<Target = Vec<E>>, E] T => [E], |this| Some(&***this);
}

/// A fixture with `reset` has a type that carries that function. This type takes its place for a
/// fixture without one.
pub struct NoReset;

impl NoReset {
    /// Does nothing. It only lets the expansion compile, and is never called.
    pub fn reset<S: ?Sized, I: ?Sized>(self, _: &mut S, _: &I) {}
}
