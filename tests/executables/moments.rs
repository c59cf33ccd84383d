//! Recognises, from inside a worker, the moments of a run at which `tests/killed` sends a signal.

use std::hint::black_box;
use std::sync::{LazyLock, Once};
use std::{env, fs, process, thread};

const SIGTRAP: u32 = 5;
const SIGPROF: u32 = 27;

/// Whether the moment that the variable `PAUSE_AT` names has come.
pub fn has_come() -> bool {
    match env::var("PAUSE_AT").as_deref() {
        Ok("stopped") => is_other_worker_stopped(),
        Ok("round") => *IS_IN_LATER_ROUND,
        // A worker stays on one core only for a concurrent batch.
        Ok("pinned") => *IS_IN_LATER_ROUND && !status("Cpus_allowed_list").contains([',', '-']),
        Ok("traced") => catches(SIGTRAP),
        Ok("sampled") => catches(SIGPROF),
        _ => false,
    }
}

/// Whether the record already has a timed round of the case `pauses`.
static IS_IN_LATER_ROUND: LazyLock<bool> = LazyLock::new(|| {
    let record = fs::read_dir("home/runs").unwrap().next().unwrap().unwrap();
    let text = fs::read_to_string(record.path()).unwrap();
    text.lines().any(|line| {
        line.contains(r#""case":"pauses""#) && line.contains(r#""phase":"confirmatory""#)
    })
});

/// Returns one field of what Linux says about this process.
fn status(field: &str) -> String {
    let text = fs::read_to_string("/proc/self/status").unwrap();
    let value = text.lines().find_map(|line| line.strip_prefix(field));
    value.unwrap().trim_start_matches([':', '\t']).to_owned()
}

/// Whether this process has a handler for the signal.
fn catches(signal: u32) -> bool {
    u64::from_str_radix(&status("SigCgt"), 16).unwrap() & (1 << (signal - 1)) != 0
}

/// Starts a thread that spins, and returns whether another worker that did so is stopped.
fn is_other_worker_stopped() -> bool {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        fs::create_dir_all(format!("spinning/{}", process::id())).unwrap();
        thread::spawn(|| while black_box(true) {});
    });
    fs::read_dir("spinning").unwrap().any(|worker| {
        let id = worker.unwrap().file_name().into_string().unwrap();
        let threads = fs::read_dir(format!("/proc/{id}/task"));
        threads.into_iter().flatten().flatten().any(|thread| {
            fs::read_to_string(thread.path().join("stat")).is_ok_and(|stat| stat.contains(") T "))
        })
    })
}
