//! The timed loop of a case with `threads`, in which several threads call on one shared state.

use super::window::{CallArgs, Window};
use std::hint::black_box;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering};
use std::{panic, thread};

/// Selects the loop for shared state in a case without `threads`.
pub struct SingleThreaded;

/// Selects the loop for shared state in a case with `threads`. It is a separate type so that only
/// such cases need states and inputs that are `Sync`.
pub struct MultiThreaded;

impl SingleThreaded {
    /// Runs [`Window::shared`].
    #[inline]
    pub fn shared<'w, 'i, I, S, O>(
        window: Window<'w, 'i, I, S>,
        call: impl FnMut(&'w S, &'i I) -> O,
    ) -> bool {
        window.shared(call)
    }
}

/// The threads are still being started, so their calls are not counted yet.
const STARTING: u8 = 0;
/// The meter is running.
const TIMING: u8 = 1;
/// The window is over, and the threads must stop.
const DONE: u8 = 2;

/// One of the three phases above. It has a cache line to itself and changes only twice, so reading
/// it between calls costs almost nothing.
#[repr(align(128))]
struct Phase(AtomicU8);

/// Sets the phase to `DONE` when it is dropped, so that one thread's panic stops the others too.
struct StopOnDrop<'s>(&'s Phase);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.0.store(DONE, Ordering::Relaxed);
    }
}

impl MultiThreaded {
    /// Times calls from several threads at once, including the dropping of their outputs.
    ///
    /// The meter starts when the last thread is running, and stops when the current thread has made
    /// the window's calls. The calls that the other threads made meanwhile are added to the meter's
    /// count, but add no time.
    #[inline(never)]
    pub fn shared<'w, 'i, I: Sync, S: Sync, O>(
        window: Window<'w, 'i, I, S>,
        call: impl Fn(&'w S, &'i I) -> O + Sync,
    ) -> bool {
        let Window {
            states,
            call_args,
            calls,
            threads,
            meter,
            ..
        } = window;
        if calls == 0 {
            return false;
        }
        let states: &'w [S] = states;
        let (phase, running) = (Phase(AtomicU8::new(STARTING)), AtomicU32::new(1));
        let make_call = |args: &CallArgs<'i, I>| {
            drop(black_box(call(
                &states[args.state_index::<S>()],
                args.input,
            )))
        };
        let run_other_thread = || {
            let _stop_guard = StopOnDrop(&phase);
            running.fetch_add(1, Ordering::Relaxed);
            let mut timed_calls = 0u64;
            for args in call_args.iter().cycle() {
                make_call(args);
                // A call is counted if it ends while the meter is running.
                match phase.0.load(Ordering::Relaxed) {
                    STARTING => {}
                    TIMING => timed_calls += 1,
                    _ => break,
                }
            }
            timed_calls
        };
        thread::scope(|scope| {
            let stop_guard = StopOnDrop(&phase);
            let others: Vec<_> = (1..threads)
                .map(|_| scope.spawn(run_other_thread))
                .collect();
            while running.load(Ordering::Relaxed) < threads {
                thread::yield_now();
            }
            meter.start();
            let _ =
                phase
                    .0
                    .compare_exchange(STARTING, TIMING, Ordering::Relaxed, Ordering::Relaxed);
            call_args
                .iter()
                .cycle()
                .take(calls as usize)
                .for_each(make_call);
            drop(stop_guard);
            meter.stop(calls);
            for other in others {
                let timed_calls = other
                    .join()
                    .unwrap_or_else(|payload| panic::resume_unwind(payload));
                meter.start();
                meter.stop_with(timed_calls, std::time::Duration::ZERO);
            }
        });
        false
    }
}
