//! The output folder: records, kept builds, the report and its plots.

mod error;
mod files;
mod home;
mod plots;
mod records;

pub(crate) use error::StoreError;
pub(crate) use files::write_atomically;
pub(crate) use home::Home;
