//! What `main!` calls: it joins the registered cases to the command line.

use super::bench::{self, Origin, Program};
use crate::registry::registered;
use crate::runner::spec::BenchSpec;
use std::process::ExitCode;

/// Runs the crate whose root is `main_file`. `extend` adds cases that are known only at run time.
pub fn main(
    origin: &Origin,
    main_file: &str,
    init: fn(),
    extend: fn(BenchSpec) -> BenchSpec,
) -> ExitCode {
    bench::main(
        &Program {
            spec: &|only| extend(registered(origin.crate_name, main_file, only)),
            init,
        },
        origin,
    )
}
