//! Finds a way to make the linker align every function, by linking an empty program, the *probe*.
//!
//! The `mare-mark` command compiles this file too, so it must use nothing but the standard library.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// A linker script that starts every code section, and so every function, on a 64-byte boundary.
///
/// A function's position within its page also changes its time, by a few percent. So the standard
/// library, the other libraries and the bench's own code each begin on a new page, and an edit to one
/// of the three does not move the other two within their pages. The data that follows does the same.
///
/// Each timed loop begins on a page of its own, because it holds the inlined code that matters most.
/// Only one of them runs at a time, so they do not compete for the same lines of the cache, as all
/// functions would if they were aligned like that. The patterns match the mangled names of the loops
/// in `runner/payload/window.rs` and in the drop-in's `bencher.rs`.
///
/// Keep `INSERT`. Without it, the gold linker accepts the script and makes an executable that does
/// not start.
const SCRIPT: &str = "\
SECTIONS {
  .text.timed_loops : SUBALIGN(4096) {
    *(.text.*14mare_mark_core6runner7payload6window*Window*)
    *(.text.*19mare_mark_criterion7bencher*time_calls*)
    *(.text.*19mare_mark_criterion7bencher*iter_custom*)
  }
  .text : SUBALIGN(64) {
    . = ALIGN(4096);
    *libcore-*:*(.text .text.*) *liballoc-*:*(.text .text.*) *libstd-*:*(.text .text.*)
    . = ALIGN(4096); *.rlib:*(.text .text.*)
    . = ALIGN(4096); *(.text .text.*)
    . = ALIGN(4096);
  }
} INSERT AFTER .init;
";

/// The file of the library that an executable names in order to be aligned.
const LIBRARY_FILE: &str = "libmare_mark_align.so";

const PROBE_SOURCE: &str =
    "#[link(name = \"mare_mark_align\", kind = \"dylib\")] unsafe extern \"C\" {} fn main() {}\n";

/// The text that LLD writes into each executable.
const LLD_SIGNATURE: &str = "Linker: LLD";

/// A symbol that the script defines while it is tried with GNU ld, which writes no signature.
const PROBE_SYMBOL: &str = "mare_mark_script_was_read";

/// How the script reaches the linker. A dependency cannot pass options to the linker. It can only
/// name a library, and folders in which to search for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// The library is the script itself, because LLD reads a library that is a text file as one.
    Lld,
    /// GNU ld lets a script place sections only if it is given with `-T`. So one of the folders is
    /// written as `@FILE`, which the C compiler replaces by the arguments in that file. They make it
    /// run a shell script in place of `ld`, which adds `-T` to a link that names the library.
    GnuLd,
}

impl Method {
    /// Returns the values for rustc's `-L`, given the folder `out` that holds the method's files.
    pub fn search_paths(self, out: &Path) -> Vec<String> {
        let mut paths = vec![format!("native={}", out.display())];
        if self == Self::GnuLd {
            paths.push(format!("native=@{}", out.join("arguments").display()));
        }
        paths
    }
}

/// The value of an environment variable, or an empty string if it is not set.
pub fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

pub fn rustc() -> OsString {
    env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())
}

