//! Catches the signals that ask this process to stop, so that it can clean up first.
//!
//! The handler sets a flag. It also writes a byte to a pipe that a `WaitSet` can watch, so a signal
//! ends a wait even if it arrives just before the wait begins, or on another thread.

#![allow(unsafe_code)]

use super::sys;
use super::wait_set::WaitSet;
use std::ffi::{c_int, c_void};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::mem;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

type Handler = extern "C" fn(c_int);
type HandlerWithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

const SIGNALS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// For each of [`SIGNALS`] that is being caught, the action that it had before.
static PREVIOUS_ACTIONS: [OnceLock<libc::sigaction>; 3] = [const { OnceLock::new() }; 3];
static WAKE_PIPE: OnceLock<(PipeReader, PipeWriter)> = OnceLock::new();
static HAS_ARRIVED: AtomicBool = AtomicBool::new(false);

/// Tells whether the user has asked this process to stop. A process uses one of these at a time.
///
/// The signals stay caught until `stop_catching_interrupts` is called. Any handler that the
/// user's code installed earlier is still called.
pub struct Interrupts {
    wake_pipe: &'static PipeReader,
}

impl Interrupts {
    /// Starts catching Ctrl-C and `SIGTERM`.
    pub(crate) fn listen() -> io::Result<Self> {
        Self::listen_to(&SIGNALS[..2])
    }

    /// Starts catching Ctrl-C, `SIGTERM` and `SIGHUP`.
    pub fn listen_with_hangup() -> io::Result<Self> {
        Self::listen_to(&SIGNALS)
    }

    /// Starts catching `signals`, which is a prefix of [`SIGNALS`].
    fn listen_to(signals: &[c_int]) -> io::Result<Self> {
        let new_pipe = io::pipe()?;
        sys::set_nonblocking(new_pipe.0.as_fd())?;
        let mut wake_pipe = &WAKE_PIPE.get_or_init(|| new_pipe).0;

        // Forget any signal that an earlier listener received.
        HAS_ARRIVED.store(false, SeqCst);
        let _ = wake_pipe.read(&mut [0; 64]);

        for (&signal, previous) in signals.iter().zip(&PREVIOUS_ACTIONS) {
            if previous.get().is_none() {
                let _ = previous.set(install_handler(signal)?);
            }
        }
        Ok(Self { wake_pipe })
    }

    /// Whether a signal has arrived since this listener was created.
    pub(crate) fn has_arrived(&self) -> bool {
        HAS_ARRIVED.load(SeqCst)
    }

    /// Makes `set` wake once a signal has arrived.
    pub(crate) fn register(&self, set: &mut WaitSet) {
        set.add_readable(self.wake_pipe.as_fd());
    }
}

/// Gives the signals back the actions that they had at first. No listener works after this.
pub(crate) fn stop_catching_interrupts() {
    for (&signal, previous) in SIGNALS.iter().zip(&PREVIOUS_ACTIONS) {
        if let Some(previous) = previous.get() {
            // SAFETY: the action is one that this signal had, and the last pointer may be null.
            unsafe { libc::sigaction(signal, previous, std::ptr::null_mut()) };
        }
    }
}

/// Makes [`handle_signal`] the handler of `signal`, and returns the action that it replaces.
fn install_handler(signal: c_int) -> io::Result<libc::sigaction> {
    // SAFETY: these are plain C structures, for which all zeros is a valid value.
    let [mut action, mut previous]: [libc::sigaction; 2] = unsafe { mem::zeroed() };
    action.sa_sigaction = handle_signal as HandlerWithInfo as libc::sighandler_t;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
    // SAFETY: both pointers are valid. The handler has the signature that `SA_SIGINFO` requires,
    // and does only what is allowed in a signal handler.
    sys::check(unsafe { libc::sigaction(signal, &action, &mut previous) })?;
    Ok(previous)
}

/// The signal handler. It must not allocate or lock. `OnceLock::get` does neither.
extern "C" fn handle_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // Only the first signal writes, so the pipe never fills. The write therefore neither blocks nor
    // fails, and leaves `errno` as the interrupted code had it.
    if !HAS_ARRIVED.load(SeqCst)
        && let Some((_, writer)) = WAKE_PIPE.get()
    {
        // SAFETY: the pipe is never closed, and the buffer holds the one byte that is written.
        unsafe { libc::write(writer.as_raw_fd(), b"!".as_ptr().cast(), 1) };
    }
    HAS_ARRIVED.store(true, SeqCst);

    let index = SIGNALS.iter().position(|&known| known == signal);
    let Some(previous) = index.and_then(|index| PREVIOUS_ACTIONS[index].get()) else {
        return;
    };
    let address = previous.sa_sigaction;
    if address == libc::SIG_DFL || address == libc::SIG_IGN {
        return;
    }
    let handler = address as *const ();
    // SAFETY: the address is that of a function which was installed as this signal's handler, and
    // `SA_SIGINFO` tells which of the two signatures it has.
    unsafe {
        if previous.sa_flags & libc::SA_SIGINFO == 0 {
            mem::transmute::<*const (), Handler>(handler)(signal);
        } else {
            mem::transmute::<*const (), HandlerWithInfo>(handler)(signal, info, context);
        }
    }
}
