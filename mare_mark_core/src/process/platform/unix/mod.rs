//! The Unix implementation. It waits with `poll`, and keeps each worker in its own process group.

mod exit;
mod groups;
mod hooks;
mod interrupts;
mod machine;
mod pipes;
mod socket;
pub(super) mod sys;
mod system;
mod wait_set;

pub(crate) use exit::{ExitNotifier, crash_cause};
pub(crate) use groups::{ProcessGroup, ProcessGroups, run_cleaner_if_asked};
pub(crate) use hooks::before_main;
pub use hooks::{HAS_EXIT_HOOKS, at_exit};
pub use interrupts::Interrupts;
pub(crate) use interrupts::stop_catching_interrupts;
pub(crate) use machine::machine;
pub(crate) use pipes::{InputPipe, OutputPipe};
pub(crate) use socket::{WorkerSocket, connect_to_supervisor};
pub(crate) use sys::allow_open_files;
pub use sys::kill_process_group;
pub use system::StdoutDiversion;
pub(crate) use system::{LIBRARY_PATH, MEMORY_FOLDER, open_files, own_executable};
pub(crate) use wait_set::WaitSet;
