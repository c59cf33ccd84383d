//! Which part this process plays in a run, and what declaring a benchmark does in it.
//!
//! The process that Cargo started has a *lister* run `main` to learn the benchmarks (`listing`), arranges them as
//! cases (`plan`), translates its command line (`arguments`), and supervises *workers* (`supervisor`).

mod arguments;
mod driver;
mod listing;
mod name;
mod plan;
mod supervisor;

pub(crate) use driver::Driver;
pub(crate) use listing::{Declaration, Listed, Preference};
pub(crate) use name::Name;

use crate::measurement::NotTime;
use crate::profiler::Profiler;
use listing::{Lister, Listing};
use mare_mark::__bridge::{InlineWorker, Origin, Profiling};
use name::Names;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::{env, thread};

enum Part {
    Lister(Lister),
    Worker(InlineWorker),
    /// The process that Cargo started, which gets this far only under `--profile-time`.
    Profiled(Profiling),
}

static PART: OnceLock<Part> = OnceLock::new();
static NAMES: LazyLock<Mutex<Names>> = LazyLock::new(Mutex::default);
/// How many targets of `criterion_group!` are running.
static TARGETS: AtomicUsize = AtomicUsize::new(0);
static HAS_SERVED: AtomicBool = AtomicBool::new(false);

fn part(origin: Option<Origin>) -> &'static Part {
    PART.get_or_init(|| {
        if let Some(lister) = Lister::of_this_process() {
            return Part::Lister(lister);
        }
        let origin = origin.unwrap_or_else(guess_origin);
        let describe = || {
            Listing::take()
                .map(|it| plan::cases(&it.benchmarks))
                .map_err(|error| error.to_string())
        };
        InlineWorker::connect(&origin, &describe).map_or_else(
            || Part::Profiled(supervisor::take_over(origin)),
            Part::Worker,
        )
    })
}

/// Where no macro saw the compiler: what Cargo tells a running executable, and the executable's own name.
fn guess_origin() -> Origin {
    let variable = |name, otherwise| env::var(name).map_or(otherwise, |value| &*value.leak());
    let path = env::current_exe().unwrap_or_default();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_hash =
        |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name = stem
        .rsplit_once('-')
        .filter(|(_, end)| is_hash(end))
        .map_or(&*stem, |(name, _)| name);
    Origin {
        package: variable("CARGO_PKG_NAME", ""),
        crate_name: name.replace('-', "_").leak(),
        manifest_dir: variable("CARGO_MANIFEST_DIR", "."),
        // Only whether there is one matters: it tells a bench from an example or a binary.
        target_tmpdir: path
            .parent()
            .is_some_and(|folder| folder.ends_with("deps"))
            .then_some(""),
        rustc_arguments: &[],
    }
}

/// Finds out which part this process plays. In the one that Cargo started, it carries out the run and exits.
pub fn begin(origin: Option<Origin>) {
    part(origin);
}

/// `main` is about to return.
pub fn end() {
    if let Part::Worker(guest) = part(None) {
        guest.fail(
            "`main` did not declare it this time; its name must be the same in every run of `main`",
        );
    }
}

/// Marks a target of `criterion_group!` as running, until the result is dropped.
pub fn target() -> impl Sized {
    struct Running;

    impl Drop for Running {
        fn drop(&mut self) {
            TARGETS.fetch_sub(1, SeqCst);
            if !thread::panicking() {
                leave_if_done();
            }
        }
    }

    TARGETS.fetch_add(1, SeqCst);
    Running
}

/// A worker that has served stays until its target returns, so that whatever the target set up is cleaned up.
fn leave_if_done() {
    if let (Part::Worker(guest), true, 0) =
        (part(None), HAS_SERVED.load(SeqCst), TARGETS.load(SeqCst))
    {
        guest.finish();
    }
}

/// Tells the supervisor something, if this is the process that does.
pub(crate) fn list(listed: &Listed) {
    if let Part::Lister(lister) = part(None) {
        lister.write(listed);
    }
}

/// Has the run say that a setting has no effect.
pub(crate) fn ignore(setting: &str) {
    list(&Listed::Ignored(setting.to_owned()));
}

/// Lists a benchmark, runs it or passes over it. `unit` is the nanoseconds in one unit of its measurement.
pub(crate) fn declare(
    mut declaration: Declaration,
    unit: Result<f64, NotTime>,
    profiler: &mut dyn Profiler,
    closure: &mut dyn FnMut(&Driver<'_>),
) {
    NAMES
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .claim(&mut declaration.name);
    match part(None) {
        Part::Lister(lister) => lister.write(&Listed::Benchmark(declaration)),
        Part::Worker(guest) if declaration.name.answers_to(guest.requested_benchmark()) => {
            driver::serve(guest, &declaration, unit, closure);
            HAS_SERVED.store(true, SeqCst);
            leave_if_done();
        }
        Part::Worker(_) => {}
        Part::Profiled(profiling) => {
            driver::profile(profiling, &declaration.name, profiler, closure)
        }
    }
}
