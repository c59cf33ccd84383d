//! Judging every participant on every dataset of a pool.

use super::Stage;
use super::hearing::{Hearing, finding, mismatch};
use super::pool::combine;
use super::table::{Bench, Meeting, Sighting};
use crate::experiment::vote;
use crate::model::{CompactSort, Fingerprint, Role, Validation, ValidationStatus as Status};
use crate::runner::clock::{Clock, nanos};
use crate::runner::payload::{Position, Remark};
use crate::runner::wire::CheckReport;
use std::any::Any;
use std::cell::Cell;

/// What is known of one participant so far.
#[derive(Default)]
struct Dossier {
    /// One for each way that its datasets ended.
    validations: Vec<Validation>,
    results: Vec<Option<Fingerprint>>,
    first_call_ns: Option<u64>,
    /// Whether it failed or is unsupported, and so takes no further part.
    out: bool,
}

impl Dossier {
    fn file(&mut self, found: Validation) {
        self.out = matches!(found.status, Status::Invalid | Status::Unsupported);
        let alike = |held: &&mut Validation| {
            (held.status, held.actual_kind, held.returned_err)
                == (found.status, found.actual_kind, found.returned_err)
        };
        match self.validations.iter_mut().find(alike) {
            Some(held) => held.datasets = Some(held.datasets.unwrap_or(1) + 1),
            None => self.validations.push(found),
        }
    }
}

/// How much a step's finding says about its sequence. The first of the weightiest stands for them all.
fn weight(found: &Validation) -> (u8, bool) {
    (found.status.severity(), found.is_suspect())
}

/// The validation of one pool.
struct Inquiry<'q, 's> {
    stage: &'q Stage,
    bench: &'q mut dyn Bench<'s>,
    clock: &'q dyn Clock,
    fingerprint_results: bool,
    dossiers: Vec<Dossier>,
}

impl<'q> Inquiry<'q, '_> {
    fn meeting(&self, dataset: usize, input: &'q dyn Any, relation: Option<usize>) -> Meeting<'q> {
        let (tracker, fingerprint_results) = (
            &*self.stage.tracker,
            self.fingerprint_results && relation.is_none(),
        );
        Meeting {
            dataset,
            step: 0,
            input,
            relation,
            fingerprint_results,
            tracker,
            clock: self.clock,
            incomparable: Cell::new(false),
        }
    }

    /// Judges a sequence of calls of each participant that is still in, and gives the finding on each.
    fn sequences(&mut self, dataset: usize, input: &'q dyn Any) -> Vec<Option<Validation>> {
        let mut meeting = self.meeting(dataset, input, None);
        let seats = self.bench.seats().to_vec();
        // The oracle goes first, so that every result is compared with its own.
        let mut going: Vec<usize> = (0..seats.len())
            .filter(|&at| !self.dossiers[at].out)
            .collect();
        going.compact_sort_by_key(|&at| !seats[at].is_oracle);
        let begun = going.clone();
        begun
            .iter()
            .for_each(|&at| self.bench.sequence(at, &meeting, true));
        let mut findings: Vec<Option<Validation>> = vec![None; seats.len()];
        for step in 0..self.stage.case.spec.steps {
            meeting.step = step;
            let seen = self.bench.meet(&going, &meeting);
            let hearing = Hearing::new(&seats, &seen, &meeting);
            for sighting in &seen {
                let (at, dossier) = (
                    sighting.participant,
                    &mut self.dossiers[sighting.participant],
                );
                dossier.first_call_ns.get_or_insert(sighting.call_ns);
                dossier.results.push(sighting.fingerprint.clone());
                let mut found = hearing.judge(sighting);
                found.step_id = Some(step)
                    .filter(|_| self.stage.case.spec.steps > 1 && found.status != Status::Valid);
                let ended = matches!(sighting.remark, Remark::Trap(_) | Remark::Unsupported(_));
                if ended || (found.status == Status::Invalid && !seats[at].is_oracle) {
                    going.retain(|&other| other != at);
                }
                // A sequence may end in a trap only where the others' do too.
                if ended && found.status == Status::Skipped && step + 1 < self.stage.case.spec.steps
                {
                    found.reason = Some("its sequence ended early, in a trap".to_owned());
                    (found.status, found.oracle) = (Status::Invalid, Some("steps".to_owned()));
                }
                if !seats[at].is_oracle
                    && findings[at]
                        .as_ref()
                        .is_none_or(|held| weight(&found) > weight(held))
                {
                    findings[at] = Some(found);
                }
            }
        }
        begun
            .iter()
            .for_each(|&at| self.bench.sequence(at, &meeting, false));
        findings
    }

    /// Holds each pair of participants that nothing has faulted so far to one of the case's relations.
    fn relate(
        &mut self,
        dataset: usize,
        input: &'q dyn Any,
        relation: usize,
        findings: &mut [Option<Validation>],
    ) {
        let mut meeting = self.meeting(dataset, input, Some(relation));
        let sound = |found: &Option<Validation>| {
            found
                .as_ref()
                .is_some_and(|f| matches!(f.status, Status::Valid | Status::Skipped))
        };
        let sound: Vec<usize> = (0..findings.len())
            .filter(|&at| sound(&findings[at]))
            .collect();
        let mut broken = Vec::new();
        for pair in sound
            .iter()
            .flat_map(|&a| sound.iter().filter(move |&&b| a < b).map(move |&b| [a, b]))
        {
            pair.iter()
                .for_each(|&at| self.bench.sequence(at, &meeting, true));
            let breach = (0..self.stage.case.spec.steps).find_map(|step| {
                meeting.step = step;
                Some(self.bench.meet(&pair, &meeting)).filter(|seen| seen[1].class == Some(1))
            });
            broken.extend(breach);
            pair.iter()
                .for_each(|&at| self.bench.sequence(at, &meeting, false));
        }
        let name = &self.stage.case.spec.relations[relation];
        for (wrong, other) in vote::outvoted(
            broken
                .iter()
                .map(|seen| (seen[0].participant, seen[1].participant))
                .collect(),
        ) {
            let sighting = |seen: &'_ [Sighting], at| {
                seen.iter().position(|sighting| sighting.participant == at)
            };
            let evidence = broken
                .iter()
                .find_map(|seen| Some((seen, sighting(seen, other)?, sighting(seen, wrong)?)));
            let Some((seen, right, ours)) = evidence else {
                continue;
            };
            let reason = format!(
                "its result and that of `{}` break the relation `{name}`",
                self.bench.seats()[other].info.plan.name
            );
            let found = mismatch(seen, &seen[right], &seen[ours], name, reason);
            findings[wrong] = Some(Validation {
                actual_kind: Some(seen[ours].remark.kind()),
                ..found
            });
        }
    }

    /// The participants that change a dataset behind their shared reference, each tried on a new copy of it.
    fn tamperers(&self, dataset: usize) -> Vec<usize> {
        let Stage {
            case,
            pool,
            tracker,
            members,
        } = self.stage;
        let tampers = |&at: &usize| {
            tracker.set(Position {
                role: Role::Generator,
                participant: at as u32,
                dataset: dataset as u32,
                step: 0,
            });
            let Some(input) = pool.remake(case, dataset) else {
                return false;
            };
            let before = case.digest(&*input);
            // Every seat is kept, so that the tracker's positions mean what they did.
            let mut bench = case.seat(members, &vec![&*input], tracker);
            let meeting = Meeting {
                input: &*input,
                ..self.meeting(0, &(), None)
            };
            bench.with_routine(at, &mut |routine| _ = routine.prepare(&()));
            bench.sequence(at, &meeting, true);
            (0..case.spec.steps).for_each(|_| drop(bench.meet(&[at], &meeting)));
            bench.sequence(at, &meeting, false);
            case.digest(&*input) != before
        };
        (0..members.len())
            .filter(|&at| !self.dossiers[at].out)
            .filter(tampers)
            .collect()
    }

    /// If the dataset is no longer what was generated, the findings on it are void, and those who changed it are wrong.
    fn audit(&self, dataset: usize, input: &dyn Any, findings: &mut [Option<Validation>]) -> bool {
        let Stage {
            case,
            pool,
            tracker,
            ..
        } = self.stage;
        tracker.set_role(Role::Generator);
        if !pool.content_hashed
            || case
                .digest(input)
                .is_none_or(|(now, _)| now == pool.fingerprints[dataset])
        {
            return true;
        }
        let mut culprits = self.tamperers(dataset);
        if culprits.is_empty() {
            // It did not happen again, so nobody who had the input is above suspicion.
            culprits = (0..findings.len())
                .filter(|&at| findings[at].is_some())
                .collect();
        }
        let reason = "the input changed behind its shared reference; take it by `&mut`, or keep such state in a fixture";
        for (at, found) in findings.iter_mut().enumerate() {
            *found = culprits.contains(&at).then(|| {
                finding(
                    Status::Invalid,
                    Some("fingerprint"),
                    Some(reason.to_owned()),
                )
            });
        }
        false
    }
}

