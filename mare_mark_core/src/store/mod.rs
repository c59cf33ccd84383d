//! The output folder on disk: records, kept builds, saved policies, the report and its plots.

mod builds;
mod digest;
mod error;
mod executable;
mod files;
pub(crate) mod for_command;
mod kept_build;
mod layout;
mod lock;
mod name_map;
mod output_folder;
mod plots;
mod policies;
mod refresh;
mod used_files;

pub(crate) use builds::KeptBuilds;
pub use error::StoreError;
pub(crate) use executable::Executable;
pub use files::write_atomically;
pub(crate) use kept_build::KeptBuild;
pub(crate) use layout::profile_folder_around;
pub(crate) use output_folder::OutputFolder;
pub(crate) use used_files::{folder_of_used_files, names_own_program, used_files};
