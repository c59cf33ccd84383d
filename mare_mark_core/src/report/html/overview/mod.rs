//! Writes the top of the page, which answers "what changed?": the changes since the baseline build,
//! then the failures, and then the rest.

mod alerts;
mod changes;
mod failures;
mod headline;
mod latest;
mod rest;
mod section;
mod winners;

pub(super) use headline::Headline;
pub(super) use latest::Latest;
pub(super) use section::write_section;
