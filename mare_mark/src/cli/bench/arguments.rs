//! The grammar of the command line, and the environment variable that stands for each option.
//!
//! A variable is turned into the argument that it stands for, so one list of words says all that a run was asked.

use super::error::Error;
use crate::cli::choices::{FORMATS, one_of};
use crate::model::{
    BatchPolicy, CasePlan, ExperimentDesign, OrderPolicy, OutlierPolicy, Preset, ValidationCoverage,
};
use clap::builder::{NonEmptyStringValueParser, ValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use std::ffi::OsString;
use std::path::PathBuf;

pub(super) const FILTER: &str = "filter";
pub(super) const GATE: &str = "fail-on-regression";
/// Of each set, one may be given, and one on the command line silences the variables of all.
const RIVALS: [&[&str]; 2] = [
    &["baseline", "baseline-exe", "no-baseline"],
    &["ignored", "include-ignored"],
];

const FOOTER: &str = "\
Each option is also an environment variable: --save-baseline is MARE_MARK_SAVE_BASELINE, a filter is MARE_MARK_FILTER,
and a flag takes 1, true, 0 or false. The command line wins. MARE_MARK_HOME replaces target/mare_mark.

Exit codes: 0 success, 1 a failed benchmark or an I/O error, 2 usage or an invalid plan, 3 a gated regression.";

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .help(help)
        .action(ArgAction::SetTrue)
}

fn option(
    name: &'static str,
    value: &'static str,
    parser: impl Into<ValueParser>,
    help: &'static str,
) -> Arg {
    let rivals = RIVALS
        .iter()
        .filter(|set| set.contains(&name))
        .flat_map(|set| *set)
        .filter(|other| **other != name);
    let option = Arg::new(name)
        .long(name)
        .help(help)
        .value_name(value)
        .value_parser(parser.into());
    option
        .allow_negative_numbers(true)
        .conflicts_with_all(rivals)
}

