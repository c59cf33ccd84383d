//! A benchmark harness whose answers can be believed.

pub mod model;

pub mod generator;

pub mod experiment;

pub mod stats;

pub mod policy;

#[cfg(feature = "harness")]
mod alignment;

#[cfg(feature = "harness")]
pub mod tune;

pub mod analysis;
#[cfg(feature = "gemm")]
pub mod tune_gemm;

pub mod event;

pub mod plot;

pub mod report;

#[cfg(feature = "harness")]
mod store;

#[cfg(feature = "harness")]
mod fixture;
#[cfg(feature = "harness")]
mod runner;

#[cfg(feature = "harness")]
mod cli;
#[cfg(feature = "harness")]
#[doc(hidden)]
pub use cli::tool::main as tool_main;
