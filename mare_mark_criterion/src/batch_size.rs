//! `BatchSize`: how many inputs a batched loop makes before it starts the clock.

use mare_mark::__bridge::Batch;

/// The most bytes that small inputs and their outputs take at once, not counting what they point
/// to.
const MAX_SMALL_BYTES: usize = 1 << 20;
/// The most small inputs that exist at once.
const MAX_SMALL_INPUTS: usize = 4_096;
/// The most large inputs that exist at once.
const MAX_LARGE_INPUTS: u64 = 64;

/// A limit on how many inputs exist at once.
///
/// Fewer are made if fewer are enough to hide the cost of reading the clock. There are also never
/// more than can be made and used in about a millisecond.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BatchSize {
    /// At most 4,096 inputs.
    SmallInput,
    /// At most 64 inputs.
    LargeInput,
    /// One input, so the clock is read before and after every call.
    PerIteration,
    /// At most a batch's calls divided by this number, and no more than for
    /// [`SmallInput`](Self::SmallInput).
    NumBatches(u64),
    /// At most this many inputs.
    NumIterations(u64),
}

impl BatchSize {
    /// The limit as a number, for inputs of the type `I` and outputs of the type `O`.
    #[track_caller]
    pub(crate) fn max_live_inputs<I, O>(self) -> u64 {
        let small =
            (MAX_SMALL_BYTES / size_of::<(I, O)>().max(1)).clamp(1, MAX_SMALL_INPUTS) as u64;
        match self {
            Self::NumBatches(0) | Self::NumIterations(0) => panic!("a batch size must not be zero"),
            Self::SmallInput | Self::NumBatches(_) => small,
            Self::LargeInput => small.min(MAX_LARGE_INPUTS),
            Self::PerIteration => 1,
            Self::NumIterations(count) => count,
        }
    }

    /// Splits `batch` into chunks, and gives the number of calls in each. The clock is read before
    /// and after each chunk.
    pub(crate) fn chunks<I, O>(self, batch: Batch) -> impl Iterator<Item = usize> + use<I, O> {
        let share = if let Self::NumBatches(count) = self {
            batch.calls.div_ceil(count)
        } else {
            batch.calls
        };
        let size = share
            .min(batch.chunk)
            .min(self.max_live_inputs::<I, O>())
            .max(1);
        (0..batch.calls.div_ceil(size)).map(move |at| size.min(batch.calls - at * size) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_add_up_to_the_batch_and_keep_to_both_bounds() {
        let chunks = |size: BatchSize, calls, chunk| {
            size.chunks::<u8, ()>(Batch {
                start: 0,
                pinned: false,
                calls,
                chunk,
                threads: 1,
            })
            .collect::<Vec<_>>()
        };
        assert_eq!(chunks(BatchSize::SmallInput, 10, 4), [4, 4, 2]);
        assert_eq!(chunks(BatchSize::LargeInput, 100, u64::MAX), [64, 36]);
        assert_eq!(chunks(BatchSize::PerIteration, 2, 8), [1, 1]);
        assert_eq!(chunks(BatchSize::NumBatches(2), 7, 8), [4, 3]);
        assert_eq!(chunks(BatchSize::NumIterations(3), 7, 8), [3, 3, 1]);
        assert_eq!(
            BatchSize::SmallInput.max_live_inputs::<[u8; 1 << 19], ()>(),
            2
        );
    }
}
