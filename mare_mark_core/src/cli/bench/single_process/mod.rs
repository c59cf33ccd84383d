//! What `isolation` is in WebAssembly, where the supervisor and its workers are one process.

mod cases;
mod context;
mod fatal_faults;

pub(super) use cases::offer_cases;
pub(super) use context::{gather_context, output_folder};
pub(super) use fatal_faults::{explain_early_end, record_fatal_faults, report_fatal_faults};
