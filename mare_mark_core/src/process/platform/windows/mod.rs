//! The Windows implementation. Helper threads make the blocking calls, and each worker is kept in
//! its own job object.

mod exit;
mod groups;
mod helper_thread;
mod interrupts;
mod pipes;
mod socket;
mod sys;
mod system;
mod wait_set;

pub(crate) use exit::{ExitNotifier, crash_cause};
pub(crate) use groups::{ProcessGroup, ProcessGroups};
pub use interrupts::Interrupts;
pub(crate) use pipes::{InputPipe, OutputPipe};
pub(crate) use socket::{WorkerSocket, connect_to_supervisor};
pub use system::{HAS_EXIT_HOOKS, StdoutDiversion, at_exit};
pub(crate) use system::{
    LIBRARY_PATH, MEMORY_FOLDER, allow_open_files, machine, open_files, own_executable,
    stop_catching_interrupts,
};
pub(crate) use wait_set::WaitSet;
