//! A process that loads one core in bursts.

use crate::Result;
use std::hint::black_box;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const ARGUMENT: &str = "--be-the-load";

/// The load, which lasts until this is dropped.
pub struct Load(Child);

impl Load {
    pub fn start() -> Result<Self> {
        Ok(Self(
            Command::new(std::env::current_exe()?)
                .arg(ARGUMENT)
                .stdin(Stdio::piped())
                .spawn()?,
        ))
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.0.wait();
    }
}

/// Copies 8 MB again and again for 5 to 200 ms, rests for 5 to 200 ms, and so on until standard input closes.
pub fn serve() -> ! {
    std::thread::spawn(|| {
        let _ = std::io::stdin().read_line(&mut String::new());
        std::process::exit(0);
    });
    let (from, mut to, mut state) = (vec![1u8; 8 << 20], vec![0u8; 8 << 20], 1u64);
    let mut spell = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        Duration::from_millis(5 + (state >> 33) % 196)
    };
    loop {
        let until = Instant::now() + spell();
        while Instant::now() < until {
            black_box(&mut to).copy_from_slice(&from);
        }
        std::thread::sleep(spell());
    }
}