#[rustfmt::skip]
fn grammar() -> Command {
    let (number, name) = (|| value_parser!(f64), NonEmptyStringValueParser::new);
    let presets = one_of(&[("quick", Preset::Quick), ("development", Preset::Development), ("gate", Preset::Gate)]);
    let designs = one_of(&[
        ("hierarchical", ExperimentDesign::Hierarchical),
        ("fixed-dataset", ExperimentDesign::FixedDataset),
        ("multiple-datasets", ExperimentDesign::MultipleDatasets),
    ]);
    let coverages = one_of(&[
        ("every-dataset", ValidationCoverage::EveryDataset),
        ("confirmatory-only", ValidationCoverage::ConfirmatoryOnly),
        ("every-measurement", ValidationCoverage::EveryMeasurement),
    ]);
    let orders = one_of(&[("balanced-blocks", OrderPolicy::BalancedBlocks), ("fixed-order", OrderPolicy::FixedOrder)]);
    let batches = one_of(&[
        ("similar-cost", BatchPolicy::SimilarCost),
        ("per-implementation", BatchPolicy::PerImplementation),
        ("shared-size", BatchPolicy::SharedSize),
    ]);
    let outliers = one_of(&[
        ("report-only", OutlierPolicy::ReportOnly),
        ("tukey-fence", OutlierPolicy::TukeyFence),
        ("mad-trim", OutlierPolicy::MadTrim),
    ]);
    Command::new("mare_mark")
        .about("Checks and measures the benchmarks of this target")
        .override_usage("cargo bench --bench NAME -- [OPTIONS] [FILTER]...")
        .after_help(FOOTER)
        .no_binary_name(true)
        .args_override_self(true)
        .next_help_heading("Choosing benchmarks")
        .args([
            Arg::new(FILTER).value_name("FILTER").action(ArgAction::Append).help("Run those whose names match any of these regular expressions"),
            flag("exact", "Filters and --skip are whole names"),
            option("skip", "FILTER", value_parser!(String), "Leave out those that match").action(ArgAction::Append),
            flag("ignored", "Run only those marked `ignore`").conflicts_with("include-ignored"),
            flag("include-ignored", "Run those marked `ignore` too"),
            option("shard", "I/N", value_parser!(super::selection::Shard), "Run one of N shares of the cases, from 1"),
        ])
        .next_help_heading("What to do with them")
        .args([
            flag("bench", "Measure; `cargo bench` passes this"),
            flag("test", "Run and validate each once, and save nothing; the default without --bench"),
            flag("list", "Print their names"),
            option("profile-time", "SECS", number(), "Loop each in this process, for a profiler"),
            option("replay", "TOKEN", value_parser!(String), "Run a recorded failure again"),
        ])
        .next_help_heading("Comparing builds")
        .args([
            option("save-baseline", "NAME", name(), "Keep this build under a name"),
            option("baseline", "NAME", name(), "Compare with a named build, instead of the previous one"),
            option("baseline-exe", "PATH", value_parser!(PathBuf), "Compare with any bench executable"),
            flag("no-baseline", "Compare with no other build"),
            option(GATE, "PCT", number(), "Exit 3 if a benchmark is slower than a named baseline by PCT (default 5)")
                .num_args(0..=1).require_equals(true).default_missing_value("5"),
        ])
        .next_help_heading("Protocol")
        .args([
            option("preset", "NAME", presets, "Budget, fewest rounds and threshold; development by default"),
            option("budget", "SECS", number(), "Wall-clock time per benchmark"),
            option("threshold", "PCT", number(), "The smallest difference that matters"),
            option("timeout", "SECS", number(), "The longest step of a worker; 300 by default"),
            option("fewest-rounds", "N", value_parser!(u32), "Rounds that run even when the budget is spent"),
            option("seed", "N", value_parser!(u64), "What inputs and order derive from; 0 by default"),
            option("design", "NAME", designs, "Which datasets are measured"),
            option("coverage", "NAME", coverages, "When results are checked"),
            option("order", "NAME", orders, "The order within a block"),
            option("batch", "NAME", batches, "How batches are sized"),
            option("outliers", "NAME", outliers, "What results set aside"),
            option("pin", "CORE", value_parser!(usize), "Keep workers on one core (Linux)"),
        ])
        .next_help_heading("Output")
        .args([
            option("output-format", "FORMAT", one_of(FORMATS), "The format of results"),
            option("color", "WHEN", one_of(&[("auto", None), ("always", Some(true)), ("never", Some(false))]), "When to use colour"),
            flag("nocapture", "Pass on what benchmarks print, to standard error; also --no-capture"),
            flag("no-capture", "").hide(true),
            flag("show-output", "Show what benchmarks printed, after each case"),
            flag("quiet", "Show no progress").short('q'),
            option("format", "NAME", one_of(&[("pretty", false), ("terse", true)]), "The style of --list and --test"),
            option("test-threads", "N", value_parser!(u32).range(1..), "The most tests at once; they always run one by one"),
        ])
}

/// Tells which words would be taken for one of our options.
pub(super) struct Known(Command);

impl Known {
    pub fn new() -> Self {
        Self(grammar())
    }

    pub fn is_option(&self, word: &str) -> bool {
        let long = word
            .strip_prefix("--")
            .map(|rest| rest.split('=').next().unwrap_or(rest));
        ["--", "-q", "-h", "--help"].contains(&word)
            || long.is_some_and(|long| {
                self.0
                    .get_arguments()
                    .any(|known| known.get_long() == Some(long))
            })
    }
}

/// What a run was asked.
pub(super) struct Arguments {
    pub matches: ArgMatches,
    /// The same as words, variables included and Cargo's `--bench` left out.
    pub words: Vec<String>,
}

