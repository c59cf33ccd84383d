//! All that differs between operating systems.

#[cfg(unix)]
mod machine;
#[cfg(unix)]
mod reaper;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub(crate) use {machine::*, reaper::*, unix::*};

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub(crate) use windows::*;

/// What the system says of the machine. `None` is unknown.
#[derive(Debug)]
pub(crate) struct Machine {
    pub os: String,
    pub hostname: Option<String>,
    pub cpu: Option<String>,
    pub frequency_policy: Option<String>,
    pub clock: String,
}

mod strays;
mod tether;
pub(super) use {strays::Strays, tether::Tether};
