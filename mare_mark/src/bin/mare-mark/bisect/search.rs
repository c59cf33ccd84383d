//! Narrows a change between two commits down to the commits that made it.
//!
//! A range is divided at a commit near its middle, and each half is measured side by side. The search
//! goes on in every half that holds a part of the change, so it also finds several commits that share
//! one. Nothing here builds or measures.

use crate::error::Error;
use mare_mark::analysis::Comparison;
use mare_mark::model::{Code, Decision};
use serde::{Deserialize, Serialize};

/// The most times that a half is measured again, each time for longer.
const MAX_EFFORT: u32 = 2;
/// A half that has less than this share of the whole change is not searched.
const MIN_SHARE: f64 = 0.1;
/// A part that has this share of a range's change accounts for it.
const DOMINANT_SHARE: f64 = 0.8;

/// How one benchmark differs between two commits.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Change {
    pub comparison: Comparison,
    /// What is known about its cause, in words.
    pub sentences: Vec<String>,
}

impl Change {
    /// Returns the logarithm of the ratio of the times, which adds up from commit to commit.
    pub fn size(&self) -> f64 {
        (self.comparison.delta_pct.unwrap_or(0.0) / 100.0).ln_1p()
    }

    pub fn is_same_code(&self) -> bool {
        self.comparison.code == Some(Code::Same)
    }

    pub fn is_decided(&self) -> bool {
        matches!(
            self.comparison.decision,
            Decision::Faster | Decision::Slower
        )
    }
}

/// Measures one benchmark in a series of commits, which are known by their positions.
pub(super) trait History {
    /// Compares two commits. Each step of `effort` gives the measurement more time. Returns `None` if
    /// either commit does not build, or the benchmark cannot be compared in them.
    fn change(&mut self, commits: [usize; 2], effort: u32) -> Result<Option<Change>, Error>;
}

/// A part of the change, which could not be narrowed any further.
pub(super) struct Finding {
    /// The last commit without it, and the first that is known to have all of it.
    pub commits: [usize; 2],
    pub change: Change,
    /// Whether it comes from several commits that each change too little to be seen. Otherwise, any
    /// commits between the two could not be measured.
    pub is_gradual: bool,
}

/// Measures two commits, again and for longer while the result `is_unclear`.
pub(super) fn measure_until_clear(
    history: &mut dyn History,
    commits: [usize; 2],
    mut change: Change,
    is_unclear: &dyn Fn(&Change) -> bool,
) -> Result<Change, Error> {
    for effort in 1..=MAX_EFFORT {
        if is_unclear(&change) {
            change = history.change(commits, effort)?.unwrap_or(change);
        }
    }
    Ok(change)
}

pub(super) fn is_inconclusive(change: &Change) -> bool {
    change.comparison.decision == Decision::Inconclusive
}

/// Finds the parts of the `change` between two `commits`, oldest first. `whole` is the size of the
/// change that the user asked about. There are none if a longer measurement does not find the change.
pub(super) fn search(
    history: &mut dyn History,
    commits: [usize; 2],
    change: Change,
    whole: f64,
) -> Result<Vec<Finding>, Error> {
    let Some(mut halves) = divide(history, commits)? else {
        let change = measure_until_clear(history, commits, change, &is_inconclusive)?;
        return Ok(vec![Finding {
            commits,
            change,
            is_gradual: false,
        }]);
    };
    let share = |half: &Change| half.size() / change.size();
    for index in 0..2 {
        let other = &halves[1 - index].1;
        // A half needs no verdict of its own if the other one accounts for the change.
        let is_settled = other.is_decided() && share(other) >= DOMINANT_SHARE;
        let (commits, half) = halves[index].clone();
        let is_unclear = |it: &Change| !is_settled && !it.is_same_code() && is_inconclusive(it);
        halves[index].1 = measure_until_clear(history, commits, half, &is_unclear)?;
    }
    let mut findings = Vec::new();
    let is_either_same = halves.iter().any(|it| it.1.is_same_code());
    for (commits, half) in halves {
        let holds_part = (half.is_decided() && half.size() / whole >= MIN_SHARE)
            || (is_inconclusive(&half) && (is_either_same || share(&half) > 0.5))
            || share(&half) >= DOMINANT_SHARE;
        if holds_part && !half.is_same_code() {
            findings.extend(search(history, commits, half, whole)?);
        }
    }
    if findings.is_empty() {
        return Ok(Vec::from_iter(gradual(history, commits, change, whole)?));
    }
    // Small steps in both directions can add up within a part of the range, and cancel in the whole.
    let sudden = findings.iter().filter(|it| !it.is_gradual);
    if sudden.map(|it| share(&it.change)).sum::<f64>() >= DOMINANT_SHARE {
        findings.retain(|it| !it.is_gradual);
    }
    Ok(findings)
}

/// Confirms the `change` of a range whose halves do not show it. It rests on one measurement, which the
/// search followed because it was large, so it counts only if the longest measurement finds it too.
fn gradual(
    history: &mut dyn History,
    commits: [usize; 2],
    change: Change,
    whole: f64,
) -> Result<Option<Finding>, Error> {
    let change = history.change(commits, MAX_EFFORT)?.unwrap_or(change);
    let is_confirmed = change.is_decided() && change.size() / whole >= MIN_SHARE;
    Ok(is_confirmed.then_some(Finding {
        commits,
        change,
        is_gradual: true,
    }))
}

