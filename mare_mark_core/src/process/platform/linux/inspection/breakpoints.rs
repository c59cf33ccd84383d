//! Finds out which functions this process runs, with a breakpoint at the start of each.
//!
//! A breakpoint is removed when it is first hit, so a function costs a few microseconds once and then
//! runs at full speed. The breakpoints are set before `main` and before any other constructor.

#![allow(unsafe_code)]

use super::image::{Image, library_paths};
use super::signals;
use crate::code::function_addresses;
use crate::process::platform::unix::sys;
use crate::runner::wire::Trace;
use memmap2::{Mmap, MmapMut};
use std::error::Error;
use std::ffi::{CStr, c_int, c_void};
use std::fs::File;
use std::sync::OnceLock;
use std::{mem, ptr, slice};

/// A worker that is started with this variable traces itself.
pub(crate) const TRACE_VARIABLE: &CStr = c"MARE_MARK_WORKER_TRACE";
/// The instruction `int3`, which raises `SIGTRAP`.
const BREAKPOINT: u8 = 0xcc;
const PAGE_BYTES: usize = 4_096;

/// The phases of a traced process. A function's slot has the last phase in which it ran.
const NOT_RUN: u8 = 0;
const SETUP: u8 = 1;
const TIMED_CALLS: u8 = 2;

/// One function's entry in the hash table of breakpoints.
#[repr(C)]
struct Slot {
    /// The function's address in memory, or 0 in an empty slot.
    address: usize,
    /// The byte that the breakpoint has replaced.
    original: u8,
    phase: u8,
}

// The handler must not call any function, since that function would have a breakpoint too. An
// unoptimised build calls one even to read an atomic or to index a slice. So these are plain variables,
// and the table is reached by arithmetic on its address.
static mut TABLE: usize = 0;
static mut CAPACITY: usize = 0;
static mut PHASE: u8 = NOT_RUN;

/// Why the breakpoints could not be set.
static FAILURE: OnceLock<String> = OnceLock::new();

// SAFETY: the section is a list of pointers to functions, which the loader calls in the order of the
// numbers in their sections' names.
#[used]
#[unsafe(link_section = ".init_array.00001")]
static BEFORE_OTHER_CONSTRUCTORS: extern "C" fn() = trace_if_asked;

extern "C" fn trace_if_asked() {
    // SAFETY: the name is a valid C string, and no other thread exists yet that could use the
    // environment. The variable is removed so that no child process inherits it.
    let is_asked = unsafe {
        !libc::getenv(TRACE_VARIABLE.as_ptr()).is_null()
            && libc::unsetenv(TRACE_VARIABLE.as_ptr()) == 0
    };
    if is_asked && let Err(error) = start_tracing() {
        let _ = FAILURE.set(error.to_string());
    }
}

fn start_tracing() -> Result<(), Box<dyn Error>> {
    let image = Image::of_this_process();
    // SAFETY: the system does not let anyone write to the file of a running executable.
    let file = unsafe { Mmap::map(&File::open("/proc/self/exe")?)? };
    let mut count = 0;
    let unreadable = |why| format!("the executable {why}");
    function_addresses(&file, &mut |_| count += 1).map_err(unreadable)?;
    // The table is not on the heap, so that it does not move what the benchmark allocates.
    let capacity = 2 * count + 1;
    let mut table = MmapMut::map_anon(capacity * size_of::<Slot>())?;
    // SAFETY: there is only one thread so far. The mapping is zeroed, aligned and never unmapped.
    unsafe { (TABLE, CAPACITY) = (table.as_mut_ptr() as usize, capacity) };
    mem::forget(table);
    let mut add = |address| {
        let address = image.base + address as usize;
        if image.code.contains(&address) && address != on_breakpoint as signals::Handler as usize {
            let (slots, mut index) = (slots(), address % capacity);
            while slots[index].address != 0 && slots[index].address != address {
                index = (index + 1) % capacity;
            }
            slots[index].address = address;
            // SAFETY: the address is within the executable's code, which can be read.
            slots[index].original = unsafe { *(address as *const u8) };
        }
    };
    function_addresses(&file, &mut add).map_err(unreadable)?;

    // The handler returns through a function of the C library, which can have a breakpoint too.
    signals::install(libc::SIGTRAP, on_breakpoint, libc::SA_NODEFER)?;
    let (start, length) = code_pages(&image);
    let everything = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    // SAFETY: this only adds a permission. What is then written goes to this process's own copy.
    sys::check(unsafe { libc::mprotect(start, length, everything) }).map_err(|error| {
        format!("this system does not let a process set breakpoints in itself: {error}")
    })?;
    set_breakpoints(SETUP);
    Ok(())
}

