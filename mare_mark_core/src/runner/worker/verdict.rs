//! Decides, for each call of one validation step, whether its result is right.
//!
//! A result is compared with the oracle's or, without an oracle, with the majority's. It must also
//! pass the case's `check`. The verdict is a [`Validation`], whose `oracle` field names what
//! decided.

use super::text::{truncate_for_record, truncate_keeping_difference};
use crate::experiment::vote;
use crate::model::{Validation, ValidationStatus as Status};
use crate::runner::payload::{ObservedCall, OutcomeDetail, Participant, StepContext};

/// Makes a verdict that has no evidence attached.
#[inline(never)]
pub(super) fn verdict(
    status: Status,
    decided_by: Option<&str>,
    reason: Option<&str>,
) -> Validation {
    Validation {
        status,
        oracle: decided_by.map(str::to_owned),
        reason: reason.map(str::to_owned),
        ..Validation::default()
    }
}

/// Makes the verdict on the call `wrong`, which disagrees with `right`. Both are among `calls`.
pub(super) fn mismatch(
    calls: &[ObservedCall],
    right: &ObservedCall,
    wrong: &ObservedCall,
    decided_by: &str,
    reason: &str,
) -> Validation {
    let mut verdict = verdict(Status::Invalid, Some(decided_by), Some(reason));
    (verdict.expected, verdict.actual) = truncate_keeping_difference(
        outcome_text(calls, right).as_deref(),
        outcome_text(calls, wrong).as_deref(),
    );
    verdict.expected_kind = Some(right.detail.kind());
    verdict.expected_flags = flags_of(right);
    verdict
}

fn flags_of(call: &ObservedCall) -> Vec<String> {
    match &call.detail {
        OutcomeDetail::Flags(flags) => flags.clone(),
        _ => Vec::new(),
    }
}

/// Returns the text of a call's outcome. Usually only the first call of a class keeps the text of
/// its result, so the others use that one.
fn outcome_text(calls: &[ObservedCall], call: &ObservedCall) -> Option<String> {
    let text = call.text.as_ref().or_else(|| {
        let first_of_class = calls.iter().find(|other| other.class == call.class)?;
        first_of_class.text.as_ref()
    });
    match &call.detail {
        OutcomeDetail::Trap(trap) => Some(format!("trapped: {trap}")),
        OutcomeDetail::Flags(flags) => Some(format!("{} with flags {}", text?, flags.join(", "))),
        _ => text.cloned(),
    }
}

/// Whether a call counts towards the majority. It does not if it has no result to compare, if it
/// failed the case's `check`, or if it declared that its result may differ.
fn can_vote(call: &ObservedCall) -> bool {
    call.class.is_some()
        && call.passed_check != Some(false)
        && !matches!(call.detail, OutcomeDetail::ExpectedDifference(_))
}

/// The calls of one step, and the references that each of them is compared with.
pub(super) struct StepResults<'s> {
    participants: &'s [Participant<'s>],
    calls: &'s [ObservedCall],
    step: u32,
    /// Whether the type of the results offers no way to compare them.
    incomparable: bool,
    /// The oracle's call, if it has a result.
    oracle: Option<&'s ObservedCall>,
    /// The class with the most votes, unless there is a tie.
    majority: Option<usize>,
}

