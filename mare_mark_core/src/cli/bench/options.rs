//! Turns a parsed command line into typed options, and checks that they make sense together.

use super::arguments::Arguments;
use super::error::Error;
use super::grammar::{
    BATCHES, COLORS, COVERAGES, DESIGNS, FILTER, GATE, ORDERS, OUTLIERS, PRESETS, SCHEDULES, STYLES,
};
use super::selection::{Ignored, Pattern, Selection};
use crate::cli::command_line::Matches;
use crate::cli::formats::FORMATS;
use crate::cli::variables::terminal_supports_color;
use crate::model::{Overrides, RunProtocol, validate_protocol};
use crate::process::{HAS_PROCESSES, WorkerSettings, platform};
use crate::report::Format;
use crate::runner::schedule::{ProfileLength, Profiling};
use std::path::PathBuf;
use std::time::Duration;

/// The slowdown, in percent, at which `--fail-on-regression` fails if it is given no value.
const DEFAULT_GATE_PCT: f64 = 5.0;

/// What to do with the selected benchmarks.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(super) enum Mode {
    Measure,
    Test,
    List,
    /// Loop each benchmark for this long.
    Profile(ProfileLength),
    /// Run the failure that this token describes again.
    Replay(String),
}

/// Which build to compare with.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(super) enum BaselineChoice {
    /// For each case, the latest different build that measured it.
    Previous,
    /// The build that was saved under this name.
    Named(String),
    /// The build that was saved under this name, or no build if there is none.
    NamedIfSaved(String),
    /// The bench executable at this path.
    Executable(PathBuf),
    None,
}

/// What a bench executable was asked to do.
#[cfg_attr(test, derive(Debug))]
pub(super) struct Options {
    pub mode: Mode,
    pub selection: Selection,
    pub protocol: RunProtocol,
    pub seed: u64,
    pub baseline: BaselineChoice,
    /// Whether the gate also fails on a benchmark that it could not clear.
    pub is_strict: bool,
    pub profiling: Profiling,
    /// The name under which to save this build as a baseline.
    pub save_as: Option<String>,
    /// Whether later runs may compare with this build.
    pub keeps_build: bool,
    /// The id of the build that has the same code as this one, but no debug information. This build
    /// takes its place: it has the same previous build, and is not kept.
    pub debug_build_of: Option<String>,
    pub workers: WorkerSettings,
    pub format: Format,
    pub color: bool,
    /// Whether to hide the progress of a measured run.
    pub is_quiet: bool,
    /// Whether `--list` and `--test` print in libtest's terse style.
    pub is_terse: bool,
    /// Whether to show what the workers printed, after each case.
    pub shows_output: bool,
    /// The arguments that ask for the same run again.
    pub arguments: Vec<String>,
}

impl Options {
    pub fn new(Arguments { matches, words }: Arguments) -> Result<Self, Error> {
        let (mode, protocol) = (mode(&matches)?, protocol(&matches)?);
        if !HAS_PROCESSES && !matches!(mode, Mode::List) {
            refuse_what_needs_processes(&matches)?;
        }
        let baseline = baseline(&matches);
        if matches!(mode, Mode::Measure)
            && protocol.gate_pct.is_some()
            && matches!(baseline, BaselineChoice::Previous | BaselineChoice::None)
        {
            return Err(Error::Usage(format!(
                "--{GATE} needs `--baseline NAME` or `--baseline-exe PATH`"
            )));
        }
        let is_strict = matches.has("strict");
        if matches!(mode, Mode::Measure) && is_strict && protocol.gate_pct.is_none() {
            return Err(Error::Usage(format!(
                "--strict (or MARE_MARK_STRICT) needs `--{GATE}`"
            )));
        }
        let color = matches.choice("color", &COLORS).flatten();
        let is_quiet = matches.has("quiet");
        Ok(Self {
            mode,
            selection: selection(&matches)?,
            protocol,
            seed: matches.parsed("seed").unwrap_or_default(),
            baseline,
            is_strict,
            profiling: profiling(&matches),
            save_as: matches.parsed("save-baseline"),
            keeps_build: HAS_PROCESSES && !matches.has("debug-build-of"),
            debug_build_of: matches.parsed("debug-build-of"),
            workers: WorkerSettings {
                forwards_output: matches.has("nocapture") || matches.has("no-capture"),
                core: pinned_core(&matches)?,
            },
            format: matches
                .choice("output-format", &FORMATS)
                .unwrap_or_default(),
            color: color.unwrap_or_else(terminal_supports_color),
            is_quiet,
            is_terse: matches.choice("format", &STYLES).unwrap_or(is_quiet),
            shows_output: matches.has("show-output"),
            arguments: words,
        })
    }
}

