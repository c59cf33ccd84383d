//! Keeps track of who is still being measured. A participant that fails is removed, and the rest
//! continue.

use super::dropout::{Dropout, DropoutCause, Failure};
use super::events::{record_notice, record_validation};
use super::participant::{CURRENT_BUILD, Participant};
use crate::event::Sink;
use crate::model::{Event, NoticeKind, Role, ValidationStatus};
use crate::runner::schedule::scaled_case::ScaledCase;
use std::io;

/// The participants of one case at one scale that have not failed, and the failures of the others.
pub struct Roster<'a> {
    case: ScaledCase<'a>,
    measured: Vec<Participant>,
    references: Vec<Participant>,
    /// The builds whose oracle has not failed. A build is listed even if the case has no oracle.
    oracle_builds: Vec<usize>,
    /// The failures in the current build, in the order in which they were found.
    failures: Vec<Failure>,
    crashed: Vec<String>,
    with_several_loops: Vec<Participant>,
}

impl<'a> Roster<'a> {
    pub fn new(
        case: ScaledCase<'a>,
        measured: Vec<Participant>,
        references: Vec<Participant>,
        oracle_builds: Vec<usize>,
    ) -> Self {
        Self {
            case,
            measured,
            references,
            oracle_builds,
            failures: Vec::new(),
            crashed: Vec::new(),
            with_several_loops: Vec::new(),
        }
    }

    /// Starts with the names of implementations that are already known to crash.
    pub fn with_crashed(self, crashed: Vec<String>) -> Self {
        Self { crashed, ..self }
    }

    /// Returns a roster of one participant, with no references and no oracle.
    pub fn with_only(&self, participant: Participant) -> Self {
        Self {
            with_several_loops: self.with_several_loops.clone(),
            ..Self::new(self.case, vec![participant], Vec::new(), Vec::new())
        }
    }

    /// Returns a roster of the participants in the current build.
    pub fn without_baseline(&self) -> Self {
        let mut measured = self.measured.clone();
        measured.retain(|it| it.is_current());
        let (references, oracle_builds) = (self.references.clone(), self.oracle_builds.clone());
        Self {
            with_several_loops: self.with_several_loops.clone(),
            ..Self::new(self.case, measured, references, oracle_builds)
        }
    }

    pub fn case(&self) -> &ScaledCase<'a> {
        &self.case
    }

    /// Returns the participants that are validated and timed. An implementation's participant in
    /// the baseline directly follows its participant in the current build.
    pub fn measured(&self) -> &[Participant] {
        &self.measured
    }

    /// Returns the participants that are not timed, but run during validation so that the results
    /// of the measured ones can be compared with theirs.
    pub fn references(&self) -> &[Participant] {
        &self.references
    }

    pub fn set_references(&mut self, references: Vec<Participant>) {
        self.references = references;
    }

    /// Returns whether the oracle of `build` is to run, if the case has one.
    pub fn uses_oracle(&self, build: usize) -> bool {
        self.oracle_builds.contains(&build)
    }

    /// Stops using the oracle of `build`.
    pub fn remove_oracle(&mut self, build: usize) {
        self.oracle_builds.retain(|&other| other != build);
    }

    /// Returns the names of the current build's implementations that panicked, crashed or hung.
    pub fn crashed(&self) -> &[String] {
        &self.crashed
    }

    /// Returns whether the participant is a closure that is known to have several timed loops.
    pub fn has_several_loops(&self, participant: Participant) -> bool {
        self.with_several_loops.contains(&participant)
    }

    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    pub fn take_failures(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.failures)
    }

    /// Removes the participants that `dropout` concerns, and records why.
    pub fn remove(&mut self, dropout: Dropout, sink: &mut dyn Sink) -> io::Result<()> {
        let Dropout { build, served, .. } = dropout;
        match dropout.cause {
            DropoutCause::Failure(failure) => self.remove_failed(build, &served, *failure, sink),
            DropoutCause::SeveralLoops => {
                self.with_several_loops.push(served[0]);
                Ok(())
            }
            DropoutCause::DifferentInputs(reason) => {
                for &participant in served.iter().filter(|it| self.measured.contains(it)) {
                    let kind = NoticeKind::Incomparable;
                    record_notice(sink, &self.case, Some(participant), kind, reason)?;
                }
                self.measured.retain(|it| !served.contains(it));
                Ok(())
            }
        }
    }

    /// Removes the culprit of a failure in a worker of `build`. If the worker could not start or
    /// make its inputs, everyone that it served is removed.
    fn remove_failed(
        &mut self,
        build: usize,
        served: &[Participant],
        mut failure: Failure,
        sink: &mut dyn Sink,
    ) -> io::Result<()> {
        let (case, found) = (self.case, &failure.validation);
        // The failure is reported under the first name that it is recorded for. The failure of a
        // reference is not recorded, because the user did not select that benchmark.
        let mut recorded_name = None;
        if found.culprit == Role::Oracle {
            self.remove_oracle(build);
            let name = case.plan.oracle.as_deref().unwrap_or("oracle");
            let validation = case.label(build, name, found.clone());
            sink.emit(&Event::Validation(Box::new(validation)))?;
            recorded_name = Some(name);
        }
        for &participant in served {
            let name = case.name(participant.implementation);
            let is_affected = match found.culprit {
                Role::Oracle => false,
                Role::Startup | Role::Generator => true,
                _ => name == found.implementation,
            };
            if !is_affected {
                continue;
            }
            if self.measured.contains(&participant) {
                record_validation(sink, &case, participant, found.clone())?;
                recorded_name.get_or_insert(name);
            }
            if build == CURRENT_BUILD && found.status == ValidationStatus::InfrastructureFailure {
                self.crashed.push(name.to_owned());
            }
            self.remove_participant(participant);
        }
        if let Some(name) = recorded_name
            && build == CURRENT_BUILD
            && found.status.is_failure()
        {
            failure.validation = case.label(build, name, failure.validation);
            self.failures.push(failure);
        }
        Ok(())
    }

    /// Removes one participant. If it is in the current build, the same implementation is removed
    /// from the baseline too, because there is nothing left to compare that with.
    fn remove_participant(&mut self, removed: Participant) {
        let stays = |other: &Participant| {
            other.implementation != removed.implementation
                || !(removed.is_current() || other.build == removed.build)
        };
        self.measured.retain(stays);
        self.references.retain(stays);
    }
}
