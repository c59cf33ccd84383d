//! One case at one of its scales, which is the unit that the schedule measures.

use crate::generator::derive_seed;
use crate::model::{BenchmarkPlan, CasePlan, Limits, RunProtocol, Schedule, Validation};

/// A case at one scale, with the settings that it is measured under. Nothing in it changes.
#[derive(Clone, Copy)]
pub(super) struct ScaledCase<'a> {
    pub plan: &'a CasePlan,
    /// An index into the plan's scales.
    pub scale: usize,
    pub protocol: &'a RunProtocol,
    /// The protocol's limits, combined with those that the case asks for.
    pub limits: Limits,
    /// The seed of the whole run, from which workers derive the inputs.
    pub run_seed: u64,
    /// The seed of the schedule's own choices here, such as the order of batches.
    pub schedule_seed: u64,
}

impl<'a> ScaledCase<'a> {
    pub fn new(plan: &'a CasePlan, scale: usize, protocol: &'a RunProtocol, run_seed: u64) -> Self {
        let case_seed = derive_seed(run_seed, &plan.id, 0);
        Self {
            plan,
            scale,
            protocol,
            limits: protocol.limits(&plan.overrides),
            run_seed,
            schedule_seed: derive_seed(case_seed, plan.scale_text(scale), 0),
        }
    }

    /// Returns the same case at another scale.
    pub fn at_scale(&self, scale: usize) -> Self {
        Self::new(self.plan, scale, self.protocol, self.run_seed)
    }

    /// Returns the schedule that the user insists on, or `None` if the choice is automatic. The
    /// concurrent schedule is not possible for every case, so asking for it is only a preference.
    pub fn requested_schedule(&self) -> Option<Schedule> {
        let of_case = self.plan.exclusive.then_some(Schedule::Exclusive);
        let of_run = self
            .protocol
            .schedule
            .filter(|_| !self.prefers_concurrency());
        of_run.or(of_case)
    }

    /// Returns whether the concurrent schedule is to be used wherever it is possible.
    pub fn prefers_concurrency(&self) -> bool {
        self.protocol.schedule == Some(Schedule::Concurrent)
    }

    pub fn scale_text(&self) -> &'a str {
        self.plan.scale_text(self.scale)
    }

    /// Returns the name of the implementation with this index in the plan.
    pub fn name(&self, implementation: usize) -> &'a str {
        &self.plan.implementations[implementation].name
    }

    /// Returns the benchmarks that the run selected at this scale.
    pub fn benchmarks(&self) -> impl Iterator<Item = &'a BenchmarkPlan> + Clone {
        let scale = self.scale;
        let all = self.plan.benchmarks.iter();
        all.filter(move |benchmark| benchmark.scale == scale)
    }

    /// Fills in the fields that say what a worker's validation is about, which the worker leaves empty.
    pub fn label(&self, build: usize, implementation: &str, validation: Validation) -> Validation {
        Validation {
            case: self.plan.id.clone(),
            scale: Some(self.scale_text().to_owned()),
            build,
            implementation: implementation.to_owned(),
            ..validation
        }
    }
}
