//! Who is right among the calls of one step, and the finding on each.

use super::table::{Meeting, Seat, Sighting};
use super::text;
use crate::experiment::vote;
use crate::model::{Validation, ValidationStatus as Status};
use crate::runner::payload::Remark;

pub(super) fn finding(status: Status, judge: Option<&str>, reason: Option<String>) -> Validation {
    Validation {
        status,
        oracle: judge.map(str::to_owned),
        reason,
        ..Validation::default()
    }
}

fn flags(remark: &Remark) -> Vec<String> {
    if let Remark::Flags(flags) = remark {
        flags.clone()
    } else {
        Vec::new()
    }
}

/// The text of a sighting's result, which only the first of each class has.
fn text_of(seen: &[Sighting], sighting: &Sighting) -> Option<String> {
    let leader = || {
        seen.iter()
            .find(|other| other.class == sighting.class)?
            .text
            .clone()
    };
    match &sighting.remark {
        Remark::Trap(trap) => Some(format!("trapped: {trap}")),
        Remark::Flags(flags) => sighting
            .text
            .clone()
            .or_else(leader)
            .map(|text| format!("{text} with flags {}", flags.join(", "))),
        _ => sighting.text.clone().or_else(leader),
    }
}

pub(super) fn mismatch(
    seen: &[Sighting],
    right: &Sighting,
    wrong: &Sighting,
    judge: &str,
    reason: String,
) -> Validation {
    let (expected, actual) = text::contrast(
        text_of(seen, right).as_deref(),
        text_of(seen, wrong).as_deref(),
    );
    Validation {
        expected,
        actual,
        expected_kind: Some(right.remark.kind()),
        expected_flags: flags(&right.remark),
        ..finding(Status::Invalid, Some(judge), Some(reason))
    }
}

/// The calls of one step, and who is right among them.
pub(super) struct Hearing<'h> {
    seats: &'h [Seat<'h>],
    seen: &'h [Sighting],
    step: u32,
    incomparable: bool,
    oracle: Option<&'h Sighting>,
    /// The class that most voters are in.
    majority: Option<usize>,
}

/// Whether a result has a say in the vote. One that may differ, or that the case's property rules out, has none.
fn votes(sighting: &Sighting) -> bool {
    sighting.class.is_some()
        && sighting.property != Some(false)
        && !matches!(sighting.remark, Remark::MayDiffer(_))
}

impl<'h> Hearing<'h> {
    pub fn new(seats: &'h [Seat<'h>], seen: &'h [Sighting], meeting: &Meeting<'_>) -> Self {
        let mut sizes = vec![0; seen.len()];
        seen.iter()
            .filter(|sighting| votes(sighting))
            .filter_map(|sighting| sighting.class)
            .for_each(|class| sizes[class] += 1);
        Self {
            seats,
            seen,
            step: meeting.step,
            incomparable: meeting.incomparable.get(),
            oracle: seen
                .iter()
                .find(|sighting| seats[sighting.participant].is_oracle && sighting.class.is_some()),
            majority: vote::majority(&sizes),
        }
    }

    fn name(&self, sighting: &Sighting) -> &'h str {
        &self.seats[sighting.participant].info.plan.name
    }

    /// What comparing with the others says of a call; `None` where there is nobody to compare with.
    fn compared(&self, sighting: &Sighting) -> Option<Validation> {
        sighting.class.filter(|_| !self.incomparable)?;
        if let Some(oracle) = self.oracle {
            let name = self.name(oracle);
            return Some(if oracle.class == sighting.class {
                finding(Status::Valid, Some(name), None)
            } else {
                mismatch(
                    self.seen,
                    oracle,
                    sighting,
                    name,
                    format!("its result differs from that of the oracle `{name}`"),
                )
            });
        }
        let mut others = self
            .seen
            .iter()
            .filter(|other| other.participant != sighting.participant && votes(other))
            .peekable();
        others.peek()?;
        if self.majority == sighting.class {
            return Some(finding(Status::Valid, Some("majority"), None));
        }
        let right = others.find(|other| {
            other.class != sighting.class
                && self.majority.is_none_or(|class| other.class == Some(class))
        })?;
        let name = self.name(right);
        let reason = match self.majority {
            Some(_) => format!("its result differs from that of the majority, such as `{name}`"),
            None => format!(
                "its result differs from that of `{name}`, and {}",
                vote::TIE
            ),
        };
        Some(mismatch(self.seen, right, sighting, "majority", reason))
    }

    pub fn judge(&self, sighting: &Sighting) -> Validation {
        let compared = self.compared(sighting);
        let mut found = match (&sighting.remark, compared) {
            (Remark::Unsupported(reason), _) if self.step == 0 => {
                finding(Status::Unsupported, None, Some(reason.clone()))
            }
            (Remark::Unsupported(reason), _) => finding(
                Status::Invalid,
                Some("steps"),
                Some(format!(
                    "its sequence ended early, as unsupported: {reason}"
                )),
            ),
            (Remark::MayDiffer(reason), Some(wrong))
                if wrong.status == Status::Invalid && sighting.property != Some(false) =>
            {
                Validation {
                    status: Status::ExpectedDifference,
                    reason: Some(reason.clone()),
                    ..wrong
                }
            }
            (_, compared) if sighting.property == Some(false) => {
                let failed = finding(
                    Status::Invalid,
                    Some("check"),
                    Some("its result fails the case's `check`".to_owned()),
                );
                let actual = text_of(self.seen, sighting).map(text::truncate_for_record);
                compared
                    .filter(|wrong| wrong.status == Status::Invalid && self.oracle.is_some())
                    .unwrap_or(Validation { actual, ..failed })
            }
            (_, Some(compared)) => compared,
            (Remark::MayDiffer(reason), None) => {
                finding(Status::ExpectedDifference, None, Some(reason.clone()))
            }
            (_, None) if sighting.property == Some(true) => {
                finding(Status::Valid, Some("check"), None)
            }
            (_, None) => finding(
                Status::Skipped,
                None,
                Some(self.excuse(sighting).to_owned()),
            ),
        };
        found.actual_kind = Some(sighting.remark.kind());
        found.actual_flags = flags(&sighting.remark);
        found.trap = if let Remark::Trap(trap) = &sighting.remark {
            Some(trap.clone())
        } else {
            None
        };
        found.returned_err = sighting.is_err;
        found
    }

    fn excuse(&self, sighting: &Sighting) -> &'static str {
        match self.seats[sighting.participant].info.unchecked {
            Some(reason) => reason,
            None if sighting.class.is_none() => {
                "the case's first function has no result to compare with"
            }
            None if self.incomparable => {
                "its result has neither `PartialEq` nor `Serialize`; derive one, or add `compare`"
            }
            None => "there is no other result, oracle or `check` to hold it against",
        }
    }
}
