//! The interface between a search and the runner that measures its candidates.

use crate::{analysis::Sample, model::TuningStep};
use std::{ops::Range, time::Duration};

/// The most candidates in one round. The machine's speed drifts during a long block, so only
/// batches that run close together can be compared.
pub(crate) const MAX_CANDIDATES_PER_ROUND: usize = 12;

/// Measures the rounds that a search asks for, and writes the search's events to the record.
pub(crate) trait RoundRunner {
    /// Starts a fresh worker, validates the candidates on the round's datasets, and times them in
    /// balanced blocks.
    fn measure(&mut self, round: &Round<'_>) -> Result<RoundResult, Stopped>;

    /// Appends a step of the search to the record.
    fn record(&mut self, step: TuningStep) -> Result<(), Stopped>;
}

/// The run cannot continue. The [`RoundRunner`] that returns this keeps the actual error.
#[derive(Debug)]
pub(crate) struct Stopped;

/// A request to measure one round. The scale and the candidates are indices into the search space.
pub(crate) struct Round<'a> {
    pub(crate) scale: usize,
    /// One or more distinct candidates.
    pub(crate) candidates: &'a [usize],
    /// How many batches of each candidate to time. This need not be a whole cycle of the balanced
    /// order.
    pub(crate) blocks: usize,
    pub(crate) datasets: Datasets,
    /// Whether the round measures a holdout. All other rounds are exploratory. That includes the
    /// rounds of a final, because the winner is selected on them.
    pub(crate) confirmatory: bool,
    /// The most seconds that may be spent on making the round long, with enough calls to meet rare
    /// slow ones. The round stays short if that would take more.
    pub(crate) extra_seconds: f64,
}

/// Which datasets a round uses.
#[derive(Clone)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) enum Datasets {
    /// A pool that no earlier round has used, with no index below `first`.
    Fresh { first: u64 },
    /// The datasets with exactly these indices.
    Reserved(Range<u64>),
}

/// The result of one round.
pub(crate) struct RoundResult {
    /// One outcome for each candidate, in the order of [`Round::candidates`].
    pub(crate) outcomes: Vec<Outcome>,
    /// The wall time of the whole round, including start-up, generating inputs and validation.
    pub(crate) elapsed: Duration,
    /// The part of `elapsed` that later rounds will not spend again: sizing the pool, making the
    /// round long, and attempts that a failure ended.
    pub(crate) once: Duration,
    /// The time for which the runner repeated a short call to make one batch.
    pub(crate) batch_target_ns: f64,
}

/// What happened to one candidate in a round.
pub(crate) enum Outcome {
    /// Its batch in each block. If another candidate ended the round early, there are fewer than
    /// were asked for, or none.
    Timed(Vec<Sample>),
    /// It gave a wrong result, crashed or timed out.
    Failed,
    /// It does not run at this scale.
    Unsupported,
}
