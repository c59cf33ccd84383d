//! The table of a bench executable's options, which is used both to parse them and to print help.

use super::shard::Shard;
use crate::cli::command_line::Allowed::{self, Checked, NonEmptyText, OneOf, Path, Text};
use crate::cli::command_line::{CommandSpec, Form, OptionSpec, Section};
use crate::cli::formats::FORMATS;
use crate::model::{
    BatchPolicy, ExperimentDesign, OrderPolicy, OutlierPolicy, Preset, Schedule, ValidationCoverage,
};
use std::fmt::Display;
use std::str::FromStr;

/// The name under which the positional filters are read.
pub(super) const FILTER: &str = "filter";
/// The option that turns on the gate, which fails the run if a benchmark has become slower.
pub(super) const GATE: &str = "fail-on-regression";

pub(super) const PRESETS: [(&str, Preset); 3] = [
    ("quick", Preset::Quick),
    ("development", Preset::Development),
    ("gate", Preset::Gate),
];
pub(super) const DESIGNS: [(&str, ExperimentDesign); 3] = [
    ("hierarchical", ExperimentDesign::Hierarchical),
    ("fixed-dataset", ExperimentDesign::FixedDataset),
    ("multiple-datasets", ExperimentDesign::MultipleDatasets),
];
pub(super) const COVERAGES: [(&str, ValidationCoverage); 3] = [
    ("every-dataset", ValidationCoverage::EveryDataset),
    ("confirmatory-only", ValidationCoverage::ConfirmatoryOnly),
    ("every-measurement", ValidationCoverage::EveryMeasurement),
];
pub(super) const ORDERS: [(&str, OrderPolicy); 2] = [
    ("balanced-blocks", OrderPolicy::BalancedBlocks),
    ("fixed-order", OrderPolicy::FixedOrder),
];
pub(super) const BATCHES: [(&str, BatchPolicy); 3] = [
    ("similar-cost", BatchPolicy::SimilarCost),
    ("per-implementation", BatchPolicy::PerImplementation),
    ("shared-size", BatchPolicy::SharedSize),
];
pub(super) const SCHEDULES: [(&str, Option<Schedule>); 4] = [
    ("auto", None),
    ("interleaved", Some(Schedule::Interleaved)),
    ("exclusive", Some(Schedule::Exclusive)),
    ("concurrent", Some(Schedule::Concurrent)),
];
pub(super) const OUTLIERS: [(&str, OutlierPolicy); 3] = [
    ("report-only", OutlierPolicy::ReportOnly),
    ("tukey-fence", OutlierPolicy::TukeyFence),
    ("mad-trim", OutlierPolicy::MadTrim),
];
/// The values of `--color`, and whether each turns colour on. `auto` leaves that to the terminal.
pub(super) const COLORS: [(&str, Option<bool>); 3] = [
    ("auto", None),
    ("always", Some(true)),
    ("never", Some(false)),
];
/// The values of `--format`, and whether each is terse.
pub(super) const STYLES: [(&str, bool); 2] = [("pretty", false), ("terse", true)];

const NUMBER: Allowed = Checked(check_parses::<f64>);
const COUNT: Allowed = Checked(|text| check_u32(text, 0));
const POSITIVE_COUNT: Allowed = Checked(|text| check_u32(text, 1));

fn check_parses<T: FromStr<Err: Display>>(text: &str) -> Result<(), String> {
    let parsed = text.parse::<T>();
    parsed.map(drop).map_err(|error| error.to_string())
}

fn check_u32(text: &str, min: i64) -> Result<(), String> {
    match text.parse::<i64>() {
        Ok(number) if (min..=u32::MAX.into()).contains(&number) => Ok(()),
        Ok(number) => Err(format!("{number} is not in {min}..={}", u32::MAX)),
        Err(error) => Err(error.to_string()),
    }
}

const FOOTER: &str = "\
Each option is also an environment variable: --save-baseline is MARE_MARK_SAVE_BASELINE, a filter is
MARE_MARK_FILTER, and a flag takes 1, true, 0 or false. The command line overrides the variables.
Results are saved in target/mare_mark, or in the folder that MARE_MARK_HOME names.

Exit codes:
  0  Success
  1  A benchmark failed, or a file could not be read or written
  2  The arguments are wrong, or a benchmark is declared wrongly
  3  With --fail-on-regression, a benchmark is slower
  4  With --strict, a regression could not be ruled out";

