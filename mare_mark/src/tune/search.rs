//! Runs a whole search: races at every scale, finals, the holdout, and the policy.

use super::{
    confirm::{Trial, conclude, workload_log_ratios},
    holdout::Part,
    race::Race,
    round::{Datasets, RoundRunner, Stopped},
    session::{Session, Spend},
    space::SearchSpace,
};
use crate::{
    generator::derive_seed,
    model::{Confirmation, Decision, Evidence, Front, HoldoutKind, Policy, TuningStep, Winner},
};

/// The share of the budget that the races may use.
const RACING_SHARE: f64 = 0.6;

/// The share of what a scale has left that its final may use. The rest is its holdout's.
const FINAL_SHARE: f64 = 0.5;

/// What the run supplies.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SearchDefaults {
    pub(crate) seed: u64,
    /// Applies if the objective has no threshold.
    pub(crate) threshold_pct: f64,
    /// Applies if the budget has no seconds. It may be infinite.
    pub(crate) seconds: f64,
}

/// What was decided at one searched scale.
struct Settled {
    choice: usize,
    baseline: usize,
    /// Whether the final's winner gave way for another reason than a tie on the holdout.
    unconfirmed: bool,
    confirmations: Vec<Confirmation>,
}

/// Tunes one case. The last step that it records holds what it returns.
pub(crate) fn search(
    field: &SearchSpace,
    defaults: SearchDefaults,
    machine: &mut dyn RoundRunner,
) -> Result<(Policy, Evidence), Stopped> {
    let session = &mut Session::new(field, machine, defaults.threshold_pct);
    let budget = field.settings.budget;
    let total = Spend {
        measurements: budget.measurements,
        seconds: budget.seconds.unwrap_or(defaults.seconds),
    };
    let held = field.settings.holdout.scales();
    let searched: Vec<_> = (0..field.scales.len())
        .filter(|&scale| !held.contains(&&field.scales[scale]))
        .collect();

    let racing = session.share(total, RACING_SHARE);
    let mut races = Vec::new();
    for (done, &scale) in searched.iter().enumerate() {
        let limit = session.share(racing, 1.0 / (searched.len() - done) as f64);
        races.push(Race::run(
            session,
            scale,
            derive_seed(defaults.seed, "tuning", 0),
            limit,
        )?);
    }

    // A candidate can still fail after it has won somewhere. Whatever rested on it is then decided again.
    let mut settled: Vec<Option<Settled>> = races.iter().map(|_| None).collect();
    let (policy, winners, trials) = loop {
        let failures = session.failed.len();
        let stands = |at: &Settled| {
            !session.failed.contains(&at.choice) && !session.failed.contains(&at.baseline)
        };
        let open: Vec<_> = (0..races.len())
            .filter(|&race| !settled[race].as_ref().is_some_and(stands))
            .collect();
        for (done, &race) in open.iter().enumerate() {
            let limit = session.share(total, 1.0 / (open.len() - done + held.len()) as f64);
            settled[race] = settle(session, &mut races[race], limit)?;
        }
        if session.failed.len() > failures {
            continue;
        }
        let (policy, winners) = derive(session, &races, &settled);
        let (objection, trials) = try_unsearched(session, &races, &policy, total)?;
        if session.failed.len() == failures {
            break (
                objection.map_or(policy, |reason| fallback(session, &races, reason)),
                winners,
                trials,
            );
        }
    };

    races
        .iter()
        .try_for_each(|race| race.record_standings(session))?;
    let evidence = Evidence {
        threshold_pct: session.threshold_pct,
        secondary: field.secondary_name().cloned(),
        candidates: field.ids.len(),
        tried: session.tried.len(),
        failed: session.failed.len(),
        measurements: session.spent.measurements,
        seconds: session.spent.seconds,
        cut_short: session.cut_short,
        winners,
        confirmations: settled
            .into_iter()
            .flatten()
            .flat_map(|at| at.confirmations)
            .chain(trials)
            .collect(),
    };
    session.machine.record(TuningStep::Policy {
        policy: policy.clone(),
        evidence: evidence.clone(),
    })?;
    Ok((policy, evidence))
}

