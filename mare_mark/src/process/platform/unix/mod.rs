//! The Unix implementation. It waits with `poll`, and keeps each worker in its own process group.

mod exit;
mod groups;
mod interrupts;
mod machine;
mod pipes;
mod socket;
pub(super) mod sys;
mod system;
mod wait_set;

pub(crate) use exit::{ExitNotifier, crash_cause};
pub(crate) use groups::{ProcessGroup, ProcessGroups, run_cleaner_if_asked};
pub use interrupts::Interrupts;
pub(crate) use machine::machine;
pub(crate) use pipes::{InputPipe, OutputPipe};
pub(crate) use socket::{WorkerSocket, connect_to_supervisor};
pub use sys::kill_process_group;
pub(crate) use system::{
    LIBRARY_PATH, MEMORY_FOLDER, open_files, own_executable, with_stdout_diverted,
};
pub(crate) use wait_set::WaitSet;
