//! Records how the crate is built, and finds out whether the linker can align functions (see `src/alignment.rs`).

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Starts every code section, and so every function, on a 64-byte boundary.
///
/// A dependency cannot pass options to the linker, but it can name a library, and a linker reads a library that is
/// text as a script. Keep `INSERT`: without it gold accepts the script, and makes an executable that does not start.
const SCRIPT: &str = "SECTIONS { .text : SUBALIGN(64) { *(.text .text.*) } } INSERT AFTER .init;\n";

const PROBE: &str =
    "#[link(name = \"mare_mark_align\", kind = \"dylib\")] unsafe extern \"C\" {} fn main() {}\n";

/// What LLD writes into an executable. No other linker is known to follow the script.
const LLD_SIGNATURE: &str = "Linker: LLD";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!(
        "cargo::rustc-env=MARE_MARK_BUILD_TARGET={}",
        variable("TARGET")
    );
    let version = Command::new(rustc()).arg("-V").output()?.stdout;
    println!(
        "cargo::rustc-env=MARE_MARK_BUILD_RUSTC={}",
        String::from_utf8_lossy(&version).trim()
    );
    if env::var_os("CARGO_FEATURE_HARNESS").is_none() {
        return Ok(());
    }

    println!("cargo::rerun-if-env-changed=MARE_MARK_ALIGN");
    // `mold -run` swaps the linker through the environment alone.
    println!("cargo::rerun-if-env-changed=MOLD_PATH");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let flags = link_flags();
    let aligns = wanted() && may_use_elf() && probe(&out, &flags).unwrap_or(false);
    if aligns {
        println!("cargo::rustc-link-search=native={}", out.display());
    }
    fs::write(
        out.join("if_probed.rs"),
        if_probed(aligns.then_some(&flags)),
    )
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn rustc() -> OsString {
    env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())
}

fn wanted() -> bool {
    match variable("MARE_MARK_ALIGN").to_ascii_lowercase().as_str() {
        "0" | "false" | "off" => false,
        "" | "1" | "true" | "on" => true,
        other => {
            println!(
                "cargo::warning=ignoring MARE_MARK_ALIGN={other:?}: use 0, false or off to turn alignment off"
            );
            true
        }
    }
}

fn may_use_elf() -> bool {
    env::var_os("CARGO_CFG_UNIX").is_some() && variable("CARGO_CFG_TARGET_VENDOR") != "apple"
}

/// The linker and flags that Cargo gives rustc for every crate of this build, spelled as Cargo spells them.
fn link_flags() -> Vec<String> {
    let mut flags = Vec::new();
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        flags.extend(["-C".to_owned(), format!("linker={linker}")]);
    }
    flags.extend(
        variable("CARGO_ENCODED_RUSTFLAGS")
            .split_terminator('\x1f')
            .map(str::to_owned),
    );
    flags
}

/// Puts the script in `out`, and links an empty program with it as a bench executable would be linked.
fn probe(out: &Path, flags: &[String]) -> io::Result<bool> {
    let scratch = out.join("probe");
    let (source, executable) = (scratch.join("probe.rs"), scratch.join("probe"));
    fs::create_dir_all(&scratch)?;
    fs::write(&source, PROBE)?;
    fs::write(out.join("libmare_mark_align.so"), SCRIPT)?;

    let wrapper = env::var_os("RUSTC_WRAPPER").filter(|wrapper| !wrapper.is_empty());
    let mut command = Command::new(wrapper.clone().unwrap_or_else(rustc));
    command
        .args(wrapper.map(|_| rustc()))
        .arg(&source)
        .arg("-o")
        .arg(&executable)
        .arg("-L")
        .arg(out);
    // Leaving out the standard library's debug information leaves less to link and to search.
    command.args([
        "--edition=2021",
        "--cap-lints=allow",
        "-Cstrip=debuginfo",
        "--target",
        &variable("TARGET"),
    ]);
    let linked = command.args(flags).output()?.status.success();
    let aligns = linked && String::from_utf8_lossy(&fs::read(&executable)?).contains(LLD_SIGNATURE);
    fs::remove_dir_all(&scratch)?;
    Ok(aligns)
}

/// The source of `__if_probed!{ [ARGUMENTS] ITEM }`: the item, if the probe succeeded with all of those arguments.
fn if_probed(flags: Option<&[String]>) -> String {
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