/// Holds the final at one scale, and tries its winner on the measurements and datasets that were held out.
fn settle(
    session: &mut Session<'_>,
    race: &mut Race,
    limit: Spend,
) -> Result<Option<Settled>, Stopped> {
    let (field, scale) = (session.field, race.scale);
    let holdouts: Vec<_> = (field.settings.holdout.0.iter())
        .filter_map(|part| match part {
            Part::Measurements => Some((HoldoutKind::Measurements, session.fresh_datasets())),
            Part::Datasets(range) => {
                Some((HoldoutKind::Datasets, Datasets::Reserved(range.clone())))
            }
            Part::Shape(_) | Part::Workload { .. } => None,
        })
        .collect();
    let Some(winner) = race.hold_final(session, session.share(limit, FINAL_SHARE))? else {
        return Ok(None);
    };
    let baseline = race.working(session).first().copied().unwrap_or(winner);

    let mut confirmations = Vec::new();
    for (done, (kind, datasets)) in holdouts.iter().enumerate() {
        let share = session.share(limit, 1.0 / (holdouts.len() - done) as f64);
        let trial = Trial::run(session, scale, [winner, baseline], datasets, share)?;
        if !session.allows(winner, scale) || !session.allows(baseline, scale) {
            return settle(session, race, limit);
        }
        if winner != baseline {
            confirmations.push(conclude(
                session,
                *kind,
                &field.scales[scale],
                Some(winner),
                baseline,
                &trial.log_ratios,
            )?);
        }
    }
    let found = |decision| {
        confirmations
            .iter()
            .any(|confirmation| confirmation.decision == decision)
    };
    let [ours, theirs] =
        [winner, baseline].map(|side| field.secondary(side, scale).unwrap_or(f64::INFINITY));
    let stands = confirmations.is_empty()
        || (!found(Decision::Slower) && (found(Decision::Faster) || ours < theirs));
    let is_tie = |trial: &Confirmation| {
        trial
            .delta_pct
            .is_some_and(|delta| delta.abs() <= session.threshold_pct)
    };
    let unconfirmed = !stands && !confirmations.iter().all(is_tie);
    Ok(Some(Settled {
        choice: if stands { winner } else { baseline },
        baseline,
        unconfirmed,
        confirmations,
    }))
}

fn derive(
    session: &Session<'_>,
    races: &[Race],
    settled: &[Option<Settled>],
) -> (Policy, Vec<Winner>) {
    let field = session.field;
    let decided: Vec<_> = races
        .iter()
        .zip(settled)
        .filter_map(|(race, at)| Some((race, at.as_ref()?)))
        .collect();
    let winners: Vec<_> = decided
        .iter()
        .map(|(race, at)| Winner::new(&field.scales[race.scale], &field.ids[at.choice]))
        .collect();
    let policy = if decided.is_empty() && session.cut_short {
        fallback(
            session,
            races,
            "the budget ran out before a candidate was timed".to_owned(),
        )
    } else if field.settings.objective.pareto {
        let fronts = decided
            .iter()
            .zip(&winners)
            .map(|((race, _), won)| Front::new(won.clone(), &race.standings(session)));
        Policy::from_fronts(fronts.collect())
    } else if decided.iter().any(|(_, at)| at.unconfirmed)
        && decided.iter().all(|(_, at)| at.choice == at.baseline)
    {
        match Policy::from_winners(&winners) {
            Policy::Global { .. } => fallback(
                session,
                races,
                "the holdout confirmed no gain over the baseline".to_owned(),
            ),
            // The baseline differs between scales, so no single candidate can stand in.
            policy => policy,
        }
    } else {
        Policy::from_winners(&winners)
    };
    let is_too_large = |race: &&Race| {
        (0..field.ids.len()).all(|candidate| !field.fits_workspace(candidate, race.scale))
    };
    match races.iter().find(is_too_large) {
        Some(race) => {
            let reason = format!(
                "no candidate fits the workspace limit at {}",
                field.scales[race.scale]
            );
            (
                Policy::Fallback {
                    choice: None,
                    reason,
                },
                winners,
            )
        }
        None => (policy, winners),
    }
}

