//! Turns a case into its [`CasePlan`]: the plain data that is sent between processes and recorded.

use super::case_spec::CaseSpec;
use super::function::FunctionInfo;
use crate::fixture::Access;
use crate::model::{BenchmarkPlan, CasePlan, ImplementationPlan};

pub(super) fn case_plan(case: &CaseSpec) -> CasePlan {
    let mut plan = CasePlan {
        id: case.id.clone(),
        generator: case.source.generator.clone(),
        oracle: case.oracles.first().map(|oracle| oracle.plan.name.clone()),
        benchmarks: benchmark_plans(case),
        pool: case.pool,
        exclusive: case.exclusive,
        threads: case.threads,
        overrides: case.overrides,
        tuned: case.candidates.is_some(),
        ..CasePlan::default()
    };
    for scale in case.scales.as_deref().unwrap_or_default() {
        plan.scales.push(scale.text.clone());
    }
    for function in &case.implementations {
        plan.implementations.push(implementation_plan(function));
    }
    plan
}

/// Lists a benchmark for each scale and implementation. Its name is `CASE/IMPLEMENTATION/SCALE`,
/// without the parts that the case does not have.
fn benchmark_plans(case: &CaseSpec) -> Vec<BenchmarkPlan> {
    let names_implementation = case.has_explicit_id || case.implementations.len() != 1;
    let mut benchmarks = Vec::new();
    for (scale_index, scale) in case.all_scales().iter().enumerate() {
        for (implementation, function) in case.implementations.iter().enumerate() {
            let mut name = case.id.clone();
            if names_implementation {
                name = name + "/" + &function.plan.name;
            }
            if case.scales.is_some() {
                name = name + "/" + &scale.text;
            }
            benchmarks.push(BenchmarkPlan {
                name,
                implementation,
                scale: scale_index,
                unsupported: !function.supports(&*scale.value),
            });
        }
    }
    benchmarks
}

fn implementation_plan(function: &FunctionInfo) -> ImplementationPlan {
    let policy = function.setup_policy();
    let fixture = function.fixture.as_ref();
    // A function that takes its input by `&mut` or by value has setup too: the input is copied.
    let has_setup = fixture.is_some() || function.access != Access::Shared;
    let mut plan = function.plan.clone();
    plan.fixture = fixture.map(|fixture| fixture.identity.clone());
    plan.setup_frequency = has_setup.then_some(policy.frequency);
    plan.setup_timing = policy.timing;
    plan
}