fn code_pages(image: &Image) -> (*mut c_void, usize) {
    let start = image.code.start / PAGE_BYTES * PAGE_BYTES;
    (start as *mut c_void, image.code.end - start)
}

/// Returns the table. Call it only after the table has been made.
fn slots() -> &'static mut [Slot] {
    // SAFETY: the table has this many slots and is never freed. Only the thread that talks to the
    // supervisor calls this. The handler writes nothing but a slot's phase, which is a single byte.
    unsafe { slice::from_raw_parts_mut(TABLE as *mut Slot, CAPACITY) }
}

fn phase() -> u8 {
    // SAFETY: only the thread that talks to the supervisor writes the phase, and it calls this.
    unsafe { PHASE }
}

/// Sets a breakpoint on every function. Those that are hit from now on are marked with `phase`.
fn set_breakpoints(phase: u8) {
    // SAFETY: a handler that reads the byte meanwhile gets either phase, and both are right.
    unsafe { PHASE = phase };
    for slot in slots() {
        if slot.address != 0 {
            // SAFETY: the address starts an instruction in writable code, and the handler is installed.
            // A single byte is replaced at once, also for a thread that is running that code.
            unsafe { ptr::write_volatile(slot.address as *mut u8, BREAKPOINT) };
        }
    }
}

/// Marks the function whose breakpoint was hit, removes the breakpoint, and runs the function.
unsafe extern "C" fn on_breakpoint(signal: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the interrupted thread's registers. The table is never full, so the
    // search ends within it. A slot's address is in writable code.
    unsafe {
        let context = context as *mut libc::ucontext_t;
        let address = (*context).uc_mcontext.gregs[libc::REG_RIP as usize] as usize - 1;
        let mut index = address % CAPACITY;
        loop {
            let slot = (TABLE + index * const { size_of::<Slot>() }) as *mut Slot;
            if (*slot).address == 0 {
                // The user's own code has trapped, so the process ends as it would without a handler.
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
                return;
            }
            if (*slot).address == address {
                (*slot).phase = PHASE;
                *(address as *mut u8) = (*slot).original;
                // A function that begins with a trap of its own must not be started again.
                if (*slot).original != BREAKPOINT {
                    (*context).uc_mcontext.gregs[libc::REG_RIP as usize] = address as i64;
                }
                return;
            }
            index = (index + 1) % CAPACITY;
        }
    }
}

/// Says that a batch is about to be timed. The first time, every breakpoint is set again, so that the
/// functions of the timed calls can be told from those of the setup.
pub(crate) fn begin_timed_calls() {
    if phase() == SETUP {
        set_breakpoints(TIMED_CALLS);
    }
}

/// Removes every trace of the breakpoints, so that this process can be measured.
pub(crate) fn stop_tracing() {
    if phase() != NOT_RUN {
        let (start, length) = code_pages(&Image::of_this_process());
        // SAFETY: this drops the process's own copies of the pages. They are read from the file again,
        // which differs from them only in having no breakpoints.
        unsafe {
            PHASE = NOT_RUN;
            libc::madvise(start, length, libc::MADV_DONTNEED);
        }
    }
}

/// Returns what this process has run so far.
pub(crate) fn trace() -> Trace {
    let mut trace = Trace::default();
    if phase() == NOT_RUN {
        let failure = FAILURE.get().map_or(
            "the functions that the benchmark ran were not recorded",
            String::as_str,
        );
        trace.failure = Some(failure.to_owned());
        return trace;
    }
    let base = Image::of_this_process().base;
    for slot in slots() {
        if slot.phase != NOT_RUN {
            trace
                .functions
                .push(((slot.address - base) as u64, slot.phase == TIMED_CALLS));
        }
    }
    trace.libraries = library_paths();
    trace
}
