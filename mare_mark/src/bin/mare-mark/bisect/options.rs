//! The command line of `mare-mark bisect`.

use crate::builds::CARGO_OPTIONS;
use crate::common_options::{BASELINE_OPTIONS, COLOR, CURRENT_BENCHES, refuse_options};
use crate::error::Error;
use mare_mark::__command::{Allowed, CommandSpec, Form, Matches, OptionSpec, Section};

const FOOTER: &str = "\
If it is stopped, run the same command again to resume. It changes none of your files.

Exit codes:
  0  A change was traced to its commit
  1  There is no change to find, or a build failed
  2  The arguments are wrong";

#[rustfmt::skip]
pub(crate) const COMMAND: CommandSpec = CommandSpec {
    about: "Find the commit that made a benchmark slower or faster",
    usage: "mare-mark bisect [OPTIONS] <GOOD..BAD> [-- [OPTIONS]...]",
    sections: &[
        Section { heading: "Arguments", options: &[
            OptionSpec::new(Form::Positional, "range", "GOOD..BAD",
                "A commit from before the change, and one from after it").required(),
            OptionSpec::new(Form::Trailing, "options", "OPTIONS",
                "Filters and options for the benchmarks, as after `cargo bench --`").repeatable(),
        ] },
        Section { heading: "Options", options: &[
            CURRENT_BENCHES,
            OptionSpec::value("output-format", "FORMAT",
                Allowed::OneOf(&[("pretty", ()), ("json", ())]), "How to print the results")
                .variable("MARE_MARK_OUTPUT_FORMAT").shown_default("pretty"),
            COLOR,
            OptionSpec::HELP,
        ] },
        Section { heading: "Options for Cargo, as in `cargo bench`", options: CARGO_OPTIONS },
    ],
    footer: FOOTER,
    ..CommandSpec::EMPTY
};

/// The options of a bench executable that would keep it from just comparing two builds.
pub(super) const REFUSED_OPTIONS: &[&str] = &[
    "list",
    "test",
    "help",
    "replay",
    "profile-time",
    "save-baseline",
    "fail-on-regression",
    "strict",
];

/// What the words after `--` ask for.
pub(super) struct BenchWords<'m> {
    /// Those that are passed on to the benches.
    pub rest: Vec<&'m str>,
    pub is_json: bool,
}

impl<'m> BenchWords<'m> {
    pub fn new(matches: &'m Matches) -> Result<Self, Error> {
        let (mut rest, mut format) = (Vec::new(), matches.text("output-format"));
        let mut words = matches.texts("options").into_iter();
        while let Some(word) = words.next() {
            match word.strip_prefix("--output-format") {
                Some("") => format = Some(words.next().unwrap_or_default()),
                Some(value) if value.starts_with('=') => format = Some(&value[1..]),
                _ => rest.push(word),
            }
        }
        refuse_options(&rest, REFUSED_OPTIONS, "`bisect` only compares commits")?;
        refuse_options(&rest, BASELINE_OPTIONS, "the commits are the baselines")?;
        match format {
            None | Some("pretty" | "json") => Ok(Self {
                rest,
                is_json: format == Some("json"),
            }),
            Some(other) => Err(Error::Usage(format!(
                "--output-format is pretty or json, not `{other}`"
            ))),
        }
    }
}
