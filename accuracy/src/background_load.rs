//! A child process that keeps one core busy in bursts, to disturb the measurements.

use crate::error::Result;
use std::hint::black_box;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// The argument that makes this executable act as the load.
pub const ARGUMENT: &str = "--be-the-load";

/// The running child process. It stops when this is dropped.
pub struct BackgroundLoad(Child);

impl BackgroundLoad {
    pub fn start() -> Result<Self> {
        Ok(Self(
            Command::new(std::env::current_exe()?)
                .arg(ARGUMENT)
                .stdin(Stdio::piped())
                .spawn()?,
        ))
    }
}

impl Drop for BackgroundLoad {
    fn drop(&mut self) {
        // `wait` closes the child's standard input, which makes it exit.
        let _ = self.0.wait();
    }
}

/// The body of the child process. It copies 8 MB repeatedly for 5 to 200 ms, sleeps for 5 to 200
/// ms, and repeats that until its standard input closes.
pub fn run_until_stdin_closes() -> ! {
    std::thread::spawn(|| {
        let _ = std::io::stdin().read_line(&mut String::new());
        std::process::exit(0);
    });
    let (from, mut to, mut state) = (vec![1u8; 8 << 20], vec![0u8; 8 << 20], 1u64);
    let mut random_duration = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        Duration::from_millis(5 + (state >> 33) % 196)
    };
    loop {
        let until = Instant::now() + random_duration();
        while Instant::now() < until {
            black_box(&mut to).copy_from_slice(&from);
        }
        std::thread::sleep(random_duration());
    }
}
