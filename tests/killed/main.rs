//! Tests that a run which is killed or interrupted leaves no process behind and loses nothing.

#![cfg(target_os = "linux")]

mod marked_moments;
mod random_moments;
