//! `--profile-time`: loops each benchmark in this process, where a profiler can watch it.

use super::console::Stdout;
use super::error::{Error, Exit};
use crate::model::CasePlan;
use crate::report::{plain, units};
use crate::runner::schedule::{self, ProfileLength};
use crate::runner::worker::Catalog;

/// Loops each benchmark of `plan` for `length`, and prints how many calls it made.
pub(super) fn run(
    catalog: &dyn Catalog,
    plan: &[CasePlan],
    seed: u64,
    length: ProfileLength,
) -> Result<Exit, Error> {
    let stdout = Stdout::default();
    let mut exit = Exit::Success;
    for case in plan {
        for benchmark in &case.benchmarks {
            let outcome = if benchmark.unsupported {
                "unsupported".to_owned()
            } else {
                match schedule::profile(catalog, case, benchmark, seed, length) {
                    Ok(calls) => format!("{} calls", units::grouped(calls as f64, 0)),
                    Err(fault) => {
                        exit = Exit::Failure;
                        format!("FAILED: {}", plain(&fault.cause))
                    }
                }
            };
            let name = plain(&benchmark.name);
            stdout.print(&format!("profile {name} ... {outcome}\n"));
        }
    }
    stdout.finish().map_err(Error::Stdout)?;
    Ok(exit)
}
