//! Runs code before the user's `main` starts, and after it has ended.

#![allow(unsafe_code)]

use std::io::{self, Write};
use std::process;
use std::sync::{Mutex, PoisonError};

/// Whether [`at_exit`] works on this system.
pub const HAS_EXIT_HOOKS: bool = true;

type ExitHook = Box<dyn FnOnce() -> Option<u8> + Send>;

/// The hook, with the id of the process that set it. A fork of that process must not run it.
static EXIT_HOOK: Mutex<Option<(u32, ExitHook)>> = Mutex::new(None);

/// Runs `hook` when this process exits, whether `main` returns, panics or calls `exit`. If the hook
/// returns a code, the process exits with that one. It replaces any earlier hook.
///
/// The hook must not call `exit` itself.
pub fn at_exit(hook: ExitHook) {
    *EXIT_HOOK.lock().unwrap_or_else(PoisonError::into_inner) = Some((process::id(), hook));
    // SAFETY: the function is part of this executable, so it is still there at the exit. The call
    // fails only if there is no memory left.
    unsafe { libc::atexit(run_exit_hook) };
}

extern "C" fn run_exit_hook() {
    let hook = EXIT_HOOK
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take();
    if let Some((owner, hook)) = hook
        && owner == process::id()
        && let Some(code) = hook()
    {
        let _ = io::stdout().flush();
        // SAFETY: the call takes only an integer.
        unsafe { libc::_exit(code.into()) }
    }
}

/// Has the system call an `extern "C" fn()` before `main`, in each executable that links this crate.
macro_rules! before_main {
    ($function:path) => {
        // SAFETY: the section is a list of pointers to such functions, which the loader calls.
        #[allow(unsafe_code)]
        #[used]
        #[cfg_attr(
            target_vendor = "apple",
            unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
        )]
        #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
        static BEFORE_MAIN: extern "C" fn() = $function;
    };
}
pub(crate) use before_main;
