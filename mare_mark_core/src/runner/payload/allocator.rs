//! Counts a payload's allocations, with a global allocator that the user installs.
#![allow(unsafe_code)]

use super::meter::Meter;
use crate::model::Allocations;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Whether an [`AllocationMeter`] is running. The counters below change only while it is.
static COUNTING: AtomicBool = AtomicBool::new(false);
/// The number of allocations and reallocations.
static COUNT: AtomicU64 = AtomicU64::new(0);
/// The bytes that were allocated. A reallocation adds only its growth.
static BYTES: AtomicU64 = AtomicU64::new(0);
/// The bytes allocated minus the bytes freed since the meter started, which can be negative.
static LIVE: AtomicI64 = AtomicI64::new(0);
/// The highest value of `LIVE`.
static PEAK: AtomicI64 = AtomicI64::new(0);

/// A global allocator that counts. With it, results show the allocations, the allocated bytes and
/// the peak memory of each call, summed over all of the call's threads.
///
/// Counting happens in a separate, untimed pass. While calls are timed, the allocator adds one load
/// and one branch to each request.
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

/// Records a request that changes the size of a block from `before` bytes to `after`. An allocation
/// has a `before` of 0, and a deallocation has an `after` of 0.
#[inline]
fn record_resize(before: usize, after: usize) {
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

// SAFETY: every request is passed to `A` unchanged, and its answer is returned unchanged. Counting
// does not allocate.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record_resize(0, layout.size());
        // SAFETY: the caller upholds this method's contract, which is the same for `A`.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record_resize(0, layout.size());
        // SAFETY: the caller upholds this method's contract, which is the same for `A`.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record_resize(layout.size(), new_size);
        // SAFETY: the caller upholds this method's contract, and `block` came from `A`.
        unsafe { self.0.realloc(block, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record_resize(layout.size(), 0);
        // SAFETY: the caller upholds this method's contract, and `block` came from `A`.
        unsafe { self.0.dealloc(block, layout) }
    }
}

/// A meter that counts the allocations of the code that would otherwise be timed.
#[derive(Default)]
pub(crate) struct AllocationMeter {
    count: Cell<u64>,
    bytes: Cell<u64>,
    peak: Cell<i64>,
    calls: Cell<u64>,
}

impl AllocationMeter {
    /// Returns a meter if a test allocation shows that a [`CountingAllocator`] is installed.
    pub fn if_installed() -> Option<Self> {
        let probe = Self::default();
        probe.start();
        drop(black_box(Box::new(0u8)));
        probe.stop(1);
        (probe.count.get() > 0).then(Self::default)
    }

    /// Returns the mean count and bytes of a call, and the highest peak.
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