type Half = ([usize; 2], Change);

/// Measures the two halves of a range. They meet at the commit nearest to its middle that can be
/// measured, if there is one.
fn divide(history: &mut dyn History, [old, new]: [usize; 2]) -> Result<Option<[Half; 2]>, Error> {
    let mut middles: Vec<usize> = (old + 1..new).collect();
    middles.sort_by_key(|middle| (2 * middle).abs_diff(old + new));
    for middle in middles {
        if let Some(first) = history.change([old, middle], 0)?
            && let Some(second) = history.change([middle, new], 0)?
        {
            return Ok(Some([([old, middle], first), ([middle, new], second)]));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// Thirty commits after the first. Those in `steps` multiply the time, and no other changes code.
    #[derive(Default)]
    struct Script {
        steps: Vec<(usize, f64)>,
        broken: Vec<usize>,
        /// With less effort than this, every measurement of changed code is inconclusive.
        needed_effort: u32,
        /// A range whose shortest measurement wrongly finds it 3 % slower.
        misread: Option<[usize; 2]>,
        measurements: usize,
    }

    impl History for Script {
        fn change(&mut self, [old, new]: [usize; 2], effort: u32) -> Result<Option<Change>, Error> {
            if self.broken.contains(&old) || self.broken.contains(&new) {
                return Ok(None);
            }
            self.measurements += 1;
            let steps = self
                .steps
                .iter()
                .filter(|it| (old + 1..=new).contains(&it.0));
            let is_same = steps.clone().count() == 0;
            let pct = (steps.map(|it| it.1).product::<f64>() - 1.0) * 100.0;
            let (decision, pct) = match pct {
                _ if !is_same && effort < self.needed_effort => ("inconclusive", 1.0),
                _ if effort == 0 && self.misread == Some([old, new]) => ("slower", 3.0),
                2.0.. => ("slower", pct),
                ..-2.0 => ("faster", pct),
                _ => ("equivalent", pct),
            };
            let code = if is_same { "same" } else { "changed" };
            let comparison = json!({"decision": decision, "delta_pct": pct, "code": code});
            Ok(Some(Change {
                comparison: serde_json::from_value(comparison).unwrap(),
                sentences: Vec::new(),
            }))
        }
    }

    impl Script {
        fn with(steps: &[(usize, f64)]) -> Self {
            Self {
                steps: steps.to_vec(),
                ..Self::default()
            }
        }

        fn found(&mut self) -> Vec<([usize; 2], bool)> {
            let whole = self.change([0, 30], MAX_EFFORT).ok().flatten().unwrap();
            let findings = search(self, [0, 30], whole.clone(), whole.size())
                .ok()
                .unwrap();
            findings
                .iter()
                .map(|it| (it.commits, it.is_gradual))
                .collect()
        }
    }

    #[test]
    fn one_commit_is_found_wherever_it_is_in_few_steps() {
        for (commit, factor) in (1..=30).zip([1.05, 0.9].into_iter().cycle()) {
            let mut script = Script::with(&[(commit, factor)]);
            assert_eq!(script.found(), [([commit - 1, commit], false)]);
            assert!(script.measurements <= 11);
        }
    }

    #[test]
    fn each_commit_with_a_real_share_is_named() {
        let steps = [(3, 1.4), (4, 1.3), (12, 1.03), (20, 1.0), (29, 1.5)];
        let expected = [[2, 3], [3, 4], [28, 29]].map(|it| (it, false));
        assert_eq!(Script::with(&steps).found(), expected);
    }

    #[test]
    fn commits_that_do_not_build_are_passed_over_or_stay_candidates() {
        let mut script = Script::with(&[(9, 1.1), (22, 1.1)]);
        script.broken = vec![14, 15, 16, 21, 22];
        assert_eq!(script.found(), [([8, 9], false), ([20, 23], false)]);
    }

    #[test]
    fn an_unclear_step_is_measured_for_longer() {
        let mut script = Script::with(&[(5, 1.0), (17, 1.05), (25, 1.0)]);
        script.needed_effort = 2;
        assert_eq!(script.found(), [([16, 17], false)]);
    }

    #[test]
    fn a_change_that_no_commit_makes_alone_is_given_as_a_range() {
        assert_eq!(
            Script::with(&[(2, 1.015), (6, 1.015)]).found(),
            [([0, 7], true)]
        );
    }

    #[test]
    fn a_range_is_not_named_for_one_wrong_measurement() {
        let mut script = Script::with(&[(2, 1.015), (6, 1.015), (20, 1.0)]);
        script.misread = Some([15, 30]);
        assert_eq!(script.found(), [([0, 7], true)]);
    }

    #[test]
    fn a_range_is_named_beside_a_commit_only_if_the_commit_leaves_some_change_over() {
        let mut steps = vec![(2, 1.015), (6, 1.015), (10, 1.05)];
        let (range, commit) = (([0, 7], true), ([9, 10], false));
        assert_eq!(Script::with(&steps).found(), [range, commit]);
        steps.extend([(20, 0.985), (29, 0.985)]);
        assert_eq!(Script::with(&steps).found(), [commit]);
    }
}
