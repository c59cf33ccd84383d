//! Adds up the time that each function takes itself.

use super::frame::{Frame, TIMED_LOOP};
use super::profile::{Baseline, Sample};
use super::ranking::{cost, ranked};
use mare_mark::model::Cost;
use std::collections::BTreeMap;

/// Returns the time of each function, without that of its callees.
///
/// What is inlined from the standard library counts for its caller, because `wrapping_add` alone
/// tells nobody anything. Against a baseline with only symbols, everything that is inlined does.
pub(super) fn functions(current: &[Sample], baseline: Baseline<'_>) -> Vec<Cost> {
    let has_inlined = !matches!(baseline, Baseline::Symbols(_));
    let counts = |frame: &&Frame| !frame.is_inlined || (has_inlined && !frame.is_std());
    let mut times = BTreeMap::<&str, [f64; 2]>::new();
    let builds = [current, baseline.samples().unwrap_or_default()];
    for (build, samples) in builds.into_iter().enumerate() {
        for sample in samples {
            let running = sample.payload().filter(counts).last();
            let name = running.map_or(TIMED_LOOP, |frame| &frame.function);
            times.entry(name).or_default()[build] += sample.ns;
        }
    }
    let mut costs = Vec::new();
    for (name, [ns, baseline_ns]) in times {
        let mut function = cost(name, ns, baseline.samples().map(|_| baseline_ns));
        if name == TIMED_LOOP && !has_inlined {
            function.name += ", with the code that is inlined into it";
        }
        costs.push(function);
    }
    ranked(costs)
}

#[cfg(test)]
mod tests {
    use super::super::profile::sample;
    use super::*;

    #[test]
    fn inlined_functions_count_only_if_both_builds_name_them() {
        let current = [sample(
            "mare_mark::run a ~b@/b.rs:1 ~add@/rustc/1/num.rs:1",
            30.0,
        )];
        let old = [
            sample("mare_mark::run a", 10.0),
            sample("mare_mark::run gone", 5.0),
        ];
        let deltas = |baseline| -> Vec<String> {
            let costs = functions(&current, baseline);
            let text = |it: &Cost| format!("{} {:?}", it.name, it.delta_ns());
            costs.iter().map(text).collect()
        };
        assert_eq!(
            deltas(Baseline::Symbols(&old)),
            ["a Some(20.0)", "gone Some(-5.0)"]
        );
        assert_eq!(
            deltas(Baseline::Full(&old)),
            ["b Some(30.0)", "a Some(-10.0)", "gone Some(-5.0)"]
        );
        assert_eq!(deltas(Baseline::None), ["b None"]);
    }
}
