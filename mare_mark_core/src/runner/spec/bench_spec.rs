//! The builder of a suite of cases, which checks the suite and compiles it to a plan.

use super::case::Case;
use super::case_plan::case_plan;
use super::case_spec::CaseSpec;
use super::checks::{check_case, first_duplicate, tuning_problem};
use super::plan::ValidatedBenchPlan;
use crate::model::{CasePlan, MAX_BENCHMARKS, Problems, Suite};
use std::collections::HashMap;
use std::fmt;

/// A suite of cases. The attributes are a shorthand for this builder, which can also describe cases
/// that are known only at run time.
///
/// ```
/// use mare_mark::generator::{Context, Generator};
/// use mare_mark::{BenchSpec, Case, Implementation};
///
/// let words = Generator::canonical("words", 1, |cx: &mut Context| {
///     (0..cx.scale()).map(|_| cx.rng().next_u64()).collect::<Vec<u64>>()
/// });
/// let stable = Implementation::in_place("stable", |v: &mut Vec<u64>| v.sort());
/// let unstable = Implementation::in_place("unstable", |v: &mut Vec<u64>| v.sort_unstable());
/// let sort = Case::new("sort", words)
///     .scales([16, 256])
///     .implementation(stable)
///     .implementation(unstable);
/// let plan = BenchSpec::new("sorting").case(sort).compile()?;
/// assert_eq!(plan.benchmarks().next(), Some("sort/stable/16"));
/// # Ok::<(), mare_mark::model::Problems>(())
/// ```
pub struct BenchSpec {
    pub(crate) suite: Suite,
    pub(crate) cases: Vec<CaseSpec>,
    /// The sorted ids of the cases that a worker needs. Any other is dropped as soon as it is added.
    pub(crate) only: Option<Vec<String>>,
}

impl fmt::Debug for BenchSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.cases.iter().map(|case| &case.id))
            .finish()
    }
}

impl BenchSpec {
    /// Makes a suite with no cases.
    pub fn new(id: impl Into<String>) -> Self {
        let suite = Suite {
            package: String::new(),
            target: id.into(),
        };
        Self {
            suite,
            cases: Vec::new(),
            only: None,
        }
    }

    /// Adds a case.
    #[must_use]
    pub fn case<S: Clone + 'static, I: 'static, R: 'static>(mut self, case: Case<S, I, R>) -> Self {
        self.push(case.into_spec());
        self
    }

    pub(crate) fn push(&mut self, case: CaseSpec) {
        if self
            .only
            .as_ref()
            .is_none_or(|only| only.binary_search(&case.id).is_ok())
        {
            self.cases.push(case);
        }
    }

    /// Checks the suite, and returns a plan that can be run. This calls no generator, fixture or
    /// implementation.
    ///
    /// # Errors
    ///
    /// Returns all the problems at once, each with its location in the source.
    pub fn compile(self) -> Result<ValidatedBenchPlan, Problems> {
        let mut problems = Problems::default();
        if self.cases.is_empty() {
            problems.add(
                None,
                "there are no benchmarks; put `#[mare_mark::case]` on a function",
            );
        }
        let plans = plan_cases(&self.cases, &mut problems);
        problems.into_result(ValidatedBenchPlan {
            suite: self.suite,
            cases: self.cases,
            plans,
        })
    }
}

/// Checks the cases, alone and against each other. Returns the plans of those that are valid alone.
fn plan_cases(cases: &[CaseSpec], problems: &mut Problems) -> Vec<CasePlan> {
    let mut case_by_id: HashMap<&str, usize> = HashMap::new();
    let mut case_by_benchmark = HashMap::new();
    let mut plans = Vec::new();
    let mut benchmark_count = 0usize;
    for (index, case) in cases.iter().enumerate() {
        let (id, location) = (&case.id, Some(case.location));
        if let Some(earlier) = case_by_id.insert(id, index) {
            let earlier = cases[earlier].location;
            let problem = format!("the case id `{id}` is already used at {earlier}");
            problems.add(location, problem);
        }
        if let Some(problem) = tuning_problem(case) {
            problems.add(location, format!("case `{id}`: {problem}"));
            continue;
        }

        // The plan of a tuned case lists every candidate as an implementation.
        let case = match case.search_space() {
            Some(Ok(space)) => &case.clone().with_candidates(&mut (0..space.ids.len())),
            _ => case,
        };
        let scale_count = case.scales.as_ref().map_or(1, Vec::len);
        benchmark_count =
            benchmark_count.saturating_add(scale_count.saturating_mul(case.implementations.len()));
        if benchmark_count > MAX_BENCHMARKS {
            let problem = format!(
                "case `{id}` takes this target past the limit of {MAX_BENCHMARKS} benchmarks"
            );
            problems.add(location, problem);
            break;
        }

        let earlier_problems = problems.len();
        check_case(case, problems);
        if problems.len() > earlier_problems {
            continue;
        }
        let plan = case_plan(case);
        if let Some(problem) = claim_names(&plan, index, cases, &mut case_by_benchmark) {
            problems.add(location, problem);
        }
        plans.push(plan);
    }
    plans
}

/// Records that the benchmark names in `plan` belong to `cases[index]`. Returns a problem if one of
/// the names is used twice, by another case or by this one.
fn claim_names(
    plan: &CasePlan,
    index: usize,
    cases: &[CaseSpec],
    case_by_benchmark: &mut HashMap<String, usize>,
) -> Option<String> {
    let id = &plan.id;
    for benchmark in &plan.benchmarks {
        let name = &benchmark.name;
        if let Some(other) = case_by_benchmark.insert(name.clone(), index)
            && cases[other].id != *id
        {
            let other = &cases[other].id;
            return Some(format!(
                "cases `{id}` and `{other}` both have a benchmark named `{name}`"
            ));
        }
    }
    let mut names = plan.benchmarks.iter().map(|benchmark| &*benchmark.name);
    let name = first_duplicate(&mut names)?;
    Some(format!("case `{id}` has two benchmarks named `{name}`"))
}
