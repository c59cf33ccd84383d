//! The messages between a supervisor and a worker. Each is sent as one line of JSON.
//!
//! A build that a user has kept as a baseline must work as a worker for every later version, so this
//! is a stored format. A message may gain fields that have defaults. Any other change needs a new
//! [`VERSION`], which the supervisor must support in addition to the old ones.
//!
//! A worker exits on a request that it does not know. A worker that accepts new requests must
//! therefore announce them, in a new field of its [`Hello`] or in a reply.

use super::payload::{Fault, Stacks};
use super::spec::SearchSpaces;
use crate::model::{Allocations, Build, CasePlan, Fingerprint, Suite, Validation};
use serde::{Deserialize, Serialize};

/// The version of the protocol that this build's workers speak.
pub(crate) const VERSION: u32 = 1;

/// The first message that a worker sends, before any request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hello {
    /// The protocol's version. Tools also recognise a mare_mark bench executable by searching its
    /// bytes for this field's JSON name.
    #[serde(rename = "mare-mark-worker-protocol")]
    pub version: u32,
    /// Whether it takes [`Request::Trace`] and [`Request::Sample`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_be_inspected: bool,
}

/// A message from the supervisor. The worker answers each with one [`Reply`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// List what the executable offers.
    Describe,
    /// Generate a pool and prepare the participants on it. This replaces any earlier pool.
    Open(Job),
    /// Validate every participant on the whole pool.
    Check { fingerprint_results: bool },
    /// Time an empty loop and a reading of the clock.
    Floor,
    /// Warm up, then time one batch.
    Time(BatchRequest),
    /// Warm up, then count what one batch allocates.
    Count(BatchRequest),
    /// Warm up, then time each call of one batch.
    Laps(BatchRequest),
    /// Warm up, then sample the stacks of one batch.
    Sample(BatchRequest),
    /// List the functions that have run so far. It is sent only after a job that `is_traced`.
    Trace,
    /// Drop every state and input.
    Close,
    /// Fork a process that waits at the same benchmark, with the progress file at this path and the
    /// streams that come with the request. It is sent only after a [`Reply::Waiting`].
    Fork { progress_file: String },
}

/// A way to list the smaller versions of a failing input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shrinking {
    /// Ask the generator's `shrink` function, or the built-in one for the input's type.
    Input,
    /// Generate the same dataset again at smaller scales.
    Scale,
}

/// What a worker is to prepare: some implementations of one case at one scale, and their datasets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Job {
    pub case: String,
    pub scale: String,
    pub seed: u64,
    /// The participants, by name. Later requests and positions refer to them by index.
    pub implementations: Vec<String>,
    /// Whether the case's oracle takes part too, after them.
    pub oracle: bool,
    pub first_dataset: u64,
    pub datasets: u32,
    /// The sizes in bytes of two unused allocations, one before the inputs and one between the inputs
    /// and the states. They shift the addresses of what follows.
    pub heap_pads: (u32, u32),
    /// How many extra stack frames to run under. They shift the addresses of the payload's variables.
    pub stack_pad: u32,
    /// Whether to generate the first dataset twice, to check that the generator is deterministic.
    pub check_repeat: bool,
    /// Replaces the pool's only dataset with a smaller input. Each index selects one of the smaller
    /// versions of the input that the indices before it led to.
    pub shrinking: Option<(Shrinking, Vec<usize>)>,
    /// Whether the reply includes the `Debug` text of the first input.
    pub show_input: bool,
    /// In a tuned case, the index of each participant among all candidates. The worker then sets up
    /// only those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<usize>,
    /// If there are any, the process serves nothing itself. It builds the cases with these ids, which
    /// are sorted, and answers with [`Reply::Waiting`]. Only the current build is asked to do that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prebuilt_cases: Vec<String>,
    /// Whether a worker that runs the user's `main` may answer with [`Reply::Waiting`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_wait: bool,
    /// Whether such a worker calls the closure of every other benchmark once.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub calls_other_closures: bool,
    /// Whether such a worker calls its own closure once for each batch, and times only the last
    /// loop in it. It is sent only after a [`Reply::ClosedAfterSeveralLoops`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeats_closure: bool,
    /// Whether the worker notes which functions it runs. It must have been started in order to.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_traced: bool,
}

