//! Restricts a process or a thread to one processor core.

use crate::process::platform::unix::sys::{self, CoreSet};
use std::io;

/// The id by which the system's affinity calls refer to the calling thread.
const THIS_THREAD: u32 = 0;

/// The cores that this thread may run on, and so the cores that a worker can be pinned to.
pub(crate) fn cores() -> io::Result<Vec<usize>> {
    let allowed = CoreSet::allowed()?;
    let mut cores = Vec::new();
    for core in 0..CoreSet::MAX_CORES {
        if allowed.contains(core) {
            cores.push(core);
        }
    }
    Ok(cores)
}

/// Restricts the process with the id `process` to `core`, which is one of [`cores`].
pub(crate) fn pin(process: u32, core: usize) -> io::Result<()> {
    CoreSet::only(core).apply_to(process)
}

/// The core that this thread is running on.
pub(crate) fn current_core() -> Option<u32> {
    sys::current_core().ok()
}

/// Keeps the current thread on one core. Dropping the guard gives the thread back the cores that it
/// had before.
pub(crate) struct PinGuard {
    previous: CoreSet,
}

impl PinGuard {
    /// Pins this thread to `core`. Returns `None` if the thread is not allowed to run there.
    pub fn pin_to(core: u32) -> Option<Self> {
        let previous = CoreSet::allowed().ok()?;
        if !previous.contains(core as usize) {
            return None;
        }
        pin(THIS_THREAD, core as usize).ok()?;
        Some(Self { previous })
    }
}

impl Drop for PinGuard {
    fn drop(&mut self) {
        // This fails only if all the previous cores have since been taken away from the process. In
        // that case the system has already moved the thread.
        let _ = self.previous.apply_to(THIS_THREAD);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_pins_the_thread_until_it_is_dropped() {
        let before = cores().unwrap();
        let core = *before.last().unwrap();
        let guard = PinGuard::pin_to(core as u32).unwrap();
        assert_eq!(cores().unwrap(), [core]);
        assert_eq!(current_core(), Some(core as u32));
        drop(guard);
        assert_eq!(cores().unwrap(), before);
        assert!(PinGuard::pin_to(u32::MAX).is_none());
    }
}