/// Refuses the options that WebAssembly cannot carry out.
fn refuse_what_needs_processes(matches: &Matches) -> Result<(), Error> {
    let compares = "another build can run only in another process; compare two implementations in \
                    one build, or compare builds on the host";
    let refused = [
        (GATE, compares),
        ("strict", compares),
        ("baseline", compares),
        ("baseline-exe", compares),
        ("save-baseline", compares),
        (
            "timeout",
            "code that hangs can be stopped only from another process; give the runner a time limit",
        ),
    ];
    match refused.iter().find(|(option, _)| matches.has(option)) {
        Some((option, reason)) => Err(Error::Usage(format!(
            "--{option} does not work in WebAssembly, because {reason}"
        ))),
        None => Ok(()),
    }
}

fn mode(matches: &Matches) -> Result<Mode, Error> {
    if matches.has("list") {
        Ok(Mode::List)
    } else if let Some(token) = matches.parsed("replay") {
        Ok(Mode::Replay(token))
    } else if let Some(calls) = matches.parsed("profile-calls") {
        Ok(Mode::Profile(ProfileLength::Calls(calls)))
    } else if let Some(seconds) = matches.parsed("profile-time") {
        match Duration::try_from_secs_f64(seconds) {
            Ok(time) if !time.is_zero() => Ok(Mode::Profile(ProfileLength::Time(time))),
            _ => Err(Error::Usage(format!(
                "--profile-time takes more than 0 seconds, not {seconds}"
            ))),
        }
    } else if matches.has("bench") && !matches.has("test") {
        Ok(Mode::Measure)
    } else {
        Ok(Mode::Test)
    }
}

fn baseline(matches: &Matches) -> BaselineChoice {
    if let Some(name) = matches.parsed("baseline") {
        BaselineChoice::Named(name)
    } else if let Some(path) = matches.value("baseline-exe") {
        BaselineChoice::Executable(path.into())
    } else if matches.has("no-baseline") || !HAS_PROCESSES {
        BaselineChoice::None
    } else {
        BaselineChoice::Previous
    }
}

fn profiling(matches: &Matches) -> Profiling {
    if matches.has("record-stacks") {
        Profiling::WithStacks
    } else if matches.has("no-explain") {
        Profiling::Never
    } else {
        Profiling::Changes
    }
}

fn protocol(matches: &Matches) -> Result<RunProtocol, Error> {
    let gate_pct = matches.parsed(GATE).unwrap_or(DEFAULT_GATE_PCT);
    // The grammar has checked that this is in the range of a `u32`.
    let fewest_rounds = matches.parsed::<i64>("fewest-rounds");
    let protocol = RunProtocol {
        preset: matches.choice("preset", &PRESETS).unwrap_or_default(),
        overrides: Overrides {
            budget_secs: matches.parsed("budget"),
            timeout_secs: matches.parsed("timeout"),
            threshold_pct: matches.parsed("threshold"),
        },
        fewest_rounds: fewest_rounds.map(|rounds| rounds as u32),
        design: matches.choice("design", &DESIGNS).unwrap_or_default(),
        coverage: matches.choice("coverage", &COVERAGES).unwrap_or_default(),
        order: matches.choice("order", &ORDERS).unwrap_or_default(),
        batch: matches.choice("batch", &BATCHES).unwrap_or_default(),
        schedule: matches.choice("schedule", &SCHEDULES).flatten(),
        outliers: matches.choice("outliers", &OUTLIERS).unwrap_or_default(),
        gate_pct: matches.has(GATE).then_some(gate_pct),
    };
    let validated = validate_protocol(protocol).map_err(Error::InvalidPlan)?;
    Ok(*validated.get())
}

fn selection(matches: &Matches) -> Result<Selection, Error> {
    let ignored = if matches.has("ignored") {
        Ignored::Only
    } else if matches.has("include-ignored") {
        Ignored::Included
    } else {
        Ignored::Skipped
    };
    Ok(Selection {
        filters: patterns(matches, FILTER)?,
        skips: patterns(matches, "skip")?,
        ignored,
        shard: matches.parsed("shard"),
    })
}

fn patterns(matches: &Matches, option: &str) -> Result<Vec<Pattern>, Error> {
    let mut patterns = Vec::new();
    for text in matches.texts(option) {
        patterns.push(Pattern::new(text, matches.has("exact"))?);
    }
    Ok(patterns)
}

