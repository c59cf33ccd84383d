//! Measuring: plans, the schedule and the worker's side. No other code runs a payload or times one.

#[cfg(test)]
mod channel_tests;
pub(crate) mod clock;
pub(crate) mod connection;
pub(crate) mod payload;
pub(crate) mod schedule;
pub(crate) mod spec;
pub(crate) mod wire;
pub(crate) mod worker;
