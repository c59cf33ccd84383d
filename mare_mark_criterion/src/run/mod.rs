//! Connects the benchmarks that `main` declares to mare_mark's runner.
//!
//! The same executable runs in three roles. The process that Cargo started is the *supervisor*
//! (`supervisor`). It starts a *lister*, which runs `main` only to report the benchmarks
//! (`listing`). The supervisor arranges those as cases (`plan`), translates its command line
//! (`arguments`), and starts *workers*, each of which runs one benchmark (`driver`). `role` finds
//! out which of these the current process is, and acts accordingly.

mod arguments;
mod declaration;
mod driver;
mod limits;
mod listing;
mod name;
mod origin;
mod plan;
mod role;
mod supervisor;

pub use role::{begin, end, enter_target};

pub(crate) use declaration::{Declaration, Preference};
pub(crate) use driver::Driver;
pub(crate) use listing::ListingEntry;
pub(crate) use name::BenchmarkName;
pub(crate) use role::{add_to_listing, declare, report_ignored};
