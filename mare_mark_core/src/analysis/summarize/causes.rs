//! Works out from a profile which functions account for the difference between two builds.
//!
//! A profile gives only each function's share of the time. Those shares are multiplied by the times of
//! the verdict, so a machine that changed its speed between the two profiles does no harm.

use crate::analysis::estimate::round_to_12_digits;
use crate::analysis::results::{BenchmarkResult, Cause};
use crate::model::{CompactSort, Decision, FunctionSamples};

/// A function is a cause only if its difference is this many standard errors of the sampling, and at
/// least this share of the whole difference.
const MIN_STANDARD_ERRORS: f64 = 2.0;
const MIN_SHARE: f64 = 0.05;
const MAX_CAUSES: usize = 10;

/// The time of a call in one build, and how many samples it was divided into.
#[derive(Clone, Copy)]
struct Total {
    ns: f64,
    samples: f64,
}

impl Total {
    /// Returns the nanoseconds that some of the samples stand for, and the variance of that.
    fn part(self, samples: f64) -> (f64, f64) {
        // Half a sample is added, so that a share of none or all is not taken to be certain.
        let share = (samples + 0.5) / (self.samples + 1.0);
        let variance = self.ns * self.ns * share * (1.0 - share) / self.samples;
        (self.ns * samples / self.samples, variance)
    }
}

/// Returns the samples of some entries in the current build and in the baseline.
fn count(entries: &[FunctionSamples]) -> [f64; 2] {
    let mut counts = [0.0; 2];
    for entry in entries {
        counts = [
            counts[0] + entry.samples as f64,
            counts[1] + entry.baseline_samples as f64,
        ];
    }
    counts
}

/// Adds the causes to `row`, which has its final time, if it is faster or slower than its baseline.
pub(super) fn add_causes(row: &mut BenchmarkResult, profile: &[FunctionSamples]) {
    if let (Some(comparison), Some(time)) = (&mut row.vs_build, row.time_ns)
        && matches!(comparison.decision, Decision::Faster | Decision::Slower)
        && let Some(before) = comparison.figure_of_other(time.estimate)
    {
        comparison.causes = causes(profile, [time.estimate, before]);
    }
}

/// `ns` has the time of a call in the current build and in the baseline. The entries of one function
/// are next to each other in `profile`.
fn causes(profile: &[FunctionSamples], ns: [f64; 2]) -> Vec<Cause> {
    let samples = count(profile);
    let [ours, theirs] = [0, 1].map(|side| Total {
        ns: ns[side],
        samples: samples[side],
    });
    let whole = ns[0] - ns[1];
    // Returns the difference of some entries as a share of the whole difference, and its variance.
    let share_of = |entries: &[FunctionSamples]| {
        let samples = count(entries);
        let (ours, theirs) = (ours.part(samples[0]), theirs.part(samples[1]));
        (
            (ours.0 - theirs.0) / whole,
            (ours.1 + theirs.1) / (whole * whole),
        )
    };
    let mut causes = Vec::new();
    for entries in profile.chunk_by(|a, b| a.function == b.function) {
        // With no samples in a build the share is not a number, and fails both tests.
        let (share, variance) = share_of(entries);
        if share >= MIN_SHARE && share >= MIN_STANDARD_ERRORS * variance.sqrt() {
            let main_entry = entries.chunks(1).find(|it| share_of(it).0 > share / 2.0);
            causes.push(Cause {
                function: entries[0].function.clone(),
                delta_ns: round_to_12_digits(share * whole),
                code: entries[0].code,
                callee: main_entry.and_then(|it| it[0].callee.clone()),
            });
        }
    }
    causes.compact_sort_by(|a, b| b.delta_ns.abs().total_cmp(&a.delta_ns.abs()));
    causes.truncate(MAX_CAUSES);
    causes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(entries: &[(&str, u64, u64)], ns: [f64; 2]) -> Vec<String> {
        let entry = |&(name, samples, baseline_samples): &(&str, u64, u64)| FunctionSamples {
            function: name.split('>').next().unwrap().to_owned(),
            callee: name.split_once('>').map(|it| it.1.to_owned()),
            samples,
            baseline_samples,
            ..FunctionSamples::default()
        };
        let profile: Vec<_> = entries.iter().map(entry).collect();
        let describe = |it: Cause| {
            format!(
                "{} {:+.0} {}",
                it.function,
                it.delta_ns,
                it.callee.unwrap_or_default()
            )
        };
        causes(&profile, ns).into_iter().map(describe).collect()
    }

    #[test]
    fn shares_are_scaled_by_the_measured_times() {
        let profile = [("large", 1_000, 900), ("small", 300, 100), ("new", 200, 0)];
        assert_eq!(
            found(&profile, [150.0, 100.0]),
            ["small +20 ", "new +20 ", "large +10 "]
        );
    }

    #[test]
    fn a_faster_build_lists_only_what_got_faster() {
        let profile = [("a", 800, 200), ("b", 200, 800)];
        assert_eq!(found(&profile, [50.0, 100.0]), ["b -70 "]);
    }

    #[test]
    fn a_callee_is_named_if_it_has_most_of_the_difference() {
        let profile = [("f", 550, 1_000), ("f>malloc", 450, 0)];
        assert_eq!(found(&profile, [200.0, 100.0]), ["f +100 malloc"]);
    }

    #[test]
    fn too_few_samples_give_no_cause() {
        assert!(found(&[("a", 3, 2), ("b", 2, 3)], [110.0, 100.0]).is_empty());
        assert!(found(&[("a", 500, 0)], [110.0, 100.0]).is_empty());
    }
}
