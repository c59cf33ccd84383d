//! Defines a generator: a versioned function that makes inputs, together with the functions that
//! fingerprint and shrink them.

use super::context::Context;
use super::error::FingerprintError;
use super::fingerprint::{Digest, digest};
use crate::model::Fingerprint;
use serde::Serialize;
use std::{fmt, rc::Rc};

type GenerateFn<S, I> = Rc<dyn Fn(&mut Context<S>) -> I>;
type DigestFn<I> = Rc<dyn Fn(&I) -> Result<Digest, FingerprintError>>;
type ShrinkFn<I> = Rc<dyn Fn(&I, usize) -> Option<I>>;

/// Makes inputs of type `I` at scales of type `S`.
///
/// The same context must always give the same input. Raise the version whenever the generated
/// values change.
pub struct Generator<S, I> {
    id: String,
    version: String,
    generate: GenerateFn<S, I>,
    /// Fingerprints an input. It is `None` if inputs are not identified by their content.
    pub(crate) digest: Option<DigestFn<I>>,
    /// Returns the `k`-th smaller version of an input.
    pub(crate) shrinker: Option<ShrinkFn<I>>,
}

impl<S, I> Generator<S, I> {
    /// Makes a generator whose inputs are identified by your own `fingerprint` function.
    ///
    /// ```
    /// use mare_mark::generator::{Context, Generator, stable_fingerprint};
    ///
    /// let dashes = |cx: &mut Context| "-".repeat(cx.scale());
    /// let text = Generator::new("dashes", 1, dashes, |s| stable_fingerprint(s));
    /// assert_eq!((text.id(), text.version()), ("dashes", "1"));
    /// ```
    pub fn new<F: Into<Fingerprint>>(
        id: impl Into<String>,
        version: impl ToString,
        generate: impl Fn(&mut Context<S>) -> I + 'static,
        fingerprint: impl Fn(&I) -> F + 'static,
    ) -> Self {
        let digest = move |input: &I| {
            Ok(Digest {
                fingerprint: fingerprint(input).into(),
                bytes: None,
            })
        };
        Self {
            digest: Some(Rc::new(digest)),
            ..Self::opaque(id, version, generate)
        }
    }

    /// Makes a generator whose inputs are identified by their
    /// [`canonical_fingerprint`](super::canonical_fingerprint).
    pub fn canonical(
        id: impl Into<String>,
        version: impl ToString,
        generate: impl Fn(&mut Context<S>) -> I + 'static,
    ) -> Self
    where
        I: Serialize,
    {
        Self {
            digest: Some(Rc::new(|input: &I| digest(input))),
            ..Self::opaque(id, version, generate)
        }
    }

    /// Makes a generator whose inputs are not hashed. They are identified only by the generator's
    /// id and version, the seed and the scale.
    pub fn opaque(
        id: impl Into<String>,
        version: impl ToString,
        generate: impl Fn(&mut Context<S>) -> I + 'static,
    ) -> Self {
        Self {
            id: id.into(),
            version: version.to_string(),
            generate: Rc::new(generate),
            digest: None,
            shrinker: None,
        }
    }

    /// Sets how a failing input is shrunk. `smaller` lists the inputs to try in its place, with the
    /// biggest reductions first.
    ///
    /// `smaller` must always give the same list for the same input, because a failure is replayed
    /// by its positions in these lists.
    #[must_use]
    pub fn shrink<C: IntoIterator<Item = I>>(self, smaller: impl Fn(&I) -> C + 'static) -> Self {
        self.shrink_nth(move |input, k| smaller(input).into_iter().nth(k))
    }

    /// Like [`shrink`](Self::shrink), but takes a function that returns the `k`-th smaller input.
    #[doc(hidden)]
    #[must_use]
    pub fn shrink_nth(self, nth_smaller: impl Fn(&I, usize) -> Option<I> + 'static) -> Self {
        Self {
            shrinker: Some(Rc::new(nth_smaller)),
            ..self
        }
    }

    /// The name under which the generator is recorded.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The version under which the generator is recorded.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Makes the input that `context` describes.
    pub fn generate(&self, context: &mut Context<S>) -> I {
        (self.generate)(context)
    }
}

impl<S, I> Clone for Generator<S, I> {
    fn clone(&self) -> Self {
        Self {
            id: self.id.clone(),
            version: self.version.clone(),
            generate: Rc::clone(&self.generate),
            digest: self.digest.clone(),
            shrinker: self.shrinker.clone(),
        }
    }
}

impl<S, I> fmt::Debug for Generator<S, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator")
            .field("id", &self.id)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scale(cx: &mut Context<u32>) -> u32 {
        cx.scale()
    }

    #[test]
    fn each_constructor_identifies_inputs_its_own_way() {
        let own = Generator::new("n", 1, scale, |n| format!("n={n}"))
            .digest
            .unwrap()(&7)
        .unwrap();
        assert_eq!((&*own.fingerprint, own.bytes), ("n=7", None));
        assert_eq!(
            Generator::canonical("n", "1", scale).digest.unwrap()(&7),
            digest(&7u32)
        );
        assert!(Generator::opaque("n", 1, scale).digest.is_none());
    }

    #[test]
    fn smaller_inputs_are_found_by_position() {
        let generator = Generator::opaque("n", 1, scale).shrink(|&n| [n / 2, n - 1]);
        let nth_smaller = generator.clone().shrinker.unwrap();
        assert_eq!(
            [0, 1, 2].map(|k| nth_smaller(&10, k)),
            [Some(5), Some(9), None]
        );
    }
}
