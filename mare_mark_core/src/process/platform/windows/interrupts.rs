//! Catches Ctrl-C, so that this process can clean up before it stops.

use super::sys;
use super::wait_set::WaitSet;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};
use windows_sys::Win32::System::Console::CTRL_C_EVENT;
use windows_sys::core::BOOL;

static HAS_ARRIVED: AtomicBool = AtomicBool::new(false);
/// The thread to unpark when Ctrl-C is pressed.
static LISTENER: Mutex<Option<Thread>> = Mutex::new(None);

/// Tells whether the user has asked this process to stop. A process uses one of these at a time.
///
/// Ctrl-C is caught until this value is dropped.
pub struct Interrupts(());

impl Interrupts {
    /// Starts catching Ctrl-C.
    pub(crate) fn listen() -> io::Result<Self> {
        HAS_ARRIVED.store(false, SeqCst);
        *LISTENER.lock().unwrap_or_else(PoisonError::into_inner) = Some(thread::current());
        sys::set_console_handler(handle_event, true)?;
        Ok(Self(()))
    }

    /// Starts catching Ctrl-C. Windows has no hangup signal.
    pub fn listen_with_hangup() -> io::Result<Self> {
        Self::listen()
    }

    /// Whether Ctrl-C has been pressed since this listener was created.
    pub(crate) fn has_arrived(&self) -> bool {
        HAS_ARRIVED.load(SeqCst)
    }

    /// Makes `set` wake once Ctrl-C has been pressed.
    pub(crate) fn register(&self, set: &mut WaitSet) {
        if self.has_arrived() {
            set.add_ready_source();
        }
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        // The handler was added in `listen`, so removing it does not fail.
        let _ = sys::set_console_handler(handle_event, false);
    }
}

/// The console's event handler. It returns whether it has handled `event`.
extern "system" fn handle_event(event: u32) -> BOOL {
    if event != CTRL_C_EVENT {
        return false.into();
    }
    HAS_ARRIVED.store(true, SeqCst);
    if let Some(listener) = &*LISTENER.lock().unwrap_or_else(PoisonError::into_inner) {
        listener.unpark();
    }
    true.into()
}
