//! Tests how many bytes each allocation mode and timing scope of the matrix multiplication
//! allocates, before the timed call and during it.
#![cfg(feature = "gemm")]
#![allow(unsafe_code)]

use mare_mark::tune_gemm::{
    Allocation::*, Candidate, Packing, Prepared, Problem, Scale, TimingScope::*,
};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

thread_local!(static ALLOCATED_BYTES: Cell<u64> = const { Cell::new(0) });

struct CountingAllocator;

// SAFETY: every request goes to the system allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED_BYTES.set(ALLOCATED_BYTES.get() + layout.size() as u64);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const SCALE: Scale = Scale::new(21, 18, 19).batch(2).reuse(3);
const OUTPUT_BYTES: u64 = 21 * 18 * 2 * 8;

fn small_blocks() -> Candidate {
    let mut candidate = Candidate::default();
    (candidate.mc, candidate.nc, candidate.kc) = (8, 8, 8);
    candidate
}

#[test]
fn each_mode_allocates_its_stated_workspace_before_or_during_the_timed_call() {
    let problem = Problem::seeded(SCALE, 1);
    for allocation in [
        Fresh,
        ReusedOutput,
        ReusedWorkspace,
        PrepackedA,
        PrepackedB,
        PrepackedBoth,
    ] {
        for timing in [ComputeOnly, EndToEnd, Amortised, SteadyState] {
            let mut candidate = small_blocks();
            (candidate.allocation, candidate.timing) = (allocation, timing);
            let workspace = candidate.workspace_bytes(&SCALE).unwrap();
            let (kept, per_use) = match allocation {
                Fresh => (0, OUTPUT_BYTES + workspace),
                ReusedOutput => (OUTPUT_BYTES, workspace),
                _ => (OUTPUT_BYTES + workspace, 0),
            };
            let (beforehand, per_call) = match timing {
                ComputeOnly => (kept + per_use, 0),
                EndToEnd => (0, kept + per_use),
                Amortised => (0, kept + 3 * per_use),
                _ => (kept, per_use),
            };
            ALLOCATED_BYTES.set(0);
            let mut prepared = Prepared::new(&candidate, &problem).unwrap();
            assert_eq!(ALLOCATED_BYTES.take(), beforehand, "{candidate}");
            for _ in 0..2 {
                prepared.run();
                assert_eq!(ALLOCATED_BYTES.take(), per_call, "{candidate}");
            }
        }
    }
}

#[test]
fn the_workspace_grows_with_what_is_packed() {
    let modes = [
        (Packing::None, Fresh),
        (Packing::A, Fresh),
        (Packing::Both, Fresh),
        (Packing::Both, PrepackedA),
        (Packing::Both, PrepackedBoth),
    ];
    let bytes = modes.map(|mode| {
        let mut candidate = small_blocks();
        (candidate.packing, candidate.allocation) = mode;
        candidate.workspace_bytes(&SCALE).unwrap()
    });
    assert!(
        bytes[0] == 0 && bytes.is_sorted_by(|a, b| a < b),
        "{bytes:?}"
    );
}
