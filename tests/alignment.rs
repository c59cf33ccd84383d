//! Tests that an executable that asks for aligned functions gets them if, and only if, its linker
//! is LLD.

#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic)]

use std::hint::black_box;

mare_mark::__align!();

#[inline(never)]
fn small<const N: u8>() -> u8 {
    N
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "alignment is tested on Linux")]
fn functions_are_aligned_under_lld() {
    let executable = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    // LLD writes this text into the executable. It is joined at run time, because the search would
    // otherwise find this test's own copy of it.
    let signature = [black_box("Linker:"), "LLD"].join(" ");
    let by_lld = executable
        .windows(signature.len())
        .any(|window| window == signature.as_bytes());
    let turned_off = matches!(option_env!("MARE_MARK_ALIGN"), Some("0" | "false" | "off"));

    let functions = black_box([
        small::<0>, small::<1>, small::<2>, small::<3>, small::<4>, small::<5>,
    ]);
    let aligned = functions
        .into_iter()
        .all(|function| (function as usize).is_multiple_of(64));
    assert_eq!(aligned, by_lld && !turned_off);
}
