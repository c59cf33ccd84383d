//! The event in which `mare-mark explain` stores where the time of one benchmark goes.

use super::field;
use serde::{Deserialize, Serialize};

/// The profile of one benchmark, beside that of its baseline if it has one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Explanation {
    /// The benchmark's name.
    pub name: String,
    /// The label of the build whose profile is compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// Sentences about what is missing, and about how far the rest can be trusted.
    pub notes: Vec<String>,
    /// The frames of the flame graph. Each is followed by its callees, and the first is the whole
    /// call. A frame's time includes that of its callees.
    pub frames: Vec<Cost>,
    /// The time that each function takes itself, largest change first.
    pub functions: Vec<Cost>,
    /// The time of each source line, largest change first.
    pub lines: Vec<Cost>,
    /// The function whose instructions are in `assembly`.
    pub assembly_of: String,
    /// The function's instructions and labels, as the lines of a diff. Each name starts with `+`,
    /// `-` or a space.
    pub assembly: Vec<Cost>,
    /// The number of instructions in one call, with its untimed setup. The second number is the
    /// baseline's.
    pub instructions: Vec<f64>,
    /// The tool that counted the instructions.
    pub counted_by: String,
}

/// The time that a frame, a function, a source line or an instruction takes in one call of a
/// benchmark.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Cost {
    /// The name of the function, the file and number of the line, or the instruction.
    pub name: String,
    /// The text of a source line.
    #[serde(skip_serializing_if = "field::is_default")]
    pub text: String,
    /// How many callers a frame has.
    #[serde(skip_serializing_if = "field::is_default")]
    pub depth: usize,
    /// Whether a frame was inlined into its caller.
    #[serde(skip_serializing_if = "field::is_default")]
    pub inlined: bool,
    /// The nanoseconds in the current build.
    pub ns: f64,
    /// The nanoseconds in the baseline, if they are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_ns: Option<f64>,
}

impl Cost {
    /// Returns how many more nanoseconds it takes than in the baseline.
    pub fn delta_ns(&self) -> Option<f64> {
        Some(self.ns - self.baseline_ns?)
    }
}
