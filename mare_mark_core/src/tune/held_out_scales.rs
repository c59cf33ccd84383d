//! Checks a policy at the scales that were kept out of the search: the holdout's shapes and
//! workloads.

use super::{
    choice::SearchedScale,
    confirmation::{Comparison, Subject, compare, verdict},
    eligibility::Eligibility,
    holdout::HoldoutPart,
    policy::common_baseline,
    round::Stopped,
    session::Session,
    spending::Cost,
};
use crate::model::{Confirmation, Decision, HoldoutKind, Policy, TuningStep};

/// The result of checking a policy at the held-out scales.
#[derive(Default)]
pub(super) struct PolicyCheck {
    /// The first reason that was found to reject the policy.
    pub(super) rejection: Option<String>,
    pub(super) confirmations: Vec<Confirmation>,
}

impl PolicyCheck {
    #[inline(never)]
    fn reject(&mut self, reason: String) {
        self.rejection.get_or_insert(reason);
    }
}

/// The policy's choice at one scale of a shape or workload, measured against the baseline.
struct WeightedComparison {
    candidate: usize,
    comparison: Comparison,
    /// How often the scale is called.
    calls: f64,
}

/// Measures the choices of `policy` against the baseline on each held-out shape and workload, and
/// records the verdicts.
pub(super) fn check_policy(
    session: &mut Session<'_>,
    searched: &[SearchedScale],
    policy: &Policy,
    limit: Cost,
) -> Result<PolicyCheck, Stopped> {
    let space = session.space();
    let mut check = PolicyCheck::default();
    let mut scales_left = space.settings.holdout.scales().len();
    for part in space.settings.holdout.parts() {
        // A shape is measured as a workload of one scale.
        let (holdout, name, mix): (_, _, &[_]) = match part {
            HoldoutPart::Shape(scale) => (HoldoutKind::Shape, scale, &[(scale.clone(), 1.0)]),
            HoldoutPart::Workload { name, mix } => (HoldoutKind::Workload, name, mix),
            HoldoutPart::Measurements | HoldoutPart::Datasets(_) => continue,
        };
        let Some(baseline) = find_baseline(session.eligibility(), searched) else {
            break;
        };

        let mut measured = Vec::new();
        for (label, calls) in mix {
            let share = session.spending().equal_share(limit, scales_left);
            scales_left -= 1;
            let scale = space.scales.iter().position(|scale| scale == label);
            let candidate = policy.choice(label).and_then(|id| space.index_of(id));
            let (Some(scale), Some(candidate)) = (scale, candidate) else {
                if !matches!(policy, Policy::Fallback { .. }) {
                    check.reject(format!("the policy has no choice at {label}"));
                }
                continue;
            };
            let datasets = space.fresh_datasets();
            measured.push(WeightedComparison {
                candidate,
                comparison: compare(session, scale, candidate, baseline, &datasets, share)?,
                calls: *calls,
            });
            if !session.eligibility().allows(candidate, scale) {
                let id = &space.ids[candidate];
                check.reject(format!("{id} cannot be used at {label}"));
            }
        }

        if measured.len() == mix.len() && measured.iter().any(|it| it.candidate != baseline) {
            let subject = Subject {
                holdout,
                name,
                candidate: (holdout == HoldoutKind::Shape).then(|| measured[0].candidate),
                baseline,
            };
            let confirmation = verdict(session, subject, &total(&measured));
            session.record(TuningStep::Confirmation(confirmation.clone()))?;
            if confirmation.decision == Decision::Slower {
                check.reject(format!(
                    "the tuned policy is slower than the baseline on the {holdout} {name}"
                ));
            }
            check.confirmations.push(confirmation);
        }
    }
    Ok(check)
}

/// The candidate to measure the policy against. It is the baseline that all scales have in common,
/// or else the baseline of the first searched scale that has one.
fn find_baseline(eligibility: &Eligibility<'_>, searched: &[SearchedScale]) -> Option<usize> {
    common_baseline(eligibility, searched).or_else(|| {
        searched
            .iter()
            .find_map(|scale| scale.ratings.working(eligibility).first().copied())
    })
}

/// Compares the workload's total time with the policy and with the baseline. Only as many rounds are
/// used as every scale has.
fn total(measured: &[WeightedComparison]) -> Comparison {
    let rounds = measured.iter().map(|it| it.comparison.log_ratios.len());
    let mut total = Comparison {
        is_in_doubt: measured.iter().any(|it| it.comparison.is_in_doubt),
        ..Comparison::default()
    };
    for round in 0..rounds.min().unwrap_or(0) {
        let (mut policy_ns, mut baseline_ns) = (0.0, 0.0);
        for scale in measured {
            let ns = scale.calls * scale.comparison.baseline_ns;
            policy_ns += ns * scale.comparison.log_ratios[round].exp();
            baseline_ns += ns;
        }
        total.log_ratios.push((policy_ns / baseline_ns).ln());
        total.baseline_ns = baseline_ns;
    }
    total
}
