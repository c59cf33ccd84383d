//! Puts the sources of the published crates into the `mare-mark` command, which builds them in the
//! place of other harnesses. This is a macro and not a build script, so that it costs a bench nothing.

use proc_macro2::TokenStream;
use quote::quote;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const CRATES: [&str; 6] = [
    "mare_mark",
    "mare_mark_bencher",
    "mare_mark_core",
    "mare_mark_criterion",
    "mare_mark_libtest",
    "mare_mark_macros",
];

/// Expands to a slice with the path and the bytes of each file. It is empty in a package from a
/// registry, which has no other crates beside it.
pub(crate) fn expand() -> TokenStream {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let root = package.parent().unwrap_or(&package);
    if !package.ends_with(CRATES[0]) || !CRATES.iter().all(|name| root.join(name).is_dir()) {
        return quote!(&[]);
    }
    let mut entries = TokenStream::new();
    for name in CRATES.iter().chain(&["Cargo.toml"]) {
        if let Err(error) = add_files(&root.join(name), name, &mut entries) {
            let message = format!("cannot read the sources in {name}: {error}");
            return quote!(compile_error!(#message));
        }
    }
    quote!(&[#entries])
}

fn add_files(path: &Path, name: &str, entries: &mut TokenStream) -> io::Result<()> {
    if path.is_file() {
        let path = path.to_string_lossy();
        entries.extend(quote!((#name, include_bytes!(#path)),));
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let inner = entry?.file_name().to_string_lossy().into_owned();
        if inner != "target" && !inner.starts_with('.') {
            add_files(&path.join(&inner), &format!("{name}/{inner}"), entries)?;
        }
    }
    Ok(())
}
