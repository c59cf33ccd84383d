//! Counts the events of a run, for the summary that is the last line of its record.

use crate::event::Sink;
use crate::model::{Event, RunSummary, ValidationStatus};
use std::io;

/// A sink that counts events in `summary` and passes them on to `inner`.
pub(super) struct CountingSink<'a> {
    pub inner: &'a mut dyn Sink,
    pub summary: RunSummary,
}

impl Sink for CountingSink<'_> {
    fn emit(&mut self, event: &Event) -> io::Result<()> {
        let summary = &mut self.summary;
        match event {
            Event::Observation(_) => summary.observation_count += 1,
            Event::Calibration(_) => summary.calibration_count += 1,
            Event::Validation(validation) => {
                summary.validation_count += 1;
                match validation.status {
                    // The summary says whether the current build is right, whatever a baseline did.
                    _ if validation.build > 0 => {}
                    ValidationStatus::Valid => summary.passed_count += 1,
                    ValidationStatus::Invalid | ValidationStatus::InfrastructureFailure => {
                        summary.failed_count += 1
                    }
                    ValidationStatus::Unsupported => summary.unsupported_count += 1,
                    ValidationStatus::ExpectedDifference => summary.expected_difference_count += 1,
                    ValidationStatus::Skipped => {}
                }
            }
            _ => {}
        }
        self.inner.emit(event)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
