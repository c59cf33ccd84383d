//! Finds out whether this process is the supervisor, the lister or a worker, and does what that
//! role requires each time `main` declares something.

use super::declaration::Declaration;
use super::driver::{self, Driver};
use super::listing::{Lister, Listing, ListingEntry};
use super::name::UsedNames;
use super::origin::guess_origin;
use super::{plan, supervisor};
use crate::measurement::UnitIsNotTime;
use crate::profiler::Profiler;
use mare_mark::__bridge::{InlineWorker, Origin, Profiling};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::thread;

/// What this process does with the benchmarks that `main` declares.
enum Role {
    /// Writes them to a file for the supervisor, without running them.
    Lister(Lister),
    /// Runs the one that the supervisor asks for.
    Worker(InlineWorker),
    /// Loops the selected ones for a profiler. This is the process that Cargo started, under
    /// `--profile-time`. Without that option it exits before anything is declared.
    Profiling(Profiling),
}

static ROLE: OnceLock<Role> = OnceLock::new();
static USED_NAMES: LazyLock<Mutex<UsedNames>> = LazyLock::new(Mutex::default);
/// How many targets of `criterion_group!` are running.
static RUNNING_TARGETS: AtomicUsize = AtomicUsize::new(0);
/// Whether this process is a worker that has finished its benchmark.
static HAS_RUN_BENCHMARK: AtomicBool = AtomicBool::new(false);

/// The role of this process. The first call determines it, and in the supervisor that call does not
/// return unless `--profile-time` was given.
fn role(origin: Option<Origin>) -> &'static Role {
    ROLE.get_or_init(|| {
        if let Some(lister) = Lister::of_this_process() {
            return Role::Lister(lister);
        }
        let origin = origin.unwrap_or_else(guess_origin);
        let describe = || {
            Listing::from_lister()
                .map(|it| plan::cases(&it.benchmarks))
                .map_err(|error| error.to_string())
        };
        InlineWorker::connect(&origin, &describe).map_or_else(
            || Role::Profiling(supervisor::supervise_and_exit(origin)),
            Role::Worker,
        )
    })
}

/// Determines the role of this process. In the process that Cargo started, this carries out the
/// whole run and exits.
pub fn begin(origin: Option<Origin>) {
    role(origin);
}

/// Called when `main` is about to return. A worker that gets this far has not found its benchmark,
/// and fails.
pub fn end() {
    if let Role::Worker(worker) = role(None) {
        worker.fail(
            "`main` did not declare it this time; its name must be the same in every run of `main`",
        );
    }
}

/// Marks a target of `criterion_group!` as running, until the result is dropped.
pub fn enter_target() -> impl Sized {
    struct TargetGuard;

    impl Drop for TargetGuard {
        fn drop(&mut self) {
            RUNNING_TARGETS.fetch_sub(1, SeqCst);
            if !thread::panicking() {
                exit_if_done();
            }
        }
    }

    RUNNING_TARGETS.fetch_add(1, SeqCst);
    TargetGuard
}

/// Ends a worker that has run its benchmark. The worker waits until the current target has
/// returned, so that whatever the target set up is cleaned up.
fn exit_if_done() {
    let is_done = HAS_RUN_BENCHMARK.load(SeqCst) && RUNNING_TARGETS.load(SeqCst) == 0;
    if let (Role::Worker(worker), true) = (role(None), is_done) {
        worker.finish();
    }
}

/// Sends an entry to the supervisor if this process is the lister, and otherwise does nothing.
pub(crate) fn add_to_listing(entry: &ListingEntry) {
    if let Role::Lister(lister) = role(None) {
        lister.write(entry);
    }
}

/// Has the supervisor print a note that a setting has no effect.
pub(crate) fn report_ignored(setting: &str) {
    add_to_listing(&ListingEntry::Ignored(setting.to_owned()));
}

/// Lists, runs or skips a benchmark, depending on the role of this process. `ns_per_unit` is the
/// nanoseconds in one unit of its measurement.
pub(crate) fn declare(
    mut declaration: Declaration,
    ns_per_unit: Result<f64, UnitIsNotTime>,
    profiler: &mut dyn Profiler,
    closure: &mut dyn FnMut(&Driver<'_>),
) {
    USED_NAMES
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .make_unique(&mut declaration.name);
    match role(None) {
        Role::Lister(lister) => lister.write(&ListingEntry::Benchmark(declaration)),
        Role::Worker(worker)
            if declaration
                .name
                .matches_address(worker.requested_benchmark()) =>
        {
            driver::run_in_worker(worker, &declaration, ns_per_unit, closure);
            HAS_RUN_BENCHMARK.store(true, SeqCst);
            exit_if_done();
        }
        Role::Worker(_) => {}
        Role::Profiling(profiling) => {
            driver::profile(profiling, &declaration.name, profiler, closure)
        }
    }
}
