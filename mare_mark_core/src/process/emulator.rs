//! Starts bench executables in the way that this process was started.
//!
//! Cargo's `target.*.runner` may be an *emulator*: a program, such as qemu or Valgrind, that runs the
//! executable inside its own process. A child escapes it, and a child for another processor cannot
//! start at all. So each child is given to the emulator again, with the same options.
//!
//! Other runners must not be repeated. Children inherit what `taskset`, `sudo`, `perf` or Wine has set
//! up, and `ssh` or `adb` has already brought this process to its machine.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, process};

/// The variable that makes a process exit at once, with success if it is emulated.
const PROBE_VARIABLE: &str = "MARE_MARK_PROBE_EMULATOR";

/// The program and options of the emulator that runs this process. It is empty if there is none.
static EMULATOR: LazyLock<Vec<OsString>> = LazyLock::new(|| find_emulator().unwrap_or_default());
/// Whether a child has to be given to the emulator. It does not if the kernel starts the emulator by
/// itself (`binfmt_misc`), or if the emulator follows children (Valgrind's `--trace-children`).
static MUST_REPEAT: LazyLock<bool> = LazyLock::new(|| is_emulated() && !is_child_emulated());

/// Whether an emulator runs this process. Its workers then neither fork nor inspect themselves.
pub(super) fn is_emulated() -> bool {
    !EMULATOR.is_empty()
}

/// Returns a command that starts `executable` under the emulator of this process, if it has one.
pub fn bench_command(executable: &Path) -> Command {
    match &EMULATOR[..] {
        [program, options @ ..] if *MUST_REPEAT => {
            let mut command = Command::new(program);
            command.args(options).arg(executable);
            command
        }
        _ => Command::new(executable),
    }
}

/// An emulator shows a program its own command line in `/proc/self`. The kernel's copy, which starts
/// with the emulator's words, can still be read under the name of the thread.
#[cfg(target_os = "linux")]
fn find_emulator() -> Option<Vec<OsString>> {
    use std::os::unix::ffi::OsStringExt;

    let shown = std::fs::read("/proc/self/cmdline").ok()?;
    let real = std::fs::read("/proc/thread-self/cmdline").ok()?;
    // Each word ends in a zero.
    let word_count = |line: &[u8]| line.iter().filter(|&&byte| byte == 0).count();
    let extra_words = word_count(&real).checked_sub(word_count(&shown))?;
    let mut words = Vec::new();
    for word in real.split(|&byte| byte == 0).take(extra_words) {
        words.push(OsString::from_vec(word.to_vec()));
    }
    Some(words)
}

#[cfg(not(target_os = "linux"))]
fn find_emulator() -> Option<Vec<OsString>> {
    None
}

/// Whether this executable runs, and is emulated, when it is started directly.
fn is_child_emulated() -> bool {
    let mut probe = Command::new(env::current_exe().unwrap_or_default());
    probe
        .env(PROBE_VARIABLE, "1")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    probe.status().is_ok_and(|status| status.success())
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
extern "C" fn exit_if_probed() {
    if env::var_os(PROBE_VARIABLE).is_some() {
        process::exit((!is_emulated()).into());
    }
}

#[cfg(target_os = "linux")]
super::platform::before_main!(exit_if_probed);
