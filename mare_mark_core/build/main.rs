//! Records the target and the compiler's version, says whether its machine code can be inspected, and
//! finds out whether the linker can align functions. `src/alignment.rs` explains why they are aligned.

mod linker;

use linker::{Method, rustc, variable};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    println!(
        "cargo::rustc-env=MARE_MARK_BUILD_TARGET={}",
        variable("TARGET")
    );
    let version = Command::new(rustc()).arg("-V").output()?.stdout;
    println!(
        "cargo::rustc-env=MARE_MARK_BUILD_RUSTC={}",
        String::from_utf8_lossy(&version).trim()
    );
    println!("cargo::rustc-check-cfg=cfg(inspects_code, aligns_with_gnu_ld)");
    if env::var_os("CARGO_FEATURE_HARNESS").is_none() {
        return Ok(());
    }
    // This must agree with the condition on the decoder's dependency in Cargo.toml.
    let target =
        ["OS", "ARCH", "POINTER_WIDTH"].map(|it| variable(&format!("CARGO_CFG_TARGET_{it}")));
    if target == ["linux", "x86_64", "64"] {
        println!("cargo::rustc-cfg=inspects_code");
    }

    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let method = linker::is_alignment_wanted()
        .then(|| linker::find_method(&out))
        .flatten();
    for path in method.iter().flat_map(|method| method.search_paths(&out)) {
        println!("cargo::rustc-link-search={path}");
    }
    if method == Some(Method::GnuLd) {
        println!("cargo::rustc-cfg=aligns_with_gnu_ld");
    }
    let flags = method.map(|_| linker::link_flags());
    fs::write(out.join("if_probed.rs"), if_probed_source(flags.as_deref()))
}

/// Generates the macro `__if_probed! { [ARGUMENTS] ITEM }`. It expands to the item if the probe was
/// linked with every one of the arguments, and to nothing otherwise.
///
/// `flags` holds the probe's flags, or is `None` if functions are not to be aligned.
fn if_probed_source(flags: Option<&[String]>) -> String {
    let mut rules = String::new();
    if let Some(flags) = flags {
        rules += "([] $item:item) => { $item };\n";
        for flag in flags {
            rules += &format!(
                "([{flag:?} $($rest:tt)*] $item:item) => {{ $crate::__if_probed! {{ [$($rest)*] $item }} }};\n"
            );
        }
    }
    format!(
        "#[doc(hidden)]\n#[macro_export]\nmacro_rules! __if_probed {{\n{rules}($($other:tt)*) => {{}};\n}}\n"
    )
}
