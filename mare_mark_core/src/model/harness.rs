//! Recognises the harness's own functions by their paths.

/// The crates of the harness that are linked into a bench executable.
const CRATES: [&str; 5] = [
    "mare_mark",
    "mare_mark_bencher",
    "mare_mark_core",
    "mare_mark_criterion",
    "mare_mark_libtest",
];

/// Returns whether a demangled path, such as `<mare_mark_core::Context>::rng`, is in one of those crates.
#[inline(never)]
pub fn is_harness_path(path: &str) -> bool {
    let parts = path.trim_start_matches('<').split_once("::");
    parts.is_some_and(|(name, _)| CRATES.contains(&name))
}
