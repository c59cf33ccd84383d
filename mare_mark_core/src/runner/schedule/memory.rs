//! Finds and records the peak memory of each participant.
//!
//! A reading comes from a worker that holds one participant and one dataset, and covers its first
//! validation. It therefore depends on no other implementation, and on no size of a pool or a batch.
//! Exploration often has such a worker. Otherwise one is started here, after everything is timed.

use super::case_io::CaseIo;
use super::error::RunError;
use super::exploration::Design;
use super::participants::{CURRENT_BUILD, Participant, Roster, StepError, record_metrics};
use crate::analysis::{MEMORY_READINGS_FOR_CHANGE, is_memory_apart};
use crate::model::{Memory, Metrics};

/// Records the peak memory of every participant that is still measured, where it can be read.
pub(super) fn record_memory<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    design: &Design,
) -> Result<(), RunError> {
    let Some(explored) = &design.memory else {
        return Ok(());
    };
    for &current in roster.measured() {
        if !current.is_current() {
            continue;
        }
        // The implementation in each build, with its readings.
        let mut builds = Vec::new();
        for &participant in roster.measured() {
            if participant.in_build(CURRENT_BUILD) == current {
                let mut readings = Vec::new();
                match explored.iter().find(|it| it.0 == participant) {
                    Some(&(_, reading)) => readings.push(reading),
                    None => add_reading(io, roster, participant, &mut readings)?,
                }
                builds.push((participant, readings));
            }
        }
        if matches!(&builds[..], [a, b] if is_memory_apart(&a.1, &b.1)) {
            // The first readings are left out, because their workers may have started differently.
            for (participant, readings) in &mut builds {
                let mut repeated = Vec::new();
                for _ in 0..MEMORY_READINGS_FOR_CHANGE {
                    add_reading(io, roster, *participant, &mut repeated)?;
                }
                if !repeated.is_empty() {
                    *readings = repeated;
                }
            }
        }
        for (participant, memory) in builds {
            if !memory.is_empty() {
                let metrics = Metrics {
                    memory,
                    ..Metrics::default()
                };
                record_metrics(io.sink, roster.case(), participant, metrics)?;
            }
        }
    }
    Ok(())
}

/// Adds a reading from a new worker. If that worker fails there is none, and the times still stand.
fn add_reading<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    participant: Participant,
    readings: &mut Vec<Memory>,
) -> Result<(), RunError> {
    match read_in_new_worker(io, roster, participant) {
        Ok(Some(reading)) => readings.push(reading),
        Err(StepError::Run(error)) => return Err(error),
        Ok(None) | Err(_) => {}
    }
    Ok(())
}

fn read_in_new_worker<'a>(
    io: &mut CaseIo<'a, '_>,
    roster: &Roster<'a>,
    participant: Participant,
) -> Result<Option<Memory>, StepError> {
    let mut worker = io.spawner.start_for_one(roster, participant)?;
    let is_reset = worker.reset_peak_memory();
    worker.check(false)?;
    let reading = worker.peak_memory().filter(|_| is_reset);
    worker.close_pool()?;
    Ok(reading)
}
