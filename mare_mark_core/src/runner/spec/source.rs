//! The source of a case's inputs: its generator, with the types of the scale and the input erased.

use crate::experiment::Shrink;
use crate::generator::{DatasetKey, Digest, FingerprintError, Generator, context};
use crate::model::Identity;
use crate::runner::payload::{Render, downcast};
use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::rc::Rc;

/// Identifies an erased type, and keeps its name for error messages.
#[derive(Clone, Copy)]
pub(crate) struct TypeInfo {
    pub id: TypeId,
    pub name: &'static str,
}

impl TypeInfo {
    pub fn of<T: 'static>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
        }
    }
}

/// Holds the inputs of a pool in one `Vec`, so that they are adjacent in memory, as they would be
/// in a loop that the user wrote by hand.
pub(crate) trait InputStore {
    fn push(&mut self, input: Box<dyn Any>);

    fn inputs(&self) -> Vec<&dyn Any>;
}

impl<I: 'static> InputStore for Vec<I> {
    fn push(&mut self, input: Box<dyn Any>) {
        let input = input
            .downcast()
            .expect("a source makes inputs of its own type");
        Vec::push(self, *input);
    }

    fn inputs(&self) -> Vec<&dyn Any> {
        self.iter().map(|input| input as &dyn Any).collect()
    }
}

/// Says which dataset to generate.
pub(crate) struct DatasetRequest<'r> {
    pub seed: u64,
    pub suite: &'r str,
    pub case: &'r str,
    pub scale: &'r dyn Any,
    pub index: u64,
}

type GenerateFn = Rc<dyn Fn(&DatasetRequest<'_>) -> Box<dyn Any>>;
type DigestFn = Rc<dyn Fn(&dyn Any) -> Result<Digest, FingerprintError>>;
type RenderFn = Rc<dyn Fn(&dyn Any, &mut dyn fmt::Write) -> Option<fmt::Result>>;
/// Returns the `k`-th smaller version of an input, or `None` if there are not that many.
type ShrinkFn = Rc<dyn Fn(&dyn Any, usize) -> Option<Box<dyn Any>>>;

/// Generates, fingerprints, prints and shrinks the inputs of one case.
#[derive(Clone)]
pub struct InputSource {
    /// `None` if the case has no generator, so that its input is the scale itself.
    pub(crate) generator: Option<Identity>,
    pub(crate) input_type: TypeInfo,
    pub(crate) scale_type: TypeInfo,
    pub(crate) generate: GenerateFn,
    /// `None` if the content of an input cannot be hashed.
    pub(crate) digest: Option<DigestFn>,
    pub(crate) render: RenderFn,
    pub(crate) shrink: Option<ShrinkFn>,
    /// Makes an empty store with the given capacity.
    pub(crate) new_store: fn(usize) -> Box<dyn InputStore>,
}

impl InputSource {
    /// Makes a source whose inputs come from `generator`.
    pub fn from_generator<S: Clone + 'static, I: 'static>(
        generator: Generator<S, I>,
        render: Render<I>,
    ) -> Self {
        let digest = generator
            .digest
            .clone()
            .map(|digest| Rc::new(move |input: &dyn Any| digest(downcast(input))) as DigestFn);
        let shrink = generator.shrinker.clone().map(|shrink| {
            Rc::new(move |input: &dyn Any, k| {
                Some(Box::new(shrink(downcast(input), k)?) as Box<dyn Any>)
            }) as ShrinkFn
        });
        Self {
            generator: Some(Identity {
                id: generator.id().to_owned(),
                version: generator.version().to_owned(),
            }),
            input_type: TypeInfo::of::<I>(),
            scale_type: TypeInfo::of::<S>(),
            generate: Rc::new(move |request| {
                let key = DatasetKey::new(downcast::<S>(request.scale).clone(), request.index);
                let mut cx = context(
                    request.seed,
                    request.suite,
                    request.case,
                    key,
                    generator.id(),
                    generator.version(),
                );
                Box::new(generator.generate(&mut cx))
            }),
            digest,
            render: Rc::new(move |input, out| render(downcast(input), out)),
            shrink,
            new_store: |capacity| Box::new(Vec::<I>::with_capacity(capacity)),
        }
    }

    /// Makes a source whose input is the scale itself. `identity` is a generator that returns its
    /// scale, and it supplies the fingerprinting and the shrinking.
    pub fn from_scale<S: Clone + 'static>(identity: Generator<S, S>, render: Render<S>) -> Self {
        let mut source = Self::from_generator(identity, render);
        source.generator = None;
        source
    }
}

/// Returns the `k`-th smaller version of a value whose type is known only at run time.
///
/// This works for integers, strings, and vectors of those or of floats. It returns `None` for any
/// other type, and when the value has no more smaller versions.
pub(crate) fn shrink_common_type(value: &dyn Any, k: usize) -> Option<Box<dyn Any>> {
    macro_rules! shrink_if_one_of {
        ($($type:ty),*) => {$(
            if let Some(value) = value.downcast_ref::<$type>() {
                return Some(Box::new(value.nth_smaller(k)?));
            }
        )*};
    }
    shrink_if_one_of!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, String);
    shrink_if_one_of!(Vec<u8>, Vec<u16>, Vec<u32>, Vec<u64>, Vec<usize>);
    shrink_if_one_of!(Vec<i8>, Vec<i16>, Vec<i32>, Vec<i64>, Vec<isize>);
    shrink_if_one_of!(Vec<f32>, Vec<f64>, Vec<String>);
    None
}
