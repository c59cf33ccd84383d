//! Collects the events of one case, scale by scale.

use super::scale::ScaleEvents;
use super::search::SearchEvents;
use crate::analysis::name_index::NameIndex;
use crate::model::{BenchmarkPlan, CasePlan, CompactSort, ImplementationPlan, Observation};

/// The events of one case so far.
#[derive(Default)]
pub(crate) struct CaseEvents {
    /// The plan from the `run_start` event. If `is_planned` is false, it holds only the case's id.
    plan: CasePlan,
    is_planned: bool,
    /// The scales, in the order first seen.
    pub scales: Vec<ScaleEvents>,
    scale_index: NameIndex,
    /// The implementation of the first observation. An inferred plan lists it first, so the other
    /// implementations are compared with it.
    first_observed: Option<String>,
    pub search: SearchEvents,
}

impl CaseEvents {
    /// Begins a case that the run planned. A benchmark of an unknown implementation is dropped.
    pub fn planned(mut plan: CasePlan) -> Self {
        plan.benchmarks
            .retain(|benchmark| benchmark.implementation < plan.implementations.len());
        Self {
            plan,
            is_planned: true,
            ..Self::default()
        }
    }

    /// Begins a case that is known only from the events that mention it.
    pub fn unplanned(id: &str) -> Self {
        let mut case = Self::default();
        id.clone_into(&mut case.plan.id);
        case
    }

    pub fn find_scale(&self, text: &str) -> Option<&ScaleEvents> {
        Some(&self.scales[self.scale_index.get(text)?])
    }

    /// Returns the scale with this text, and adds it first if it is new.
    #[inline(never)]
    pub fn scale(&mut self, text: &str) -> &mut ScaleEvents {
        let index = self.scale_index.get(text).unwrap_or(self.scales.len());
        if index == self.scales.len() {
            self.scale_index.set(text, index);
            self.scales.push(ScaleEvents::new(text));
        }
        &mut self.scales[index]
    }

    /// Returns the scale of an event. If the event names none, its dataset's id serves as a scale.
    pub fn scale_or_dataset(&mut self, scale: Option<&str>, dataset_id: u64) -> &mut ScaleEvents {
        match scale {
            Some(text) => self.scale(text),
            None => self.scale(&dataset_id.to_string()),
        }
    }

    pub fn add_observation(&mut self, observation: &Observation) {
        if self.first_observed.is_none() {
            self.first_observed = Some(observation.implementation.clone());
        }
        self.scale_or_dataset(observation.scale.as_deref(), observation.dataset_id)
            .add_observation(observation);
    }

    /// Returns the plan that the record states, or else one that is inferred from the events.
    pub fn plan(&self) -> CasePlan {
        let mut plan = self.plan.clone();
        if !self.is_planned {
            self.infer_plan(&mut plan);
        }
        plan
    }

    /// Adds to `plan` every implementation, scale and benchmark that the events mention.
    fn infer_plan(&self, plan: &mut CasePlan) {
        let mut known = NameIndex::default();
        if let Some(name) = &self.first_observed {
            implementation_index(plan, &mut known, name);
        }
        for (scale, events) in self.scales.iter().enumerate() {
            plan.scales.push(events.text.clone());
            let mut implementations = Vec::new();
            for name in events.implementation_names() {
                implementations.push(implementation_index(plan, &mut known, name));
            }
            implementations.compact_sort_by(usize::cmp);
            for implementation in implementations {
                let name = &plan.implementations[implementation].name;
                plan.benchmarks.push(BenchmarkPlan {
                    name: benchmark_name([&plan.id, name, &events.text]),
                    implementation,
                    scale,
                    unsupported: false,
                });
            }
        }
    }
}

/// Returns the index of the implementation `name` in `plan`, and adds it first if it is new.
fn implementation_index(plan: &mut CasePlan, known: &mut NameIndex, name: &str) -> usize {
    if let Some(index) = known.get(name) {
        return index;
    }
    known.add(name);
    plan.implementations.push(ImplementationPlan {
        name: name.to_owned(),
        ..Default::default()
    });
    plan.implementations.len() - 1
}

/// Joins the parts that are not empty with slashes.
fn benchmark_name(parts: [&str; 3]) -> String {
    let mut name = String::new();
    for part in parts {
        if !name.is_empty() && !part.is_empty() {
            name.push('/');
        }
        name.push_str(part);
    }
    name
}
