//! A suite of cases, and the plan that it compiles to.

use super::checks::{check_case, repeated};
use super::{Case, CaseSpec, SearchSpaces};
use crate::fixture::Access;
use crate::model::{BenchmarkPlan, CasePlan, MAX_BENCHMARKS, Problems, SourceLocation, Suite};
use std::collections::HashMap;
use std::fmt;

/// A suite of cases. The attributes are sugar over this builder, which also serves cases known only at run time.
///
/// ```
/// use mare_mark::generator::{Context, Generator};
/// use mare_mark::{BenchSpec, Case, Implementation};
///
/// let words = Generator::canonical("words", 1, |cx: &mut Context| {
///     (0..cx.scale()).map(|_| cx.rng().next_u64()).collect::<Vec<u64>>()
/// });
/// let sort = Case::new("sort", words)
///     .scales([16, 256])
///     .implementation(Implementation::in_place("stable", |v: &mut Vec<u64>| v.sort()))
///     .implementation(Implementation::in_place("unstable", |v: &mut Vec<u64>| v.sort_unstable()));
/// let plan = BenchSpec::new("sorting").case(sort).compile()?;
/// assert_eq!(plan.benchmarks().next(), Some("sort/stable/16"));
/// # Ok::<(), mare_mark::model::Problems>(())
/// ```
pub struct BenchSpec {
    pub(crate) suite: Suite,
    pub(crate) cases: Vec<CaseSpec>,
    /// What was found wrong while the cases were described.
    pub(crate) problems: Problems,
}

impl fmt::Debug for BenchSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.cases.iter().map(|case| &case.id))
            .finish()
    }
}

impl BenchSpec {
    /// A suite with no cases.
    pub fn new(id: impl Into<String>) -> Self {
        let suite = Suite {
            package: String::new(),
            target: id.into(),
        };
        Self {
            suite,
            cases: Vec::new(),
            problems: Problems::default(),
        }
    }

    /// Adds a case.
    #[must_use]
    pub fn case<S: Clone + 'static, I: 'static, R: 'static>(mut self, case: Case<S, I, R>) -> Self {
        self.cases.push(case.erase());
        self
    }

    /// Checks the suite. No generator, fixture or implementation runs.
    ///
    /// # Errors
    ///
    /// Every problem at once, each with its place in the source.
    pub fn compile(self) -> Result<ValidatedBenchPlan, Problems> {
        let Self {
            suite,
            cases,
            mut problems,
        } = self;
        if cases.is_empty() && problems.is_empty() {
            problems.add(
                None,
                "there are no benchmarks; put `#[mare_mark::case]` on a function",
            );
        }
        let mut ids: HashMap<&str, SourceLocation> = HashMap::new();
        let mut names: HashMap<String, &str> = HashMap::new();
        let mut plans = Vec::new();
        let mut total = 0usize;
        for case in &cases {
            let at = Some(case.location);
            if let Some(first) = ids.insert(&case.id, case.location) {
                problems.add(
                    at,
                    format!("the case id `{}` is already used at {first}", case.id),
                );
            }
            if let Some(fault) = case.tuning_fault() {
                problems.add(at, format!("case `{}`: {fault}", case.id));
                continue;
            }
            let entered = case
                .field()
                .into_iter()
                .flatten()
                .next()
                .map(|it| case.with_entered(&mut (0..it.ids.len())));
            let (id, case) = (case.id.as_str(), entered.as_ref().unwrap_or(case));
            let scales = case.scales.as_ref().map_or(1, Vec::len);
            total = total.saturating_add(scales.saturating_mul(case.implementations.len()));
            if total > MAX_BENCHMARKS {
                problems.add(
                    at,
                    format!(
                        "case `{}` takes the plan past the limit of {MAX_BENCHMARKS} benchmarks",
                        case.id
                    ),
                );
                break;
            }
            let before = problems.len();
            check_case(case, &mut problems);
            if problems.len() > before {
                continue;
            }
            let plan = describe(case);
            let taken = plan.benchmarks.iter().find_map(|benchmark| {
                Some((
                    &benchmark.name,
                    names
                        .insert(benchmark.name.clone(), id)
                        .filter(|other| *other != case.id)?,
                ))
            });
            if let Some((name, other)) = taken {
                problems.add(
                    at,
                    format!(
                        "cases `{}` and `{other}` both have a benchmark named `{name}`",
                        case.id
                    ),
                );
            } else if let Some(name) = repeated(
                plan.benchmarks
                    .iter()
                    .map(|benchmark| benchmark.name.as_str()),
            ) {
                problems.add(
                    at,
                    format!("case `{}` has two benchmarks named `{name}`", case.id),
                );
            }
            plans.push(plan);
        }
        drop((ids, names));
        problems.into_result(ValidatedBenchPlan {
            suite,
            cases,
            plans,
        })
    }
}

fn describe(case: &CaseSpec) -> CasePlan {
    let lone = !case.named && case.implementations.len() == 1;
    let mut benchmarks = Vec::new();
    for (at, scale) in case.all_scales().iter().enumerate() {
        for (implementation, member) in case.implementations.iter().enumerate() {
            let parts = [
                Some(&case.id),
                Some(&member.plan.name).filter(|_| !lone),
                case.scales.as_ref().map(|_| &scale.text),
            ];
            let parts: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
            let unsupported = !member.supports(&*scale.value);
            benchmarks.push(BenchmarkPlan {
                name: parts.join("/"),
                implementation,
                scale: at,
                unsupported,
            });
        }
    }
    let implementations = case.implementations.iter().map(|member| {
        let (mut plan, policy) = (member.plan.clone(), member.policy());
        plan.fixture = member
            .fixture
            .as_ref()
            .map(|fixture| fixture.identity.clone());
        plan.setup_frequency = (member.fixture.is_some() || member.access != Access::Shared)
            .then_some(policy.frequency);
        plan.setup_timing = policy.timing;
        plan
    });
    CasePlan {
        id: case.id.clone(),
        generator: case.source.generator.clone(),
        oracle: case.oracles.first().map(|oracle| oracle.plan.name.clone()),
        scales: case
            .scales
            .iter()
            .flatten()
            .map(|scale| scale.text.clone())
            .collect(),
        implementations: implementations.collect(),
        benchmarks,
        pool: case.pool,
        threads: case.threads,
        overrides: case.overrides,
        tuned: case.candidates.is_some(),
        ..CasePlan::default()
    }
}

/// A suite that [`BenchSpec::compile`] accepted. Only this can run.
pub struct ValidatedBenchPlan {
    pub(crate) suite: Suite,
    pub(crate) cases: Vec<CaseSpec>,
    pub(crate) plans: Vec<CasePlan>,
}

impl fmt::Debug for ValidatedBenchPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.benchmarks()).finish()
    }
}

impl ValidatedBenchPlan {
    pub(crate) fn search_spaces(&self) -> SearchSpaces {
        SearchSpaces(
            self.cases
                .iter()
                .filter_map(|case| Some((case.id.clone(), case.field()?.clone().ok()?)))
                .collect(),
        )
    }

    /// The name of every benchmark, in the order that they run.
    pub fn benchmarks(&self) -> impl Iterator<Item = &str> {
        self.plans
            .iter()
            .flat_map(|case| &case.benchmarks)
            .map(|benchmark| benchmark.name.as_str())
    }
}
