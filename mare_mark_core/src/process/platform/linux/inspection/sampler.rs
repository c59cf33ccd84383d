//! A meter that samples the call stacks of this process while it is running.
//!
//! Two timers raise `SIGPROF`. One interrupts the timed thread about 10,000 times a second, also while
//! it waits. The other interrupts whichever thread is using a core, but only at the kernel's tick, of
//! 100 to 1,000 a second. Its samples are used in place of the first's if other threads do a good
//! part of the work.
//!
//! Stacks are walked with the tables that panics use, so no frame pointers are needed.

#![allow(unsafe_code)]

use super::image::Image;
use super::signals;
use crate::model::CompactSort;
use crate::process::platform::unix::sys;
use crate::runner::payload::{Meter, Sampler, Stacks};
use std::cell::{Cell, UnsafeCell};
use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{
    AtomicBool, AtomicPtr, AtomicUsize,
    Ordering::{Release, SeqCst},
};
use std::time::Duration;
use std::{io, mem, ptr, thread};

/// The time from the end of one sample to the next. It varies, so that it cannot keep step with a loop.
const MIN_INTERVAL_NS: usize = 60_000;
const INTERVAL_SPREAD_NS: usize = 40_000;
/// The most samples in one batch, and the most frames in one sample. Outer frames are left out.
const MAX_SAMPLES: usize = 2_048;
const MAX_FRAMES: usize = 64;
/// Other threads do a good part of the work if they have one in this many of the samples by core use.
const OTHER_THREADS_DIVISOR: usize = 4;
/// The C library chooses the code of these functions when it is loaded, and that code has no symbol.
const UNNAMED_FUNCTIONS: [&CStr; 5] = [c"memcpy", c"memset", c"memcmp", c"memchr", c"strlen"];

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_interrupted: *mut c_int) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
    fn _Unwind_FindEnclosingFunction(address: *mut c_void) -> *mut c_void;
}

/// The address of an instruction, and the stack pointer that its function had there.
type Frame = (usize, usize);

#[derive(Clone, Copy)]
struct Sample {
    /// The innermost comes first.
    addresses: [usize; MAX_FRAMES],
    length: usize,
    is_by_core_use: bool,
    is_timed_thread: bool,
}

/// What the signal handler works with.
struct Shared {
    timer: libc::timer_t,
    timed_thread: libc::pthread_t,
    /// The frames around the first timed interval. A stack ends where it comes to one of them.
    outer_frames: UnsafeCell<Vec<Frame>>,
    is_running: AtomicBool,
    samples: Box<[UnsafeCell<mem::MaybeUninit<Sample>>]>,
    sample_count: AtomicUsize,
    tick_count: AtomicUsize,
}

static SHARED: AtomicPtr<Shared> = AtomicPtr::new(ptr::null_mut());
static ACTIVE_HANDLERS: AtomicUsize = AtomicUsize::new(0);

struct SignalSampler {
    shared: Box<Shared>,
    has_started: Cell<bool>,
}

