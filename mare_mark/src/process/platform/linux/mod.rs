//! The features that only Linux has: pinning to a core, and adopting orphaned processes.

mod affinity;
mod orphans;

pub(crate) use affinity::{PinGuard, cores, current_core, pin};
pub(crate) use orphans::Orphans;
