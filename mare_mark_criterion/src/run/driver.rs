//! Calling a benchmark's closure, and deciding how many calls its `iter` makes.

use super::{Declaration, Name};
use crate::Throughput;
use crate::measurement::NotTime;
use crate::profiler::Profiler;
use mare_mark::__bridge::{Batch, InlineWorker, Meter, Profiling, Work};
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const NEVER: &str =
    "its closure returned without calling `iter` or another method of the `Bencher`";
const TWICE: &str = "its closure calls `iter` more than once, of which Criterion reports only the last; \
    keep that one, or give each a benchmark of its own";
/// A profiled batch stops growing here, so that the time asked for is not overrun by much.
const PROFILED_BATCH: Duration = Duration::from_millis(10);
/// The most characters of a name that go into that of its folder.
const FOLDER_NAME: usize = 100;

enum Client<'c> {
    Supervisor(&'c InlineWorker, Work),
    Profile(Duration),
}

/// What a `Bencher` hands its timed loop to. Closures move a `Bencher` into thread pools, so this is `Sync`.
pub(crate) struct Driver<'d> {
    client: Client<'d>,
    /// The nanoseconds in one unit of the measurement.
    pub nanoseconds: f64,
    loops: AtomicU64,
    profiled_calls: AtomicU64,
}

impl<'d> Driver<'d> {
    fn new(client: Client<'d>, nanoseconds: f64) -> Self {
        Self {
            client,
            nanoseconds,
            loops: AtomicU64::new(0),
            profiled_calls: AtomicU64::new(0),
        }
    }

    /// Has `run` make every batch that is wanted.
    pub fn serve(&self, max_live_inputs: Option<u64>, run: &mut dyn FnMut(Batch, &dyn Meter)) {
        match (&self.client, self.loops.fetch_add(1, Relaxed)) {
            (&Client::Supervisor(guest, work), 0) => guest.serve(work, max_live_inputs, run),
            (Client::Supervisor(guest, _), _) => guest.fail(TWICE),
            (&Client::Profile(time), _) => {
                _ = self.profiled_calls.fetch_add(spin(time, run), Relaxed)
            }
        }
    }
}

/// Makes calls for `time`, and counts them.
fn spin(time: Duration, run: &mut dyn FnMut(Batch, &dyn Meter)) -> u64 {
    let (started, mut calls, mut made) = (Instant::now(), 1, 0u64);
    while made == 0 || started.elapsed() < time {
        let before = Instant::now();
        run(
            Batch {
                start: 0,
                pinned: true,
                calls,
                chunk: calls,
                threads: 1,
            },
            &(),
        );
        made = made.saturating_add(calls);
        if before.elapsed() < PROFILED_BATCH && calls < 1 << 30 {
            calls *= 2;
        }
    }
    made
}

/// Runs a worker's one benchmark.
pub(super) fn serve(
    guest: &InlineWorker,
    declaration: &Declaration,
    unit: Result<f64, NotTime>,
    closure: &mut dyn FnMut(&Driver<'_>),
) {
    let work = declaration
        .throughput
        .as_ref()
        .map(Throughput::work)
        .unwrap_or_default();
    let nanoseconds = unit.unwrap_or_else(|error| guest.fail(&error.to_string()));
    let driver = Driver::new(Client::Supervisor(guest, work), nanoseconds);
    guest.run_benchmark(&mut || closure(&driver));
    if driver.loops.into_inner() == 0 {
        guest.fail(NEVER);
    }
}

/// Loops a benchmark in this process, if it was chosen.
pub(super) fn profile(
    profiling: &Profiling,
    name: &Name,
    profiler: &mut dyn Profiler,
    closure: &mut dyn FnMut(&Driver<'_>),
) {
    let name = name.to_string();
    if !profiling.names.contains(&name) {
        return;
    }
    let folder = profiling.folder.join(folder_name(&name));
    let driver = Driver::new(Client::Profile(profiling.time), 1.0);
    profiler.start_profiling(&name, &folder);
    closure(&driver);
    profiler.stop_profiling(&name, &folder);
    assert!(driver.loops.into_inner() > 0, "{name:?}: {NEVER}");
    // A closed stream has no reader to disappoint.
    let _ = writeln!(
        io::stdout(),
        "profile {} ... {} calls",
        name.escape_debug(),
        driver.profiled_calls.into_inner()
    );
}

/// A name that any file system takes, and that no other benchmark's shares.
fn folder_name(name: &str) -> String {
    let safe = name
        .chars()
        .take(FOLDER_NAME)
        .map(|it| if it.is_ascii_alphanumeric() { it } else { '_' });
    format!(
        "{}-{:08x}",
        safe.collect::<String>(),
        mare_mark::generator::derive_seed(0, name, 0) as u32
    )
}

#[cfg(test)]
mod tests {
    use super::folder_name;

    #[test]
    fn profiles_stay_in_their_folder_and_apart() {
        assert!(folder_name("../a").starts_with("___a-"));
        assert_ne!(folder_name("a/b"), folder_name("a_b"));
    }
}
