//! What the end-to-end tests share.

pub mod bench;
#[cfg(unix)]
pub mod chromium;
pub mod synthetic;
pub mod tool;
pub mod scripted;
