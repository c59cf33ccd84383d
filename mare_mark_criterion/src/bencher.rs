//! `Bencher` and its timed loops. The documentation of each loop says exactly what it times.

use crate::batch_size::BatchSize;
use crate::measurement::{Measurement, WallTime};
use crate::run::Driver;
use crate::timer::Timer;
use mare_mark::__bridge::{Batch, use_one_codegen_unit};
use std::hint::black_box;

/// Times one routine. A benchmark's closure sets up what it needs, and then calls one of the `iter`
/// methods. If it calls several, they all run and only the last is measured.
pub struct Bencher<'a, M: Measurement = WallTime> {
    pub(crate) measurement: &'a M,
    pub(crate) driver: &'a Driver<'a>,
}

impl<'a, M: Measurement> Bencher<'a, M> {
    /// Calls `run` for each batch that the driver asks for. `max_live_inputs` limits how many
    /// inputs exist at once, for a loop that makes inputs.
    pub(crate) fn serve(
        &mut self,
        max_live_inputs: Option<u64>,
        run: &mut dyn FnMut(Batch, &Timer<'_, M>),
    ) {
        // Every bench instantiates this function, even one with a hand-written `main`.
        use_one_codegen_unit::<M>();
        let (measurement, unit) = (self.measurement, self.driver.unit);
        self.driver.serve(max_live_inputs, &mut |batch, meter| {
            let timer = Timer::new(measurement, unit, meter);
            run(batch, &timer);
            timer.amount()
        });
    }

    /// Times the calls of `routine`, including dropping what they return.
    pub fn iter<O, R>(&mut self, routine: R)
    where
        R: FnMut() -> O,
    {
        let mut idle = Some(routine);
        self.serve(None, &mut |batch, timer| {
            let routine = idle.take().expect("no batch follows one that panicked");
            idle = Some(time_calls(routine, batch.calls, timer));
        });
    }

    /// Lets `routine` do its own timing. It is given a number of calls to make, and returns what
    /// they took.
    pub fn iter_custom<R>(&mut self, mut routine: R)
    where
        R: FnMut(u64) -> M::Value,
    {
        self.serve(None, &mut |batch, timer| {
            timer.start_custom();
            timer.stop_with(&routine(batch.calls), batch.calls);
        });
    }

    /// Times the calls of `routine`, each of which consumes an input from `setup`. Making the
    /// inputs and dropping the outputs are not timed.
    pub fn iter_batched<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        self.serve(Some(size.max_live_inputs::<I, O>()), &mut |batch, timer| {
            for calls in size.chunks::<I, O>(batch) {
                inputs.extend((0..calls).map(|_| setup()));
                time_calls_on_inputs(
                    black_box(&mut inputs).drain(..),
                    &mut routine,
                    &mut outputs,
                    timer,
                );
            }
        });
    }

    /// Times the calls of `routine`, each of which borrows an input from `setup`. Making the
    /// inputs, and dropping the inputs and outputs, are not timed.
    pub fn iter_batched_ref<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> O,
    {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        self.serve(Some(size.max_live_inputs::<I, O>()), &mut |batch, timer| {
            for calls in size.chunks::<I, O>(batch) {
                inputs.extend((0..calls).map(|_| setup()));
                time_calls_on_inputs(
                    black_box(&mut inputs).iter_mut(),
                    &mut routine,
                    &mut outputs,
                    timer,
                );
                black_box(&mut inputs).clear();
            }
        });
    }

    /// Times the calls of `routine`, but not dropping what they return.
    pub fn iter_with_large_drop<O, R>(&mut self, mut routine: R)
    where
        R: FnMut() -> O,
    {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput);
    }

    /// The same as [`iter_batched`](Self::iter_batched) with [`BatchSize::PerIteration`].
    pub fn iter_with_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    /// The same as [`iter_batched`](Self::iter_batched) with `BatchSize::NumBatches(1)`.
    pub fn iter_with_large_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::NumBatches(1));
    }
}

/// Times `calls` calls of `routine`, and gives it back.
///
/// This is never inlined, and takes the routine by value. The compiler then knows that nothing else
/// can access the variables that a small routine has captured, even by reference, as it does under
/// Criterion. Behind a further reference, a loop that adds to such a variable is not vectorised.
#[inline(never)]
fn time_calls<O, R: FnMut() -> O>(
    mut routine: R,
    calls: u64,
    timer: &Timer<'_, impl Measurement>,
) -> R {
    let started = timer.start();
    for _ in 0..calls {
        black_box(routine());
    }
    timer.stop(started, calls);
    routine
}

/// Times one call of `routine` on each input. Space for the outputs is reserved before the clock
/// starts, and they are dropped after it stops.
#[inline(never)]
fn time_calls_on_inputs<I, O>(
    inputs: impl ExactSizeIterator<Item = I>,
    routine: &mut impl FnMut(I) -> O,
    outputs: &mut Vec<O>,
    timer: &Timer<'_, impl Measurement>,
) {
    let calls = inputs.len();
    outputs.reserve(calls);
    let started = timer.start();
    outputs.extend(inputs.map(routine));
    black_box(outputs.as_mut_ptr());
    timer.stop(started, calls as u64);
    outputs.clear();
}
