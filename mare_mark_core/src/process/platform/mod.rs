//! Everything that differs between operating systems.
//!
//! `unix` and `windows` export the same names with the same meanings. So do `linux` and
//! `not_linux`, for the features that only Linux has.
//!
//! Pipes, sockets, exit notifiers and interrupts never block. To wait for them, a caller registers
//! any number of them with a `WaitSet`, waits, and then asks each of them what has happened.

mod machine;

#[cfg(not(inspects_code))]
mod no_inspection;
#[cfg(not(inspects_code))]
pub(crate) use no_inspection::*;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
#[cfg(any(target_os = "linux", target_os = "android"))]
pub use linux::*;

#[cfg(not(any(target_os = "linux", target_os = "android")))]
mod not_linux;
#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub use not_linux::*;
