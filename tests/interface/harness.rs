//! The two kinds of bench executable, described alike so that one test can cover both.

use mare_mark_workspace::bench::{Bench, executable};
use mare_mark_workspace::command::CommandResult;
use serde_json::Value;
use std::fs;
use std::process::Command;

/// An example executable, and the names of some of its benchmarks.
pub struct Harness {
    example: &'static str,
    /// The text that makes a copy of the executable slower when it is appended to the file.
    slow_suffix: &'static str,
    /// A benchmark that is 20 to 50 % slower in that copy. It reports its own time.
    pub slowed: &'static str,
    /// The same implementation at the next scale.
    pub sibling: &'static str,
    /// A benchmark that panics.
    pub panicking: &'static str,
}

pub const CASE: Harness = Harness {
    example: "versions",
    slow_suffix: "slow",
    slowed: "work/1",
    sibling: "work/2",
    panicking: "sum/panics/8",
};

pub const CRITERION: Harness = Harness {
    example: "criterion_suite",
    slow_suffix: "edited",
    slowed: "sum/wide/1",
    sibling: "sum/wide/2",
    panicking: "fault/setup",
};

pub const HARNESSES: [Harness; 2] = [CASE, CRITERION];

impl Harness {
    /// The executable, with an empty folder for the test called `test`.
    pub fn bench(&self, test: &str) -> Bench {
        Bench::new(self.example, &format!("interface-{test}"))
    }

    /// Points `bench` at a slower copy of the executable, and links the original as `original`.
    pub fn slow_down(&self, bench: &mut Bench) {
        bench.executable = bench.folder.join("slower");
        // A child process writes the copy. If this process did, a process that another test forks
        // meanwhile would inherit the open file, and Linux refuses to run a file that is open for
        // writing.
        let mut copy = Command::new("sh");
        copy.args(["-c", r#"cp "$0" "$1" && printf %s "$2" >> "$1""#])
            .arg(executable(self.example))
            .arg(&bench.executable)
            .arg(self.slow_suffix);
        CommandResult::of(&mut copy).assert_code(0);
        fs::hard_link(executable(self.example), bench.folder.join("original")).unwrap();
    }
}

/// Parses text that has one JSON value on each line.
pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// The lines of the latest record.
pub fn record_lines(bench: &Bench) -> Vec<Value> {
    json_lines(&fs::read_to_string(bench.record()).unwrap())
}

/// The first line of the latest record.
pub fn run_start(bench: &Bench) -> Value {
    record_lines(bench).remove(0)
}

/// Each value of `--output-format`, with a piece of text that only that format prints.
pub const FORMATS: [(&str, &str); 5] = [
    ("pretty", "  time"),
    ("json", r#""type":"benchmark""#),
    ("markdown", "| :--"),
    ("bencher", " ... bench: "),
    ("bmf", r#"{"latency":{"#),
];

/// Asserts that `output` is in the format called `name`.
#[track_caller]
pub fn assert_format(output: &str, name: &str) {
    for (format, text) in FORMATS {
        assert_eq!(output.contains(text), format == name, "{name}:\n{output}");
    }
}

/// Whether `output` has a terminal escape sequence.
pub fn has_color(output: &str) -> bool {
    output.contains("\x1b[")
}
