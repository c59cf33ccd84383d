//! Generates the pool of datasets that a job asks for, and describes it for the supervisor.

use super::case::LoadedCase;
use super::datasets::{Datasets, ShrinkCache, combine_fingerprints, content_digest, scale_for};
use super::text::input_text;
use crate::model::{Fingerprint, Role};
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{Position, PositionTracker};
use crate::runner::spec::{InputStore, Scale};
use crate::runner::wire::{Job, OpenedPool};
use std::any::{Any, TypeId};

/// The datasets of one job.
pub(super) struct Pool {
    store: Box<dyn InputStore>,
    pub scale: Scale,
    pub job: Job,
    /// The fingerprint that each dataset had when it was generated.
    pub fingerprints: Vec<Fingerprint>,
    /// Whether the fingerprints hash the content, so that hashing again would reveal a change.
    pub content_hashed: bool,
}

impl Pool {
    /// Generates the pool for `job`, and returns it with its description. The description has
    /// nothing about the participants yet. Returns `None` if the job's input does not exist.
    pub fn generate(
        case: &LoadedCase,
        job: &Job,
        shrink_cache: &mut ShrinkCache,
        tracker: &PositionTracker,
        clock: &dyn Clock,
    ) -> Option<(Self, OpenedPool)> {
        let set_position = |dataset| tracker.set(Position::new(Role::Generator, 0, dataset));
        set_position(0);
        let (spec, source) = (&case.spec, &case.spec.source);
        let scale = scale_for(spec, job)?;
        let datasets = Datasets {
            case,
            job,
            scale: &scale,
        };
        let mut opened = OpenedPool::default();

        // Generating the first dataset an extra time shows whether the generator is deterministic.
        let checks_repeat =
            job.check_repeat && source.generator.is_some() && source.digest.is_some();
        let repeat_digest = if checks_repeat {
            content_digest(spec, &*datasets.generate(job.first_dataset))
        } else {
            None
        };

        let mut store = (source.new_store)(job.datasets as usize);
        let started = clock.now();
        store.push(datasets.generate_and_shrink(job.first_dataset, shrink_cache)?);
        for dataset in 1..job.datasets as usize {
            set_position(dataset);
            store.push(datasets.generate(job.first_dataset + dataset as u64));
        }
        opened.generate_ns =
            nanos(clock.now().saturating_sub(started)) / u64::from(job.datasets.max(1));

        let inputs = store.inputs();
        let mut fingerprints = Vec::with_capacity(inputs.len());
        for (dataset, &input) in inputs.iter().enumerate() {
            set_position(dataset);
            let digest = content_digest(spec, input);
            opened.content_hashed = digest.is_some();
            fingerprints.push(match digest {
                Some(digest) => {
                    opened.input_size = opened.input_size.or(digest.bytes);
                    digest.fingerprint
                }
                None => datasets.fingerprint_of_origin(job.first_dataset + dataset as u64),
            });
        }

        opened.scale = scale.text.clone();
        opened.unrepeatable =
            repeat_digest.is_some_and(|digest| digest.fingerprint != fingerprints[0]);
        if source.input_type.id != TypeId::of::<()>() {
            opened.fingerprint = Some(fingerprints[0].clone());
            opened.pool_fingerprint = Some(combine_fingerprints(&fingerprints));
            if job.show_input {
                opened.input_text = input_text(&|out| (source.render)(inputs[0], out));
            }
        }
        if job.shrinking.is_none() {
            opened.bytes = spec.bytes.as_deref().and_then(|of| mean(&inputs, of));
            opened.elements = spec.elements.as_deref().and_then(|of| mean(&inputs, of));
        }
        let pool = Self {
            store,
            scale,
            job: job.clone(),
            fingerprints,
            content_hashed: opened.content_hashed,
        };
        Some((pool, opened))
    }

    pub fn inputs(&self) -> Vec<&dyn Any> {
        self.store.inputs()
    }

    pub fn len(&self) -> usize {
        self.fingerprints.len()
    }

    /// Generates a new copy of the dataset that has the index `dataset` in this pool.
    pub fn regenerate(&self, case: &LoadedCase, dataset: usize) -> Option<Box<dyn Any>> {
        let datasets = Datasets {
            case,
            job: &self.job,
            scale: &self.scale,
        };
        let index = self.job.first_dataset + dataset as u64;
        datasets.generate_and_shrink(index, &mut ShrinkCache::default())
    }
}

/// Returns the mean of `amount_of` over the inputs, if that is finite.
fn mean(inputs: &[&dyn Any], amount_of: &dyn Fn(&dyn Any) -> f64) -> Option<f64> {
    let mean = inputs.iter().map(|&input| amount_of(input)).sum::<f64>() / inputs.len() as f64;
    mean.is_finite().then_some(mean)
}
