//! The bench executables that the rows run, and how they are built.

mod build;
mod compile;
mod packages;
mod published;

pub use build::{Build, RealBuild, Variant};
pub use compile::build_all;
pub use packages::lock_file;
pub use published::source_folder;