/// Makes a sampler for one batch on the current thread.
pub(crate) fn sampler() -> io::Result<Box<dyn Sampler>> {
    signals::install(libc::SIGPROF, on_timer, 0)?;
    // SAFETY: this is a plain C structure, for which all zeros is a valid value.
    let mut event: libc::sigevent = unsafe { mem::zeroed() };
    (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
    let mut timer = ptr::null_mut();
    // SAFETY: `event` is valid for reading, and `timer` for writing. A sample need not be initialised.
    let shared = unsafe {
        event.sigev_notify_thread_id = libc::syscall(libc::SYS_gettid) as c_int;
        sys::check(libc::timer_create(
            libc::CLOCK_MONOTONIC,
            &mut event,
            &mut timer,
        ))?;
        Box::new(Shared {
            timer,
            timed_thread: libc::pthread_self(),
            outer_frames: UnsafeCell::default(),
            is_running: AtomicBool::new(false),
            samples: Box::new_uninit_slice(MAX_SAMPLES).assume_init(),
            sample_count: AtomicUsize::new(0),
            tick_count: AtomicUsize::new(0),
        })
    };
    Ok(Box::new(SignalSampler {
        shared,
        has_started: Cell::new(false),
    }))
}

impl Shared {
    /// Sets the timer of the timed thread to go off once. It is set again after each sample, so that a
    /// deep stack cannot leave the payload without any time.
    fn set_timer(&self) {
        let spread = self.tick_count.fetch_add(1, SeqCst).wrapping_mul(24_721) % INTERVAL_SPREAD_NS;
        // SAFETY: all zeros is a valid value of this plain C structure, and the timer still exists.
        unsafe {
            let mut time: libc::itimerspec = mem::zeroed();
            time.it_value.tv_nsec = (MIN_INTERVAL_NS + spread) as _;
            libc::timer_settime(self.timer, 0, &time, ptr::null_mut());
        }
    }

    /// Takes a sample. Call it only from the signal handler, while the meter is running.
    fn sample(&self, is_by_core_use: bool) {
        let Some(slot) = self.samples.get(self.sample_count.fetch_add(1, SeqCst)) else {
            return;
        };
        // SAFETY: the slot is this call's alone. The outer frames are not written once the meter runs.
        let (sample, outer_frames) = unsafe {
            let sample = (*slot.get()).write(Sample {
                addresses: [0; MAX_FRAMES],
                length: 0,
                is_by_core_use,
                is_timed_thread: libc::pthread_self() == self.timed_thread,
            });
            (sample, &*self.outer_frames.get())
        };
        walk_stack(&mut |frame, is_interrupted| {
            // The handler's own frames come before the one that the signal interrupted.
            if !is_interrupted && sample.length == 0 {
                return true;
            }
            if outer_frames.contains(&frame) {
                return false;
            }
            // A return address is just past its call, and may be in the next line or function.
            sample.addresses[sample.length] = frame.0.wrapping_sub(usize::from(!is_interrupted));
            sample.length += usize::from(frame.0 != 0);
            sample.length < MAX_FRAMES
        });
    }
}

unsafe extern "C" fn on_timer(_: c_int, signal: *mut libc::siginfo_t, _: *mut c_void) {
    ACTIVE_HANDLERS.fetch_add(1, SeqCst);
    // SAFETY: the shared state is not dropped while a handler is active, and the kernel passes a valid
    // description of the signal. The thread's `errno` is given back as the handler found it.
    unsafe {
        if let Some(shared) = SHARED.load(SeqCst).as_ref() {
            let errno = *libc::__errno_location();
            let is_by_core_use = (*signal).si_code != libc::SI_TIMER;
            if shared.is_running.load(SeqCst) {
                shared.sample(is_by_core_use);
            }
            if !is_by_core_use {
                shared.set_timer();
            }
            *libc::__errno_location() = errno;
        }
    }
    ACTIVE_HANDLERS.fetch_sub(1, SeqCst);
}

type FrameVisitor<'v> = &'v mut dyn FnMut(Frame, bool) -> bool;

/// Calls `visit` for each frame from the innermost, until it returns `false`. Its second argument says
/// whether a signal interrupted that frame.
fn walk_stack(mut visit: FrameVisitor<'_>) {
    unsafe extern "C" fn callback(frame: *mut c_void, visit: *mut c_void) -> c_int {
        let mut is_interrupted = 0;
        // SAFETY: the unwinder passes a valid frame, and the pointer that it was given below.
        unsafe {
            let frame = (
                _Unwind_GetIPInfo(frame, &mut is_interrupted),
                _Unwind_GetCFA(frame),
            );
            c_int::from(!(*visit.cast::<FrameVisitor<'_>>())(
                frame,
                is_interrupted != 0,
            ))
        }
    }
    // SAFETY: `visit` outlives the call, and has the type that the callback casts it to.
    unsafe { _Unwind_Backtrace(callback, (&raw mut visit).cast()) };
}

/// Has the thread that is using a core interrupted after each `interval_us` of use, or never for 0.
fn set_core_use_timer(interval_us: libc::suseconds_t) {
    let interval = libc::timeval {
        tv_sec: 0,
        tv_usec: interval_us,
    };
    let time = libc::itimerval {
        it_interval: interval,
        it_value: interval,
    };
    // SAFETY: `time` is valid for reading, and the old value is not asked for.
    unsafe {
        libc::syscall(
            libc::SYS_setitimer,
            libc::ITIMER_PROF,
            &time,
            ptr::null_mut::<c_void>(),
        )
    };
}

impl SignalSampler {
    /// Stops the timers, and waits until no handler uses the shared state.
    fn end(&self) {
        set_core_use_timer(0);
        SHARED.store(ptr::null_mut(), SeqCst);
        while ACTIVE_HANDLERS.load(SeqCst) > 0 {
            thread::yield_now();
        }
    }
}

impl Meter for SignalSampler {
    fn start(&self) {
        if !self.has_started.replace(true) {
            // SAFETY: no handler can see the shared state yet.
            let outer_frames = unsafe { &mut *self.shared.outer_frames.get() };
            walk_stack(&mut |frame, _| {
                outer_frames.push(frame);
                outer_frames.len() < MAX_FRAMES
            });
            SHARED.store(ptr::from_ref(&*self.shared).cast_mut(), SeqCst);
            self.shared.set_timer();
            set_core_use_timer(1_000);
        }
        self.shared.is_running.store(true, Release);
    }

    fn stop(&self, _: u64) {
        self.shared.is_running.store(false, Release);
    }

    fn stop_with(&self, calls: u64, _: Duration) {
        self.stop(calls);
    }
}

impl Sampler for SignalSampler {
    fn finish(&self) -> Stacks {
        self.end();
        let count = self.shared.sample_count.load(SeqCst).min(MAX_SAMPLES);
        let (mut samples, mut by_core_use, mut of_other_threads) = (Vec::new(), 0, 0);
        for slot in &self.shared.samples[..count] {
            // SAFETY: a handler has written each slot below the count, and no handler is active now.
            let sample = unsafe { (*slot.get()).assume_init_ref() };
            by_core_use += usize::from(sample.is_by_core_use);
            of_other_threads += usize::from(!sample.is_timed_thread);
            samples.push(sample);
        }
        let uses_threads = of_other_threads * OTHER_THREADS_DIVISOR > by_core_use;
        samples.retain(|it| it.is_by_core_use == uses_threads && it.length > 0);
        samples.compact_sort_by_key(|it| it.addresses);
        let (image, mut stacks) = (Image::of_this_process(), Stacks::new());
        for equal in samples.chunk_by(|a, b| a.addresses == b.addresses) {
            let addresses = &equal[0].addresses[..equal[0].length];
            stacks.push((describe_stack(addresses, &image), equal.len() as u64));
        }
        stacks
    }
}

impl Drop for SignalSampler {
    fn drop(&mut self) {
        self.end();
        // SAFETY: the timer exists, and no handler will set it again.
        unsafe { libc::timer_delete(self.shared.timer) };
    }
}

/// Returns the frames of a stack from the outermost, as the record has them. Of several frames in a
/// row that are in shared libraries, only the function that the executable called is kept.
fn describe_stack(addresses: &[usize], image: &Image) -> Vec<String> {
    let (mut frames, mut is_in_library) = (Vec::new(), false);
    for &address in addresses.iter().rev() {
        let was_in_library = mem::replace(&mut is_in_library, !image.code.contains(&address));
        if !is_in_library {
            frames.push(format!("{:#x}", address - image.base));
        } else if !was_in_library {
            frames.push(library_function(address as *mut c_void));
        }
    }
    frames
}

/// Returns the name of the shared library's function at `address`, or else that of the library.
fn library_function(address: *mut c_void) -> String {
    // SAFETY: none of the calls reads what `address` points to. All zeros is a valid `Dl_info`, and the
    // names that the loader puts in it are valid C strings.
    let name = unsafe {
        let function = _Unwind_FindEnclosingFunction(address.wrapping_byte_add(1));
        let is_function = |name: &&CStr| libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) == function;
        let mut info: libc::Dl_info = mem::zeroed();
        libc::dladdr(address, &mut info);
        let known = [info.dli_sname, info.dli_fname]
            .into_iter()
            .find(|it| !it.is_null());
        let unnamed = UNNAMED_FUNCTIONS.into_iter().find(is_function);
        unnamed
            .or(known.map(|it| CStr::from_ptr(it)))
            .unwrap_or(c"generated code")
    };
    let name = name.to_string_lossy();
    let file_name = name.rsplit('/').next().unwrap_or_default();
    file_name.trim_start_matches("__libc_").to_owned()
}
