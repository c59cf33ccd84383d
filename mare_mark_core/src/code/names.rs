//! Turns symbols into the names by which functions and statics are matched and shown.

/// What the macros put in the path of an item that only describes the build or registers a case. Such
/// items hold line numbers and folders, which differ between builds without changing any benchmark.
const NOT_COMPARED: [&str; 2] = ["__mare_mark_not_compared", "__MARE_MARK_NOT_COMPARED"];

/// Returns the Rust path of `symbol`. The hashes in it are left out, because they change with the
/// version or the folder of a crate.
pub(super) fn demangled(symbol: &str) -> String {
    // The optimiser appends this and a number when it shares a symbol between codegen units.
    let symbol = symbol.split_once(".llvm.").map_or(symbol, |(name, _)| name);
    format!("{:#}", rustc_demangle::demangle(symbol))
}

pub(super) fn is_compared(symbol: &str) -> bool {
    !NOT_COMPARED.iter().any(|marker| symbol.contains(marker))
}
