//! Shifts the stack, so that each round measures a payload at a different stack address.

use std::hint::black_box;

/// Calls `work` from `frames` frames further down the stack.
#[inline(never)]
pub(crate) fn with_stack_offset(frames: u32, work: &mut dyn FnMut()) {
    // Using the array after the call keeps the compiler from turning the recursion into a loop.
    let frame = black_box([0u8; 24]);
    if frames == 0 {
        work()
    } else {
        with_stack_offset(frames - 1, work)
    }
    black_box(&frame);
}
