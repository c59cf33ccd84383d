//! What a supervisor and a worker say to each other.
//!
//! A kept build is a worker for every later version, so this is a stored format: a message may gain fields that have
//! defaults, and anything else needs a new [`VERSION`] that the supervisor speaks beside the old ones.
//! A worker ends on a request that it does not know, so one that takes more must say so in a new field of its [`Hello`].

use super::payload::Fault;
use super::spec::SearchSpaces;
use crate::model::{Allocations, Build, CasePlan, Fingerprint, Suite, Validation};
use serde::{Deserialize, Serialize};

/// The version of the protocol that this build's workers speak.
pub(crate) const VERSION: u32 = 1;

/// A worker's first words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hello {
    /// Also how tools tell a bench executable of ours from any other: they look for this name in its bytes.
    #[serde(rename = "mare-mark-worker-protocol")]
    pub version: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// List what the executable offers.
    Describe,
    /// Make a pool and bind implementations to it, in place of any before.
    Open(Job),
    /// Validate every participant on the whole pool.
    Check { fingerprint_results: bool },
    /// Time an empty loop and the clock.
    Floor,
    /// Warm up, then time one batch.
    Time(BatchRequest),
    /// Warm up, then count what one batch allocates.
    Count(BatchRequest),
    /// Warm up, then time each call of one batch.
    Laps(BatchRequest),
    /// Drop every state and input.
    Close,
}

/// A way to make a failing input smaller, by the index of a candidate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shrinking {
    /// Among the input's own candidates.
    Input,
    /// Among smaller scales, at which the dataset is generated again.
    Scale,
}

/// One case at one scale, on some datasets.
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
    /// Bytes to hold before anything is made, and between the inputs and the states, to move them in memory.
    pub heap_pads: (u32, u32),
    /// How many frames deep to serve from, to move the stack.
    pub stack_pad: u32,
    /// Whether to generate the first dataset twice.
    pub check_repeat: bool,
    /// Replaces the pool's one dataset with the candidate of a candidate and so on, at these indices.
    pub shrinking: Option<(Shrinking, Vec<usize>)>,
    /// Whether to say what the first input looks like.
    pub show_input: bool,
    /// In a tuned case, where the participants are among its candidates. The worker enters no others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<usize>,
}

/// One participant's batch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BatchRequest {
    pub participant: usize,
    /// Where in the pool the timed calls start. The warm-up leads up to there.
    pub start: usize,
    /// Whether every call takes that one input.
    pub pinned: bool,
    pub warmup: u64,
    pub iterations: u64,
    /// The most calls between two readings of the clock.
    pub chunk: Option<u64>,
    /// Whether to call from one thread even in a case with more.
    pub solo: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Manifest(Box<Manifest>),
    Opened(Box<OpenedPool>),
    /// There is no such input: the candidates ran out, or the case or the scale is gone.
    Absent,
    Checked(CheckReport),
    Floor(Overhead),
    Timed(BatchTime),
    /// `None` without the counting allocator.
    Counted(Option<Allocations>),
    /// As `[nanoseconds, calls]`.
    Laps(Vec<(u64, u64)>),
    Closed,
    /// User code panicked or reported a failure. The worker's states can no longer be trusted.
    Failed(Box<Fault>),
}

/// What an executable offers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub suite: Suite,
    /// What the executable knows of itself.
    pub build: Build,
    pub cases: Vec<CasePlan>,
    #[serde(skip)]
    pub search_spaces: SearchSpaces,
}

/// A pool that is ready.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OpenedPool {
    pub fingerprint: Option<Fingerprint>,
    pub pool_fingerprint: Option<Fingerprint>,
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
    /// Nanoseconds to make the states that outlive a batch, but for those that a larger pool would not multiply.
    pub prepare_ns: u64,
    /// How many files the inputs and those states hold open.
    pub open_files: u32,
    pub participants: Vec<PreparedParticipant>,
}

/// One participant on a pool that is ready.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PreparedParticipant {
    /// How many of its calls may hold their inputs or outputs at once, where they hold any.
    #[serde(rename = "most_held")]
    pub max_live_inputs: Option<u64>,
    /// Nanoseconds to make one long-lived state, where that is included.
    pub setup_ns: Option<f64>,
}

/// What validation found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CheckReport {
    /// For each participant, a validation for each way that its datasets ended, lacking the case, scale and build.
    pub validations: Vec<Validation>,
    /// For each participant, nanoseconds for its first call.
    pub call_ns: Vec<u64>,
    pub wall_ns: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Overhead {
    pub loop_ns: f64,
    pub clock_ns: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BatchTime {
    /// What the iterations took; with threads, what they took on one thread at the average thread's pace.
    pub ns: u64,
    pub warmup_ns: u64,
    /// Everything, on the clock or off it, the warm-up included.
    pub wall_ns: u64,
}

#[cfg(test)]
mod tests {
    use super::{Hello, Reply, Request, VERSION};
    use serde::{Serialize, de::DeserializeOwned};
    use serde_json::{Value, json};

    fn holds(new: &Value, old: &Value) -> bool {
        match (new, old) {
            (Value::Object(_), Value::Object(fields)) => {
                fields.iter().all(|(key, old)| holds(&new[key], old))
            }
            (Value::Array(new), Value::Array(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
            }
            _ => new == old,
        }
    }

    fn read_whole<T: Serialize + DeserializeOwned>(line: &str) -> T {
        let message: T = serde_json::from_str(line).unwrap();
        assert!(holds(&json!(message), &line.parse().unwrap()), "{line}");
        message
    }

    /// The file has several workers of version 1. Each greets, and then requests and replies alternate.
    #[test]
    fn a_released_worker_is_understood_and_spoken_to_in_its_own_words() {
        let mut lines = include_str!("golden.jsonl").lines();
        while let Some(line) = lines.next() {
            if line.contains("worker-protocol") {
                assert_eq!(read_whole::<Hello>(line).version, VERSION);
            } else {
                read_whole::<Request>(line);
                read_whole::<Reply>(lines.next().unwrap());
            }
        }
    }
}
