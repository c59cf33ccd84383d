//! The supervisor, which is the process that Cargo started. It reads the command line, has the
//! benchmarks listed, and passes them to mare_mark to run.

use super::arguments::{HELP, Translation};
use super::listing::Listing;
use super::plan;
use mare_mark::__bridge::{self as bridge, Origin, Profiling, SupervisorOutcome};
use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;
use std::{env, panic, process, thread};

/// If `main` spends longer than this outside the closures, the default budget allows too few rounds
/// for most verdicts.
const SLOW_SETUP: Duration = Duration::from_millis(100);
/// The stack size of the supervisor's thread, which is the usual size for a main thread.
const STACK_BYTES: usize = 8 << 20;

/// Carries out the run and exits. It returns only if benchmarks are to be profiled in this process.
pub(super) fn supervise_and_exit(origin: Origin) -> Profiling {
    // The supervisor gets a thread of its own, because the caller may be inside an async runtime,
    // where the supervisor could not start another.
    let supervisor = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || supervise(&origin));
    match supervisor
        .unwrap_or_else(|error| exit_with_error(1, &error))
        .join()
    {
        Ok(SupervisorOutcome::Exit(code)) => process::exit(code.into()),
        Ok(SupervisorOutcome::Profile(profiling)) => profiling,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// Prints a line. A write error is ignored, because it means that nobody is reading the output.
fn print_line(mut stream: impl Write, line: impl Display) {
    let _ = writeln!(stream, "{line}");
}

fn exit_with_error(code: i32, error: &dyn Display) -> ! {
    print_line(io::stderr(), format_args!("error: {error}"));
    process::exit(code)
}

/// Reads the command line, lists the benchmarks, and has mare_mark run them.
fn supervise(origin: &Origin) -> SupervisorOutcome {
    let mut command_line =
        Translation::of(env::args_os().skip(1)).unwrap_or_else(|error| exit_with_error(2, &error));
    if command_line.asks_version {
        print_line(
            io::stdout(),
            concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION")),
        );
        return SupervisorOutcome::Exit(0);
    }
    if command_line.has("--help") || command_line.has("-h") {
        let outcome = bridge::supervise(origin, Vec::new(), command_line.invocation);
        print_line(io::stdout(), HELP);
        return outcome;
    }

    let mut listing = Listing::from_lister().unwrap_or_else(|error| exit_with_error(1, &error));
    command_line.apply_preferences(&listing.preferences);
    let mut cases = plan::cases(&listing.benchmarks);
    for case in &mut cases {
        command_line.limits.apply_to(case);
    }
    if command_line.has("--bench") && !command_line.has("--list") && !command_line.has("--test") {
        listing.ignored.extend(command_line.ignored);
        print_notes(listing.ignored, listing.setup_time);
    }
    bridge::supervise(origin, cases, command_line.invocation)
}

/// Tells the user which settings have no effect, and whether `main` is slow enough to matter.
fn print_notes(mut ignored: Vec<String>, setup_time: Duration) {
    if !ignored.is_empty() {
        ignored.sort();
        ignored.dedup();
        print_line(
            io::stderr(),
            format_args!(
                "note: these have no effect under mare_mark: {}",
                ignored.join(", ")
            ),
        );
    }
    if setup_time > SLOW_SETUP {
        let advice = "every worker repeats what comes before its benchmark, out of the budget. Move slow setup into \
            the closure or a `LazyCell`, or raise --budget";
        print_line(
            io::stderr(),
            format_args!(
                "note: `main` spends {setup_time:.1?} outside its benchmarks' closures, and {advice}"
            ),
        );
    }
}
