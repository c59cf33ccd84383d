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
Each option is also an environment variable: --save-baseline is MARE_MARK_SAVE_BASELINE, a filter is MARE_MARK_FILTER,
and a flag takes 1, true, 0 or false. The command line wins. MARE_MARK_HOME replaces target/mare_mark.

Exit codes: 0 success, 1 a failed benchmark or an I/O error, 2 usage or an invalid plan, 3 a gated regression,
4 a benchmark that a strict gate could not clear.";

#[rustfmt::skip]
pub(super) const GRAMMAR: &CommandSpec = &CommandSpec {
    about: "Checks and measures the benchmarks of this target",
    usage: "cargo bench --bench NAME -- [OPTIONS] [FILTER]...",
    sections: &[
        Section { heading: "Options", options: &[OptionSpec::HELP] },
        Section { heading: "Choosing benchmarks", options: &[
            OptionSpec::flag("exact", "Filters and --skip are whole names"),
            OptionSpec::value("skip", "FILTER", Text, "Leave out those that match").repeatable(),
            OptionSpec::flag("ignored", "Run only those marked `ignore`"),
            OptionSpec::flag("include-ignored", "Run those marked `ignore` too"),
            OptionSpec::value("shard", "I/N", Checked(check_parses::<Shard>),
                "Run one of N shares of the cases, from 1"),
            OptionSpec::new(Form::Positional, FILTER, "FILTER",
                "Run those whose names match any of these regular expressions").repeatable(),
        ] },
        Section { heading: "What to do with them", options: &[
            OptionSpec::flag("bench", "Measure; `cargo bench` passes this"),
            OptionSpec::flag("test",
                "Run and validate each once, and save nothing; the default without --bench"),
            OptionSpec::flag("list", "Print their names"),
            OptionSpec::value("profile-time", "SECS", NUMBER,
                "Loop each in this process, for a profiler"),
            // `mare-mark explain` counts the instructions of this many calls.
            OptionSpec::value("profile-calls", "N", POSITIVE_COUNT, "").hidden(),
            OptionSpec::value("replay", "TOKEN", Text, "Run a recorded failure again"),
        ] },
        Section { heading: "Comparing builds", options: &[
            OptionSpec::value("save-baseline", "NAME", NonEmptyText,
                "Keep this build under a name"),
            OptionSpec::value("baseline", "NAME", NonEmptyText,
                "Compare with a named build, instead of the previous one"),
            OptionSpec::value("baseline-exe", "PATH", Path, "Compare with any bench executable"),
            // `mare-mark explain` says which build its own has the code of.
            OptionSpec::value("debug-build-of", "ID", NonEmptyText, "").hidden(),
            OptionSpec::flag("no-baseline", "Compare with no other build"),
            OptionSpec::new(Form::OptionalValue, GATE, "PCT",
                "Exit 3 if a benchmark is slower than a named baseline by PCT (default 5)")
                .allowing(NUMBER),
            OptionSpec::flag("strict",
                "With --fail-on-regression, exit 4 if a regression could not be ruled out"),
            OptionSpec::flag("no-explain", "Do not look for the function that a change comes from"),
            // `mare-mark explain` passes this.
            OptionSpec::flag("record-stacks", "").hidden(),
        ] },
        Section { heading: "Protocol", options: &[
            OptionSpec::value("preset", "NAME", OneOf(&PRESETS),
                "Budget, fewest rounds and threshold; development by default"),
            OptionSpec::value("budget", "SECS", NUMBER, "Wall-clock time per benchmark"),
            OptionSpec::value("threshold", "PCT", NUMBER, "The smallest difference that matters"),
            OptionSpec::value("timeout", "SECS", NUMBER,
                "The longest step of a worker; 300 by default"),
            OptionSpec::value("fewest-rounds", "N", COUNT,
                "Rounds that run even when the budget is spent"),
            OptionSpec::value("seed", "N", Checked(check_parses::<u64>),
                "What inputs and order derive from; 0 by default"),
            OptionSpec::value("schedule", "NAME", OneOf(&SCHEDULES),
                "How workers take turns; auto by default"),
            OptionSpec::value("design", "NAME", OneOf(&DESIGNS), "Which datasets are measured"),
            OptionSpec::value("coverage", "NAME", OneOf(&COVERAGES), "When results are checked"),
            OptionSpec::value("order", "NAME", OneOf(&ORDERS), "The order within a block"),
            OptionSpec::value("batch", "NAME", OneOf(&BATCHES), "How batches are sized"),
            OptionSpec::value("outliers", "NAME", OneOf(&OUTLIERS), "What results set aside"),
            OptionSpec::value("pin", "CORE", Checked(check_parses::<usize>),
                "Keep workers on one core (Linux)"),
        ] },
        Section { heading: "Output", options: &[
            OptionSpec::value("output-format", "FORMAT", OneOf(&FORMATS), "The format of results"),
            OptionSpec::value("color", "WHEN", OneOf(&COLORS), "When to use colour"),
            OptionSpec::flag("nocapture",
                "Pass on what benchmarks print, to standard error; also --no-capture"),
            OptionSpec::flag("no-capture", "").hidden(),
            OptionSpec::flag("show-output", "Show what benchmarks printed, after each case"),
            OptionSpec::flag("quiet", "Show no progress").short('q'),
            OptionSpec::value("format", "NAME", OneOf(&STYLES), "The style of --list and --test"),
            OptionSpec::value("test-threads", "N", POSITIVE_COUNT,
                "The most tests at once; they always run one by one"),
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
