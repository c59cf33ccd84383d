//! The process that Cargo started: from its arguments to its exit code.

use super::arguments::{HELP, Translation};
use super::listing::Listing;
use super::plan;
use mare_mark::__bridge::{self as bridge, Origin, Profiling, SupervisorOutcome};
use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;
use std::{env, panic, process, thread};

/// With more than this outside the closures, a default budget buys too few rounds for most verdicts.
const SLOW_SETUP: Duration = Duration::from_millis(100);
/// As much as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// Carries out the run and exits. It returns only if benchmarks are to be profiled in this process.
pub(super) fn take_over(origin: Origin) -> Profiling {
    // The caller may be within an async runtime, where the supervisor could not start its own.
    let supervisor = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || supervise(&origin));
    match supervisor.unwrap_or_else(|error| quit(1, &error)).join() {
        Ok(SupervisorOutcome::Exit(code)) => process::exit(code.into()),
        Ok(SupervisorOutcome::Profile(profiling)) => profiling,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// A closed stream has no reader to disappoint.
fn say(mut stream: impl Write, line: impl Display) {
    let _ = writeln!(stream, "{line}");
}

fn quit(code: i32, error: &dyn Display) -> ! {
    say(io::stderr(), format_args!("error: {error}"));
    process::exit(code)
}

fn supervise(origin: &Origin) -> SupervisorOutcome {
    let mut asked = Translation::of(env::args_os().skip(1)).unwrap_or_else(|error| quit(2, &error));
    if asked.asks_version {
        say(
            io::stdout(),
            concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION")),
        );
        return SupervisorOutcome::Exit(0);
    }
    if asked.has("--help") || asked.has("-h") {
        let ending = bridge::supervise(origin, Vec::new(), asked.invocation);
        say(io::stdout(), HELP);
        return ending;
    }

    let mut listing = Listing::take().unwrap_or_else(|error| quit(1, &error));
    asked.apply_preferences(&listing.preferences);
    for declaration in &mut listing.benchmarks {
        declaration.settings = asked.settings.or(declaration.settings);
    }
    if asked.has("--bench") && !asked.has("--list") && !asked.has("--test") {
        listing.ignored.extend(asked.ignored);
        remark_on(&listing);
    }
    bridge::supervise(origin, plan::cases(&listing.benchmarks), asked.invocation)
}

fn remark_on(Listing { ignored, took, .. }: &Listing) {
    if !ignored.is_empty() {
        let names: Vec<&str> = ignored.iter().map(String::as_str).collect();
        say(
            io::stderr(),
            format_args!(
                "note: these have no effect under mare_mark: {}",
                names.join(", ")
            ),
        );
    }
    if *took > SLOW_SETUP {
        let advice = "every worker repeats what comes before its benchmark, out of the budget. Move slow setup into \
            the closure or a `LazyCell`, or raise --budget";
        say(
            io::stderr(),
            format_args!(
                "note: `main` spends {took:.1?} outside its benchmarks' closures, and {advice}"
            ),
        );
    }
}
