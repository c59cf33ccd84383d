//! The options that several subcommands share, and what their values mean.

use mare_mark::__command::{Allowed, FORMATS, Matches, OptionSpec};
use mare_mark::report::Format;
use std::env;
use std::io::{self, IsTerminal};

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

/// Returns whether to colour the output, given the value of `--color`.
pub(super) fn wants_color(value: Option<&str>) -> bool {
    match value {
        Some("always") => true,
        Some("never") => false,
        _ => {
            io::stdout().is_terminal()
                && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        }
    }
}

pub(super) fn output_format(matches: &Matches) -> Format {
    let format = matches.choice(OUTPUT_FORMAT.name, &FORMATS);
    format.unwrap_or_default()
}
