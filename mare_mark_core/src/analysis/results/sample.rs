//! The measured time of one batch, which is what all estimates are computed from.

use crate::model::Observation;

/// The time of one usable batch of calls.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Nanoseconds per call. The time for which the batch waited for a core is left out, if that is
    /// known for most of the benchmark's batches. In a case that has a unit of its own, this is the
    /// amount per call instead.
    pub ns: f64,
    /// The block that the batch belongs to.
    pub block: Option<u64>,
    /// The round that the batch belongs to.
    pub round: Option<u32>,
    /// The position of the batch in its block.
    pub position: Option<u32>,
    /// The number of timed calls.
    pub calls: u64,
    /// The nanoseconds per call, if `ns` is an amount in another unit.
    pub(in crate::analysis) ns_beside_amount: Option<f64>,
    /// The number of warm-up calls just before the batch.
    pub(in crate::analysis) warmup_calls: u64,
    /// The total time of those warm-up calls.
    pub(in crate::analysis) warmup_ns: u64,
    /// The two choices for `ns` and `warmup_ns`: as the clock showed them, and without the time for
    /// which the batch waited for a core.
    pub(in crate::analysis) with_stalls: BatchTimes,
    pub(in crate::analysis) without_stalls: Option<BatchTimes>,
}

/// The nanoseconds of one timed call of a batch, and of its whole warm-up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::analysis) struct BatchTimes {
    pub ns: f64,
    pub warmup_ns: u64,
}

impl From<&Observation> for Sample {
    fn from(observation: &Observation) -> Self {
        let (ns, warmup_ns) = (observation.ns_per_call(), observation.warmup_ns);
        let calls = observation.iterations.unwrap_or(1).max(1);
        let without_stalls = observation.stall_ns.and_then(|stall_ns| {
            Some(BatchTimes {
                ns: Some(ns - stall_ns as f64 / calls as f64).filter(|ns| *ns > 0.0)?,
                warmup_ns: warmup_ns.checked_sub(observation.warmup_stall_ns)?,
            })
        });
        let mut sample = Self {
            ns,
            ns_beside_amount: None,
            block: observation.block_id,
            round: observation.round,
            position: observation.position,
            calls,
            warmup_calls: observation.warmup_iterations,
            warmup_ns,
            with_stalls: BatchTimes { ns, warmup_ns },
            without_stalls,
        };
        if let Some(amount) = observation.amount {
            sample.ns_beside_amount = Some(ns);
            sample.replace_times(amount / calls as f64);
        }
        sample
    }
}

impl Sample {
    /// Returns the nanoseconds per call, whatever the case's unit is.
    pub(crate) fn clock_ns(&self) -> f64 {
        self.ns_beside_amount.unwrap_or(self.ns)
    }

    /// Makes `per_call` the sample's only figure, with no stalls and no time for the warm-up.
    pub(in crate::analysis) fn replace_times(&mut self, per_call: f64) {
        self.with_stalls = BatchTimes {
            ns: per_call,
            warmup_ns: 0,
        };
        self.without_stalls = None;
        self.select_times(false);
    }

    /// Returns whether the batch is known to have waited for a core.
    pub(in crate::analysis) fn is_stalled(&self) -> bool {
        self.without_stalls.is_some_and(|it| it != self.with_stalls)
    }

    /// Makes `ns` and `warmup_ns` the times with stalls, or those without if they are known.
    pub(in crate::analysis) fn select_times(&mut self, removes_stalls: bool) {
        let times = self.without_stalls.filter(|_| removes_stalls);
        let times = times.unwrap_or(self.with_stalls);
        (self.ns, self.warmup_ns) = (times.ns, times.warmup_ns);
    }

    /// Divides all of the sample's times by `factor`.
    pub(in crate::analysis) fn divide_by(&mut self, factor: f64) {
        for times in self
            .without_stalls
            .iter_mut()
            .chain([&mut self.with_stalls])
        {
            times.ns /= factor;
            times.warmup_ns = (times.warmup_ns as f64 / factor) as u64;
        }
        self.select_times(false);
    }

    /// Returns the time per call of each of `samples`.
    pub(in crate::analysis) fn times(samples: &[Self]) -> Vec<f64> {
        samples.iter().map(|sample| sample.ns).collect()
    }
}
