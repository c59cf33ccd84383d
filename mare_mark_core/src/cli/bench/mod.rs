//! The `main` of a bench executable, from its arguments to its exit code.
//!
//! `entry` starts an executable written with `main!`, and `bridge` one written for Criterion. Both
//! read the command line (`grammar`, `arguments`, `options`) and hand over to `supervisor`, which
//! runs one mode: `list_mode`, `test_mode`, `replay_mode`, `profile_mode` or `measure`.

mod arguments;
#[cfg_attr(target_family = "wasm", path = "bridge/wasm/mod.rs")]
pub(crate) mod bridge;
mod console;
mod entry;
mod error;
mod grammar;
#[cfg_attr(target_family = "wasm", path = "single_process/mod.rs")]
mod isolation;
mod list_mode;
mod measure;
mod options;
mod origin;
mod profile_mode;
mod program;
mod replay_mode;
mod selection;
mod shard;
mod supervisor;
mod test_mode;
mod workspace;

pub use arguments::argument_from_variable;
pub use entry::main;
pub use origin::Origin;
