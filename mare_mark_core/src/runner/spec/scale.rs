//! Scales: the values of a case's parameter, each with the text that names it.

use crate::model::MAX_BENCHMARKS;
use std::any::Any;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::rc::Rc;

/// A scale with an explicit name. [`labeled`] makes one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labeled<T> {
    label: String,
    value: T,
}

/// Names a scale whose own text would be long or obscure.
///
/// ```
/// #[mare_mark::case(scales = [0, 1_000, mare_mark::labeled("max", u64::MAX)])]
/// fn digits(n: u64) -> usize {
///     n.to_string().len()
/// }
/// ```
pub fn labeled<T>(label: impl Into<String>, value: T) -> Labeled<T> {
    Labeled {
        label: label.into(),
        value,
    }
}

/// A value that can be listed in `scales`, for a case whose scales have the type `S`.
///
/// It is an `S`, a borrowed form of an `S`, or either of those wrapped by [`labeled`]. `How` only
/// keeps these implementations from overlapping, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "this case's scales have the type `{S}`, and `{Self}` is not one",
    label = "not a `{S}`",
    note = "without `input = generator`, each scale is passed to the function itself; with it, \
        each is the `S` of the generator's `Context<S>`"
)]
pub trait IntoScale<S, How> {
    /// Returns the label, if there is one, and the scale.
    #[doc(hidden)]
    fn into_scale(self) -> (Option<String>, S);
}

/// The `How` of a value that already has the scale's type.
pub enum Itself {}
/// The `How` of a reference whose owned form has the scale's type.
pub enum Cloned {}
/// The `How` of the other conversions, such as from `&str` to `PathBuf`.
pub enum Converted {}

/// Says that `Self` is the type `S`. The bound `Owned = S` would say the same, but a mismatch there
/// is not a missing trait, so the compiler would not show the message of [`IntoScale`].
pub trait SameType<S> {
    fn into_same(self) -> S;
}

impl<S> SameType<S> for S {
    fn into_same(self) -> S {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<S> IntoScale<S, Itself> for S {
    fn into_scale(self) -> (Option<String>, S) {
        (None, self)
    }
}

#[diagnostic::do_not_recommend]
impl<B: ToOwned<Owned: SameType<S>> + ?Sized, S> IntoScale<S, Cloned> for &B {
    fn into_scale(self) -> (Option<String>, S) {
        (None, self.to_owned().into_same())
    }
}

#[diagnostic::do_not_recommend]
impl<T: IntoScale<S, How>, S, How> IntoScale<S, Labeled<How>> for Labeled<T> {
    fn into_scale(self) -> (Option<String>, S) {
        (Some(self.label), self.value.into_scale().1)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone + IntoScale<S, How>, S, How> IntoScale<S, Labeled<How>> for &Labeled<T> {
    fn into_scale(self) -> (Option<String>, S) {
        (Some(self.label.clone()), self.value.clone().into_scale().1)
    }
}

/// Implements [`IntoScale`] for each line of the form `[GENERICS] FROM => TO, FUNCTION;`.
macro_rules! impl_conversions {
    ($([$($generics:tt)*] $item:ty => $scale:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoScale<$scale, Converted> for $item {
            fn into_scale(self) -> (Option<String>, $scale) {
                (None, $convert(self))
            }
        }
    )*};
}

impl_conversions! {
    [] &&str => String, |text: &&str| (*text).to_owned();
    [] &str => PathBuf, PathBuf::from;
    [] &&str => PathBuf, PathBuf::from;
    [] String => PathBuf, PathBuf::from;
    [] &String => PathBuf, PathBuf::from;
    [T, const N: usize] [T; N] => Vec<T>, Vec::from;
    [T: Clone, const N: usize] &[T; N] => Vec<T>, Vec::from;
    [T: Clone] &&[T] => Vec<T>, |items: &&[T]| items.to_vec();
}

/// A scale with its type erased.
#[derive(Clone)]
pub(crate) struct Scale {
    /// The name of the scale, as it appears in the names of benchmarks.
    pub text: String,
    pub value: Rc<dyn Any>,
}

/// Collects the scales that one case declares.
pub struct Scales<S> {
    /// `None` for a case that declares none.
    pub(crate) list: Option<Vec<Scale>>,
    /// Whether there is a scale with no label for which `name_of` returned `None`.
    pub(crate) has_unnamed: bool,
    /// Names a scale that has no label.
    pub(super) name_of: fn(&S) -> Option<String>,
    scale_type: PhantomData<S>,
}

impl<S: 'static> Scales<S> {
    /// Makes an empty list. `name_of` names the scales that have no label.
    pub fn new(scale_type: PhantomData<S>, name_of: fn(&S) -> Option<String>) -> Self {
        Self {
            list: None,
            has_unnamed: false,
            name_of,
            scale_type,
        }
    }

    /// Adds a scale.
    pub fn push<How>(&mut self, item: impl IntoScale<S, How>) {
        let (label, value) = item.into_scale();
        let text = label.or_else(|| (self.name_of)(&value));
        self.has_unnamed |= text.is_none();
        self.list.get_or_insert_default().push(Scale {
            text: text.unwrap_or_default(),
            value: Rc::new(value),
        });
    }

    /// Adds scales. It stops after more than a plan may have, so that an endless iterator ends in
    /// an error about that limit.
    pub fn extend<How>(&mut self, items: impl IntoIterator<Item: IntoScale<S, How>>) {
        self.list.get_or_insert_default();
        items
            .into_iter()
            .take(MAX_BENCHMARKS + 1)
            .for_each(|item| self.push(item));
    }
}
