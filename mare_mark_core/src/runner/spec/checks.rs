//! Finds the mistakes in the description of one case, without running it.

use super::case_spec::CaseSpec;
use super::function::FunctionInfo;
use super::scale::Scale;
use crate::fixture::{Access, Lifetime};
use crate::model::{MAX_TEXT, Problems};
use crate::runner::payload::CallStyle;
use std::any::TypeId;
use std::collections::HashMap;

const MAX_POOL: u32 = 1 << 20;
const MAX_STEPS: u32 = 1 << 20;
const MAX_THREADS: u32 = 1_024;

/// Returns the first name that repeats an earlier one.
pub(super) fn first_duplicate<'n>(names: &mut dyn Iterator<Item = &'n str>) -> Option<&'n str> {
    let mut indices: HashMap<&str, usize> = HashMap::new();
    for (index, name) in names.enumerate() {
        if indices.insert(name, index).is_some() {
            return Some(name);
        }
    }
    None
}

/// Returns the reason why the candidates of a tuned case cannot be searched, if there is one.
pub(super) fn tuning_problem(case: &CaseSpec) -> Option<String> {
    let problem = match case.search_space()? {
        Err(error) => return Some(error.to_string()),
        _ if case.implementations.len() > 1 => {
            "a case with `candidates` has one function, for one type; \
             make the others candidates, or an oracle"
        }
        Ok(space) if space.reserves_datasets() && case.source.generator.is_none() => {
            "its holdout reserves generated inputs, but it has no generator; add `input = …`, \
             or hold out scales instead"
        }
        Ok(_) => return None,
    };
    Some(problem.to_owned())
}

/// Adds the problems of a case, and those of each of its functions, to `problems`.
pub(super) fn check_case(case: &CaseSpec, problems: &mut Problems) {
    for problem in &case_problems(case) {
        problems.add(
            Some(case.location),
            format!("case `{}`: {problem}", case.id),
        );
    }

    let mut index_by_name: HashMap<&str, usize> = HashMap::new();
    for index in 0..case.function_count() {
        let function = case.function(index);
        let name = &function.plan.name;
        let mut found = function_problems(case, function);
        if index < case.implementations.len() {
            if index_by_name.insert(name, index).is_some() {
                add(
                    &mut found,
                    "another of its functions has the same name; give one a `name = \"…\"`",
                );
            }
            if let Some(problem) = case.threads.and_then(|_| threading_problem(function)) {
                add(&mut found, problem);
            }
        }
        for problem in &found {
            problems.add(
                Some(function.location),
                format!("`{name}` in case `{}`: {problem}", case.id),
            );
        }
        // The other candidates would only repeat the same problems.
        if function.candidate.is_some() && !found.is_empty() {
            break;
        }
    }
}

#[inline(never)]
fn add(problems: &mut Vec<String>, problem: &str) {
    problems.push(problem.to_owned());
}

/// Returns the problems with the options of the case as a whole.
fn case_problems(case: &CaseSpec) -> Vec<String> {
    let mut problems = case.problems.clone();
    problems.extend(case.overrides.range_errors());
    if case.id.is_empty() {
        add(&mut problems, "its id is empty");
    }
    if case.implementations.is_empty() {
        add(&mut problems, "it has no implementation");
    }
    if case.oracles.len() > 1 {
        add(&mut problems, "it has more than one oracle");
    }
    for (option, value, max) in [
        ("`steps`", Some(case.steps), MAX_STEPS),
        ("`pool`", case.pool, MAX_POOL),
        ("a thread count", case.threads, MAX_THREADS),
    ] {
        if value.is_some_and(|value| !(1..=max).contains(&value)) {
            problems.push(format!("{option} must be from 1 to {max}"));
        }
    }
    let generator = case.source.generator.as_ref();
    if generator.is_some_and(|generator| generator.id.is_empty()) {
        add(&mut problems, "its generator's id is empty");
    }
    let scale_type = case.source.scale_type;
    // These are the types for which `CaseSpec::all_scales` can make up a scale.
    let has_default_scale = scale_type.id == TypeId::of::<()>()
        || (generator.is_some() && scale_type.id == TypeId::of::<usize>());
    match &case.scales {
        Some(scales) => check_scales(case, scales, &mut problems),
        None if has_default_scale => {}
        None => problems.push(format!("it needs scales of the type `{}`", scale_type.name)),
    }
    problems
}

fn check_scales(case: &CaseSpec, scales: &[Scale], problems: &mut Vec<String>) {
    if scales.is_empty() {
        add(problems, "its list of scales is empty");
    }
    if scales.iter().any(|scale| scale.text.len() > MAX_TEXT) {
        problems.push(format!(
            "a scale's text is longer than the limit of {} KiB; name it with `labeled`",
            MAX_TEXT >> 10
        ));
    }
    // Scales that have no text all share the empty one, and the case already has a problem for
    // that.
    if case.problems.is_empty()
        && let Some(text) = first_duplicate(&mut scales.iter().map(|scale| scale.text.as_str()))
    {
        problems.push(format!(
            "two scales are called `{text}`; tell them apart with `labeled`"
        ));
    }
}

/// Returns the problems that an implementation and an oracle can both have.
fn function_problems(case: &CaseSpec, function: &FunctionInfo) -> Vec<String> {
    let mut problems = function.problems.clone();
    if function.plan.name.is_empty() {
        add(&mut problems, "its name is empty");
    }
    if function.input_type.id != case.source.input_type.id {
        problems.push(format!(
            "it takes `{}`, and the case's input is `{}`",
            function.input_type.name, case.source.input_type.name
        ));
    }
    if function.plan.latency && function.candidate.is_some() {
        add(
            &mut problems,
            "`latency` does not go with `candidates`; measure the choice in a case of its own",
        );
    }
    if let Some(fixture) = &function.fixture {
        fixture.check(function.access, &mut problems);
    }
    problems
}

/// Returns the reason why a function cannot be called from several threads at once, if there is
/// one.
fn threading_problem(function: &FunctionInfo) -> Option<&'static str> {
    let lifetime = function.setup_policy().lifetime();
    if function.access != Access::Shared || lifetime == Lifetime::Iteration {
        Some(
            "with `threads`, all threads share one argument; take it by `&`, and do not give \
             its fixture `setup = per_iteration`",
        )
    } else if function.style != CallStyle::Direct {
        Some("`threads` cannot call an async or `manual` function")
    } else if function.plan.latency {
        Some("`latency` times the calls of one thread, so it does not go with `threads`")
    } else {
        None
    }
}
