//! The command line of `mare-mark compare`, and the options that it passes on to the benchmarks.

use crate::builds::CARGO_OPTIONS;
use crate::common_options::{COLOR, CURRENT_BENCHES, OUTPUT_FORMAT, output_format};
use crate::error::Error;
use mare_mark::__command::{
    Allowed, CommandSpec, FORMATS, Form, Matches, OptionSpec, Section, argument_from_variable,
};
use mare_mark::report::Format;
use std::ffi::OsString;

/// The option that turns on the gate, which fails the run if a benchmark has become slower.
pub(super) const GATE: &str = "fail-on-regression";
const NO_EXPLAIN: &str = "no-explain";
/// The option that makes the gate fail on a benchmark that it could not clear.
pub(super) const STRICT: &str = "strict";

const FOOTER: &str = "\
Benches that are written for Criterion need no edit. It changes none of your files.

Exit codes:
  0  Success
  1  A benchmark or a build failed
  2  The arguments are wrong
  3  With --fail-on-regression, a benchmark is slower
  4  With --strict, a regression could not be ruled out";

#[rustfmt::skip]
pub(crate) const COMMAND: CommandSpec = CommandSpec {
    about: "Compare the working tree's benchmarks with those of a git revision (the baseline)",
    usage: "mare-mark compare [OPTIONS] [REV] [-- [OPTIONS]...]",
    sections: &[
        Section { heading: "Arguments", options: &[
            OptionSpec::new(Form::Positional, "revision", "REV", 
                "A branch, tag or commit, or OLD..NEW to compare two of them"),
            OptionSpec::new(Form::Trailing, "options", "OPTIONS",
                "Filters and options for the benchmarks, as after `cargo bench --`").repeatable(),
        ] },
        Section { heading: "Options", options: &[
            OptionSpec::new(Form::OptionalValue, GATE, "PCT",
                "Exit with 3 if a benchmark is at least PCT percent slower [default: 5]"),
            OptionSpec::flag(STRICT,
                "With --fail-on-regression, exit with 4 if a regression could not be ruled out"),
            OptionSpec::flag(NO_EXPLAIN, "Do not look for the function that a change comes from"),
            CURRENT_BENCHES,
            OptionSpec::value("baseline-args", "OPTIONS", Allowed::Arguments,
                "Options for Cargo that only the baseline gets; REV may then be left out")
                .repeatable(),
            OptionSpec::value("current-args", "OPTIONS", Allowed::Arguments,
                "Options for Cargo that only the newer build gets; REV may then be left out")
                .repeatable(),
            OptionSpec::value("save-builds", "DIRECTORY", Allowed::Path,
                "Put both builds in this folder, and measure nothing"),
            OptionSpec::value("builds", "DIRECTORY", Allowed::Path,
                "Measure what --save-builds has put in this folder, and build nothing"),
            OUTPUT_FORMAT,
            COLOR,
            OptionSpec::HELP,
        ] },
        Section { heading: "Options for Cargo, as in `cargo bench`", options: CARGO_OPTIONS },
    ],
    footer: FOOTER,
    ..CommandSpec::EMPTY
};

/// The options for the bench executables.
///
/// The format and the gate's options are kept apart from the rest, because they concern all bench
/// targets together. They may be given before or after `--`.
pub(super) struct BenchOptions {
    pub format: Format,
    /// The whole `--fail-on-regression` argument, from the command line or its variable.
    pub gate: Option<OsString>,
    /// Whether the gate also fails on a benchmark that it could not clear.
    pub is_strict: bool,
    /// The other words after `--`.
    pub rest: Vec<String>,
    /// Whether this command colours its own output.
    pub color: bool,
}

impl BenchOptions {
    pub fn new(matches: &Matches, color: bool) -> Result<Self, Error> {
        let mut format = output_format(matches);
        let mut gate = match matches.text(GATE) {
            Some(percent) => Some(format!("--{GATE}={percent}")),
            None => matches.has(GATE).then(|| format!("--{GATE}")),
        };
        let mut is_strict = matches.has(STRICT);
        let mut rest = Vec::new();
        if matches.has(NO_EXPLAIN) {
            rest.push(format!("--{NO_EXPLAIN}"));
        }
        let mut words = matches.texts("options").into_iter();
        while let Some(word) = words.next() {
            let (option, attached) = word
                .split_once('=')
                .map_or((word, None), |(option, value)| (option, Some(value)));
            match option.strip_prefix("--") {
                Some(GATE) => gate = Some(word.to_owned()),
                Some(STRICT) if attached.is_none() => is_strict = true,
                Some("output-format") => {
                    format = parse_format(attached.or_else(|| words.next()).unwrap_or_default())?;
                }
                Some("baseline" | "baseline-exe" | "no-baseline") => {
                    return Err(Error::Usage(format!(
                        "{option} cannot be used here: the revision is the baseline"
                    )));
                }
                _ => rest.push(word.to_owned()),
            }
        }
        let gate = match gate {
            Some(word) => Some(word.into()),
            None => argument_from_variable(GATE).map_err(Error::Usage)?,
        };
        is_strict = is_strict || (argument_from_variable(STRICT).map_err(Error::Usage)?).is_some();
        if is_strict && gate.is_none() {
            return Err(Error::Usage(format!(
                "--{STRICT} (or MARE_MARK_STRICT) needs `--{GATE}`"
            )));
        }
        Ok(Self {
            format,
            gate,
            is_strict,
            rest,
            color,
        })
    }

    pub fn is_gated(&self) -> bool {
        self.gate.is_some()
    }

    /// Returns whether the benchmarks get the option `name`, after `--` or through its variable.
    pub fn has(&self, name: &str) -> bool {
        let option = format!("--{name}");
        let is_option = |word: &String| word.split('=').next() == Some(&option);
        // A value that is not valid counts, so that the benchmarks read it and refuse it.
        argument_from_variable(name) != Ok(None) || self.rest.iter().any(is_option)
    }

    /// Returns whether the format is one document for all bench targets. Such output is made from
    /// the records once every target has run.
    pub fn is_one_document(&self) -> bool {
        !matches!(self.format, Format::Pretty | Format::Json)
    }
}

fn parse_format(value: &str) -> Result<Format, Error> {
    match FORMATS.iter().find(|(name, _)| *name == value) {
        Some(&(_, format)) => Ok(format),
        None => Err(Error::Usage(format!(
            "--output-format is pretty, json, markdown, bencher or bmf, not `{value}`"
        ))),
    }
}