/// Describes one batch of calls of one participant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BatchRequest {
    pub participant: usize,
    /// The position in the pool of the first timed call's input. The warm-up uses the inputs before it.
    pub start: usize,
    /// Whether every call takes the input at `start`, instead of cycling through the pool.
    pub pinned: bool,
    pub warmup: u64,
    pub iterations: u64,
    /// The most calls between two readings of the clock.
    pub chunk: Option<u64>,
    /// Whether to call from one thread even in a case with more.
    pub solo: bool,
    /// Whether to stay on the core that the workers share, in short time slices. It is sent only to a
    /// worker that has reported its stalls.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_concurrent: bool,
}

/// A worker's answer to a [`Request`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Manifest(Box<Manifest>),
    Opened(Box<OpenedPool>),
    /// The job's input does not exist. Either there is no smaller version with that index, or the
    /// worker does not have the case or the scale.
    Absent,
    Checked(CheckReport),
    Floor(Overhead),
    Timed(BatchTime),
    /// It is `None` if the counting allocator is not installed.
    Counted(Option<Allocations>),
    /// Pairs of a time in nanoseconds and the number of calls that took that long.
    Laps(Vec<(u64, u64)>),
    Sampled(Stacks),
    Traced(Trace),
    Closed,
    /// The worker has closed, but its closure went on to another timed loop. So it has served the
    /// wrong one, and its times do not count.
    ClosedAfterSeveralLoops,
    /// `main` has come to this implementation of the job's case and scale, and can be forked there.
    /// The process now takes a `Fork`, a `Close`, or another job. It goes on with `main` if that
    /// job may wait, and otherwise serves the benchmark that it is at.
    Waiting {
        implementation: String,
        /// Whether `main` may have written to a file so far.
        has_written: bool,
    },
    /// The id of the new process, which is now a child of the supervisor.
    Forked(u32),
    /// User code panicked or reported a failure. The worker's states can no longer be trusted.
    Failed(Box<Fault>),
}

/// The cases that a bench executable offers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub suite: Suite,
    /// How the executable was built.
    pub build: Build,
    pub cases: Vec<CasePlan>,
    #[serde(skip)]
    pub search_spaces: SearchSpaces,
    /// It is present if a worker reaches its benchmark by running the user's `main`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main: Option<MainProfile>,
}

/// What it takes to run a `main` that declares benchmarks one by one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MainProfile {
    /// Whether it fails unless the closure of each benchmark is called.
    pub needs_closures: bool,
    /// Nanoseconds for all of it.
    pub total_ns: u64,
    /// The id of each case, with the nanoseconds that one of its workers spends in `main`.
    pub setup_ns: Vec<(String, u64)>,
}

/// Describes a pool that a worker has generated.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OpenedPool {
    /// The fingerprint of the first dataset.
    pub fingerprint: Option<Fingerprint>,
    /// The fingerprint of all datasets together.
    pub pool_fingerprint: Option<Fingerprint>,
    /// Whether the fingerprints cover the inputs' contents, and not only how they were generated.
    pub content_hashed: bool,
    /// Whether the first dataset came out differently the second time.
    pub unrepeatable: bool,
    /// The means of the case's `bytes` and `elements`.
    pub bytes: Option<f64>,
    pub elements: Option<f64>,
    /// About how much memory the first input takes.
    pub input_size: Option<u64>,
    /// The text of the first input's scale, and of the input if it was asked for.
    pub scale: String,
    pub input_text: Option<String>,
    /// Nanoseconds to generate one dataset.
    pub generate_ns: u64,
    /// Nanoseconds to make the fixture states that last longer than a batch. States that are made only
    /// once, whatever the size of the pool, are not counted.
    pub prepare_ns: u64,
    /// How many files the inputs and those states hold open.
    pub open_files: u32,
    pub participants: Vec<PreparedParticipant>,
}

