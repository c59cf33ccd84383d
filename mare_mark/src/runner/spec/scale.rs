//! The values of a case's parameter, and their text.

use crate::model::MAX_BENCHMARKS;
use std::any::Any;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::rc::Rc;

/// A scale with a name of its own, from [`labeled`].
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

/// An item of `scales` for a case whose scales have the type `S`: an `S`, a borrowed form of one, or either
/// [`labeled`]. `How` only keeps these apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "this case's scales have the type `{S}`, and `{Self}` is not one",
    label = "not a `{S}`",
    note = "with `input = generator`, a scale is the `S` of its `Context<S>`; with none, it is the parameter itself"
)]
pub trait IntoScale<S, How> {
    #[doc(hidden)]
    fn into_scale(self) -> (Option<String>, S);
}

pub enum Itself {}
pub enum Cloned {}
pub enum Converted {}

/// `Self` is `S`. Unlike `Owned = S`, this fails as a trait bound does, and so with the message of [`IntoScale`].
pub trait Is<S> {
    fn itself(self) -> S;
}

impl<S> Is<S> for S {
    fn itself(self) -> S {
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
impl<B: ToOwned<Owned: Is<S>> + ?Sized, S> IntoScale<S, Cloned> for &B {
    fn into_scale(self) -> (Option<String>, S) {
        (None, self.to_owned().itself())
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

macro_rules! converts {
    ($([$($generics:tt)*] $item:ty => $scale:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoScale<$scale, Converted> for $item {
            fn into_scale(self) -> (Option<String>, $scale) {
                (None, $convert(self))
            }
        }
    )*};
}

converts! {
    [] &&str => String, |text: &&str| (*text).to_owned();
    [] &str => PathBuf, PathBuf::from;
    [] &&str => PathBuf, PathBuf::from;
    [] String => PathBuf, PathBuf::from;
    [] &String => PathBuf, PathBuf::from;
    [T, const N: usize] [T; N] => Vec<T>, Vec::from;
    [T: Clone, const N: usize] &[T; N] => Vec<T>, Vec::from;
    [T: Clone] &&[T] => Vec<T>, |items: &&[T]| items.to_vec();
}

/// A scale of any type.
#[derive(Clone)]
pub(crate) struct Scale {
    pub text: String,
    pub value: Rc<dyn Any>,
}

/// The scales of one case, as they are declared.
pub struct Scales<S> {
    /// `None` for a case that declares none.
    pub(crate) list: Option<Vec<Scale>>,
    /// Whether a scale had neither a label nor a text.
    pub(crate) unnamed: bool,
    pub(super) text: fn(&S) -> Option<String>,
    scale: PhantomData<S>,
}

impl<S: 'static> Scales<S> {
    /// No scales yet. `text` names one that has no label.
    pub fn new(scale: PhantomData<S>, text: fn(&S) -> Option<String>) -> Self {
        Self {
            list: None,
            unnamed: false,
            text,
            scale,
        }
    }

    /// Adds a scale.
    pub fn push<How>(&mut self, item: impl IntoScale<S, How>) {
        let (label, value) = item.into_scale();
        let text = label.or_else(|| (self.text)(&value));
        self.unnamed |= text.is_none();
        self.list.get_or_insert_default().push(Scale {
            text: text.unwrap_or_default(),
            value: Rc::new(value),
        });
    }

    /// Adds scales, stopping once there are more than a plan may have.
    pub fn extend<How>(&mut self, items: impl IntoIterator<Item: IntoScale<S, How>>) {
        self.list.get_or_insert_default();
        items
            .into_iter()
            .take(MAX_BENCHMARKS + 1)
            .for_each(|item| self.push(item));
    }
}
