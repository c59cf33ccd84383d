//! The command line of `mare-mark explain`, and the options that it passes on to the benchmark.

use crate::builds::CARGO_OPTIONS;
use crate::common_options::{BASELINE_OPTIONS, COLOR, refuse_options, remove_variables_of};
use crate::error::Error;
use mare_mark::__command::{CommandSpec, Form, Matches, OptionSpec, Section};
use std::process::Command;

const FOOTER: &str = "\
It prints the functions, source lines and instructions that changed most, and writes a flame
graph and the rest into target/mare_mark/report.html. With no earlier build, or with
`-- --no-baseline`, it profiles only this build. It uses addr2line, objdump, git, and perf or
valgrind. If one is missing, it leaves out the part that needs it.

Exit codes:
  0  Success
  1  The benchmark or a build failed, or there is no profile
  2  The arguments are wrong";

#[rustfmt::skip]
pub(crate) const COMMAND: CommandSpec = CommandSpec {
    about: "Profile one benchmark in this build and an earlier one, and show where their times \
        differ",
    usage: "mare-mark explain [OPTIONS] <NAME> [REV] [-- [OPTIONS]...]",
    sections: &[
        Section { heading: "Arguments", options: &[
            OptionSpec::new(Form::Positional, "name", "NAME",
                "A benchmark's name, or a regular expression that matches only one").required(),
            OptionSpec::new(Form::Positional, "revision", "REV",
                "A branch, tag or commit to compare with, or A..B to compare two \
                [default: the previous build]"),
            OptionSpec::new(Form::Trailing, "options", "OPTIONS",
                "Options for the benchmark, as after `cargo bench --`").repeatable(),
        ] },
        Section { heading: "Options", options: &[COLOR, OptionSpec::HELP] },
        Section { heading: "Options for Cargo, as in `cargo bench`", options: CARGO_OPTIONS },
    ],
    footer: FOOTER,
    ..CommandSpec::EMPTY
};

/// The options of a bench executable that would keep it from profiling just one benchmark.
const REFUSED_OPTIONS: &[&str] = &[
    "skip",
    "ignored",
    "shard",
    "list",
    "test",
    "help",
    "replay",
    "profile-time",
    "save-baseline",
    "fail-on-regression",
    "strict",
    "no-explain",
    "output-format",
];

/// Returns the words after `--`, once it has checked that they make sense here.
pub(super) fn bench_words(matches: &Matches) -> Result<Vec<&str>, Error> {
    let words = matches.texts("options");
    refuse_options(
        &words,
        REFUSED_OPTIONS,
        "`explain` only profiles one benchmark",
    )?;
    if matches.has("revision") {
        refuse_options(&words, BASELINE_OPTIONS, "the revision is the baseline")?;
    }
    Ok(words)
}

/// Keeps a bench's `command` from inheriting the variables of the options that are refused, and
/// those that would select other benchmarks.
pub(super) fn remove_variables(command: &mut Command) {
    remove_variables_of(command, REFUSED_OPTIONS);
    remove_variables_of(command, &["filter", "baseline-label"]);
}
