//! One executable that stands for many builds: words appended to a copy of it say how that copy behaves.
//!
//! Its benchmarks report their own times, so every verdict is certain.

mod frozen;

use mare_mark::{Context, case, generator};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::sync::LazyLock;
use std::time::Duration;

mare_mark::main!();

static TRAILER: LazyLock<String> = LazyLock::new(|| {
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
    // A build can be made to fail later, once it has been kept.
    match fs::read_to_string("fate").as_deref() {
        Ok("hang") if TRAILER.contains("fragile") => std::thread::sleep(Duration::MAX),
        Ok("abort") if TRAILER.contains("fragile") => std::process::abort(),
        _ => {}
    }
    if TRAILER.contains("moved") {
        [1, 3]
    } else {
        [1, 2]
    }
}

#[case(manual, scales = scales())]
fn work(calls: u64, size: u64) -> Duration {
    Duration::from_micros(calls * size * if TRAILER.contains("slow") { 12 } else { 10 })
}

#[case(manual)]
fn steady(calls: u64) -> Duration {
    Duration::from_micros(calls * 10)
}

#[generator(id = "luck", version = 1)]
fn luck(cx: &mut Context) -> u64 {
    cx.rng().next_u64() % 200
}

/// The slow build takes 20 to 22 % longer, by the luck of the round.
#[case(manual, input = luck, pool = 1, ignore)]
fn uneven(calls: u64, luck: &u64) -> Duration {
    Duration::from_nanos(
        calls
            * if TRAILER.contains("slow") {
                12_000 + luck
            } else {
                10_000
            },
    )
}
