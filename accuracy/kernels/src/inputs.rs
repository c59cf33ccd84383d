//! The inputs of the kernels. Each is a function of a seed, so every harness can be given the same
//! ones.

pub fn word(seed: u64) -> u64 {
    crate::hash(seed)
}

pub fn words(seed: u64, count: usize) -> Vec<u64> {
    (0..count as u64)
        .map(|at| crate::hash(word(seed).wrapping_add(at)))
        .collect()
}

pub fn digits(seed: u64) -> String {
    word(seed).to_string()
}

/// A set of inputs that are handed out in a repeating cycle.
pub struct Pool<I> {
    inputs: Vec<I>,
    at: std::cell::Cell<usize>,
}

impl<I> Pool<I> {
    pub fn new(seeds: &[u64], make: fn(u64) -> I) -> Self {
        Self {
            inputs: seeds.iter().copied().map(make).collect(),
            at: 0.into(),
        }
    }

    /// Makes an input for each seed that `ACCURACY_SEEDS` lists. Without that variable it makes a
    /// single input, as users of the other harnesses usually do.
    pub fn from_environment(make: fn(u64) -> I) -> Self {
        let listed = std::env::var("ACCURACY_SEEDS").unwrap_or_else(|_| "1".to_owned());
        let seeds: Vec<u64> = listed
            .split(',')
            .map(|seed| seed.parse().expect("a seed"))
            .collect();
        Self::new(&seeds, make)
    }

    /// Returns the next input.
    #[inline]
    pub fn draw(&self) -> &I {
        let at = self.at.get();
        self.at.set(if at + 1 == self.inputs.len() {
            0
        } else {
            at + 1
        });
        std::hint::black_box(&self.inputs[at])
    }
}
