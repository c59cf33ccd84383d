//! A child process that keeps one core busy, to disturb the measurements.

use crate::error::Result;
use std::hint::black_box;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// What the child process does.
#[derive(Clone, Copy)]
pub enum Load {
    /// It copies 8 MB repeatedly for 5 to 200 ms, and then sleeps for 5 to 200 ms.
    Bursts,
    /// It spins without a pause.
    Spin,
}

impl Load {
    /// The argument that makes this executable act as the load.
    fn argument(self) -> &'static str {
        match self {
            Self::Bursts => "--be-the-bursts",
            Self::Spin => "--be-the-spinner",
        }
    }

    pub fn from_argument(argument: &str) -> Option<Self> {
        [Self::Bursts, Self::Spin]
            .into_iter()
            .find(|load| load.argument() == argument)
    }

    /// The body of the child process. It runs until its standard input closes.
    pub fn run(self) -> ! {
        std::thread::spawn(|| {
            let _ = std::io::stdin().read_line(&mut String::new());
            std::process::exit(0);
        });
        match self {
            Self::Bursts => copy_in_bursts(),
            Self::Spin => loop {
                black_box(());
            },
        }
    }
}

/// The running child process. It stops when this is dropped.
pub struct BackgroundLoad(Child);

impl BackgroundLoad {
    pub fn start(load: Load) -> Result<Self> {
        Ok(Self(
            Command::new(std::env::current_exe()?)
                .arg(load.argument())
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

fn copy_in_bursts() -> ! {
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
