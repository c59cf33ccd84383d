//! Counting what a payload asks of the allocator.
#![allow(unsafe_code)]

use super::Meter;
use crate::model::Allocations;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

static COUNTING: AtomicBool = AtomicBool::new(false);
static COUNT: AtomicU64 = AtomicU64::new(0);
static BYTES: AtomicU64 = AtomicU64::new(0);
static LIVE: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);

/// A global allocator that lets results show the allocations, bytes and peak of each call, on all its threads.
///
/// It counts only in a pass of its own. While calls are timed it adds one load and one branch to each request.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: mare_mark::CountingAllocator = mare_mark::CountingAllocator::system();
/// ```
#[derive(Debug, Default)]
pub struct CountingAllocator<A = System>(A);

impl CountingAllocator {
    /// Counts requests to the system allocator.
    pub const fn system() -> Self {
        Self(System)
    }
}

impl<A> CountingAllocator<A> {
    /// Counts requests to another allocator.
    pub const fn new(allocator: A) -> Self {
        Self(allocator)
    }
}

/// Notes a request that changed a block from `before` bytes to `after`; none of either is a block that is not there.
#[inline]
fn note(before: usize, after: usize) {
    #[cold]
    fn count(before: usize, after: usize) {
        COUNT.fetch_add(u64::from(after > 0), Relaxed);
        BYTES.fetch_add(after.saturating_sub(before) as u64, Relaxed);
        let change = after as i64 - before as i64;
        PEAK.fetch_max(
            LIVE.fetch_add(change, Relaxed).wrapping_add(change),
            Relaxed,
        );
    }
    if COUNTING.load(Relaxed) {
        count(before, after);
    }
}

// SAFETY: every request goes unchanged to `A`, whose answer comes back unchanged, and counting does not allocate.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        note(layout.size(), new_size);
        // SAFETY: the caller keeps the same contract, and `block` came from `A`.
        unsafe { self.0.realloc(block, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        // SAFETY: the caller keeps the same contract, and `block` came from `A`.
        unsafe { self.0.dealloc(block, layout) }
    }
}

/// Counts the requests made on the clock.
#[derive(Default)]
pub(crate) struct AllocationMeter {
    count: Cell<u64>,
    bytes: Cell<u64>,
    peak: Cell<i64>,
    calls: Cell<u64>,
}

impl AllocationMeter {
    /// A meter, if the global allocator is a counting one.
    pub fn if_installed() -> Option<Self> {
        let trial = Self::default();
        trial.start();
        drop(black_box(Box::new(0u8)));
        trial.stop(1);
        (trial.count.get() > 0).then(Self::default)
    }

    pub fn per_call(&self) -> Allocations {
        let calls = self.calls.get().max(1) as f64;
        Allocations {
            count: self.count.get() as f64 / calls,
            bytes: self.bytes.get() as f64 / calls,
            peak_bytes: self.peak.get() as f64,
        }
    }
}

impl Meter for AllocationMeter {
    fn start(&self) {
        LIVE.store(0, Relaxed);
        COUNTING.store(true, Relaxed);
    }

    fn stop(&self, calls: u64) {
        COUNTING.store(false, Relaxed);
        self.count.set(self.count.get() + COUNT.swap(0, Relaxed));
        self.bytes.set(self.bytes.get() + BYTES.swap(0, Relaxed));
        self.peak.set(self.peak.get().max(PEAK.swap(0, Relaxed)));
        self.calls.set(self.calls.get() + calls);
    }

    fn stop_with(&self, calls: u64, _: Duration) {
        self.stop(calls);
    }
}
