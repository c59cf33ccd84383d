//! The times measured so far, kept in memory so that the schedule can decide when to stop.

use crate::analysis::Sample;
use crate::runner::schedule::participants::Participant;

/// The samples of each participant, in the order in which they were taken.
#[derive(Default)]
pub struct Samples {
    /// Sorted by participant.
    lists: Vec<(Participant, Vec<Sample>)>,
}

impl Samples {
    pub fn push(&mut self, participant: Participant, sample: Sample) {
        match self.search(participant) {
            Ok(index) => self.lists[index].1.push(sample),
            Err(index) => self.lists.insert(index, (participant, vec![sample])),
        }
    }

    /// Returns a participant's samples, or `None` if it has none.
    pub fn of(&self, participant: Participant) -> Option<&[Sample]> {
        Some(&self.lists[self.search(participant).ok()?].1)
    }

    fn search(&self, participant: Participant) -> Result<usize, usize> {
        self.lists.binary_search_by_key(&participant, |list| list.0)
    }
}