impl<'s> StepResults<'s> {
    pub fn new(
        participants: &'s [Participant<'s>],
        calls: &'s [ObservedCall],
        context: &StepContext<'_>,
    ) -> Self {
        let mut votes_by_class = vec![0; calls.len()];
        for call in calls {
            if let Some(class) = call.class.filter(|_| can_vote(call)) {
                votes_by_class[class] += 1;
            }
        }
        Self {
            participants,
            calls,
            step: context.step,
            incomparable: context.incomparable.get(),
            oracle: calls
                .iter()
                .find(|call| participants[call.participant].is_oracle && call.class.is_some()),
            majority: vote::majority(&votes_by_class),
        }
    }

    /// Returns the verdict on one of the step's calls, with a description of how the call ended.
    pub fn verdict_on(&self, call: &ObservedCall) -> Validation {
        let mut verdict = self.decide(call);
        verdict.actual_kind = Some(call.detail.kind());
        verdict.actual_flags = flags_of(call);
        if let OutcomeDetail::Trap(trap) = &call.detail {
            verdict.trap = Some(trap.clone());
        }
        verdict.returned_err = call.is_err;
        verdict
    }

    /// Combines what the call reported, the case's `check`, and the comparison with other calls.
    fn decide(&self, call: &ObservedCall) -> Validation {
        if let OutcomeDetail::Unsupported(reason) = &call.detail {
            if self.step == 0 {
                return verdict(Status::Unsupported, None, Some(reason));
            }
            let reason = format!("it became unsupported before the last of its `steps`: {reason}");
            return verdict(Status::Invalid, Some("steps"), Some(&reason));
        }

        let comparison = self.compare(call);
        if call.passed_check == Some(false) {
            // A mismatch with the oracle says more than a failed check: it shows the right result.
            if let Some(mismatch) = comparison
                && mismatch.status == Status::Invalid
                && self.oracle.is_some()
            {
                return mismatch;
            }
            let reason = "its result fails the case's `check`";
            let mut failed = verdict(Status::Invalid, Some("check"), Some(reason));
            failed.actual = outcome_text(self.calls, call).map(truncate_for_record);
            return failed;
        }

        match (comparison, &call.detail) {
            (Some(mut mismatch), OutcomeDetail::ExpectedDifference(reason))
                if mismatch.status == Status::Invalid =>
            {
                mismatch.status = Status::ExpectedDifference;
                mismatch.reason = Some(reason.clone());
                mismatch
            }
            (Some(comparison), _) => comparison,
            (None, OutcomeDetail::ExpectedDifference(reason)) => {
                verdict(Status::ExpectedDifference, None, Some(reason))
            }
            (None, _) if call.passed_check == Some(true) => {
                verdict(Status::Valid, Some("check"), None)
            }
            (None, _) => verdict(Status::Skipped, None, Some(self.why_unchecked(call))),
        }
    }

    /// Compares a call with the oracle or the majority. Returns `None` if there is nothing to
    /// compare it with.
    fn compare(&self, call: &ObservedCall) -> Option<Validation> {
        if call.class.is_none() || self.incomparable {
            return None;
        }
        if let Some(oracle) = self.oracle {
            let name = self.participants[oracle.participant].name;
            if oracle.class == call.class {
                return Some(verdict(Status::Valid, Some(name), None));
            }
            let reason = format!("its result differs from that of the oracle `{name}`");
            return Some(mismatch(self.calls, oracle, call, name, &reason));
        }

        let is_other_voter =
            |other: &ObservedCall| other.participant != call.participant && can_vote(other);
        if !self.calls.iter().any(is_other_voter) {
            return None;
        }
        if self.majority == call.class {
            return Some(verdict(Status::Valid, Some("majority"), None));
        }
        // After a tie every call is wrong, and any call that differs from it serves as evidence.
        let right = self.calls.iter().find(|other| {
            is_other_voter(other)
                && other.class != call.class
                && (self.majority.is_none() || other.class == self.majority)
        })?;
        let name = self.participants[right.participant].name;
        let reason = match self.majority {
            Some(_) => format!("its result differs from that of the majority, such as `{name}`"),
            None => format!(
                "its result differs from that of `{name}`, and {}",
                vote::TIE
            ),
        };
        Some(mismatch(self.calls, right, call, "majority", &reason))
    }

    /// Explains why nothing could say whether a call's result is right.
    fn why_unchecked(&self, call: &ObservedCall) -> &'static str {
        match self.participants[call.participant].unchecked_reason {
            Some(reason) => reason,
            None if call.class.is_none() => {
                "the case's first function has no result to compare with"
            }
            None if self.incomparable => {
                "its result has neither `PartialEq` nor `Serialize`; derive one, or add `compare`"
            }
            None => {
                "there is no other implementation, `#[oracle]` or `check` to say whether its \
                 result is right"
            }
        }
    }
}
