//! What a bench executable was asked to do, checked and typed.

use super::arguments::{self, Arguments, FILTER, GATE};
use super::error::Error;
use super::selection::{Ignored, Pattern, Selection};
use crate::model::{CasePlan, Overrides, RunProtocol, validate_protocol};
use crate::process::{WorkerSettings, platform};
use crate::report::Format;
use clap::ArgMatches;
use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Mode {
    Measure,
    Test,
    List,
    Profile(Duration),
    Replay(String),
}

/// Which build to compare with.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Against {
    /// For each case, the latest different build that measured it.
    Previous,
    Named(String),
    /// A named baseline, or nothing if there is none of that name.
    IfSaved(String),
    Executable(PathBuf),
    Nothing,
}

#[derive(Debug)]
pub(super) struct Options {
    pub mode: Mode,
    pub selection: Selection,
    pub protocol: RunProtocol,
    pub seed: u64,
    pub against: Against,
    pub save_as: Option<String>,
    /// Whether later runs may compare with this build.
    pub keeps_build: bool,
    pub workers: WorkerSettings,
    pub format: Format,
    pub color: bool,
    pub is_quiet: bool,
    pub is_terse: bool,
    pub shows_output: bool,
    /// The arguments that ask for the same again.
    pub words: Vec<String>,
}

/// A variable that is set to something.
pub(super) fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.get_one(name).cloned()
}

impl Options {
    /// Reads this process's arguments and variables. The names in `cases` may be filters even if they start with a dash.
    pub fn from_process(cases: &[CasePlan]) -> Result<Self, Error> {
        Self::read(arguments::parse(
            env::args_os().skip(1).collect(),
            &variable,
            cases,
        )?)
    }

    pub fn read(Arguments { matches, words }: Arguments) -> Result<Self, Error> {
        let flag = |name: &str| matches.get_flag(name);
        let against = (value(&matches, "baseline").map(Against::Named))
            .or_else(|| value(&matches, "baseline-exe").map(Against::Executable))
            .unwrap_or(if flag("no-baseline") {
                Against::Nothing
            } else {
                Against::Previous
            });
        let (mode, protocol) = (mode(&matches)?, protocol(&matches)?);
        if mode == Mode::Measure
            && protocol.gate_pct.is_some()
            && matches!(against, Against::Previous | Against::Nothing)
        {
            return Err(Error::Usage(format!(
                "--{GATE} needs `--baseline NAME` or `--baseline-exe PATH`"
            )));
        }
        let color: Option<Option<bool>> = value(&matches, "color");
        Ok(Self {
            mode,
            selection: selection(&matches)?,
            protocol,
            seed: value(&matches, "seed").unwrap_or_default(),
            against,
            save_as: value(&matches, "save-baseline"),
            keeps_build: true,
            workers: WorkerSettings {
                forwards_output: flag("nocapture") || flag("no-capture"),
                core: core(&matches)?,
            },
            format: value(&matches, "output-format").unwrap_or_default(),
            color: color.flatten().unwrap_or_else(wants_color),
            is_quiet: flag("quiet"),
            is_terse: value(&matches, "format").unwrap_or(flag("quiet")),
            shows_output: flag("show-output"),
            words,
        })
    }
}

fn wants_color() -> bool {
    io::stdout().is_terminal()
        && variable("NO_COLOR").is_none()
        && variable("TERM").is_none_or(|term| term != "dumb")
}

fn mode(matches: &ArgMatches) -> Result<Mode, Error> {
    Ok(if matches.get_flag("list") {
        Mode::List
    } else if let Some(token) = value(matches, "replay") {
        Mode::Replay(token)
    } else if let Some(seconds) = value::<f64>(matches, "profile-time") {
        let time = Duration::try_from_secs_f64(seconds)
            .ok()
            .filter(|time| !time.is_zero());
        Mode::Profile(time.ok_or_else(|| {
            Error::Usage(format!(
                "--profile-time takes more than 0 seconds, not {seconds}"
            ))
        })?)
    } else if matches.get_flag("bench") && !matches.get_flag("test") {
        Mode::Measure
    } else {
        Mode::Test
    })
}

fn protocol(matches: &ArgMatches) -> Result<RunProtocol, Error> {
    let protocol = RunProtocol {
        preset: value(matches, "preset").unwrap_or_default(),
        overrides: Overrides {
            budget_secs: value(matches, "budget"),
            timeout_secs: value(matches, "timeout"),
            threshold_pct: value(matches, "threshold"),
        },
        fewest_rounds: value(matches, "fewest-rounds"),
        design: value(matches, "design").unwrap_or_default(),
        coverage: value(matches, "coverage").unwrap_or_default(),
        order: value(matches, "order").unwrap_or_default(),
        batch: value(matches, "batch").unwrap_or_default(),
        outliers: value(matches, "outliers").unwrap_or_default(),
        gate_pct: value(matches, GATE),
    };
    Ok(*validate_protocol(protocol)?.get())
}

fn selection(matches: &ArgMatches) -> Result<Selection, Error> {
    let patterns = |name: &str| {
        let texts = matches.get_many::<String>(name).into_iter().flatten();
        texts
            .map(|text| Pattern::new(text, matches.get_flag("exact")))
            .collect::<Result<Vec<_>, _>>()
    };
    let ignored = match (
        matches.get_flag("ignored"),
        matches.get_flag("include-ignored"),
    ) {
        (true, _) => Ignored::Only,
        (_, true) => Ignored::Included,
        _ => Ignored::Skipped,
    };
    Ok(Selection::new(
        patterns(FILTER)?,
        patterns("skip")?,
        ignored,
        value(matches, "shard"),
    ))
}

fn core(matches: &ArgMatches) -> Result<Option<usize>, Error> {
    let Some(core) = value(matches, "pin") else {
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
    use crate::model::{
        BatchPolicy, ExperimentDesign, OrderPolicy, OutlierPolicy, Preset, ValidationCoverage,
    };

    fn read(line: &str, variables: &[(&str, &str)]) -> Result<Options, String> {
        let variable = |name: &str| {
            variables
                .iter()
                .find(|(key, _)| name.strip_prefix("MARE_MARK_") == Some(key))
                .map(|pair| pair.1.into())
        };
        let given = line.split_whitespace().map(OsString::from).collect();
        arguments::parse(given, &variable, &[])
            .and_then(Options::read)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn every_policy_reaches_the_protocol() {
        let line = "--preset gate --budget 2 --threshold 3 --timeout 4 --fewest-rounds 5 --design fixed-dataset \
            --coverage every-measurement --order fixed-order --batch shared-size --outliers mad-trim";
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
    fn variables_become_words_unless_the_command_line_speaks() {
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
            options.words,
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
            (options.mode, options.against, options.seed),
            (Mode::Measure, Against::Nothing, 7)
        );
    }

    #[test]
    fn a_bad_variable_is_named() {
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
    fn cargos_last_argument_is_never_a_value() {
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
