//! The features that only Linux has: pinning to a core, adopting orphaned processes, forking
//! workers, and seeing the threads and the memory of another process.

mod affinity;
mod background;
mod children;
mod fork;
#[cfg(inspects_code)]
mod inspection;
mod memory;
mod mounts;
mod orphans;
mod resources;
mod scheduling;
mod streams;
mod thread_watch;
mod written_files;

pub(crate) use affinity::{PinGuard, cores, current_core, pin};
pub(crate) use background::BackgroundThreads;
pub(crate) use fork::{ForkedProcess, fork_for_supervisor};
#[cfg(inspects_code)]
pub(crate) use inspection::*;
pub(crate) use memory::{
    MemoryUse, page_faults, peak_memory, private_memory_bytes, reset_peak_memory,
};
pub(crate) use mounts::{can_replace_files, replace_files};
pub(crate) use orphans::Orphans;
pub use resources::holds_file_lock;
pub(crate) use resources::{holds_only_memory, write_count};
pub(crate) use scheduling::{activity, core_wait, shorten_time_slices};
pub(crate) use streams::{SupervisorStreams, WorkerStreams};
pub(crate) use thread_watch::ThreadWatch;
pub(crate) use written_files::has_written_files;
