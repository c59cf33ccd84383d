//! What the two bench executables for `tests/memory.rs` share: a way to use a known amount of memory.

use std::hint::black_box;

/// Returns a buffer of this many mebibytes, all of whose pages are resident.
pub fn touch(mebibytes: usize) -> Vec<u8> {
    black_box(vec![1; mebibytes << 20])
}

/// The mebibytes that the benchmark `grows` uses. It uses them only if the executable's name is
/// `grown`, so a link with that name stands for an edited build.
pub fn growth() -> usize {
    let program = std::env::current_exe().unwrap();
    if program.ends_with("grown") { 32 } else { 0 }
}
