//! The search spaces of a suite's tuned cases, which the plan hands to the schedule.

use crate::tune::SearchSpace;
use std::fmt;
use std::rc::Rc;

/// The search space of each tuned case, with the case's id.
///
/// A space holds the user's closures, so it cannot be sent to another process.
#[derive(Clone, Default)]
pub(crate) struct SearchSpaces(pub Vec<(String, Rc<SearchSpace>)>);

impl SearchSpaces {
    /// Returns the space of the case with this id, if that case is tuned.
    pub fn of(&self, case: &str) -> Option<Rc<SearchSpace>> {
        let (_, space) = self.0.iter().find(|(id, _)| id == case)?;
        Some(Rc::clone(space))
    }
}

impl fmt::Debug for SearchSpaces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        for (id, _) in &self.0 {
            list.entry(id);
        }
        list.finish()
    }
}

/// Spaces are compared by the ids of their cases and candidates, since closures cannot be compared.
impl PartialEq for SearchSpaces {
    fn eq(&self, other: &Self) -> bool {
        let mut pairs = self.0.iter().zip(&other.0);
        self.0.len() == other.0.len() && pairs.all(|(a, b)| a.0 == b.0 && a.1.ids == b.1.ids)
    }
}
