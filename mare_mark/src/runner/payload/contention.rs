//! The timed loop of a case with `threads`.

use super::window::{Turn, Window};
use std::hint::black_box;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering};
use std::{panic, thread};

/// How a case with no `threads` makes its calls on shared state.
pub struct Solo;

/// How a case with `threads` does. Only here must states and inputs be `Sync`.
pub struct Threaded;

impl Solo {
    /// See [`Window::shared`].
    #[inline]
    pub fn shared<'w, 'i, I, S, O>(
        window: Window<'w, 'i, I, S>,
        call: impl FnMut(&'w S, &'i I) -> O,
    ) -> bool {
        window.shared(call)
    }
}

const GATHERING: u8 = 0;
const TIMING: u8 = 1;
const DONE: u8 = 2;

/// On a cache line of its own, which only changes twice, so that reading it before each call costs next to nothing.
#[repr(align(128))]
struct Stage(AtomicU8);

/// Ends the window when the thread that holds it stops, by a panic too.
struct Ending<'s>(&'s Stage);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.0.store(DONE, Ordering::Relaxed);
    }
}

impl Threaded {
    /// On the clock: every thread calling, and dropping its outputs, from when the last one has begun until the one
    /// that holds the clock has made its calls. The meter is told of all the threads' calls.
    #[inline(never)]
    pub fn shared<'w, 'i, I: Sync, S: Sync, O>(
        window: Window<'w, 'i, I, S>,
        call: impl Fn(&'w S, &'i I) -> O + Sync,
    ) -> bool {
        let Window {
            states,
            turns,
            calls,
            threads,
            meter,
            ..
        } = window;
        if calls == 0 {
            return false;
        }
        let states: &'w [S] = states;
        let (stage, running) = (Stage(AtomicU8::new(GATHERING)), AtomicU32::new(1));
        let make_call =
            |turn: &Turn<'i, I>| drop(black_box(call(&states[turn.state_of::<S>()], turn.input)));
        let contend = || {
            let _ending = Ending(&stage);
            running.fetch_add(1, Ordering::Relaxed);
            let mut timed = 0u64;
            for turn in turns.iter().cycle() {
                make_call(turn);
                // A call counts if it ends inside the window.
                match stage.0.load(Ordering::Relaxed) {
                    GATHERING => {}
                    TIMING => timed += 1,
                    _ => break,
                }
            }
            timed
        };
        thread::scope(|scope| {
            let ending = Ending(&stage);
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(contend)).collect();
            while running.load(Ordering::Relaxed) < threads {
                thread::yield_now();
            }
            meter.start();
            let _ =
                stage
                    .0
                    .compare_exchange(GATHERING, TIMING, Ordering::Relaxed, Ordering::Relaxed);
            turns
                .iter()
                .cycle()
                .take(calls as usize)
                .for_each(make_call);
            drop(ending);
            meter.stop(calls);
            for other in others {
                let timed = other
                    .join()
                    .unwrap_or_else(|payload| panic::resume_unwind(payload));
                meter.start();
                meter.stop_with(timed, std::time::Duration::ZERO);
            }
        });
        false
    }
}
