//! Installs a handler for a signal.

#![allow(unsafe_code)]

use crate::process::platform::unix::sys;
use std::ffi::{c_int, c_void};
use std::{io, mem, ptr};

pub(super) type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// Has `handler` called for `signal`. A system call that it interrupts is restarted where possible.
pub(super) fn install(signal: c_int, handler: Handler, flags: c_int) -> io::Result<()> {
    // SAFETY: this is a plain C structure, for which all zeros is a valid value.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler as usize;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | flags;
    // SAFETY: `action` is valid for reading, and the handler has the type that `SA_SIGINFO` asks for.
    sys::check(unsafe { libc::sigaction(signal, &action, ptr::null_mut()) }).map(drop)
}
