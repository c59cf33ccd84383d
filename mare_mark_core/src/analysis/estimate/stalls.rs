//! Takes out of samples the time for which their batches waited for a core.
//!
//! On a busy machine, these stalls can exceed the payload's own time in a total or in a long call.
//! They are not known for every batch. Two batches that are compared must be treated alike, so
//! stalls are taken out of both or out of neither.

use crate::analysis::results::Sample;
use crate::stats;

/// Stalls are left in if taking them out multiplies the spread of the times by more than this.
const MAX_SPREAD_FACTOR: f64 = 2.0;

/// Returns whether the stalls of a participant's samples can be taken out. They must be known for
/// most of its batches, and must have made those batches longer.
///
/// They do not make a payload longer that spins until some moment, because its wait goes on while
/// it is stalled. Such a payload is recognised by times that agree better with the stalls left in.
fn can_remove_stalls(samples: &[Sample]) -> bool {
    let (mut known, mut stalled) = (0, 0);
    for sample in samples {
        known += usize::from(sample.without_stalls.is_some());
        stalled += usize::from(sample.is_stalled());
    }
    if known * 2 < samples.len() {
        return false;
    }
    // So few stalls hardly move a median, even if it is wrong to take them out.
    if stalled * 4 <= known {
        return true;
    }
    let (mut with_stalls, mut without_stalls) = (Vec::new(), Vec::new());
    for sample in samples {
        if let Some(times) = sample.without_stalls {
            with_stalls.push(sample.with_stalls.ns);
            without_stalls.push(times.ns);
        }
    }
    spread(&without_stalls) <= MAX_SPREAD_FACTOR * spread(&with_stalls)
}

/// Takes the stalls out of each of `samples` for which they are known, if [`can_remove_stalls`].
pub(crate) fn remove_stalls(samples: &mut [Sample]) {
    let can_remove = can_remove_stalls(samples);
    for sample in samples {
        sample.select_times(can_remove);
    }
}

/// Takes the stalls out of both samples of each block for which both are known, and leaves them in
/// both samples of every other block. The two lists have the same blocks.
pub(super) fn remove_stalls_in_pairs(subject: &mut [Sample], reference: &mut [Sample]) {
    let can_remove = can_remove_stalls(subject) && can_remove_stalls(reference);
    for (ours, theirs) in subject.iter_mut().zip(reference) {
        let are_known = ours.without_stalls.is_some() && theirs.without_stalls.is_some();
        ours.select_times(can_remove && are_known);
        theirs.select_times(can_remove && are_known);
    }
}

/// Returns the total distance of `times` from their median. The median distance would not do,
/// because among a few times it is often tiny by chance.
fn spread(times: &[f64]) -> f64 {
    let median = stats::median(times).unwrap_or(0.0);
    times.iter().map(|time| (time - median).abs()).sum()
}
