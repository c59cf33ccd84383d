//! A bench executable for `tests/attributes.rs`. The allocations, call times, threads and runtime
//! of its benchmarks are known in advance.

use mare_mark::{Context, CountingAllocator, black_box, case, fixture, generator};
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: CountingAllocator<std::alloc::System> =
    CountingAllocator::new(std::alloc::System);

mare_mark::main!();

#[generator(id = "bytes", version = 1)]
fn bytes(cx: &mut Context) -> Vec<u8> {
    let length = cx.scale();
    cx.rng().bytes(length)
}

#[case(input = bytes, scales = [100])]
fn counted_copy(bytes: &mut [u8]) {
    bytes.reverse();
}

#[case]
fn counted_in_turn() {
    (0..3).for_each(|_| drop(black_box(vec![0u8; 1_000])));
}

#[case]
fn counted_elsewhere() {
    thread::spawn(|| drop(black_box(vec![0u8; 1_000_000])))
        .join()
        .unwrap();
}

/// Every 200th call takes 50 µs, and the others take 100 ns.
#[case(manual, latency)]
fn spiky(iterations: u64) -> Duration {
    static CALLS: AtomicU64 = AtomicU64::new(1);
    let first = CALLS.fetch_add(iterations, Relaxed);
    let spikes = (first + iterations) / 200 - first / 200;
    Duration::from_nanos(100 * iterations + 49_900 * spikes)
}

#[case(manual)]
fn nothing(_: u64) -> Duration {
    Duration::ZERO
}

static QUEUED: AtomicU64 = AtomicU64::new(0);

#[case(synchronize = || thread::sleep(Duration::from_micros(100 * QUEUED.swap(0, Relaxed))))]
fn queued() {
    QUEUED.fetch_add(1, Relaxed);
}

/// The threads that have called the benchmark.
#[derive(Default)]
struct CallingThreads(Mutex<HashSet<ThreadId>>);

impl Drop for CallingThreads {
    fn drop(&mut self) {
        // Validation uses one thread, and every timed batch uses all three.
        assert!([1, 3].contains(&self.0.lock().unwrap().len()));
    }
}

#[fixture(id = "calling_threads", version = 1, setup = per_batch)]
fn calling_threads() -> CallingThreads {
    CallingThreads::default()
}

#[case(fixture = calling_threads, threads = [3])]
fn three_threads(calling_threads: &CallingThreads) {
    calling_threads
        .0
        .lock()
        .unwrap()
        .insert(thread::current().id());
}

#[case(fold = (0, |sum: u64, one| sum + one, |sum| assert_eq!(sum % 7, 0)))]
fn folded() -> u64 {
    black_box(7)
}

/// A value that panics unless it is dropped inside a runtime with two worker threads.
struct NeedsRuntime;

impl Drop for NeedsRuntime {
    fn drop(&mut self) {
        assert_eq!(tokio::runtime::Handle::current().metrics().num_workers(), 2);
    }
}

#[fixture(id = "needs-runtime", version = 1)]
async fn needs_runtime() -> NeedsRuntime {
    tokio::time::sleep(Duration::ZERO).await;
    NeedsRuntime
}

#[case(
    fixture = needs_runtime,
    runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_time()
        .build()
        .unwrap()
)]
async fn on_the_runtime(_: &NeedsRuntime) -> NeedsRuntime {
    tokio::spawn(async {}).await.unwrap();
    NeedsRuntime
}
