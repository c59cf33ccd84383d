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

pub(crate) use builds::{Builds, Executable};
pub use error::StoreError;
pub use files::write_atomically;
pub(crate) use home::Home;
pub(crate) use kept::Kept;
