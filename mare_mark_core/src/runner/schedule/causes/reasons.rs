//! Says why something could not be explained, once in a run for each reason.

use crate::event::Sink;
use crate::model::{Event, Notice, NoticeKind};
use crate::runner::schedule::error::RunError;
use crate::runner::schedule::participants::{DropoutCause, StepError};
use std::io;

/// Why a question has no answer.
pub enum Unanswered {
    /// Something is missing or was refused. The text completes a sentence for the user.
    Because(String),
    /// The whole run must end.
    Run(RunError),
}

impl From<String> for Unanswered {
    fn from(reason: String) -> Self {
        Self::Because(reason)
    }
}

impl From<io::Error> for Unanswered {
    fn from(error: io::Error) -> Self {
        Self::Run(error.into())
    }
}

impl From<StepError> for Unanswered {
    fn from(error: StepError) -> Self {
        let mut reason = "a benchmark failed while it was inspected".to_owned();
        match error {
            StepError::Run(error) => return Self::Run(error),
            StepError::Dropouts(dropouts) => {
                if let Some(DropoutCause::Failure(failure)) = dropouts.first().map(|it| &it.cause)
                    && let Some(cause) = &failure.validation.reason
                {
                    reason = format!("{reason} ({cause})");
                }
            }
            StepError::ReferencesChanged => {}
        }
        Self::Because(reason)
    }
}

/// The reasons that a run has given so far.
#[derive(Default)]
pub struct Reasons(Vec<String>);

impl Reasons {
    /// Records a notice that `what` is missing, unless its reason has been given. Returns the reason.
    pub fn give(
        &mut self,
        what: &str,
        why: Unanswered,
        sink: &mut dyn Sink,
    ) -> Result<String, RunError> {
        let reason = match why {
            Unanswered::Because(reason) => reason,
            Unanswered::Run(error) => return Err(error),
        };
        if !self.0.contains(&reason) {
            let notice = Notice::new(NoticeKind::Unexplained, format!("{what}, because {reason}"));
            sink.emit(&Event::Notice(notice))?;
            self.0.push(reason.clone());
        }
        Ok(reason)
    }
}
