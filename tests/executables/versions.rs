//! A bench executable that can act as many different builds. A test copies the file and appends
//! words to it, and the copy reads them to decide how to behave.
//!
//! With `slow`, some benchmarks take longer. With `moved`, one scale is replaced by another. With
//! `fragile`, the file `failure` can make the build hang or abort. The benchmarks here report their
//! own times, so no verdict depends on the machine.

mod frozen;

use mare_mark::{Context, case, generator};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::sync::{LazyLock, Once};
use std::time::Duration;

mare_mark::main!();

/// The last 64 bytes of this executable's file.
static SUFFIX: LazyLock<String> = LazyLock::new(|| {
    let (mut file, mut bytes) = (
        File::open(std::env::current_exe().unwrap()).unwrap(),
        [0; 64],
    );
    file.seek(SeekFrom::End(-64))
        .and_then(|_| file.read_exact(&mut bytes))
        .unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
});

fn scales() -> [u64; 2] {
    // This lets a test break a build after it has been kept as a baseline.
    match fs::read_to_string("failure").as_deref() {
        Ok("hang") if SUFFIX.contains("fragile") => std::thread::sleep(Duration::MAX),
        Ok("abort") if SUFFIX.contains("fragile") => std::process::abort(),
        _ => {}
    }
    if SUFFIX.contains("moved") {
        [1, 3]
    } else {
        [1, 2]
    }
}

#[case(manual, scales = scales())]
fn work(calls: u64, size: u64) -> Duration {
    Duration::from_micros(calls * size * if SUFFIX.contains("slow") { 12 } else { 10 })
}

#[case(manual)]
fn steady(calls: u64) -> Duration {
    Duration::from_micros(calls * 10)
}

#[generator(id = "jitter_ns", version = 1)]
fn jitter_ns(cx: &mut Context) -> u64 {
    cx.rng().next_u64() % 200
}

/// In the slow build this takes 20 to 22 % longer, by an amount that varies from round to round.
#[case(manual, input = jitter_ns, pool = 1, ignore)]
fn uneven(calls: u64, jitter_ns: &u64) -> Duration {
    Duration::from_nanos(
        calls
            * if SUFFIX.contains("slow") {
                12_000 + jitter_ns
            } else {
                10_000
            },
    )
}

#[generator(id = "is_slow_build", version = 1)]
fn is_slow_build(_: &mut Context) -> bool {
    SUFFIX.contains("slow")
}

/// The slow build gives this another input, so it cannot be compared with any other build.
#[case(manual, input = is_slow_build, pool = 1, ignore)]
fn reseeded(calls: u64, _: &bool) -> Duration {
    Duration::from_micros(calls * 10)
}

#[case(manual, exclusive, ignore)]
fn solitary(calls: u64) -> Duration {
    Duration::from_micros(calls * 10)
}

#[case(id = "pair", manual, ignore)]
fn quicker(calls: u64) -> Duration {
    Duration::from_micros(calls * 10)
}

#[case(against = quicker, manual, ignore)]
fn slower(calls: u64) -> Duration {
    Duration::from_micros(calls * if SUFFIX.contains("slow") { 30 } else { 20 })
}

/// This has a fixed cost. Without `prompt`, short batches also take too long to be tested for one.
#[case(manual, ignore)]
fn starts_threads(calls: u64) -> Duration {
    if calls < 8 && !SUFFIX.contains("prompt") {
        std::thread::sleep(Duration::from_millis(11));
    }
    Duration::from_nanos(500_000 + 40 * calls)
}

#[case(manual, ignore)]
fn ignores_count(_: u64) -> Duration {
    Duration::from_micros(10)
}

#[case(manual, ignore)]
fn slow_first_call(calls: u64) -> Duration {
    static FIRST_CALL: Once = Once::new();
    FIRST_CALL.call_once(|| std::thread::sleep(Duration::from_millis(600)));
    Duration::from_micros(calls * 10)
}

#[case(manual, ignore)]
fn growing_cost(calls: u64) -> Duration {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    static CALLS_MADE: AtomicU64 = AtomicU64::new(0);
    let first = CALLS_MADE.fetch_add(calls, Relaxed);
    Duration::from_micros((first..first + calls).sum())
}
