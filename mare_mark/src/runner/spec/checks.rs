//! What can be wrong with one case.

use super::{CaseSpec, MemberInfo};
use crate::fixture::{Access, Lifetime};
use crate::model::{MAX_TEXT, Problems};
use crate::runner::payload::Style;
use std::any::TypeId;
use std::collections::HashSet;

const MAX_POOL: u32 = 1 << 20;
const MAX_STEPS: u32 = 1 << 20;
const MAX_THREADS: u32 = 1_024;

pub(super) fn repeated<'t>(mut texts: impl Iterator<Item = &'t str>) -> Option<&'t str> {
    let mut seen = HashSet::new();
    texts.find(|text| !seen.insert(*text))
}

pub(super) fn check_case(case: &CaseSpec, problems: &mut Problems) {
    let mut faults = case.faults.clone();
    faults.extend(case.overrides.range_errors());
    let mut require = |holds: bool, fault: &dyn Fn() -> String| faults.extend((!holds).then(fault));
    require(!case.id.is_empty(), &|| "its id is empty".into());
    require(!case.implementations.is_empty(), &|| {
        "it has no implementation".into()
    });
    require(case.oracles.len() <= 1, &|| {
        "it has more than one oracle".into()
    });
    require((1..=MAX_STEPS).contains(&case.steps), &|| {
        format!("`steps` must be from 1 to {MAX_STEPS}")
    });
    require(
        case.pool.is_none_or(|pool| (1..=MAX_POOL).contains(&pool)),
        &|| format!("`pool` must be from 1 to {MAX_POOL}"),
    );
    require(
        case.threads
            .is_none_or(|threads| (1..=MAX_THREADS).contains(&threads)),
        &|| format!("a thread count must be from 1 to {MAX_THREADS}"),
    );
    require(
        case.source
            .generator
            .as_ref()
            .is_none_or(|generator| !generator.id.is_empty()),
        &|| "its generator's id is empty".into(),
    );
    let (scale_type, scale_name) = case.source.scale_type;
    let ignorable = scale_type == TypeId::of::<()>()
        || (case.source.generator.is_some() && scale_type == TypeId::of::<usize>());
    match &case.scales {
        None => require(ignorable, &|| {
            format!("it needs scales of the type `{scale_name}`")
        }),
        Some(scales) => {
            require(!scales.is_empty(), &|| "its list of scales is empty".into());
            require(
                scales.iter().all(|scale| scale.text.len() <= MAX_TEXT),
                &|| {
                    format!(
                        "a scale's text is longer than the limit of {} KiB; name it with `labeled`",
                        MAX_TEXT >> 10
                    )
                },
            );
            let twice = repeated(scales.iter().map(|scale| scale.text.as_str()))
                .filter(|_| case.faults.is_empty());
            require(twice.is_none(), &|| {
                format!(
                    "two scales are called `{}`; tell them apart with `labeled`",
                    twice.unwrap_or("")
                )
            });
        }
    }
    for fault in faults {
        problems.add(Some(case.location), format!("case `{}`: {fault}", case.id));
    }

    let mut names = HashSet::new();
    for (at, member) in case.implementations.iter().chain(&case.oracles).enumerate() {
        let mut faults = member_faults(case, member);
        if at < case.implementations.len() {
            faults.extend(
                (!names.insert(&member.plan.name))
                    .then(|| "the case already has that name; set `name`".to_owned()),
            );
            faults.extend(
                case.threads
                    .and_then(|_| thread_fault(member))
                    .map(str::to_owned),
            );
        }
        for fault in &faults {
            problems.add(
                Some(member.location),
                format!("`{}` in case `{}`: {fault}", member.plan.name, case.id),
            );
        }
        // The other candidates would only say the same.
        if member.candidate.is_some() && !faults.is_empty() {
            break;
        }
    }
}

fn member_faults(case: &CaseSpec, member: &MemberInfo) -> Vec<String> {
    let mut faults = member.faults.clone();
    if member.plan.name.is_empty() {
        faults.push("its name is empty".to_owned());
    }
    if member.input_type.0 != case.source.input_type.0 {
        faults.push(format!(
            "it takes `{}`, and the case's input is `{}`",
            member.input_type.1, case.source.input_type.1
        ));
    }
    if member.plan.latency && member.candidate.is_some() {
        faults.push(
            "`latency` does not go with `candidates`; measure the choice in a case of its own"
                .to_owned(),
        );
    }
    faults.extend(
        member
            .fixture
            .iter()
            .flat_map(|fixture| fixture.faults(member.access)),
    );
    faults
}

/// Why a function cannot be called from several threads at once.
fn thread_fault(member: &MemberInfo) -> Option<&'static str> {
    if member.access != Access::Shared || member.policy().lifetime() == Lifetime::Iteration {
        Some("`threads` share one state, so take it by `&`, and do not make it `per_iteration`")
    } else if member.style != Style::Direct {
        Some("`threads` cannot call an async or `manual` function")
    } else {
        member
            .plan
            .latency
            .then_some("`latency` times the calls of one thread, so it does not go with `threads`")
    }
}
