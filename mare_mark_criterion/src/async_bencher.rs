//! The timed loops for routines that return futures. The executor is entered once per batch, off the clock.

use crate::async_executor::AsyncExecutor;
use crate::measurement::{Measurement, WallTime};
use crate::{BatchSize, Bencher};
use std::hint::black_box;

/// What [`Bencher::to_async`] gives. Each method times what the [`Bencher`]'s of that name does, awaiting included.
pub struct AsyncBencher<'a, 'b, A: AsyncExecutor, M: Measurement = WallTime> {
    pub(crate) bencher: &'b mut Bencher<'a, M>,
    pub(crate) runner: A,
}

impl<A: AsyncExecutor, M: Measurement> AsyncBencher<'_, '_, A, M> {
    /// See [`Bencher::iter`].
    pub fn iter<O, R, F>(&mut self, mut routine: R)
    where
        R: FnMut() -> F,
        F: Future<Output = O>,
    {
        self.bencher.serve(None, &mut |batch, timer| {
            self.runner.block_on(async {
                let started = timer.start();
                for _ in 0..batch.calls {
                    black_box(routine().await);
                }
                timer.stop(started, batch.calls);
            });
        });
    }

    /// See [`Bencher::iter_custom`].
    pub fn iter_custom<R, F>(&mut self, mut routine: R)
    where
        R: FnMut(u64) -> F,
        F: Future<Output = M::Value>,
    {
        self.bencher.serve(None, &mut |batch, timer| {
            self.runner.block_on(async {
                timer.start_custom();
                timer.stop_with(&routine(batch.calls).await, batch.calls);
            });
        });
    }

    /// See [`Bencher::iter_batched`].
    pub fn iter_batched<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.batched(
            size,
            &mut setup,
            async |inputs: &mut Vec<I>, outputs: &mut Vec<O>| {
                for input in inputs.drain(..) {
                    outputs.push(routine(input).await);
                }
            },
        );
    }

    /// See [`Bencher::iter_batched_ref`].
    pub fn iter_batched_ref<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> F,
        F: Future<Output = O>,
    {
        self.batched(
            size,
            &mut setup,
            async |inputs: &mut Vec<I>, outputs: &mut Vec<O>| {
                for input in inputs {
                    outputs.push(routine(input).await);
                }
            },
        );
    }

    /// Times `calls` on each chunk of inputs. Whatever is left is dropped off the clock, within the executor.
    fn batched<I, O>(
        &mut self,
        size: BatchSize,
        setup: &mut impl FnMut() -> I,
        mut calls: impl AsyncFnMut(&mut Vec<I>, &mut Vec<O>),
    ) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        self.bencher
            .serve(Some(size.max_live_inputs::<I, O>()), &mut |batch, timer| {
                self.runner.block_on(async {
                    for count in size.chunks::<I, O>(batch) {
                        inputs.extend((0..count).map(|_| setup()));
                        outputs.reserve(count);
                        let started = timer.start();
                        calls(black_box(&mut inputs), &mut outputs).await;
                        black_box((&mut inputs, &mut outputs));
                        timer.stop(started, count as u64);
                        outputs.clear();
                        inputs.clear();
                    }
                });
            });
    }

    /// See [`Bencher::iter_with_large_drop`].
    pub fn iter_with_large_drop<O, R, F>(&mut self, mut routine: R)
    where
        R: FnMut() -> F,
        F: Future<Output = O>,
    {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput);
    }

    /// See [`Bencher::iter_with_setup`].
    pub fn iter_with_setup<I, O, S, R, F>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    /// See [`Bencher::iter_with_large_setup`].
    pub fn iter_with_large_setup<I, O, S, R, F>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.iter_batched(setup, routine, BatchSize::NumBatches(1));
    }
}
