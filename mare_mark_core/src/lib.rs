//! The library of [mare_mark](https://docs.rs/mare_mark), apart from its attributes and its use of tokio. Depend on
//! that crate instead. It re-exports everything here, and names an exact version of this one.
//!
//! This crate exists so that Cargo can compile it at the same time as tokio and the attributes.

// The modules that read records also hold what only the harness asks of them. The default build checks all of it.
#![cfg_attr(not(feature = "harness"), allow(dead_code, unused_imports))]
// In the same way, WebAssembly leaves unused what only worker processes need.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

pub mod model;

pub mod generator;

#[cfg(feature = "harness")]
mod fixture;

pub mod experiment;

pub mod event;

pub mod stats;

pub mod policy;

pub mod analysis;

#[cfg(inspects_code)]
mod code;

#[cfg(feature = "harness")]
mod runner;

#[cfg(feature = "harness")]
pub mod tune;

#[cfg(feature = "gemm")]
pub mod tune_gemm;

pub mod plot;

pub mod report;

#[cfg(feature = "harness")]
mod registry;

#[cfg(feature = "harness")]
mod alignment;

#[cfg(feature = "harness")]
mod codegen_units;

#[cfg(feature = "harness")]
mod store;

pub use generator::Context;
pub use model::{
    BatchPolicy, EnvironmentSnapshot, ExecutionOutcome, ExperimentDesign, OrderPolicy,
    OutlierPolicy, Preset, RunProtocol, Schedule, SetupFrequency, SetupTiming, ValidatedProtocol,
    ValidationCoverage, environment_compatible, validate_protocol,
};
pub use std::hint::black_box;

#[cfg(feature = "harness")]
mod cli;

#[cfg(feature = "harness")]
pub use {
    fixture::Fixture,
    runner::payload::CountingAllocator,
    runner::schedule::{RunError, run},
    runner::spec::{
        BenchSpec, Case, Implementation, IntoScale, Labeled, ValidatedBenchPlan, labeled,
    },
};

#[cfg(feature = "harness")]
#[cfg_attr(target_family = "wasm", path = "process/wasm/mod.rs")]
mod process;
#[cfg(feature = "harness")]
pub use process::ExternalCommand;

/// What the attributes expand to, and what this project's own binary and tests need. It is no part of the API.
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod __private {
    pub use crate::cli::bench::{Origin, main};
    pub use crate::codegen_units::use_one_codegen_unit;
    pub use crate::registry::*;
    pub use crate::runner::payload::{AsyncRuntime, Entered, set_default_runtime};
    pub use crate::runner::{clock::Clock, schedule::run_with_clock};
}

/// What `mare_mark_criterion` stands on. It is no part of the API, and that crate names an exact version of this one.
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod __bridge {
    pub use crate::cli::bench::Origin;
    pub use crate::cli::bench::bridge::*;
    pub use crate::codegen_units::use_one_codegen_unit;
    pub use crate::runner::payload::{Batch, Meter};
}

/// What the `mare-mark` command uses beyond the public API. It is no part of the API.
#[cfg(feature = "harness")]
#[doc(hidden)]
pub mod __command {
    pub use crate::alignment::LINKER_TRIAL_SOURCE;
    pub use crate::cli::bench::argument_from_variable;
    pub use crate::cli::command_line::*;
    pub use crate::cli::formats::FORMATS;
    pub use crate::cli::variables::*;
    pub use crate::model::sort::CompactSort;
    pub use crate::process::for_command::*;
    pub use crate::report::for_command::*;
    pub use crate::store::for_command::*;
    pub use crate::store::{StoreError, write_atomically};
}