/// The first candidate that works at every searched scale where any does, and is not out at a held-out one.
fn common_baseline(session: &Session<'_>, races: &[Race]) -> Option<usize> {
    let run: Vec<_> = races
        .iter()
        .filter(|race| !race.working(session).is_empty())
        .collect();
    let is_held_out = |&scale: &usize| races.iter().all(|race| race.scale != scale);
    let held: Vec<_> = (0..session.field.scales.len())
        .filter(is_held_out)
        .collect();
    run.first()?
        .working(session)
        .into_iter()
        .find(|&candidate| {
            run.iter()
                .all(|race| race.was_timed(candidate) && session.allows(candidate, race.scale))
                && held.iter().all(|&scale| session.allows(candidate, scale))
        })
}

fn fallback(session: &Session<'_>, races: &[Race], reason: String) -> Policy {
    Policy::Fallback {
        choice: common_baseline(session, races).map(|index| session.field.ids[index].clone()),
        reason,
    }
}

/// Tries the policy on the held-out shapes and workloads. Gives the first reason to reject it, and the verdicts.
fn try_unsearched(
    session: &mut Session<'_>,
    races: &[Race],
    policy: &Policy,
    limit: Spend,
) -> Result<(Option<String>, Vec<Confirmation>), Stopped> {
    let field = session.field;
    let (mut objection, mut confirmations) = (None, Vec::new());
    let mut left = field.settings.holdout.scales().len();
    for part in &field.settings.holdout.0 {
        let (kind, name, mix) = match part {
            Part::Shape(scale) => (HoldoutKind::Shape, scale, &vec![(scale.clone(), 1.0)]),
            Part::Workload { name, mix } => (HoldoutKind::Workload, name, mix),
            Part::Measurements | Part::Datasets(_) => continue,
        };
        let first_working = || {
            races
                .iter()
                .find_map(|race| race.working(session).first().copied())
        };
        let Some(baseline) = common_baseline(session, races).or_else(first_working) else {
            break;
        };
        let (mut trials, mut choices) = (Vec::new(), Vec::new());
        for (label, calls) in mix {
            let share = session.share(limit, 1.0 / left as f64);
            left -= 1;
            let scale = field.scales.iter().position(|scale| scale == label);
            let Some((scale, id)) = scale.zip(policy.choice(label)) else {
                if !matches!(policy, Policy::Fallback { .. }) {
                    objection.get_or_insert_with(|| format!("the policy has no choice at {label}"));
                }
                continue;
            };
            let (choice, datasets) = (field.indices[id], session.fresh_datasets());
            trials.push((
                Trial::run(session, scale, [choice, baseline], &datasets, share)?,
                *calls,
            ));
            choices.push(choice);
            if !session.allows(choice, scale) {
                objection.get_or_insert_with(|| format!("{id} cannot be used at {label}"));
            }
        }
        if trials.len() == mix.len() && choices.iter().any(|&choice| choice != baseline) {
            let candidate = (kind == HoldoutKind::Shape).then(|| choices[0]);
            let confirmation = conclude(
                session,
                kind,
                name,
                candidate,
                baseline,
                &workload_log_ratios(&trials),
            )?;
            if confirmation.decision == Decision::Slower {
                objection.get_or_insert_with(|| {
                    format!("the tuned policy is slower than the baseline on the {kind} {name}")
                });
            }
            confirmations.push(confirmation);
        }
    }
    Ok((objection, confirmations))
}
