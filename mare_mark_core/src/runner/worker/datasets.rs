//! Makes and fingerprints single datasets, including the smaller ones that shrinking asks for.
//!
//! The supervisor names a shrunk input by a *path* of indices. The path `[2, 0]` means: take
//! smaller version 2 of the original, and then smaller version 0 of that. A shrunk scale is named
//! likewise.

use super::case::LoadedCase;
use crate::generator::{Digest, dataset_seed, stable_fingerprint};
use crate::model::{Fingerprint, OutcomeKind, json};
use crate::runner::payload::Fault;
use crate::runner::spec::{CaseSpec, DatasetRequest, Scale, shrink_common_type};
use crate::runner::wire::{Job, Shrinking};
use std::any::Any;

/// The input whose smaller versions are being tried, with its path. It is kept between jobs, so
/// that each attempt does not have to derive it from the original again.
#[derive(Default)]
pub(super) struct ShrinkCache(Option<(Vec<usize>, Box<dyn Any>)>);

/// Makes the datasets of one job.
pub(super) struct Datasets<'d> {
    pub case: &'d LoadedCase,
    pub job: &'d Job,
    pub scale: &'d Scale,
}

impl Datasets<'_> {
    fn seed(&self, index: u64) -> u64 {
        dataset_seed(self.job.seed, &self.case.spec.id, &self.scale.text, index)
    }

    /// Runs the generator for the dataset with this index, which counts from the start of the run.
    pub fn generate(&self, index: u64) -> Box<dyn Any> {
        (self.case.spec.source.generate)(&DatasetRequest {
            seed: self.seed(index),
            suite: &self.case.suite,
            case: &self.case.spec.id,
            scale: &*self.scale.value,
            index,
        })
    }

    /// Generates a dataset, and shrinks it if the job asks for that. Returns `None` if the job's
    /// path leads to no input.
    pub fn generate_and_shrink(&self, index: u64, cache: &mut ShrinkCache) -> Option<Box<dyn Any>> {
        let path = match &self.job.shrinking {
            Some((Shrinking::Input, path)) => path.as_slice(),
            _ => &[],
        };
        let Some((&last, parent_path)) = path.split_last() else {
            return Some(self.generate(index));
        };
        let shrink = self.case.spec.source.shrink.as_ref()?;
        let cached = cache.0.take();
        let cached = cached.filter(|(cached_path, _)| parent_path.starts_with(cached_path));
        let (steps_done, mut parent) = match cached {
            Some((cached_path, input)) => (cached_path.len(), input),
            None => (0, self.generate(index)),
        };
        for &k in &parent_path[steps_done..] {
            parent = shrink(&*parent, k)?;
        }
        let smaller = shrink(&*parent, last);
        cache.0 = Some((parent_path.to_vec(), parent));
        smaller
    }

    /// Returns a fingerprint for a dataset whose content cannot be hashed. It covers everything
    /// that the dataset was made from.
    pub fn fingerprint_of_origin(&self, index: u64) -> Fingerprint {
        let path = self.job.shrinking.as_ref().map(|(_, path)| path);
        let path = path.filter(|path| !path.is_empty());
        let generator = self.case.spec.source.generator.as_ref();
        let generator =
            generator.map(|generator| (&generator.id, &generator.version, self.seed(index)));
        stable_fingerprint(&json::to_string(&(generator, &self.scale.text, path)))
    }
}

/// Hashes the content of an input, if the case has a way to. Raises a fault if hashing fails.
pub(super) fn content_digest(case: &CaseSpec, input: &dyn Any) -> Option<Digest> {
    match case.source.digest.as_ref()?(input) {
        Ok(digest) => Some(digest),
        Err(error) => {
            let cause = format!(
                "{error}; give the generator a `fingerprint = |input| …` that returns text \
                 which identifies the input"
            );
            Fault::new(OutcomeKind::Aborted, cause).raise()
        }
    }
}

/// Returns one fingerprint for a list of them. It depends on their order.
pub(super) fn combine_fingerprints(fingerprints: &[Fingerprint]) -> Fingerprint {
    let mut lines = String::new();
    for fingerprint in fingerprints {
        lines.push_str(fingerprint);
        lines.push('\n');
    }
    stable_fingerprint(&lines)
}

/// Returns the scale that `job` names, shrunk if the job asks for that. Returns `None` if there is
/// no such scale.
pub(super) fn scale_for(case: &CaseSpec, job: &Job) -> Option<Scale> {
    let declared = case.all_scales();
    let mut scale = declared.iter().find(|it| it.text == job.scale)?.clone();
    if let Some((Shrinking::Scale, path)) = &job.shrinking {
        for &k in path {
            scale = smaller_scale(case.scales.as_ref()?, &scale, k)?;
        }
    }
    Some(scale)
}

/// Returns the `k`-th scale to try in place of `scale`. For an integer, that is a smaller integer.
/// For any other type, it is one of the scales that were declared before it.
fn smaller_scale(declared: &[Scale], scale: &Scale, k: usize) -> Option<Scale> {
    if as_integer(&*scale.value).is_some() {
        let value = shrink_common_type(&*scale.value, k)?;
        return Some(Scale {
            text: as_integer(&*value)?.to_string(),
            value: value.into(),
        });
    }
    let mut earlier = declared.iter().take_while(|it| it.text != scale.text);
    earlier.nth(k).cloned()
}

/// Returns the value if it is a primitive integer of at most 64 bits.
fn as_integer(value: &dyn Any) -> Option<i128> {
    macro_rules! return_if_one_of {
        ($($integer:ty),*) => {$(
            if let Some(&integer) = value.downcast_ref::<$integer>() {
                return Some(integer as i128);
            }
        )*};
    }
    return_if_one_of!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
    None
}