#[rustfmt::skip]
pub(super) const GRAMMAR: &CommandSpec = &CommandSpec {
    about: "Checks and measures the benchmarks of this target",
    usage: "cargo bench --bench NAME -- [OPTIONS] [FILTER]...",
    sections: &[
        Section { heading: "Options", options: &[OptionSpec::HELP] },
        Section { heading: "Choosing benchmarks", options: &[
            OptionSpec::flag("exact",
                "Match filters and --skip against whole names, not as regular expressions"),
            OptionSpec::value("skip", "FILTER", Text,
                "Leave out the benchmarks whose names match FILTER").repeatable(),
            OptionSpec::flag("ignored", "Run only the benchmarks that are marked `ignore`"),
            OptionSpec::flag("include-ignored", "Also run the benchmarks that are marked `ignore`"),
            OptionSpec::value("shard", "I/N", Checked(check_parses::<Shard>),
                "Split the benchmarks into N parts, and run part I, counting from 1"),
            OptionSpec::new(Form::Positional, FILTER, "FILTER",
                "Run the benchmarks whose names match any of these regular expressions")
                .repeatable(),
        ] },
        Section { heading: "What to do with them", options: &[
            OptionSpec::flag("bench", "Measure them; `cargo bench` passes this"),
            OptionSpec::flag("test",
                "Run each once and check its result, without timing it; this is the default \
                 without --bench"),
            OptionSpec::flag("list", "Print their names"),
            OptionSpec::value("profile-time", "SECS", NUMBER,
                "Run each in a loop for SECS seconds, so that a profiler can watch it"),
            // `mare-mark explain` counts the instructions of this many calls.
            OptionSpec::value("profile-calls", "N", POSITIVE_COUNT, "").hidden(),
            OptionSpec::value("replay", "TOKEN", Text,
                "Run a failure again; the failure prints the whole command"),
        ] },
        Section { heading: "Comparing builds", options: &[
            OptionSpec::value("save-baseline", "NAME", NonEmptyText,
                "Save this build under NAME, so that later runs can be compared with it"),
            OptionSpec::value("baseline", "NAME", NonEmptyText,
                "Compare with the build that was saved as NAME, instead of the previous build"),
            OptionSpec::value("baseline-exe", "PATH", Path,
                "Compare with the bench executable at PATH"),
            // `mare-mark explain` says which build its own has the code of.
            OptionSpec::value("debug-build-of", "ID", NonEmptyText, "").hidden(),
            OptionSpec::flag("no-baseline", "Do not compare with another build"),
            OptionSpec::new(Form::OptionalValue, GATE, "PCT",
                "Exit with 3 if a benchmark is PCT percent slower than in --baseline or \
                 --baseline-exe [default: 5]")
                .allowing(NUMBER),
            OptionSpec::flag("strict",
                "With --fail-on-regression, exit with 4 if a regression could not be ruled out"),
            OptionSpec::flag("no-explain", "Do not look for the function that a change comes from"),
            // `mare-mark explain` passes this.
            OptionSpec::flag("record-stacks", "").hidden(),
        ] },
        Section { heading: "How to measure", options: &[
            OptionSpec::value("preset", "NAME", OneOf(&PRESETS),
                "Set --budget, --fewest-rounds and --threshold together [default: development]"),
            OptionSpec::value("budget", "SECS", NUMBER,
                "The seconds to spend on each benchmark, setup included"),
            OptionSpec::value("threshold", "PCT", NUMBER,
                "The smallest difference, in percent, that counts as faster or slower"),
            OptionSpec::value("timeout", "SECS", NUMBER,
                "Fail a benchmark whose setup or call takes longer than this [default: 300]"),
            OptionSpec::value("fewest-rounds", "N", COUNT,
                "Measure each benchmark in at least N fresh processes (rounds), even if that \
                 exceeds the budget"),
            OptionSpec::value("seed", "N", Checked(check_parses::<u64>),
                "The seed for generated inputs, and for the order of measurements [default: 0]"),
            OptionSpec::value("schedule", "NAME", OneOf(&SCHEDULES),
                "Whether the benchmarks that are compared take short turns (interleaved), run \
                 one process at a time (exclusive), or share a core (concurrent) [default: auto]"),
            OptionSpec::value("design", "NAME", OneOf(&DESIGNS),
                "Whether each process cycles through new generated inputs (hierarchical), all \
                 use one input (fixed-dataset), or each turn has one of its own \
                 (multiple-datasets) [default: hierarchical]"),
            OptionSpec::value("coverage", "NAME", OneOf(&COVERAGES),
                "Check the results on every generated input (every-dataset), only on those whose \
                 times count (confirmatory-only), or also after each turn (every-measurement) \
                 [default: every-dataset]"),
            OptionSpec::value("order", "NAME", OneOf(&ORDERS),
                "Whether the benchmarks that are compared take their turns in a varying order, \
                 or always as declared [default: balanced-blocks]"),
            OptionSpec::value("batch", "NAME", OneOf(&BATCHES),
                "Which implementations make the same number of calls in a turn: those of similar \
                 cost, none, or all [default: similar-cost]"),
            OptionSpec::value("outliers", "NAME", OneOf(&OUTLIERS),
                "The rule by which unusual times are left out of the results; report-only keeps \
                 them all [default: report-only]"),
            OptionSpec::value("pin", "CORE", Checked(check_parses::<usize>),
                "Run the benchmarks on this processor core only (Linux)"),
        ] },
        Section { heading: "Output", options: &[
            OptionSpec::value("output-format", "FORMAT", OneOf(&FORMATS),
                "How to print the results"),
            OptionSpec::value("color", "WHEN", OneOf(&COLORS), "When to use colour"),
            OptionSpec::flag("nocapture",
                "Pass on what benchmarks print, to standard error; also --no-capture"),
            OptionSpec::flag("no-capture", "").hidden(),
            OptionSpec::flag("show-output", "Show what benchmarks printed, after they have run"),
            OptionSpec::flag("quiet", "Show no progress").short('q'),
            OptionSpec::value("format", "NAME", OneOf(&STYLES), "The style of --list and --test"),
            OptionSpec::value("test-threads", "N", POSITIVE_COUNT,
                "Accepted as in `cargo test`; benchmarks always run one at a time"),
        ] },
    ],
    footer: FOOTER,
    conflicts: &[&["baseline", "baseline-exe", "no-baseline"], &["ignored", "include-ignored"]],
    requires_one_of: &[],
    allows_overriding: true,
    allows_negative_numbers: true,
};

/// Returns whether `word` would be read as one of these options, and so cannot be a filter.
pub(super) fn is_option(word: &str) -> bool {
    if matches!(word, "--" | "-q" | "-h" | "--help") {
        return true;
    }
    let Some(rest) = word.strip_prefix("--") else {
        return false;
    };
    let name = rest.split_once('=').map_or(rest, |(name, _)| name);
    name != "help" && GRAMMAR.find_long(name).is_some()
}
