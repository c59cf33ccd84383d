//! The context that a generator is given, which describes the dataset that it must make.

use super::rng::Rng;

/// Identifies one dataset of a case, by its scale and by its index among the datasets at that
/// scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DatasetKey<S = usize> {
    scale: S,
    index: u64,
}

impl<S> DatasetKey<S> {
    /// Makes the key of the `index`-th dataset at `scale`.
    pub fn new(scale: S, index: u64) -> Self {
        Self { scale, index }
    }

    /// The dataset's scale, which is one of the case's `scales`.
    pub fn scale(&self) -> &S {
        &self.scale
    }

    /// The dataset's position among the datasets at its scale, counted from 0.
    pub fn index(&self) -> u64 {
        self.index
    }
}

/// Describes the dataset that a generator must make. It holds everything that the generated input
/// may depend on.
#[derive(Debug, Clone)]
pub struct Context<S = usize> {
    seed: u64,
    rng: Rng,
    suite_id: String,
    case_id: String,
    dataset_key: DatasetKey<S>,
    generator_id: String,
    generator_version: String,
}

/// Makes the context for one dataset. `seed` is the dataset's own seed, such as the one that
/// [`dataset_seed`](super::dataset_seed) returns.
pub fn context<S>(
    seed: u64,
    suite_id: &str,
    case_id: &str,
    dataset_key: DatasetKey<S>,
    generator_id: &str,
    generator_version: &str,
) -> Context<S> {
    Context {
        seed,
        rng: Rng::new(seed),
        suite_id: suite_id.to_owned(),
        case_id: case_id.to_owned(),
        dataset_key,
        generator_id: generator_id.to_owned(),
        generator_version: generator_version.to_owned(),
    }
}

impl<S> Context<S> {
    /// The dataset's scale, which is one of the case's `scales`.
    pub fn scale(&self) -> S
    where
        S: Clone,
    {
        self.dataset_key.scale.clone()
    }

    /// The dataset's seed. Use it to seed a random number generator of your own.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The dataset's random number generator. Its stream continues from one call to the next.
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    /// The id of the suite that the case belongs to.
    pub fn suite_id(&self) -> &str {
        &self.suite_id
    }

    /// The id of the case that the input is for.
    pub fn case_id(&self) -> &str {
        &self.case_id
    }

    /// The dataset's scale and index.
    pub fn dataset_key(&self) -> &DatasetKey<S> {
        &self.dataset_key
    }

    /// The id of the generator being called.
    pub fn generator_id(&self) -> &str {
        &self.generator_id
    }

    /// The version of the generator being called.
    pub fn generator_version(&self) -> &str {
        &self.generator_version
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_starts_at_the_seed_and_continues_across_calls() {
        let mut cx = context(
            9,
            "suite",
            "case",
            DatasetKey::new("wide", 3),
            "generator",
            "2",
        );
        let mut rng = Rng::new(9);
        assert_eq!(
            [cx.rng().next_u64(), cx.rng().next_u64()],
            [rng.next_u64(), rng.next_u64()]
        );
        assert_eq!(
            (cx.seed(), cx.scale(), cx.dataset_key().index()),
            (9, "wide", 3)
        );
        assert_eq!(
            [
                cx.suite_id(),
                cx.case_id(),
                cx.generator_id(),
                cx.generator_version()
            ],
            ["suite", "case", "generator", "2"]
        );
    }
}
