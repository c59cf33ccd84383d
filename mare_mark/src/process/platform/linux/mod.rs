//! The features that only Linux has: pinning to a core, adopting orphaned processes, and seeing the
//! threads and the memory of another process.

mod affinity;
mod background;
mod children;
mod memory;
mod orphans;
mod thread_watch;

pub(crate) use affinity::{PinGuard, cores, current_core, pin};
pub(crate) use background::BackgroundThreads;
pub(crate) use memory::private_memory_bytes;
pub(crate) use orphans::Orphans;
pub(crate) use thread_watch::ThreadWatch;