pub(super) fn parse(
    given: Vec<OsString>,
    variable: &dyn Fn(&str) -> Option<OsString>,
    cases: &[CasePlan],
) -> Result<Arguments, Error> {
    let known = Known::new();
    let is_bench = given.iter().any(|word| word == "--bench");
    let given = tidy(given, &known, cases)?;
    let mut grammar = known.0;
    let typed = grammar.try_get_matches_from_mut(&given)?;
    let is_typed = |name: &str| typed.value_source(name) == Some(ValueSource::CommandLine);

    let (mut words, mut filter) = (Vec::new(), None);
    for argument in grammar
        .clone()
        .get_arguments()
        .filter(|argument| argument.get_id() != "help")
    {
        let name = argument.get_id().as_str();
        let key = format!("MARE_MARK_{}", name.to_uppercase().replace('-', "_"));
        let Some(value) = variable(&key).filter(|value| !value.is_empty()) else {
            continue;
        };
        if is_typed(name)
            || RIVALS
                .iter()
                .any(|set| set.contains(&name) && set.iter().any(|rival| is_typed(rival)))
        {
            continue;
        }
        if name == FILTER {
            filter = Some(value);
            continue;
        }
        let refuse = |why: &str| Error::Usage(format!("{key} is `{}`: {why}", value.display()));
        let Some(word) = word_for(argument, &value).map_err(refuse)? else {
            continue;
        };
        grammar.try_get_matches_from_mut([&word]).map_err(|error| {
            let text = error.to_string();
            let lines: Vec<&str> = text
                .lines()
                .take_while(|line| !line.is_empty())
                .map(str::trim)
                .collect();
            refuse(lines.join(" ").trim_start_matches("error: "))
        })?;
        words.push(word);
    }
    words.extend(given);
    push_filters(&mut words, filter.into_iter().collect());
    let matches =
        grammar.try_get_matches_from(is_bench.then(|| "--bench".into()).iter().chain(&words))?;
    Ok(Arguments {
        matches,
        words: words
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .collect(),
    })
}

/// The argument that a variable stands for; none for a flag that is off.
fn word_for(argument: &Arg, value: &OsString) -> Result<Option<OsString>, &'static str> {
    let mut word = OsString::from(format!("--{}", argument.get_id()));
    let is_flag = !argument.get_action().takes_values();
    let is_switch = is_flag || argument.get_id() == GATE;
    match value.to_string_lossy().to_lowercase().as_str() {
        "true" if is_switch => {}
        "1" if is_flag => {}
        "false" | "0" if is_switch => return Ok(None),
        _ if is_flag => return Err("a flag takes 1, true, 0 or false"),
        _ => word.extend(["=".as_ref(), value.as_os_str()]),
    }
    Ok(Some(word))
}

/// Drops Cargo's `--bench`, which no option may take as its value, and shields names that start with a dash.
fn tidy(
    mut given: Vec<OsString>,
    known: &Known,
    cases: &[CasePlan],
) -> Result<Vec<OsString>, Error> {
    given.retain(|word| word != "--bench");
    for pair in given
        .windows(2)
        .filter(|pair| pair[0] == *format!("--{GATE}"))
    {
        if let Some(number) = pair[1].to_str().filter(|word| word.parse::<f64>().is_ok()) {
            return Err(Error::Usage(format!(
                "`{number}` would be a filter; write `--{GATE}={number}`"
            )));
        }
    }
    let is_name = |word: &str| {
        cases
            .iter()
            .flat_map(|case| &case.benchmarks)
            .any(|benchmark| benchmark.name == word)
    };
    let is_dashed_name =
        |word: &str| word.starts_with('-') && !known.is_option(word) && is_name(word);
    let (mut words, mut names) = (Vec::<OsString>::new(), Vec::new());
    for word in given {
        let last = words
            .last()
            .and_then(|last| last.to_str()?.strip_prefix("--"));
        let awaits_value = |last: &str| {
            known
                .0
                .get_arguments()
                .any(|it| it.get_id() == last && it.get_action().takes_values())
        };
        if !word.to_str().is_some_and(is_dashed_name) {
            words.push(word);
        } else if last.is_some_and(|last| last != GATE && awaits_value(last)) {
            words
                .last_mut()
                .into_iter()
                .for_each(|last| last.extend(["=".as_ref(), word.as_os_str()]));
        } else {
            names.push(word);
        }
    }
    push_filters(&mut words, names);
    Ok(words)
}

fn push_filters(words: &mut Vec<OsString>, filters: Vec<OsString>) {
    if filters
        .iter()
        .any(|filter| filter.as_encoded_bytes().starts_with(b"-"))
        && !words.contains(&"--".into())
    {
        words.push("--".into());
    }
    words.extend(filters);
}