/// What a worker learned about one participant while it prepared the pool.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PreparedParticipant {
    /// The most calls whose own inputs or outputs may exist at the same time. It is `None` if its
    /// calls need no input of their own and leave no output to drop.
    #[serde(rename = "most_held")]
    pub max_live_inputs: Option<u64>,
    /// Nanoseconds to make one state that lasts longer than a batch, if its fixture is to be timed.
    pub setup_ns: Option<f64>,
}

/// What a worker found when it validated its pool.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CheckReport {
    /// One validation for each participant and each distinct outcome of its datasets. The case, the
    /// scale and the build are left empty.
    pub validations: Vec<Validation>,
    /// For each participant, nanoseconds for its first call.
    pub call_ns: Vec<u64>,
    /// Nanoseconds for the whole validation.
    pub wall_ns: u64,
}

/// What a traced worker has run since its process started.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trace {
    /// The address that the linker gave each function, and whether it ran during or after a batch.
    pub functions: Vec<(u64, bool)>,
    /// The paths of the shared libraries that are loaded.
    pub libraries: Vec<String>,
    /// Why the worker could not trace itself.
    pub failure: Option<String>,
}

/// The harness's own costs: one iteration of an empty loop, and one reading of the clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Overhead {
    pub loop_ns: f64,
    pub clock_ns: f64,
    /// The step by which the clock advances, if it is coarse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_step_ns: Option<f64>,
}

/// The times of one batch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BatchTime {
    /// Nanoseconds for the timed calls. With threads, it is the time that one thread would need for
    /// them at the threads' average speed.
    pub ns: u64,
    pub warmup_ns: u64,
    /// Nanoseconds for the whole request, including the warm-up and all setup.
    pub wall_ns: u64,
    /// The parts of `ns` and of `warmup_ns` for which another process had the core. It is `None` if
    /// that cannot be told from the payload's own waiting, and from a worker of 0.1.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stall_ns: Option<(u64, u64)>,
    /// Whether threads that the payload started did a good part of the work.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub uses_threads: bool,
    /// What the timed calls measured, in a case that has a unit of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
}

impl BatchTime {
    /// Takes the stalls out of the times, if they are known.
    pub fn without_stalls(self) -> Self {
        let Some((stall_ns, warmup_stall_ns)) = self.stall_ns else {
            return self;
        };
        Self {
            ns: self.ns.saturating_sub(stall_ns),
            warmup_ns: self.warmup_ns.saturating_sub(warmup_stall_ns),
            wall_ns: self
                .wall_ns
                .saturating_sub(stall_ns.saturating_add(warmup_stall_ns)),
            stall_ns: Some((0, 0)),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Hello, Reply, Request, VERSION};
    use serde::{Serialize, de::DeserializeOwned};
    use serde_json::{Value, json};

    /// Returns whether `new` has everything that `old` has. It may have more fields.
    fn contains(new: &Value, old: &Value) -> bool {
        match (new, old) {
            (Value::Object(_), Value::Object(fields)) => {
                fields.iter().all(|(key, old)| contains(&new[key], old))
            }
            (Value::Array(new), Value::Array(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| contains(new, old))
            }
            _ => new == old,
        }
    }

    fn read_without_loss<T: Serialize + DeserializeOwned>(line: &str) -> T {
        let message: T = serde_json::from_str(line).unwrap();
        assert!(contains(&json!(message), &line.parse().unwrap()), "{line}");
        message
    }

    /// The files have messages of the workers of 0.1.0 and 0.2.0. After a `Hello`, requests and replies
    /// alternate.
    #[test]
    fn messages_of_a_released_worker_are_read_and_written_without_loss() {
        let mut lines = concat!(
            include_str!("golden.jsonl"),
            include_str!("golden-0.2.0.jsonl")
        )
        .lines();
        while let Some(line) = lines.next() {
            if line.contains("worker-protocol") {
                assert_eq!(read_without_loss::<Hello>(line).version, VERSION);
            } else {
                read_without_loss::<Request>(line);
                read_without_loss::<Reply>(lines.next().unwrap());
            }
        }
    }
}
