//! A benchmark harness whose answers can be believed.

pub mod model;

pub mod generator;

#[cfg(feature = "harness")]
mod fixture;

pub mod experiment;

pub mod event;

pub mod stats;

pub mod policy;

pub mod analysis;

#[cfg(feature = "harness")]
mod runner;

#[cfg(feature = "harness")]
pub mod tune;

#[cfg(feature = "gemm")]
pub mod tune_gemm;

pub mod plot;

pub mod report;

#[cfg(feature = "harness")]
mod alignment;

#[cfg(feature = "harness")]
mod store;

pub use generator::Context;
pub use model::{
    BatchPolicy, EnvironmentSnapshot, ExecutionOutcome, ExperimentDesign, OrderPolicy, OutlierPolicy, Preset,
    RunProtocol, SetupFrequency, SetupTiming, ValidatedProtocol, ValidationCoverage, environment_compatible,
    validate_protocol,
};
pub use std::hint::black_box;

#[cfg(feature = "harness")]
mod cli;
#[cfg(feature = "harness")]
#[doc(hidden)]
pub use cli::tool::main as tool_main;

#[cfg(feature = "harness")]
pub use {
    fixture::Fixture,
    runner::clock::Clock,
    runner::payload::CountingAllocator,
    runner::schedule::{RunError, run, run_with_clock},
    runner::spec::{BenchSpec, Case, Implementation, IntoScale, Labeled, ValidatedBenchPlan, labeled},
};

#[cfg(feature = "harness")]
mod process;
#[cfg(feature = "harness")]
pub use process::ExternalCommand;
