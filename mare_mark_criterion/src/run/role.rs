//! Finds out whether this process is the supervisor, the lister or a worker, and does what that
//! role requires each time `main` declares something.

use super::declaration::{Declaration, Preference};
use super::driver::{self, Driver};
use super::hand_written::{self, Calls, RestOfMain};
use super::in_test;
use super::lister::{Lister, ListingEntry};
use super::listing::Listing;
use super::name::UsedNames;
use super::origin::guess_origin;
use super::supervisor::{self, Outcome};
use crate::profiler::Profiler;
use mare_mark::__bridge::{
    self as bridge, Action, Assigned, Describer, InlineWorker, Origin, Profiling,
};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{process, thread};

/// What this process does with the benchmarks that `main` declares.
enum Role {
    /// Writes them to a file for the supervisor.
    Lister(Lister),
    /// Runs the one that the supervisor asks for.
    Worker(Box<InlineWorker>),
    /// Loops the selected ones for a profiler. This is the process that Cargo started, under
    /// `--profile-time`.
    Profiling(Profiling),
    /// Measures none of them, and only lets a hand-written `main` run to its end.
    Finishing(Calls),
    /// Measures each as it is declared, because libtest's tests declare them and not `main`.
    Test,
}

static ROLE: OnceLock<Role> = OnceLock::new();
static USED_NAMES: LazyLock<Mutex<UsedNames>> = LazyLock::new(Mutex::default);
/// How many targets of `criterion_group!` are running.
static RUNNING_TARGETS: AtomicUsize = AtomicUsize::new(0);
/// Whether `criterion_main!` wrote this executable's `main`.
static IS_MAIN_GENERATED: AtomicBool = AtomicBool::new(false);

/// Whether `main` must run to its end. A generated one need not, because it holds nothing.
fn must_finish_main() -> bool {
    bridge::HAS_EXIT_HOOKS && !IS_MAIN_GENERATED.load(SeqCst)
}

fn used_names() -> MutexGuard<'static, UsedNames> {
    USED_NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The role of this process. The first call determines it, and in the supervisor that call carries
/// out the run.
fn role(origin: Option<Origin>) -> &'static Role {
    ROLE.get_or_init(|| {
        if let Some(lister) = Lister::of_this_process() {
            return Role::Lister(lister);
        }
        let origin = origin.unwrap_or_else(guess_origin);
        match Assigned::from_supervisor() {
            None if in_test::is_running_a_test() => Role::Test,
            None => become_supervisor(origin),
            Some(Assigned::Describe(describer)) => become_describer(describer, origin),
            Some(Assigned::Benchmark(worker)) => become_worker(worker),
        }
    })
}

fn become_supervisor(origin: Origin) -> Role {
    if must_finish_main() {
        return match hand_written::supervise(origin) {
            RestOfMain::Calls(calls) => Role::Finishing(calls),
            RestOfMain::Profiles(profiling) => Role::Profiling(profiling),
        };
    }
    let code = match supervisor::supervise(origin, true) {
        Outcome::Profile(profiling) => return Role::Profiling(profiling),
        Outcome::Exit { code, .. } => code,
        Outcome::NotListed(error) => supervisor::report_not_listed(&error),
    };
    process::exit(code.into())
}

/// Tells the supervisor of a later build which benchmarks this build has. A hand-written `main`
/// finishes first, because the lister may need what it holds.
fn become_describer(describer: Describer, origin: Origin) -> Role {
    let describe = move || {
        let description = match Listing::of_this_executable() {
            Ok(listing) => Ok(listing.describe()),
            Err(error) => {
                let _ = io::stderr().write_all(error.output());
                Err(error.to_string())
            }
        };
        describer.reply(&origin, description);
    };
    if !must_finish_main() {
        describe();
        process::exit(0);
    }
    bridge::at_exit(Box::new(move || {
        describe();
        None
    }));
    Role::Finishing(Calls::None)
}

fn become_worker(worker: InlineWorker) -> Role {
    if must_finish_main() {
        bridge::at_exit(Box::new(|| {
            if let Some(Role::Worker(worker)) = ROLE.get() {
                worker.report_end_of_main();
            }
            None
        }));
    }
    Role::Worker(Box::new(worker))
}

/// Determines the role of this process. In the process that Cargo started, this carries out the
/// whole run.
pub fn begin(origin: Option<Origin>) {
    role(origin);
}

/// Says that `main` does nothing but call groups. It must be called before [`begin`].
pub fn mark_main_as_generated() {
    IS_MAIN_GENERATED.store(true, SeqCst);
}

/// Called when `main` is about to return. A worker that gets this far has not found its benchmark,
/// and fails.
pub fn end() {
    if let Role::Worker(worker) = role(None) {
        worker.fail(
            "`main` did not declare it when it ran again in a new process; a benchmark's name \
             must be the same in every run of `main`",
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

/// Ends a worker that has done its job, unless `main` still has something to clean up.
fn exit_if_done() {
    if must_finish_main() || RUNNING_TARGETS.load(SeqCst) > 0 {
        return;
    }
    match role(None) {
        Role::Worker(worker) => worker.finish_if_done(),
        Role::Lister(lister) => lister.mark_end_of_workers(),
        Role::Profiling(_) | Role::Finishing(_) | Role::Test => {}
    }
}

/// Sends an entry to the supervisor if this process is the lister, and otherwise does nothing.
fn add_to_listing(entry: &ListingEntry) {
    if let Role::Lister(lister) = role(None) {
        lister.write(entry);
    }
}

/// Tells the supervisor about a setting of the whole run.
pub(crate) fn add_preference(preference: Preference) {
    add_to_listing(&ListingEntry::Preference(preference));
}

/// Has the supervisor print a note that a setting has no effect.
pub(crate) fn report_ignored(setting: &str) {
    add_to_listing(&ListingEntry::Ignored(setting.to_owned()));
}

/// Lists, runs or skips a benchmark, depending on the role of this process.
pub(crate) fn declare(
    mut declaration: Declaration,
    profiler: &mut dyn Profiler,
    closure: &mut dyn FnMut(&Driver<'_>),
) {
    // Tests run in any order, so numbering their names would give other names in each run.
    if !matches!(role(None), Role::Test) {
        used_names().separate_units(&mut declaration.name, &declaration.unit.name);
        used_names().make_unique(&mut declaration.name);
    }
    let name = &declaration.name;
    match role(None) {
        Role::Lister(lister) => {
            lister.write(&ListingEntry::Benchmark(declaration));
            if lister.calls_closures {
                driver::call_once(closure);
            }
        }
        Role::Worker(worker) => {
            let is_here = |address: [&str; 3]| name.matches_address(address);
            let is_behind = |address: [&str; 3]| used_names().has_address(address);
            match worker.arrive_at(name.implementation(), &is_here, &is_behind) {
                Action::Serve => driver::run_in_worker(worker, &declaration, closure),
                Action::CallOnce => driver::call_once(closure),
                Action::Skip => {}
            }
        }
        Role::Test => in_test::run(declaration, closure),
        Role::Profiling(profiling) => driver::profile(profiling, &declaration, profiler, closure),
        Role::Finishing(calls) => {
            if calls.includes(&declaration) {
                driver::call_once(closure);
            }
        }
    }
    exit_if_done();
}
