//! Holds the events of benchmarks that had to run before their record could begin.

use crate::model::Event;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The events of each case at each scale.
type EventsByScale = BTreeMap<(String, String), Vec<Event>>;

fn stored() -> MutexGuard<'static, EventsByScale> {
    static STORED: Mutex<EventsByScale> = Mutex::new(BTreeMap::new());
    STORED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps the events of a case at a scale for the next run, in place of any that were kept before.
pub(crate) fn put_events_aside(case: &str, scale: &str, events: Vec<Event>) {
    stored().insert((case.to_owned(), scale.to_owned()), events);
}

pub(super) fn take(case: &str, scale: &str) -> Option<Vec<Event>> {
    stored().remove(&(case.to_owned(), scale.to_owned()))
}