/// Validates the pool, a dataset at a time. A participant that fails takes no part in the datasets after that.
pub(super) fn pool<'s>(
    stage: &Stage,
    bench: &mut dyn Bench<'s>,
    fingerprint_results: bool,
    clock: &dyn Clock,
) -> CheckReport {
    let started = clock.now();
    let seats = bench.seats().to_vec();
    let dossiers = seats.iter().map(|_| Dossier::default()).collect();
    let mut inquiry = Inquiry {
        stage,
        bench,
        clock,
        fingerprint_results,
        dossiers,
    };
    for (dataset, input) in stage.pool.inputs().into_iter().enumerate() {
        let mut findings = inquiry.sequences(dataset, input);
        for relation in 0..stage.case.spec.relations.len() {
            inquiry.relate(dataset, input, relation, &mut findings);
        }
        let intact = inquiry.audit(dataset, input, &mut findings);
        for (at, found) in findings.into_iter().enumerate() {
            let Some(mut found) = found else { continue };
            found.dataset_id = stage.pool.job.first_dataset + dataset as u64;
            found.fingerprint = found
                .status
                .is_failure()
                .then(|| stage.pool.fingerprints[dataset].clone());
            found.culprit = if seats[at].is_oracle {
                Role::Oracle
            } else {
                Role::Implementation
            };
            inquiry.dossiers[at].file(found);
        }
        if !intact {
            break;
        }
    }

    let mut checked = CheckReport {
        wall_ns: nanos(clock.now().saturating_sub(started)),
        ..CheckReport::default()
    };
    for (seat, mut dossier) in seats.iter().zip(inquiry.dossiers) {
        let results = dossier
            .results
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .filter(|_| !dossier.out);
        if let Some((first, results)) = dossier.validations.first_mut().zip(results) {
            first.result_fingerprint = Some(combine(&results));
        }
        for found in &mut dossier.validations {
            found.implementation = seat.info.plan.name.clone();
            // An outcome's words are the user's, and may be of any length.
            let flags = found
                .expected_flags
                .iter_mut()
                .chain(&mut found.actual_flags);
            for words in found.reason.iter_mut().chain(&mut found.trap).chain(flags) {
                *words = super::truncate_for_record(std::mem::take(words));
            }
        }
        checked.validations.append(&mut dossier.validations);
        checked.call_ns.push(dossier.first_call_ns.unwrap_or(0));
    }
    checked
}
