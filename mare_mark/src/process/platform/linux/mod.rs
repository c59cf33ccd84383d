//! The features that only Linux has: pinning to a core, adopting orphaned processes, seeing the
//! threads and the memory of another process, and telling how long a thread waited for a core.

mod affinity;
mod background;
mod children;
mod memory;
mod orphans;
mod scheduling;
mod thread_watch;

pub(crate) use affinity::{PinGuard, cores, current_core, pin};
pub(crate) use background::BackgroundThreads;
pub(crate) use memory::private_memory_bytes;
pub(crate) use orphans::Orphans;
pub(crate) use scheduling::{activity, core_wait};
pub(crate) use thread_watch::ThreadWatch;
