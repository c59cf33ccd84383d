//! The options that several subcommands share, and what their values mean.

use crate::error::Error;
use mare_mark::__command::{
    Allowed, FORMATS, Matches, OptionSpec, terminal_supports_color, variable, variable_name,
};
use mare_mark::report::Format;
use std::path::{self, Path};
use std::process::Command;

pub(super) const COLOR: OptionSpec = OptionSpec::value(
    "color",
    "WHEN",
    Allowed::OneOf(&[("auto", ()), ("always", ()), ("never", ())]),
    "Whether to colour the output",
)
.shown_default("auto");

pub(super) const OUTPUT_FORMAT: OptionSpec = OptionSpec::value(
    "output-format",
    "FORMAT",
    Allowed::OneOf(&FORMATS),
    "How to print the results",
)
.variable("MARE_MARK_OUTPUT_FORMAT")
.shown_default("pretty");

/// The options of a bench executable that choose a baseline.
pub(super) const BASELINE_OPTIONS: &[&str] = &[
    "baseline",
    "baseline-exe",
    "baseline-lenient",
    "no-baseline",
];

pub(super) const CURRENT_BENCHES: OptionSpec = OptionSpec::flag(
    "current-benches",
    "Use the newer revision's bench files in both builds, so that only the library differs",
);

/// Fails if one of `words`, which are meant for a bench, is one of the `options`. `reason` says why.
pub(super) fn refuse_options(words: &[&str], options: &[&str], reason: &str) -> Result<(), Error> {
    let mut names = words
        .iter()
        .filter_map(|it| it.strip_prefix("--")?.split('=').next());
    match names.find(|name| options.contains(name)) {
        Some(name) => Err(Error::Usage(format!(
            "--{name} cannot be used here: {reason}"
        ))),
        None => Ok(()),
    }
}

/// Keeps a bench's `command` from inheriting the variables of these options.
pub(super) fn remove_variables_of(command: &mut Command, options: &[&str]) {
    for name in options {
        command.env_remove(variable_name(name));
    }
}

/// Has a bench's `command` write to `folder`, unless the user has chosen another.
pub(super) fn set_output_folder(command: &mut Command, folder: &Path) {
    let chosen = variable("MARE_MARK_HOME");
    // A relative path would otherwise be taken from the copy of the package.
    let chosen = chosen.and_then(|it| path::absolute(it).ok());
    command.env("MARE_MARK_HOME", chosen.as_deref().unwrap_or(folder));
}

/// Returns whether to colour the output, given the value of `--color`.
pub(super) fn wants_color(value: Option<&str>) -> bool {
    match value {
        Some("always") => true,
        Some("never") => false,
        _ => terminal_supports_color(),
    }
}

pub(super) fn output_format(matches: &Matches) -> Format {
    let format = matches.choice(OUTPUT_FORMAT.name, &FORMATS);
    format.unwrap_or_default()
}
