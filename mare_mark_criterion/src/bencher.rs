//! The timed loops. Each says exactly what is on the clock.

use crate::measurement::{Measurement, WallTime};
use crate::run::Driver;
use mare_mark::__bridge::{Batch, Meter};
use std::hint::black_box;
use std::time::Duration;

/// The most bytes that small inputs and their outputs take at once, not counting what they point to.
const SMALL_BYTES: usize = 1 << 20;
/// The most small inputs, and the most large ones, that exist at once.
const MAX_HELD: (usize, u64) = (4_096, 64);

/// How many inputs may exist at once. Fewer are made where that is enough to hide the cost of reading the clock, and
/// never more than take about a millisecond to make and use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BatchSize {
    /// Up to 4,096.
    SmallInput,
    /// Up to 64.
    LargeInput,
    /// One, so that the clock is read around every call.
    PerIteration,
    /// Up to this share of a batch's calls, and no more than for [`SmallInput`](Self::SmallInput).
    NumBatches(u64),
    /// Up to this many.
    NumIterations(u64),
}

impl BatchSize {
    /// The bound for inputs of the type `I` that give outputs of the type `O`.
    #[track_caller]
    pub(crate) fn max_live_inputs<I, O>(self) -> u64 {
        let small = (SMALL_BYTES / size_of::<(I, O)>().max(1)).clamp(1, MAX_HELD.0) as u64;
        match self {
            Self::NumBatches(0) | Self::NumIterations(0) => panic!("a batch size must not be zero"),
            Self::SmallInput | Self::NumBatches(_) => small,
            Self::LargeInput => small.min(MAX_HELD.1),
            Self::PerIteration => 1,
            Self::NumIterations(most) => most,
        }
    }

    /// The numbers of calls between readings of the clock that make up `batch`.
    pub(crate) fn chunks<I, O>(self, batch: Batch) -> impl Iterator<Item = usize> + use<I, O> {
        let share = if let Self::NumBatches(count) = self {
            batch.calls.div_ceil(count)
        } else {
            batch.calls
        };
        let most = share
            .min(batch.chunk)
            .min(self.max_live_inputs::<I, O>())
            .max(1);
        (0..batch.calls.div_ceil(most)).map(move |at| most.min(batch.calls - at * most) as usize)
    }
}

/// A measurement, read within the stretches of a meter.
pub(crate) struct Timer<'t, M> {
    measurement: &'t M,
    nanoseconds: f64,
    meter: &'t dyn Meter,
}

impl<M: Measurement> Timer<'_, M> {
    #[inline(always)]
    pub fn start(&self) -> M::Intermediate {
        self.meter.start();
        self.measurement.start()
    }

    #[inline(always)]
    pub fn stop(&self, started: M::Intermediate, calls: u64) {
        self.stop_with(&self.measurement.end(started), calls);
    }

    /// Starts a stretch that the benchmark measures for itself.
    pub fn start_custom(&self) {
        self.meter.start();
    }

    pub fn stop_with(&self, value: &M::Value, calls: u64) {
        let ns = self.measurement.to_f64(value) * self.nanoseconds;
        assert!(
            ns >= 0.0 && ns.is_finite(),
            "the measurement came to {ns} ns, which is no time"
        );
        self.meter
            .stop_with(calls, Duration::from_nanos(ns.round() as u64));
    }
}

/// Times one routine. A benchmark's closure sets up what it needs, and then calls exactly one of these methods.
pub struct Bencher<'a, M: Measurement = WallTime> {
    pub(crate) measurement: &'a M,
    pub(crate) driver: &'a Driver<'a>,
}

