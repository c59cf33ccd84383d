//! Notices that a child process has ended, and names the exception that killed it.

use super::helper_thread::HelperThread;
use super::sys;
use super::wait_set::WaitSet;
use std::io;
use std::os::windows::io::AsHandle;
use std::process::{Child, ExitStatus};

/// A thread that finishes when a child process ends.
pub(crate) struct ExitNotifier(HelperThread<()>);

impl ExitNotifier {
    /// Watches `child`.
    pub fn new(child: &Child) -> io::Result<Self> {
        let process = child.as_handle().try_clone_to_owned()?;
        HelperThread::spawn(move |_| sys::wait_for_exit(process.as_handle())).map(Self)
    }

    /// Makes `set` wake once the child has ended.
    pub fn register(&self, set: &mut WaitSet) {
        self.0.register(set);
    }
}

/// The name of the exception that killed a process, or `None` if the process exited by itself.
pub(crate) fn crash_cause(status: ExitStatus) -> Option<String> {
    Some(match status.code()?.cast_unsigned() {
        0xC000_0005 => "an access violation".to_owned(),
        0xC000_001D => "an illegal instruction".to_owned(),
        0xC000_00FD => "a stack overflow".to_owned(),
        0xC000_0409 => "an abort".to_owned(),
        code @ 0xC000_0000..=0xCFFF_FFFF => format!("exception {code:#X}"),
        _ => return None,
    })
}
