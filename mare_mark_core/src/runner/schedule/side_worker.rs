//! Starts a worker for one participant, outside the rounds that are recorded.

use crate::event::MemorySink;
use crate::runner::schedule::case_io::CaseIo;
use crate::runner::schedule::participants::{Participant, Roster, StepError};
use crate::runner::schedule::workers::{DatasetRange, RoundWorkers};

/// Starts a worker that serves only `participant`, on the first pool. It has no oracle.
pub fn start_side_worker<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    participant: Participant,
    pool_size: u32,
    is_traced: bool,
) -> Result<RoundWorkers<'a>, StepError> {
    let roster = roster.with_only(participant);
    let mut round = io
        .spawner
        .begin_round(&roster, DatasetRange::new(0, pool_size));
    if is_traced {
        round.trace();
    }
    io.spawner.start(&mut round, 1, &mut MemorySink::default())
}
