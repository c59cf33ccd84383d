//! Puts the heap into a state that does not depend on what the process allocated earlier.
//!
//! Memory that was freed leaves gaps, and the allocator uses those first. How fast a payload allocates
//! depends on them, so one more allocation at start-up changed some times by 7 %. Filling the gaps
//! removes that history. A pad whose size is new in each round then varies the addresses that follow.

use std::hint::black_box;

/// Allocators keep a list of freed blocks for each size up to about this, in steps of 16 bytes.
const MAX_LISTED_BYTES: usize = 1_032;
/// The most blocks that are used to fill gaps. This limits the cost with an allocator that does not
/// hand out fresh memory at rising addresses. A list of this many is small enough to be on the heap
/// itself, and large enough to fit no ordinary gap.
const MAX_BLOCKS: usize = 4_096;
/// Caches map addresses to their sets by the position within a page of this size.
const PAGE_BYTES: usize = 4_096;

/// Unused allocations, which must be kept for as long as the payload runs.
pub(crate) struct HeapPadding {
    _blocks: Vec<Vec<u8>>,
}

impl HeapPadding {
    /// Fills the gaps in the heap, and adds a pad. The position in its page of the next allocation
    /// then depends only on `pad_bytes`, so it is the same in both builds.
    pub fn new(pad_bytes: u32) -> Self {
        let mut blocks: Vec<Vec<u8>> = Vec::with_capacity(MAX_BLOCKS + 2);
        // The list itself comes from the end of the heap, so a block before it has filled a gap.
        let end_of_heap = blocks.as_ptr().addr();
        for bytes in (24..=MAX_LISTED_BYTES).rev().step_by(16) {
            while blocks.len() < MAX_BLOCKS {
                let block = black_box(Vec::<u8>::with_capacity(bytes));
                let has_filled_gap = block.as_ptr().addr() < end_of_heap;
                blocks.push(block);
                if !has_filled_gap {
                    break;
                }
            }
        }
        // No gap is left that this block fits in, so the pad follows it directly.
        let last = black_box(Vec::<u8>::with_capacity(2 * MAX_LISTED_BYTES));
        let to_page_boundary = PAGE_BYTES - last.as_ptr().addr() % PAGE_BYTES;
        let pad = black_box(Vec::with_capacity(to_page_boundary + pad_bytes as usize));
        blocks.extend([last, pad]);
        Self { _blocks: blocks }
    }
}
