//! Runs and times the user's code. No other module does either.
//!
//! `spec` builds and checks a plan. The `schedule` runs in the supervisor and decides what is measured
//! when. It sends requests, defined in `wire`, over a `connection` to a `worker`, which calls the
//! timed loops in `payload`.

#[cfg(test)]
mod channel_tests;
pub(crate) mod clock;
pub(crate) mod connection;
pub(crate) mod payload;
pub(crate) mod schedule;
pub(crate) mod spec;
pub(crate) mod wire;
pub(crate) mod worker;
