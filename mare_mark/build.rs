//! Records the target and the compiler's version, says whether its machine code can be inspected, and
//! finds out whether the linker can align functions. `src/alignment.rs` explains why they are aligned.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// A linker script that starts every code section, and so every function, on a 64-byte boundary.
///
/// A function's position within its page also changes its time, by a few percent. So the standard
/// library, the other libraries and the bench's own code each begin on a new page, and an edit to one
/// of the three does not move the other two within their pages.
///
/// A dependency cannot pass options to the linker, but it can name a library. When that library is
/// a text file, the linker reads it as a script.
///
/// Keep `INSERT`. Without it, the gold linker accepts the script and makes an executable that does
/// not start.
const LINKER_SCRIPT: &str = "\
SECTIONS {
  .text : SUBALIGN(64) {
    . = ALIGN(4096); *libcore-*(.text .text.*) *liballoc-*(.text .text.*) *libstd-*(.text .text.*)
    . = ALIGN(4096); *.rlib*(.text .text.*)
    . = ALIGN(4096); *(.text .text.*)
  }
} INSERT AFTER .init;
";

/// The source of the probe, an empty program that links the script.
const PROBE_SOURCE: &str =
    "#[link(name = \"mare_mark_align\", kind = \"dylib\")] unsafe extern \"C\" {} fn main() {}\n";

/// The text that LLD writes into each executable. No other linker is known to obey the script.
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
    println!("cargo::rustc-check-cfg=cfg(inspects_code)");
    if env::var_os("CARGO_FEATURE_HARNESS").is_none() {
        return Ok(());
    }
    // This must agree with the condition on the decoder's dependency in Cargo.toml.
    let target =
        ["OS", "ARCH", "POINTER_WIDTH"].map(|it| variable(&format!("CARGO_CFG_TARGET_{it}")));
    if target == ["linux", "x86_64", "64"] {
        println!("cargo::rustc-cfg=inspects_code");
    }

    println!("cargo::rerun-if-env-changed=MARE_MARK_ALIGN");
    // `mold -run` replaces the linker by setting variables, without changing any of rustc's flags.
    println!("cargo::rerun-if-env-changed=MOLD_PATH");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let flags = link_flags();
    let aligns =
        is_alignment_wanted() && target_may_use_elf() && probe_links(&out, &flags).unwrap_or(false);
    if aligns {
        println!("cargo::rustc-link-search=native={}", out.display());
    }
    fs::write(
        out.join("if_probed.rs"),
        if_probed_source(aligns.then_some(&flags)),
    )
}

/// The value of an environment variable, or an empty string if it is not set.
fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn rustc() -> OsString {
    env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())
}

/// Whether the user has left alignment on. The variable `MARE_MARK_ALIGN` turns it off.
fn is_alignment_wanted() -> bool {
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

/// Whether the target may use ELF executables, the only format that the script is written for.
fn target_may_use_elf() -> bool {
    env::var_os("CARGO_CFG_UNIX").is_some() && variable("CARGO_CFG_TARGET_VENDOR") != "apple"
}

/// The linker and the flags that Cargo passes to rustc for every crate of this build. They are
/// spelled as Cargo spells them, because `__if_probed!` compares them as text.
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

/// Writes the linker script into `out`, and links the probe in the way that a bench executable will
/// be linked. Returns whether that succeeded and the linker was LLD.
fn probe_links(out: &Path, flags: &[String]) -> io::Result<bool> {
    let scratch = out.join("probe");
    let (source, executable) = (scratch.join("probe.rs"), scratch.join("probe"));
    fs::create_dir_all(&scratch)?;
    fs::write(&source, PROBE_SOURCE)?;
    fs::write(out.join("libmare_mark_align.so"), LINKER_SCRIPT)?;

    let wrapper = env::var_os("RUSTC_WRAPPER").filter(|wrapper| !wrapper.is_empty());
    let mut command = Command::new(wrapper.clone().unwrap_or_else(rustc));
    command
        .args(wrapper.map(|_| rustc()))
        .arg(&source)
        .arg("-o")
        .arg(&executable)
        .arg("-L")
        .arg(out);
    // Stripping the standard library's debug information makes the probe quicker to link, and to
    // search for the signature.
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
