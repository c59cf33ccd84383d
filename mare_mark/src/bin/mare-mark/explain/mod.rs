//! `mare-mark explain`: profiles one benchmark in two builds, and shows where their times differ.
//!
//! `find` and `measure` produce a record with stacks of addresses. `profile` turns those into
//! frames, with the help of `symbols` and `debug_info`. `compose` then collects the parts of the
//! explanation: `flame_graph`, `functions`, `lines` and `assembly`.

mod assembly;
mod compose;
mod confirm;
mod debug_info;
mod diff;
mod disassembly;
mod find;
mod flame_graph;
mod frame;
mod functions;
mod instructions;
mod lines;
mod measure;
mod options;
mod profile;
mod ranking;
mod run;
mod symbols;
mod tool;

pub(super) use options::COMMAND;
pub(super) use run::run;
