//! Where a case's inputs come from, with their type erased.

use crate::experiment::Shrink;
use crate::generator::{DatasetKey, Digest, FingerprintError, Generator, context};
use crate::model::Identity;
use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::rc::Rc;

/// Writes a value's `Debug` text, if it has one.
pub type Render<T> = fn(&T, &mut dyn fmt::Write) -> Option<fmt::Result>;

/// The inputs of a pool, side by side in memory as a user's own loop would have them.
pub(crate) trait Store {
    fn push(&mut self, input: Box<dyn Any>);

    fn inputs(&self) -> Vec<&dyn Any>;
}

impl<I: 'static> Store for Vec<I> {
    fn push(&mut self, input: Box<dyn Any>) {
        Vec::push(
            self,
            *input
                .downcast()
                .expect("a source makes inputs of its own type"),
        );
    }

    fn inputs(&self) -> Vec<&dyn Any> {
        self.iter().map(|input| input as &dyn Any).collect()
    }
}

/// Which dataset to make.
pub(crate) struct DatasetRequest<'o> {
    pub seed: u64,
    pub suite: &'o str,
    pub case: &'o str,
    pub scale: &'o dyn Any,
    pub index: u64,
}

type Make = Rc<dyn Fn(&DatasetRequest<'_>) -> Box<dyn Any>>;
type Digester = Rc<dyn Fn(&dyn Any) -> Result<Digest, FingerprintError>>;
type Renderer = Rc<dyn Fn(&dyn Any, &mut dyn fmt::Write) -> Option<fmt::Result>>;
type Shrinker = Rc<dyn Fn(&dyn Any, usize) -> Option<Box<dyn Any>>>;

/// Makes, fingerprints, shows and shrinks one case's inputs.
#[derive(Clone)]
pub struct Source {
    /// Absent where the scale is the input.
    pub(crate) generator: Option<Identity>,
    pub(crate) input_type: (TypeId, &'static str),
    pub(crate) scale_type: (TypeId, &'static str),
    pub(crate) make: Make,
    pub(crate) digest: Option<Digester>,
    pub(crate) render: Renderer,
    pub(crate) shrink: Option<Shrinker>,
    pub(crate) new_store: fn(usize) -> Box<dyn Store>,
}

/// `value` as the type that the plan checked it to be.
pub(super) fn typed<T: 'static>(value: &dyn Any) -> &T {
    value
        .downcast_ref()
        .unwrap_or_else(|| panic!("expected a value of the type `{}`", type_name::<T>()))
}

impl Source {
    /// The inputs of a generator.
    pub fn generated<S: Clone + 'static, I: 'static>(
        generator: Generator<S, I>,
        render: Render<I>,
    ) -> Self {
        let digest = generator
            .digest
            .clone()
            .map(|digest| Rc::new(move |input: &dyn Any| digest(typed(input))) as Digester);
        let shrink = generator.shrinker.clone().map(|shrink| {
            Rc::new(move |input: &dyn Any, k| {
                Some(Box::new(shrink(typed(input), k)?) as Box<dyn Any>)
            }) as Shrinker
        });
        Self {
            generator: Some(Identity {
                id: generator.id().to_owned(),
                version: generator.version().to_owned(),
            }),
            input_type: (TypeId::of::<I>(), type_name::<I>()),
            scale_type: (TypeId::of::<S>(), type_name::<S>()),
            make: Rc::new(move |order| {
                let key = DatasetKey::new(typed::<S>(order.scale).clone(), order.index);
                let mut cx = context(
                    order.seed,
                    order.suite,
                    order.case,
                    key,
                    generator.id(),
                    generator.version(),
                );
                Box::new(generator.generate(&mut cx))
            }),
            digest,
            render: Rc::new(move |input, out| render(typed(input), out)),
            shrink,
            new_store: |capacity| Box::new(Vec::<I>::with_capacity(capacity)),
        }
    }

    /// The scale itself. `copy` is a generator that returns it, and knows how to fingerprint and shrink it.
    pub fn scale_itself<S: Clone + 'static>(copy: Generator<S, S>, render: Render<S>) -> Self {
        Self {
            generator: None,
            ..Self::generated(copy, render)
        }
    }
}

/// The `k`-th smaller value, where the type is not known at compile time but may be a common one.
///
/// The outer `None` is a type that is not.
pub(crate) fn shrink_known(value: &dyn Any, k: usize) -> Option<Option<Box<dyn Any>>> {
    fn attempt<T: Shrink + 'static>(value: &dyn Any, k: usize) -> Option<Option<Box<dyn Any>>> {
        Some(
            value
                .downcast_ref::<T>()?
                .nth_smaller(k)
                .map(|smaller| Box::new(smaller) as Box<dyn Any>),
        )
    }
    macro_rules! first_of {
        ($($item:ty),*) => { None$(.or_else(|| attempt::<$item>(value, k)).or_else(|| attempt::<Vec<$item>>(value, k)))* };
    }
    let floats = || attempt::<Vec<f32>>(value, k).or_else(|| attempt::<Vec<f64>>(value, k));
    first_of!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, String).or_else(floats)
}
