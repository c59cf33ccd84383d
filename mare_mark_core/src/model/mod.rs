//! The data types that every other module shares: protocols, plans, environments, outcomes, events
//! and decisions.

mod code;
mod decision;
mod environment;
mod event;
mod explanation;
mod field;
mod fingerprint;
pub(crate) mod harness;
pub(crate) mod json;
mod measurement;
mod outcome;
mod plan;
mod problem;
mod protocol;
pub(crate) mod sort;
mod timestamp;
pub(crate) mod tuning;
mod validation;

pub use code::{Code, CodeComparison, FunctionSamples, Profile};
pub use decision::{Decision, OutlierPolicy};
pub use environment::{
    Build, EnvironmentSnapshot, PerformanceEnvironment, Provenance, SemanticEnvironment, Suite,
    environment_compatible,
};
pub use event::{ARTIFACT_VERSION, Event, Notice, NoticeKind, RunStart, RunSummary};
pub use explanation::{Cost, Explanation};
pub use fingerprint::Fingerprint;
pub use measurement::{
    Allocations, Calibration, Latency, Memory, Metrics, Observation, Phase, Pool, SeriesEnd,
    StopReason,
};
pub use outcome::{ExecutionOutcome, OutcomeKind, Role};
pub use plan::{
    BenchmarkPlan, CasePlan, Identity, ImplementationPlan, SetupFrequency, SetupTiming,
};
pub use problem::{Problem, Problems, SourceLocation};
pub use protocol::{
    BatchPolicy, ExperimentDesign, Limits, OrderPolicy, Overrides, Preset, RunProtocol, Schedule,
    ValidatedProtocol, ValidationCoverage, validate_protocol,
};
pub use tuning::{
    Confirmation, Elimination, Evidence, Front, HoldoutKind, Policy, Region, Standing, TuningEvent,
    TuningStage, TuningStep, Winner,
};
pub use validation::{Validation, ValidationFailure, ValidationStatus};

pub(crate) use {
    plan::MAX_BENCHMARKS, protocol::MAX_ROUNDS, sort::CompactSort, timestamp::timestamp_ns,
    validation::MAX_TEXT,
};
