//! What the end-to-end tests share.

#[cfg(unix)]
pub mod chromium;
pub mod synthetic;
pub mod tool;
