//! The function that `main!` calls. It runs the process as a worker or as the supervisor.

use super::arguments;
use super::console::warn;
use super::error::{Error, Exit};
use super::isolation;
use super::options::Options;
use super::origin::Origin;
use super::profile_mode;
use super::program::Program;
use super::supervisor::{self, Next};
use crate::cli::variables::variable;
use crate::process::platform;
use crate::registry::is_linked;
use crate::runner::spec::BenchSpec;
use std::env;
use std::process::ExitCode;

/// Serves as a worker if this process was started as one, and otherwise does what its arguments
/// ask.
///
/// `main_file` is the root of the bench crate. `init` runs once in each process that runs a case.
/// `extend` adds cases that are known only at run time. `libraries` are the crates with benchmarks that
/// this one may use, each as the name that it has here and its own name.
pub fn main(
    origin: &Origin,
    main_file: &str,
    libraries: &[(&str, &str)],
    init: fn(),
    extend: fn(BenchSpec) -> BenchSpec,
) -> ExitCode {
    let mut program = Program {
        origin,
        main_file,
        init,
        extend,
        prebuilt: None,
    };
    isolation::offer_cases(&mut program);
    // The compiler leaves out a crate that is never named.
    for (name, _) in libraries.iter().filter(|(_, own)| !is_linked(own)) {
        warn(&format!(
            "the benchmarks in the library `{name}` are left out, because this target never \
             names it; add `use {name} as _;` to {main_file}"
        ));
    }
    supervise(&program).unwrap_or_else(Error::report).into()
}

fn supervise(program: &Program<'_>) -> Result<Exit, Error> {
    // Describing the cases evaluates their scales, which are user code. Whatever that code prints
    // must not end up in a listing or in the results.
    let diversion = platform::StdoutDiversion::begin().map_err(Error::Stdout)?;
    let manifest = program.describe();
    diversion.end().map_err(Error::Stdout)?;
    // The command line is read even if the cases are invalid, so that `--help` still works.
    let cases = manifest.as_ref().map_or(&[][..], |found| &found.cases);
    let given = env::args_os().skip(1).collect();
    let options = Options::new(arguments::parse(given, &variable, cases)?)?;
    let manifest = manifest.map_err(Error::InvalidPlan)?;
    match supervisor::run(&manifest, &options, program.origin, &mut |_| {})? {
        Next::Exit(exit) => Ok(exit),
        Next::Profile { plan, length } => profile_mode::run(program, &plan, options.seed, length),
    }
}
