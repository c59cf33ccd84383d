//! Making a job's datasets, and the smaller ones that shrinking asks for.

use super::{Inputs, Loaded, text};
use crate::generator::{dataset_seed, stable_fingerprint};
use crate::model::{Fingerprint, OutcomeKind, Role};
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{Fault, Position, PositionTracker};
use crate::runner::spec::{DatasetRequest, Scale, Store, shrink_known};
use crate::runner::wire::{Job, OpenedPool, Shrinking};
use std::any::{Any, TypeId};

/// The input whose candidates are being tried, kept so that each attempt need not derive it again.
#[derive(Default)]
pub(super) struct Parent(Option<(Vec<usize>, Box<dyn Any>)>);

/// One job's datasets.
pub(super) struct Pool {
    store: Box<dyn Store>,
    pub scale: Scale,
    pub job: Job,
    /// Of each dataset as it was made.
    pub fingerprints: Vec<Fingerprint>,
    /// Whether hashing a dataset again would show a change to it.
    pub content_hashed: bool,
}

/// The `k`-th scale to try in place of `scale`: a smaller number, or else one declared before it.
fn smaller_scale(declared: &[Scale], scale: &Scale, k: usize) -> Option<Scale> {
    macro_rules! text_of {
        ($value:expr, $($number:ty),*) => { None$(.or($value.downcast_ref::<$number>().map(ToString::to_string)))* };
    }
    let number =
        |value: &dyn Any| text_of!(value, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
    if number(&*scale.value).is_some() {
        let value = shrink_known(&*scale.value, k)??;
        return Some(Scale {
            text: number(&*value)?,
            value: value.into(),
        });
    }
    declared
        .iter()
        .take_while(|other| other.text != scale.text)
        .nth(k)
        .cloned()
}

impl Loaded {
    fn generate(&self, job: &Job, scale: &Scale, index: u64) -> Box<dyn Any> {
        let seed = dataset_seed(job.seed, &self.spec.id, &scale.text, index);
        (self.spec.source.make)(&DatasetRequest {
            seed,
            suite: &self.suite,
            case: &self.spec.id,
            scale: &*scale.value,
            index,
        })
    }

    /// The job's first dataset, after the candidates that the job asks for.
    fn first_input(&self, job: &Job, scale: &Scale, parent: &mut Parent) -> Option<Box<dyn Any>> {
        let Some((Shrinking::Input, [path @ .., last])) =
            job.shrinking.as_ref().map(|(by, path)| (by, &path[..]))
        else {
            return Some(self.generate(job, scale, job.first_dataset));
        };
        let shrink = self.spec.source.shrink.as_ref()?;
        let held = parent
            .0
            .take()
            .filter(|(walked, _)| path.starts_with(walked));
        let (walked, mut input) =
            held.unwrap_or_else(|| (Vec::new(), self.generate(job, scale, job.first_dataset)));
        for &k in &path[walked.len()..] {
            input = shrink(&*input, k)?;
        }
        let candidate = shrink(&*input, *last);
        parent.0 = Some((path.to_vec(), input));
        candidate
    }

    /// The fingerprint of an input's content and its size, if the case can hash it.
    pub(super) fn digest(&self, input: &dyn Any) -> Option<(Fingerprint, Option<u64>)> {
        let digest = self.spec.source.digest.as_ref()?(input).unwrap_or_else(|error| {
            Fault::new(
                OutcomeKind::Aborted,
                format!("{error}; give the generator a `fingerprint =`"),
            )
            .raise()
        });
        Some((digest.fingerprint, digest.bytes))
    }

    /// Stands in for the fingerprint of an input that cannot be hashed.
    fn identify(&self, job: &Job, scale: &Scale, index: u64) -> Fingerprint {
        let path = job
            .shrinking
            .as_ref()
            .map(|(_, path)| path)
            .filter(|path| !path.is_empty());
        let generator = self.spec.source.generator.as_ref();
        let made = generator.map(|made| {
            (
                &made.id,
                &made.version,
                dataset_seed(job.seed, &self.spec.id, &scale.text, index),
            )
        });
        stable_fingerprint(&crate::model::json::to_string(&(made, &scale.text, path)))
    }
}

impl Pool {
    /// The pool that `job` asks for, and what there is to say of it; `None` if there is no such input.
    pub fn make(
        case: &Loaded,
        job: &Job,
        parent: &mut Parent,
        tracker: &PositionTracker,
        clock: &dyn Clock,
    ) -> Option<(Self, OpenedPool)> {
        let at = |dataset| {
            tracker.set(Position {
                role: Role::Generator,
                participant: 0,
                dataset,
                step: 0,
            })
        };
        at(0);
        let (spec, declared) = (&case.spec, case.spec.all_scales());
        let mut scale = declared
            .iter()
            .find(|scale| scale.text == job.scale)?
            .clone();
        if let Some((Shrinking::Scale, path)) = &job.shrinking {
            for &k in path {
                scale = smaller_scale(spec.scales.as_ref()?, &scale, k)?;
            }
        }

        let mut opened = OpenedPool {
            scale: scale.text.clone(),
            ..OpenedPool::default()
        };
        let rehearsal =
            job.check_repeat && spec.source.generator.is_some() && spec.source.digest.is_some();
        let rehearsed = rehearsal
            .then(|| case.digest(&*case.generate(job, &scale, job.first_dataset)))
            .flatten();
        let mut store = (spec.source.new_store)(job.datasets as usize);
        let started = clock.now();
        store.push(case.first_input(job, &scale, parent)?);
        for dataset in 1..job.datasets {
            at(dataset);
            store.push(case.generate(job, &scale, job.first_dataset + u64::from(dataset)));
        }
        opened.generate_ns =
            nanos(clock.now().saturating_sub(started)) / u64::from(job.datasets.max(1));

        let inputs = store.inputs();
        let mut fingerprints = Vec::with_capacity(inputs.len());
        for (dataset, input) in (0..).zip(&inputs) {
            at(dataset);
            let digest = case.digest(*input);
            opened.content_hashed = digest.is_some();
            opened.input_size = opened
                .input_size
                .or(digest.as_ref().and_then(|(_, size)| *size));
            let index = job.first_dataset + u64::from(dataset);
            fingerprints.push(digest.map_or_else(
                || case.identify(job, &scale, index),
                |(fingerprint, _)| fingerprint,
            ));
        }
        opened.unrepeatable =
            rehearsed.is_some_and(|(fingerprint, _)| fingerprint != fingerprints[0]);
        if spec.source.input_type.0 != TypeId::of::<()>() {
            opened.fingerprint = Some(fingerprints[0].clone());
            opened.pool_fingerprint = Some(combine(&fingerprints));
            if job.show_input {
                opened.input_text = text::of_input(&|out| (spec.source.render)(inputs[0], out));
            }
        }
        if job.shrinking.is_none() {
            let mean = |amount: &dyn Fn(&dyn Any) -> f64| {
                inputs.iter().map(|input| amount(*input)).sum::<f64>() / inputs.len() as f64
            };
            opened.bytes = spec
                .bytes
                .as_deref()
                .map(mean)
                .filter(|mean| mean.is_finite());
            opened.elements = spec
                .elements
                .as_deref()
                .map(mean)
                .filter(|mean| mean.is_finite());
        }
        drop(inputs);
        Some((
            Self {
                store,
                scale,
                job: job.clone(),
                fingerprints,
                content_hashed: opened.content_hashed,
            },
            opened,
        ))
    }

    pub fn inputs(&self) -> Inputs<'_> {
        self.store.inputs()
    }

    pub fn len(&self) -> usize {
        self.fingerprints.len()
    }

    /// A new copy of the dataset at `dataset`.
    pub fn remake(&self, case: &Loaded, dataset: usize) -> Option<Box<dyn Any>> {
        let job = Job {
            first_dataset: self.job.first_dataset + dataset as u64,
            ..self.job.clone()
        };
        case.first_input(&job, &self.scale, &mut Parent::default())
    }
}

/// One fingerprint for several, in order.
pub(super) fn combine(fingerprints: &[Fingerprint]) -> Fingerprint {
    stable_fingerprint(
        &fingerprints
            .iter()
            .flat_map(|fingerprint| [&**fingerprint, "\n"])
            .collect::<String>(),
    )
}
