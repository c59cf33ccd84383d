//! Compares the machine code of two bench executables, as far as one benchmark runs it.
//!
//! Two builds put the same function at different addresses, so their bytes cannot be compared as they
//! are. Wherever code or data holds an address, the things that it points to are compared instead.
//!
//! | File | Job |
//! | --- | --- |
//! | `executable` | Reads the sections, the symbols and the pointers of an x86-64 ELF file. |
//! | `instructions` | Finds the address that each instruction refers to. |
//! | `layout` | Finds where constants begin, since most have no symbol. |
//! | `build` | Holds all of that for one build, with the demangled `names`. |
//! | `matcher` | Compares one function, and its data, with one of the other build. |
//! | `control_flow` | Pairs up the instructions of two functions whose blocks are in another order. |
//! | `neighbours` | Looks for an edit just beyond a constant whose size is not known. |
//! | `comparison` | Pairs up all the functions that a benchmark ran, and compares each pair. |
//! | `attribution` | Divides the samples of a profile among functions. |
//!
//! `docs/causes.md` describes the method and its limits. Nothing here opens a file or runs anything.

mod attribution;
mod build;
mod comparison;
mod control_flow;
mod executable;
mod instructions;
mod layout;
mod matcher;
mod names;
mod neighbours;
#[cfg(test)]
mod tests;

pub(crate) use attribution::attribute;
pub(crate) use build::BuildCode;
pub(crate) use comparison::Comparer;
pub(crate) use executable::{Unreadable, function_addresses};