/// Returns the core that `--pin` names, after checking that this process may run on it.
fn pinned_core(matches: &Matches) -> Result<Option<usize>, Error> {
    let Some(core) = matches.parsed("pin") else {
        return Ok(None);
    };
    let cores = platform::cores()
        .map_err(|error| Error::Usage(format!("--pin does not work here: {error}")))?;
    if cores.contains(&core) {
        Ok(Some(core))
    } else {
        Err(Error::Usage(format!(
            "--pin takes one of the cores {cores:?}"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::bench::arguments;
    use crate::model::{
        BatchPolicy, ExperimentDesign, OrderPolicy, OutlierPolicy, Preset, ValidationCoverage,
    };
    use std::ffi::OsString;

    fn read(line: &str, variables: &[(&str, &str)]) -> Result<Options, String> {
        let variable = |name: &str| {
            variables
                .iter()
                .find(|(key, _)| name.strip_prefix("MARE_MARK_") == Some(key))
                .map(|pair| pair.1.into())
        };
        let given = line.split_whitespace().map(OsString::from).collect();
        arguments::parse(given, &variable, &[])
            .and_then(Options::new)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn every_policy_reaches_the_protocol() {
        let line = "--preset gate --budget 2 --threshold 3 --timeout 4 --fewest-rounds 5 \
            --design fixed-dataset --coverage every-measurement --order fixed-order \
            --batch shared-size --outliers mad-trim";
        let expected = RunProtocol::new(Preset::Gate)
            .budget(2.0)
            .threshold(3.0)
            .timeout(4.0)
            .fewest_rounds(5);
        let expected = expected
            .design(ExperimentDesign::FixedDataset)
            .coverage(ValidationCoverage::EveryMeasurement);
        let expected = expected
            .order(OrderPolicy::FixedOrder)
            .batch(BatchPolicy::SharedSize);
        assert_eq!(
            read(line, &[]).unwrap().protocol,
            expected.outliers(OutlierPolicy::MadTrim)
        );
    }

    #[test]
    fn variables_become_arguments_unless_the_command_line_overrides_them() {
        let variables = [
            ("SEED", "7"),
            ("BUDGET", "9"),
            ("EXACT", "1"),
            ("LIST", "false"),
            ("BASELINE", "b"),
            ("FILTER", "-f"),
        ];
        let options = read("--budget 2 --no-baseline --bench", &variables).unwrap();
        assert_eq!(
            options.arguments,
            [
                "--exact",
                "--seed=7",
                "--budget",
                "2",
                "--no-baseline",
                "--",
                "-f"
            ]
        );
        assert_eq!(
            (options.mode, options.baseline, options.seed),
            (Mode::Measure, BaselineChoice::None, 7)
        );
    }

    #[test]
    fn the_error_for_a_bad_variable_names_it() {
        assert!(
            read("", &[("SEED", "x")])
                .unwrap_err()
                .starts_with("MARE_MARK_SEED is `x`: invalid value")
        );
        assert!(
            read("", &[("EXACT", "2")])
                .unwrap_err()
                .starts_with("MARE_MARK_EXACT is `2`: a flag takes")
        );
    }

    #[test]
    fn the_bench_flag_that_cargo_adds_is_never_a_value() {
        assert!(
            read("--save-baseline --bench", &[])
                .unwrap_err()
                .contains("a value is required")
        );
        assert_eq!(read("-- --bench", &[]).unwrap().mode, Mode::Measure);
    }

    #[test]
    fn the_gate_takes_a_percentage_and_needs_a_named_baseline() {
        let gate = |line, value| {
            read(line, &[("FAIL_ON_REGRESSION", value)]).map(|options| options.protocol.gate_pct)
        };
        assert_eq!(
            gate("--baseline b --fail-on-regression --bench", "9"),
            Ok(Some(5.0))
        );
        let found = ["true", "2.5", "0"].map(|value| gate("--baseline b --bench", value).unwrap());
        assert_eq!(found, [Some(5.0), Some(2.5), None]);
        assert!(
            gate("--bench", "true")
                .unwrap_err()
                .contains("needs `--baseline NAME`")
        );
        assert!(
            gate("--baseline b --fail-on-regression 3", "0")
                .unwrap_err()
                .contains("--fail-on-regression=3")
        );
        assert!(
            read("--baseline b --no-baseline", &[])
                .unwrap_err()
                .contains("cannot be used with")
        );
    }
}