impl<'a, M: Measurement> Bencher<'a, M> {
    /// Has `run` make every batch that is wanted.
    pub(crate) fn serve(
        &mut self,
        max_live_inputs: Option<u64>,
        run: &mut dyn FnMut(Batch, &Timer<'_, M>),
    ) {
        let (measurement, nanoseconds) = (self.measurement, self.driver.nanoseconds);
        self.driver.serve(max_live_inputs, &mut |batch, meter| {
            run(
                batch,
                &Timer {
                    measurement,
                    nanoseconds,
                    meter,
                },
            )
        });
    }

    /// On the clock: the calls, and dropping what they return.
    pub fn iter<O, R>(&mut self, mut routine: R)
    where
        R: FnMut() -> O,
    {
        self.serve(None, &mut |batch, timer| {
            repeat(&mut routine, batch.calls, timer)
        });
    }

    /// On the clock: whatever `routine` says that the given number of calls took.
    pub fn iter_custom<R>(&mut self, mut routine: R)
    where
        R: FnMut(u64) -> M::Value,
    {
        self.serve(None, &mut |batch, timer| {
            timer.start_custom();
            timer.stop_with(&routine(batch.calls), batch.calls);
        });
    }

    /// On the clock: the calls, each consuming an input from `setup`. What they return is dropped off the clock.
    pub fn iter_batched<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        self.serve(Some(size.max_live_inputs::<I, O>()), &mut |batch, timer| {
            for calls in size.chunks::<I, O>(batch) {
                inputs.extend((0..calls).map(|_| setup()));
                collect(
                    black_box(&mut inputs).drain(..),
                    &mut routine,
                    &mut outputs,
                    timer,
                );
            }
        });
    }

    /// On the clock: the calls, each borrowing an input from `setup`. Inputs and outputs are dropped off the clock.
    pub fn iter_batched_ref<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> O,
    {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        self.serve(Some(size.max_live_inputs::<I, O>()), &mut |batch, timer| {
            for calls in size.chunks::<I, O>(batch) {
                inputs.extend((0..calls).map(|_| setup()));
                collect(
                    black_box(&mut inputs).iter_mut(),
                    &mut routine,
                    &mut outputs,
                    timer,
                );
                black_box(&mut inputs).clear();
            }
        });
    }

    /// On the clock: the calls, and not dropping what they return.
    pub fn iter_with_large_drop<O, R>(&mut self, mut routine: R)
    where
        R: FnMut() -> O,
    {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput);
    }

    /// [`iter_batched`](Self::iter_batched) with [`BatchSize::PerIteration`].
    pub fn iter_with_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    /// [`iter_batched`](Self::iter_batched) with `BatchSize::NumBatches(1)`.
    pub fn iter_with_large_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::NumBatches(1));
    }

    /// The same methods for a routine that returns a future, which `runner` runs.
    #[cfg(feature = "async")]
    pub fn to_async<'b, A>(&'b mut self, runner: A) -> crate::AsyncBencher<'a, 'b, A, M>
    where
        A: crate::async_executor::AsyncExecutor,
    {
        crate::AsyncBencher {
            bencher: self,
            runner,
        }
    }
}

/// A function of its own, so that nothing else can be reaching the routine's captures and they can stay in registers.
#[inline(never)]
fn repeat<O>(routine: &mut impl FnMut() -> O, calls: u64, timer: &Timer<'_, impl Measurement>) {
    let started = timer.start();
    for _ in 0..calls {
        black_box(routine());
    }
    timer.stop(started, calls);
}

/// Times a call on each input. Room for the outputs is made before, and they are dropped after.
#[inline(never)]
fn collect<I, O>(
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_add_up_to_the_batch_and_keep_to_both_bounds() {
        let chunks = |size: BatchSize, calls, chunk| {
            size.chunks::<u8, ()>(Batch {
                start: 0,
                pinned: false,
                calls,
                chunk,
                threads: 1,
            })
            .collect::<Vec<_>>()
        };
        assert_eq!(chunks(BatchSize::SmallInput, 10, 4), [4, 4, 2]);
        assert_eq!(chunks(BatchSize::LargeInput, 100, u64::MAX), [64, 36]);
        assert_eq!(chunks(BatchSize::PerIteration, 2, 8), [1, 1]);
        assert_eq!(chunks(BatchSize::NumBatches(2), 7, 8), [4, 3]);
        assert_eq!(chunks(BatchSize::NumIterations(3), 7, 8), [3, 3, 1]);
        assert_eq!(
            BatchSize::SmallInput.max_live_inputs::<[u8; 1 << 19], ()>(),
            2
        );
    }
}