/// Whether the user has left alignment on. The variable `MARE_MARK_ALIGN` turns it off.
pub fn is_alignment_wanted() -> bool {
    println!("cargo::rerun-if-env-changed=MARE_MARK_ALIGN");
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

/// The linker and the flags that Cargo passes to rustc for every crate of this build. They are
/// spelled as Cargo spells them, because `__if_probed!` compares them as text.
pub fn link_flags() -> Vec<String> {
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

/// Returns the method that works with this build's linker, and leaves its files in `out`.
pub fn find_method(out: &Path) -> Option<Method> {
    // `mold -run` replaces the linker by setting variables, without changing any of rustc's flags.
    println!("cargo::rerun-if-env-changed=MOLD_PATH");
    let may_use_elf =
        env::var_os("CARGO_CFG_UNIX").is_some() && variable("CARGO_CFG_TARGET_VENDOR") != "apple";
    if !may_use_elf {
        None
    } else if try_lld(out).unwrap_or(false) {
        Some(Method::Lld)
    } else {
        try_gnu_ld(out).unwrap_or(false).then_some(Method::GnuLd)
    }
}

fn try_lld(out: &Path) -> io::Result<bool> {
    fs::write(out.join(LIBRARY_FILE), SCRIPT)?;
    probe_holds(LLD_SIGNATURE, Method::Lld, out)
}

fn try_gnu_ld(out: &Path) -> io::Result<bool> {
    // A user who passes `-B` has chosen a linker that way, and an earlier `-B` would override it.
    let has_prefix = |flag: &String| flag.split(['=', ' ']).any(|word| word.starts_with("-B"));
    if link_flags().iter().any(has_prefix) {
        return Ok(false);
    }
    let (script, wrappers) = (out.join("align.ld"), out.join("wrappers"));
    fs::create_dir_all(&wrappers)?;
    for name in ["ld", "ld.bfd"] {
        write_wrapper(&wrappers.join(name), &linker_path(name)?, &script)?;
    }
    // The first argument completes the `-L` that stands before `@FILE`.
    let arguments = format!("{0} -B{0}\n", escaped(&wrappers.to_string_lossy()));
    fs::write(out.join("arguments"), arguments)?;
    fs::write(out.join(LIBRARY_FILE), "/* Only its name matters. */\n")?;

    fs::write(&script, format!("{PROBE_SYMBOL} = 1;\n{SCRIPT}"))?;
    let works = probe_holds(PROBE_SYMBOL, Method::GnuLd, out)?;
    fs::write(&script, SCRIPT)?;
    Ok(works)
}

/// Asks the C compiler that links this build which program it runs under `name`.
fn linker_path(name: &str) -> io::Result<String> {
    let flags = link_flags();
    let mut named = flags.iter().rev().map(|flag| flag.trim_start_matches("-C"));
    let compiler = named.find_map(|flag| flag.strip_prefix("linker="));
    let mut command = Command::new(compiler.unwrap_or("cc"));
    let output = command.arg(format!("-print-prog-name={name}")).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Writes a shell script that runs `linker`, and gives it `script` if the link names the library.
fn write_wrapper(path: &Path, linker: &str, script: &Path) -> io::Result<()> {
    let (linker, script) = (escaped(linker), escaped(&script.to_string_lossy()));
    let text = format!(
        "#!/bin/sh
for argument; do
  case $argument in
    -lmare_mark_align) ;;
    @*) grep -q -e -lmare_mark_align \"${{argument#@}}\" || continue ;;
    *) continue ;;
  esac
  exec {linker} -T {script} \"$@\"
done
exec {linker} \"$@\"
"
    );
    fs::write(path, text)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// Makes `text` one word, both for a shell and in a C compiler's file of arguments.
fn escaped(text: &str) -> String {
    let mut word = String::new();
    for character in text.chars() {
        if character.is_ascii() && !character.is_ascii_alphanumeric() && character != '/' {
            word.push('\\');
        }
        word.push(character);
    }
    word
}

/// Links the probe as a bench executable will be linked under `method`. Returns whether that
/// succeeded and the executable holds `text`.
fn probe_holds(text: &str, method: Method, out: &Path) -> io::Result<bool> {
    let scratch = out.join("probe");
    let (source, executable) = (scratch.join("probe.rs"), scratch.join("probe"));
    fs::create_dir_all(&scratch)?;
    fs::write(&source, PROBE_SOURCE)?;

    let wrapper = env::var_os("RUSTC_WRAPPER").filter(|wrapper| !wrapper.is_empty());
    let mut command = Command::new(wrapper.clone().unwrap_or_else(rustc));
    command
        .args(wrapper.map(|_| rustc()))
        .arg(&source)
        .arg("-o")
        .arg(&executable)
        .args(["--edition=2021", "--cap-lints=allow"])
        .args(["--target", &variable("TARGET")])
        .args(link_flags())
        // This keeps the symbols, and makes the probe quicker to link and to search.
        .arg("-Cstrip=debuginfo");
    for path in method.search_paths(out) {
        command.args(["-L", &path]);
    }
    let is_linked = command.output()?.status.success();
    let holds = is_linked && String::from_utf8_lossy(&fs::read(&executable)?).contains(text);
    fs::remove_dir_all(&scratch)?;
    Ok(holds)
}
