//! Arranging declarations as cases: a group's functions are implementations, and its parameters are scales.

use super::Declaration;
use mare_mark::model::{BenchmarkPlan, CasePlan, ImplementationPlan};
use std::cmp::Reverse;
use std::collections::HashMap;

/// `items` by `key`, in the order that each key first comes.
fn gather<'d>(
    items: impl IntoIterator<Item = &'d Declaration>,
    key: &dyn Fn(&Declaration) -> String,
) -> Vec<(String, Vec<&'d Declaration>)> {
    let (mut places, mut sets) = (HashMap::new(), Vec::new());
    for item in items {
        let at = *places.entry(key(item)).or_insert_with_key(|key| {
            sets.push((key.clone(), Vec::new()));
            sets.len() - 1
        });
        sets[at].1.push(item);
    }
    sets
}

pub(super) fn cases(declarations: &[Declaration]) -> Vec<CasePlan> {
    let groups = gather(declarations, &|it| it.name.group.clone());
    let shapes: HashMap<&str, _> = groups
        .iter()
        .map(|(name, members)| (&**name, ranked_shape(members)))
        .collect();
    let id = |it: &Declaration| {
        if shapes[&*it.name.group] == Some(shape(it)) {
            it.name.group.clone()
        } else {
            it.name.own_case()
        }
    };
    gather(declarations, &id)
        .into_iter()
        .map(|(id, members)| case(id, &members))
        .collect()
}

/// Whether a name has a function, and whether it has a parameter.
fn shape(Declaration { name, .. }: &Declaration) -> (bool, bool) {
    (name.function.is_some(), name.parameter.is_some())
}

/// The shape of the members that are ranked against each other, which is the fullest. The others stand apart.
///
/// All do if some at one parameter differ in throughput, as those do not work on the same input, or if one has no
/// function, as that one needs the group's name for its own case.
fn ranked_shape(members: &[&Declaration]) -> Option<(bool, bool)> {
    let fullest = members.iter().map(|it| shape(it)).max()?;
    let cells = gather(
        members.iter().copied().filter(|it| shape(it) == fullest),
        &|it| it.name.scale().to_owned(),
    );
    let work = |it: &Declaration| it.throughput.as_ref().map(crate::Throughput::work);
    let is_even = cells
        .iter()
        .all(|(_, cell)| cell.iter().all(|it| work(it) == work(cell[0])));
    (is_even && members.iter().all(|it| it.name.function.is_some())).then_some(fullest)
}

fn case(id: String, members: &[&Declaration]) -> CasePlan {
    let mut functions = gather(members.iter().copied(), &|it| {
        it.name.implementation().to_owned()
    });
    // The others are compared against the first, so that is the one that has the most parameters.
    let first = (0..functions.len())
        .min_by_key(|&at| Reverse(functions[at].1.len()))
        .unwrap_or(0);
    functions[..=first].rotate_right(1);
    let places: HashMap<&str, usize> = functions
        .iter()
        .enumerate()
        .map(|(at, (name, _))| (&**name, at))
        .collect();

    let mut case = CasePlan::default();
    (case.id, case.isolated) = (id, true);
    for (name, _) in &functions {
        let mut implementation = ImplementationPlan::default();
        implementation.name.clone_from(name);
        case.implementations.push(implementation);
    }
    let has_scales = members.iter().any(|it| it.name.parameter.is_some());
    for (scale, (text, cell)) in gather(members.iter().copied(), &|it| it.name.scale().into())
        .into_iter()
        .enumerate()
    {
        case.scales.extend(has_scales.then_some(text));
        for Declaration { name, .. } in cell {
            let mut benchmark = BenchmarkPlan::default();
            benchmark.name = name.to_string();
            (benchmark.implementation, benchmark.scale) = (places[name.implementation()], scale);
            case.benchmarks.push(benchmark);
        }
    }
    case.benchmarks
        .sort_by_key(|benchmark| (benchmark.scale, benchmark.implementation));

    // Limits belong to a case, so where its members differ the loosest holds, and no bound is looser than any.
    let loosest = |limit: &dyn Fn(&Declaration) -> Option<f64>| {
        members
            .iter()
            .try_fold(0.0, |most: f64, it| Some(most.max(limit(it)?)))
    };
    case.overrides.budget_secs = loosest(&|it| it.settings.most_seconds());
    case.most_rounds = loosest(&|it| Some(it.settings.samples? as f64)).map(|most| most as u32);
    case.overrides.threshold_pct = members
        .iter()
        .filter_map(|it| Some(100.0 * it.settings.noise?))
        .reduce(f64::max);
    case
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Throughput, run::Name, settings::Settings};

    /// The cases of the group `g`, each as its id, implementations and benchmarks. An empty part is an absent one.
    fn arranged(members: &[(&str, &str, u64)]) -> Vec<String> {
        let part = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let declare = |&(function, parameter, bytes): &(&str, &str, u64)| Declaration {
            name: Name {
                group: "g".into(),
                function: part(function),
                parameter: part(parameter),
            },
            throughput: Some(Throughput::Bytes(bytes)),
            settings: Settings::default(),
        };
        let declarations: Vec<_> = members.iter().map(declare).collect();
        let describe = |case: CasePlan| {
            for benchmark in &case.benchmarks {
                let implementation = &case.implementations[benchmark.implementation].name;
                let address = [&*case.id, implementation, case.scale_text(benchmark.scale)];
                let found = declarations
                    .iter()
                    .find(|it| it.name.answers_to(address))
                    .unwrap();
                assert_eq!(found.name.to_string(), benchmark.name);
            }
            let names: Vec<_> = case.benchmarks.iter().map(|it| &*it.name).collect();
            format!(
                "{} against {}: {}",
                case.id,
                case.implementations[0].name,
                names.join(" ")
            )
        };
        cases(&declarations).into_iter().map(describe).collect()
    }

    #[test]
    fn a_ragged_grid_is_compared_against_its_fullest_function() {
        let found = arranged(&[("a", "1", 1), ("b", "1", 1), ("b", "2", 2), ("c", "2", 2)]);
        assert_eq!(found, ["g against b: g/b/1 g/a/1 g/b/2 g/c/2"]);
    }

    #[test]
    fn functions_with_other_throughputs_stand_apart() {
        assert_eq!(
            arranged(&[("a", "", 1), ("b", "", 1)]),
            ["g against a: g/a g/b"]
        );
        assert_eq!(
            arranged(&[("a", "", 1), ("b", "", 2)]),
            ["g/a against a: g/a", "g/b against b: g/b"]
        );
    }

    #[test]
    fn every_shape_of_name_can_share_a_group() {
        assert_eq!(
            arranged(&[("", "1", 1), ("", "2", 2)]),
            ["g against g: g/1 g/2"]
        );
        assert_eq!(
            arranged(&[("a", "", 1), ("b", "1", 2)]),
            ["g/a against a: g/a", "g against b: g/b/1"]
        );
        assert_eq!(arranged(&[("", "", 1), ("a", "", 2)]).len(), 2);
        assert_eq!(
            arranged(&[("", "1", 1), ("a", "1", 2), ("b", "1", 2)]).len(),
            3
        );
    }
}
