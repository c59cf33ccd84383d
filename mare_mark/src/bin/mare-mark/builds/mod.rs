//! Builds the bench targets of the working tree and of git revisions, with Cargo and git.
//!
//! | File | Job |
//! | --- | --- |
//! | `project` | Prepares one side of a comparison: the working tree itself, or a copy that Cargo may write to. |
//! | `git`, `checkout` | Ask git about commits, and write the files of one. |
//! | `file_tree` | Makes a folder hold certain files, and writes only those that differ. |
//! | `ignored_files` | Gives a copy the files that git ignores. |
//! | `relocation`, `manifest_sections`, `current_benches` | Edit the manifests and links of a copy. |
//! | `drop_in` | Puts the drop-ins in the place of Criterion, bencher and libtest. |
//! | `libtest` | Edits the bench targets of a copy that use libtest. |
//! | `cargo`, `cargo_options`, `compile` | Ask Cargo about a workspace, and have it build. |
//! | `alignment` | Has the compiler align functions where the linker cannot. |
//! | `lints` | Keeps a newer compiler's lints from failing an old revision. |
//! | `shared_dependencies` | Gives one side the dependencies that the other has compiled. |
//! | `pairs`, `saved` | Match the targets of two sides, and keep executables for later. |

mod alignment;
mod cargo;
mod cargo_options;
mod checkout;
mod compile;
mod current_benches;
mod drop_in;
mod file_tree;
mod git;
mod ignored_files;
mod libtest;
mod lints;
mod lock;
mod manifest_sections;
mod pairs;
mod project;
mod relocation;
pub(super) mod saved;
mod shared_dependencies;

pub(super) use cargo::{BenchTarget, Cargo};
pub(super) use cargo_options::{CARGO_OPTIONS, CargoOptions};
pub(super) use compile::{Built, build_counterparts, build_current};
pub(super) use git::{Repository, Revision, older_and_newer, split_range};
pub(super) use lints::run_as_wrapper;
pub(super) use lock::lock_folder;
pub(super) use pairs::{Pair, build_pairs, counterpart};
pub(super) use project::{Project, Side, SideRequest};
pub(super) use shared_dependencies::share_dependencies;
