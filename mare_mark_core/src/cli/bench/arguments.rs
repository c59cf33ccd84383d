//! Merges a bench executable's command line with its `MARE_MARK_*` variables, and parses both.
//!
//! Each variable is turned into the argument that it stands for. One list of words then holds
//! everything that the run was asked, and the record can store it as a command to run again.

use super::error::Error;
use super::grammar::{FILTER, GATE, GRAMMAR, is_option};
use crate::cli::command_line::{self, Form, Matches, OptionSpec};
use crate::cli::variables::{variable, variable_name};
use crate::model::CasePlan;
use std::ffi::{OsStr, OsString};
use std::slice;

/// A parsed command line.
pub(super) struct Arguments {
    pub matches: Matches,
    /// The words that were parsed. They include those from variables, but not Cargo's `--bench`.
    pub words: Vec<String>,
}

/// Parses the words that the user gave, together with the variables that `variable` looks up.
///
/// The name of a benchmark in `cases` is accepted as a filter even if it starts with a dash.
pub(super) fn parse(
    mut given: Vec<OsString>,
    variable: &dyn Fn(&str) -> Option<OsString>,
    cases: &[CasePlan],
) -> Result<Arguments, Error> {
    // Cargo adds `--bench` after the user's words, where an option could take it as its value.
    let is_bench = given.iter().any(|word| word == "--bench");
    given.retain(|word| word != "--bench");
    refuse_detached_gate_value(&given)?;
    let given = protect_dashed_names(given, cases);
    let from_command_line = command_line::parse(GRAMMAR, &given).map_err(Error::Syntax)?;
    if from_command_line.has("help") {
        return Err(Error::Help(command_line::help(GRAMMAR)));
    }

    let (mut words, mut filters) = (Vec::new(), Vec::new());
    if is_bench {
        words.push("--bench".into());
    }
    for option in GRAMMAR.options() {
        // The command line overrides an option's variable, and the variables of the options that
        // it conflicts with.
        let is_given = |name: &&str| from_command_line.has(name);
        let is_overridden =
            is_given(&option.name) || GRAMMAR.conflict_set(option.name).iter().any(is_given);
        if is_overridden || option.form == Form::FinalFlag {
            continue;
        }
        match variable(&variable_name(option.name)) {
            None => {}
            Some(value) if option.name == FILTER => filters.push(value),
            Some(value) => words.extend(word_for_variable(option, &value).map_err(Error::Usage)?),
        }
    }
    words.extend(given);
    push_filters(&mut words, filters);

    let matches = command_line::parse(GRAMMAR, &words).map_err(Error::Syntax)?;
    let mut texts = Vec::new();
    for word in &words[usize::from(is_bench)..] {
        texts.push(word.to_string_lossy().into_owned());
    }
    Ok(Arguments {
        matches,
        words: texts,
    })
}

/// Returns the argument that a bench executable would take from the variable of the option `name`.
///
/// # Errors
///
/// Says why the option does not accept the variable's value.
pub fn argument_from_variable(name: &str) -> Result<Option<OsString>, String> {
    match (GRAMMAR.find_long(name), variable(&variable_name(name))) {
        (Some(option), Some(value)) => word_for_variable(option, &value),
        _ => Ok(None),
    }
}

/// Returns the argument that a variable stands for, or `None` for a flag that it turns off.
///
/// The error says why the option does not accept the value.
fn word_for_variable(option: &OptionSpec, value: &OsStr) -> Result<Option<OsString>, String> {
    let refuse = |reason: &str| {
        let (key, value) = (variable_name(option.name), value.display());
        format!("{key} is `{value}`: {reason}")
    };
    let mut word = OsString::from(format!("--{}", option.name));
    let is_flag = option.form == Form::Flag;
    // The gate can be turned on and off like a flag, but its `1` means one percent.
    let is_switch = is_flag || option.name == GATE;
    match value.to_string_lossy().to_ascii_lowercase().as_str() {
        "true" if is_switch => {}
        "1" if is_flag => {}
        "false" | "0" if is_switch => return Ok(None),
        _ if is_flag => return Err(refuse("a flag takes 1, true, 0 or false")),
        _ => attach_value(&mut word, value),
    }
    command_line::parse(GRAMMAR, slice::from_ref(&word))
        .map_err(|error| refuse(&error.summary()))?;
    Ok(Some(word))
}

fn attach_value(option: &mut OsString, value: &OsStr) {
    option.push("=");
    option.push(value);
}

/// Refuses `--fail-on-regression 3`, in which the `3` would silently become a filter.
fn refuse_detached_gate_value(words: &[OsString]) -> Result<(), Error> {
    for pair in words.windows(2) {
        if long_name(&pair[0]) == Some(GATE)
            && let Some(number) = pair[1].to_str()
            && number.parse::<f64>().is_ok()
        {
            return Err(Error::Usage(format!(
                "`{number}` would be read as the name of a benchmark; write `--{GATE}={number}`"
            )));
        }
    }
    Ok(())
}

fn long_name(word: &OsStr) -> Option<&str> {
    word.to_str()?.strip_prefix("--")
}

/// Keeps the names of benchmarks that start with a dash from being read as options.
///
/// Such a name is attached to the option before it if that needs a value, as in `--skip=-1`.
/// Otherwise it is a filter, and moves behind `--`.
fn protect_dashed_names(given: Vec<OsString>, cases: &[CasePlan]) -> Vec<OsString> {
    let is_dashed_name = |word: &str| {
        let has_name = |case: &CasePlan| case.benchmarks.iter().any(|found| found.name == word);
        word.starts_with('-') && !is_option(word) && cases.iter().any(has_name)
    };
    let needs_value = |word: &OsStr| {
        let option = long_name(word).and_then(|name| GRAMMAR.find_long(name));
        option.is_some_and(|option| option.form == Form::Value)
    };
    let (mut words, mut filters) = (Vec::<OsString>::new(), Vec::new());
    for word in given {
        if !word.to_str().is_some_and(is_dashed_name) {
            words.push(word);
        } else if let Some(previous) = words.last_mut().filter(|previous| needs_value(previous)) {
            attach_value(previous, &word);
        } else {
            filters.push(word);
        }
    }
    push_filters(&mut words, filters);
    words
}

/// Appends `filters` to `words`, after a `--` if any of them starts with a dash.
fn push_filters(words: &mut Vec<OsString>, filters: Vec<OsString>) {
    let has_dash = |filter: &OsString| filter.as_encoded_bytes().starts_with(b"-");
    if filters.iter().any(has_dash) && !words.iter().any(|word| word == "--") {
        words.push("--".into());
    }
    words.extend(filters);
}
