//! The events that make up a record, and the types of those that describe the run as a whole.

use super::code::{CodeComparison, Profile};
use super::environment::{Build, EnvironmentSnapshot, Suite};
use super::explanation::Explanation;
use super::field;
use super::fingerprint::Fingerprint;
use super::measurement::{Calibration, Metrics, Observation, Pool, SeriesEnd};
use super::plan::CasePlan;
use super::protocol::RunProtocol;
use super::tuning::TuningEvent;
use super::validation::{Validation, ValidationFailure};
use serde::{Deserialize, Serialize};

/// The version of the record format, which every line carries as `artifact_version`.
pub const ARTIFACT_VERSION: &str = "mmka_1";

/// One line of a record.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The first line of a run, with everything that is known before anything runs.
    RunStart(Box<RunStart>),
    /// The datasets that were made for a round.
    Pool(Pool),
    /// A check of an implementation's results.
    Validation(Box<Validation>),
    /// A failure, with its input reduced to a minimal one.
    ValidationFailure(Box<ValidationFailure>),
    /// How an implementation's batches were sized.
    Calibration(Calibration),
    /// A timed batch.
    Observation(Observation),
    /// A benchmark's allocations, times of single calls, or stored time.
    Metrics(Metrics),
    /// The end of a series of rounds.
    SeriesEnd(SeriesEnd),
    /// A step of the tuner's search among candidates.
    Tuning(Box<TuningEvent>),
    /// Something that a reader of the results should know.
    Notice(Notice),
    /// The last line of a run, with its totals.
    Summary(Box<RunSummary>),
    /// Whether the code that a benchmark runs differs from the baseline's.
    Code(CodeComparison),
    /// Where the time of a benchmark goes, in the current build and in the baseline.
    Profile(Profile),
    /// What `mare-mark explain` found out about one benchmark.
    Explanation(Box<Explanation>),
}

/// Everything that is known before anything runs. It is written first, so that the record of a
/// killed run can still be analysed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunStart {
    /// The run's id. The ids of runs under `cargo bench` sort by time.
    pub run_id: String,
    /// The version of `mare_mark` that wrote the record.
    pub producer: String,
    /// The bench target.
    pub suite: Suite,
    /// The seed from which inputs, the order of batches and resampling are derived.
    #[serde(with = "field::optional_seed")]
    pub seed: Option<u64>,
    /// How the run measures.
    pub protocol: RunProtocol,
    /// A fingerprint of the protocol.
    pub protocol_id: Option<Fingerprint>,
    /// The machine and toolchain of the run.
    pub environment: EnvironmentSnapshot,
    /// The current build, followed by the baselines.
    pub builds: Vec<Build>,
    /// The selected cases.
    pub plan: Vec<CasePlan>,
    /// The program and arguments that repeat the run.
    pub command: Vec<String>,
}

/// What a [`Notice`] or a warning is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoticeKind {
    /// The two builds compute different results from the same input.
    ResultChanged,
    /// The build has no optimisation.
    Unoptimized,
    /// A build's functions are not aligned, so the order of linking can change its times.
    Unaligned,
    /// The baseline could not be measured beside this benchmark.
    Incomparable,
    /// The baseline lacks this benchmark.
    Added,
    /// Only the baseline has this benchmark.
    Removed,
    /// The same seed gave two different inputs.
    UnrepeatableInput,
    /// The time is no more than that of an empty loop.
    AtFloor,
    /// Reading the clock accounts for much of the time.
    ClockDominates,
    /// The time depends on what ran just before.
    Sensitive,
    /// Rare slow calls account for much of the time.
    RareCosts,
    /// The budget allowed too few rounds.
    Slow,
    /// An unchecked call returned `Err`, raised flags or trapped.
    SuspectResult,
    /// The first call in a process takes far longer than the later ones, which the time is of.
    SlowFirstCall = 14,
    /// A function that times itself reports the same time however many calls it is asked for.
    IgnoresCount,
    /// Each call is slower than the one before, so the time depends on how many calls were made.
    GrowingCost,
    /// It is not known whether the code changed, or which function costs more. The message says why.
    Unexplained,
    /// The benchmarks ran in one process, as they do in WebAssembly. The message says what that gives up.
    SingleProcess,
    /// Anything else.
    // serde needs this variant to be the last, and programs may rely on its released number.
    #[default]
    #[serde(other)]
    Other = 13,
}

/// A message for the reader of the results. It is about the whole run, unless it names a case, a
/// scale or an implementation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Notice {
    /// What kind of notice this is.
    pub kind: NoticeKind,
    /// The text to show.
    pub message: String,
    /// The case's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// The scale's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<String>,
    /// The implementation's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implementation: Option<String>,
}

impl Notice {
    /// Creates a notice about the whole run.
    pub(crate) fn new(kind: NoticeKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            ..Self::default()
        }
    }
}

/// The totals of a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunSummary {
    /// The run's id.
    pub run_id: String,
    /// Whether the run finished. It is `false` for a run that was interrupted.
    pub complete: Option<bool>,
    /// How many observations were written.
    pub observation_count: u64,
    /// How many validations were written.
    pub validation_count: u64,
    /// How many calibrations were written.
    pub calibration_count: u64,
    /// How many validations passed.
    pub passed_count: u64,
    /// How many validations found a wrong result, a crash or a hang.
    pub failed_count: u64,
    /// How many validations found an implementation unsupported.
    pub unsupported_count: u64,
    /// How many validations found an expected difference.
    pub expected_difference_count: u64,
    /// The run's seed.
    #[serde(with = "field::optional_seed")]
    pub seed: Option<u64>,
    /// The machine and toolchain of the run.
    pub environment: Option<EnvironmentSnapshot>,
    /// The protocol, in a record from the MoonBit library, which writes it here and has no
    /// `run_start`. This crate reads it but never writes it.
    #[serde(skip_serializing)]
    pub(crate) protocol: Option<serde_json::Value>,
}
