//! Counts what each participant allocates, if the bench installed the counting allocator.

use crate::event::Sink;
use crate::model::Metrics;
use crate::runner::schedule::participants::{StepError, record_metrics};
use crate::runner::schedule::workers::RoundWorkers;
use crate::runner::wire::BatchRequest;

/// Counts and records each participant's allocations over one pass of the pool.
///
/// This runs before calibration, whose number of calls depends on time. Both builds have therefore
/// made exactly the same calls when they are counted. Each participant must have been called once, so
/// that what it allocates only on first use is not counted.
pub fn count_allocations(
    workers: &mut RoundWorkers<'_>,
    sink: &mut dyn Sink,
) -> Result<(), StepError> {
    for participant in workers.measured.clone() {
        let request = BatchRequest {
            iterations: workers.datasets.count.into(),
            chunk: Some(1),
            solo: true,
            ..BatchRequest::default()
        };
        let allocations = workers.count_allocations(participant, request)?;
        if allocations.is_some() {
            let metrics = Metrics {
                allocations,
                ..Metrics::default()
            };
            record_metrics(sink, &workers.case, participant, metrics)?;
        }
    }
    Ok(())
}
