//! The case that a worker serves, together with the async runtimes that its functions need.

use crate::runner::payload::{
    Binding, Participant, ParticipantSet, PositionTracker, RuntimeHandle,
};
use crate::runner::spec::CaseSpec;
use crate::runner::wire::Job;
use std::any::Any;

/// A case whose runtimes have been started.
pub(super) struct LoadedCase {
    /// The id of the suite that the case belongs to.
    pub suite: String,
    pub spec: CaseSpec,
    /// The runtime of the first function, which every function that names none shares. It is `None`
    /// if nothing in the case is async.
    pub shared_runtime: Option<RuntimeHandle>,
    /// For each function, the runtime that it has to itself, if any.
    own_runtimes: Vec<Option<RuntimeHandle>>,
}

impl LoadedCase {
    pub fn new(suite: String, spec: CaseSpec) -> Self {
        let needs_runtime = spec.has_async_generator
            || (0..spec.function_count()).any(|index| spec.function(index).needs_runtime);
        let shared_runtime =
            needs_runtime.then(|| RuntimeHandle::new(spec.implementations[0].runtime.as_ref()));
        let mut own_runtimes = Vec::new();
        for index in 0..spec.function_count() {
            let factory = spec.function(index).runtime.as_ref();
            let has_own = index > 0 && factory.is_some();
            own_runtimes.push(has_own.then(|| RuntimeHandle::new(factory)));
        }
        Self {
            suite,
            spec,
            shared_runtime,
            own_runtimes,
        }
    }

    /// Returns the index in the case of each function that takes part in `job` at `scale`, with the
    /// oracle last. Returns `None` if the job names an implementation that the case does not have.
    ///
    /// The list is empty if one of the implementations does not support the scale. That happens
    /// only during shrinking, which tries scales that are not in the plan.
    pub fn functions_for(&self, job: &Job, scale: &dyn Any) -> Option<Vec<usize>> {
        let implementations = &self.spec.implementations;
        let mut functions = Vec::new();
        for name in &job.implementations {
            let is_named = |index: &usize| implementations[*index].plan.name == *name;
            functions.push((0..implementations.len()).find(is_named)?);
        }
        let supports_scale = |&index: &usize| self.spec.function(index).supports(scale);
        let oracle = implementations.len();
        if !functions.iter().all(supports_scale) {
            functions.clear();
        } else if job.oracle && !self.spec.oracles.is_empty() && supports_scale(&oracle) {
            functions.push(oracle);
        }
        Some(functions)
    }

    /// Binds the functions with the given indices to `inputs`. This makes no states yet.
    pub fn bind<'s>(
        &'s self,
        functions: &[usize],
        inputs: &[&'s dyn Any],
        tracker: &'s PositionTracker,
    ) -> Box<dyn ParticipantSet<'s> + 's> {
        let mut participants = Vec::new();
        for &index in functions {
            let function = self.spec.function(index);
            let participant = Participant {
                name: &function.plan.name,
                is_oracle: index >= self.spec.implementations.len(),
                unchecked_reason: function.unchecked_reason,
                runtime: self.own_runtimes[index].as_ref(),
            };
            let binding = Binding {
                inputs: inputs.to_vec(),
                policy: function.setup_policy(),
                style: function.style,
                tracker,
                candidate: function.candidate.as_deref(),
            };
            participants.push((self.spec.binder_index(index), participant, binding));
        }
        self.spec.binders.bind(participants)
    }
}
