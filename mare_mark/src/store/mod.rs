//! The output folder: records, kept builds, the report and its plots.

mod builds;
mod error;
mod files;
mod home;
mod kept;
mod lock;
mod plots;
mod policies;
mod records;

pub(crate) use builds::{Executable, KeptBuilds};
pub use error::StoreError;
pub use files::write_atomically;
pub(crate) use home::OutputFolder;
pub(crate) use kept::KeptBuild;
