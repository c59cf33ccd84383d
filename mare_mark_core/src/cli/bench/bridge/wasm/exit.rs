//! Finishes the run as the process exits, however the user's `main` ends.

use std::sync::{Mutex, PoisonError};
use std::{panic, process};

/// The exit code of a Rust program that has panicked.
const PANICKED: i32 = 101;

/// Reports on the benchmarks that have run, and returns the exit code.
type Finish = fn() -> u8;

static FINISH: Mutex<Option<Finish>> = Mutex::new(None);

fn replace_finish(finish: Option<Finish>) -> Option<Finish> {
    let mut slot = FINISH.lock().unwrap_or_else(PoisonError::into_inner);
    std::mem::replace(&mut slot, finish)
}

/// Has `finish` run when `main` returns, exits or panics. If it returns a code other than 0, the process
/// exits with that.
pub fn finish_at_exit(finish: Finish) {
    replace_finish(Some(finish));
    c_library::call_at_exit();
    if cfg!(panic = "abort") {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            previous_hook(panic);
            process::exit(PANICKED);
        }));
    }
}

/// Leaves the run unfinished, because its result has been printed already.
pub(super) fn cancel_finish() {
    replace_finish(None);
}

#[cfg(not(target_os = "unknown"))]
#[allow(unsafe_code)]
mod c_library {
    use std::ffi::c_int;

    // SAFETY: These are the signatures of the C standard, and neither function has a precondition.
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> c_int;
        safe fn _Exit(code: c_int) -> !;
    }

    pub fn call_at_exit() {
        extern "C" fn callback() {
            if let Some(code @ 1..) = super::replace_finish(None).map(|finish| finish()) {
                _Exit(code.into());
            }
        }
        assert!(atexit(callback) == 0, "cannot register an exit handler");
    }
}

#[cfg(target_os = "unknown")]
mod c_library {
    pub fn call_at_exit() {
        panic!("benchmarks cannot run on a target that has no clock; use wasm32-wasip1");
    }
}
