//! What a search needs from whatever runs the candidates.

use crate::model::TuningStep;
use std::{ops::Range, time::Duration};

/// Runs rounds of one case, and keeps the record.
pub(crate) trait RoundRunner {
    /// Starts a fresh worker, validates the candidates on the round's datasets, and times them in balanced blocks.
    fn measure(&mut self, round: &Round<'_>) -> Result<RoundResult, Stopped>;

    /// Appends a step of the search to the record.
    fn record(&mut self, step: TuningStep) -> Result<(), Stopped>;
}

/// The run cannot go on. The machine knows why.
#[derive(Debug)]
pub(crate) struct Stopped;

/// One round to measure. The scale and the candidates are indices.
#[derive(Debug)]
pub(crate) struct Round<'a> {
    pub(crate) scale: usize,
    /// One or more, all distinct.
    pub(crate) candidates: &'a [usize],
    /// How many batches of each to time. It need not be a whole cycle of the balanced order.
    pub(crate) blocks: usize,
    pub(crate) datasets: Datasets,
    /// Whether it is a holdout's. Every other round is exploratory, the finals too, since they select.
    pub(crate) confirmatory: bool,
}

/// The inputs of a round.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Datasets {
    /// A pool that no earlier round used, with no index below `first`.
    Fresh { first: u64 },
    /// Exactly these indices.
    Reserved(Range<u64>),
}

/// What a round gave.
#[derive(Debug)]
pub(crate) struct RoundResult {
    /// One per candidate, in the round's order.
    pub(crate) outcomes: Vec<Outcome>,
    /// All of its wall time: start-up, inputs and validation too.
    pub(crate) elapsed: Duration,
    /// The part of that which later rounds will not have: probing, and tries that a failure ended.
    pub(crate) once: Duration,
}

/// What one candidate did in a round.
#[derive(Debug)]
pub(crate) enum Outcome {
    /// Nanoseconds per call, block by block. It is shorter than asked, or empty, if another candidate ended the round.
    Timed(Vec<f64>),
    /// It was wrong, crashed or timed out.
    Failed,
    Unsupported,
}
