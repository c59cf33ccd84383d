//! Matches the words of a command line with a table of options, and checks the table's rules.

use super::error::SyntaxError;
use super::matches::Matches;
use super::spec::{Allowed, CommandSpec, Form, OptionSpec};
use crate::cli::variables::variable;
use lexopt::{Arg, Parser};
use std::ffi::{OsStr, OsString};

/// Parses `words`, which do not include the name of the program.
///
/// The caller acts on flags such as `--help`: nothing is printed here.
pub fn parse(command: &CommandSpec, words: &[OsString]) -> Result<Matches, SyntaxError> {
    let mut lexer = Parser::from_args(words);
    let mut matches = Matches::default();
    let mut is_after_dashes = false;
    // An option that lacked its value. In `--budget -x` the unknown `-x` is the more useful thing
    // to report, so the missing value is reported only once the next word has been recognised.
    let mut without_value = None;
    loop {
        // The lexer skips `--` without reporting it.
        is_after_dashes |= lexer
            .try_raw_args()
            .is_some_and(|rest| rest.peek() == Some("--".as_ref()));
        // The lexer fails only at an `=` after a short flag, as in `-q=1`.
        let token = lexer.next().map_err(|_| unknown_option(command, "-="))?;
        let (option, attached) = match token {
            Some(Arg::Long(name)) => {
                let option = (command.find_long(name))
                    .ok_or_else(|| unknown_option(command, &format!("--{name}")))?;
                (option, lexer.optional_value())
            }
            Some(Arg::Short(letter)) => {
                let option = (command.find(&|option| option.short == Some(letter)))
                    .ok_or_else(|| unknown_option(command, &format!("-{letter}")))?;
                // What follows a short flag in the same word is more short options.
                let takes_value = option.form == Form::Value;
                let attached = takes_value.then(|| lexer.optional_value());
                (option, attached.flatten())
            }
            Some(Arg::Value(word)) if without_value.is_none() => {
                let option = positional(command, &matches, &word, is_after_dashes)?;
                (option, Some(word))
            }
            _ => break,
        };
        if without_value.is_some() {
            break;
        }
        let value = match (option.form, attached) {
            (Form::Flag | Form::FinalFlag, Some(value)) => {
                let value = value.display();
                let message = format!(
                    "unexpected value '{value}' for '{option}' found; no more were expected"
                );
                return Err(SyntaxError::new(command, message));
            }
            (Form::FinalFlag | Form::Subcommand, _) => {
                matches.push(option, None);
                while option.form == Form::Subcommand
                    && let Ok(word) = lexer.value()
                {
                    matches.push(option, Some(word));
                }
                return Ok(matches);
            }
            (Form::Value, None) => {
                let Some(value) = next_value(command, option, &mut lexer) else {
                    without_value = Some(option);
                    continue;
                };
                Some(value)
            }
            (_, value) => value,
        };
        add(command, &mut matches, option, value)?;
    }
    if let Some(option) = without_value {
        return Err(SyntaxError::missing_value(option));
    }
    add_variables(command, &mut matches)?;
    check_conflicts(command, &matches)?;
    check_required(command, &matches)?;
    Ok(matches)
}

fn unknown_option(command: &CommandSpec, word: &str) -> SyntaxError {
    let positional = command.find(&|option| option.form == Form::Positional);
    let tip = positional.map(|_| format!("to pass '{word}' as a value, use '-- {word}'"));
    SyntaxError::unexpected(command, word, tip)
}

/// Finds the positional option or the subcommand that a word without dashes belongs to.
fn positional(
    command: &CommandSpec,
    matches: &Matches,
    word: &OsStr,
    is_after_dashes: bool,
) -> Result<&'static OptionSpec, SyntaxError> {
    if is_after_dashes && let Some(option) = command.find(&|option| option.form == Form::Trailing) {
        return Ok(option);
    }
    let word = word.to_string_lossy();
    let found = command.find(&|option| match option.form {
        Form::Positional => option.is_repeatable || !matches.has(option.name),
        Form::Subcommand => option.name == word,
        _ => false,
    });
    let any_subcommand = command.find(&|option| option.form == Form::Subcommand);
    match found {
        Some(option) if option.form == Form::Subcommand && is_after_dashes => {
            let tip = format!("subcommand '{word}' exists; to use it, remove the '--' before it");
            Err(SyntaxError::unexpected(command, &word, Some(tip)))
        }
        Some(option) => Ok(option),
        None if any_subcommand.is_some() => Err(SyntaxError::unknown_subcommand(command, &word)),
        None => Err(SyntaxError::unexpected(command, &word, None)),
    }
}

/// Takes the next word as the value of `option`, unless that word looks like an option itself.
fn next_value(command: &CommandSpec, option: &OptionSpec, lexer: &mut Parser) -> Option<OsString> {
    let is_value = |word: &OsStr| match word.as_encoded_bytes() {
        _ if matches!(option.allowed, Allowed::Arguments) => true,
        [b'-', first, ..] => {
            command.allows_negative_numbers
                && first.is_ascii_digit()
                && word.to_string_lossy().parse::<f64>().is_ok()
        }
        _ => true,
    };
    lexer.try_raw_args()?.next_if(is_value)
}

/// Checks one use of an option, and adds it to `matches`.
fn add(
    command: &CommandSpec,
    matches: &mut Matches,
    option: &'static OptionSpec,
    value: Option<OsString>,
) -> Result<(), SyntaxError> {
    if !option.is_repeatable && !command.allows_overriding && matches.has(option.name) {
        let message = format!("the argument '{option}' cannot be used multiple times");
        return Err(SyntaxError::new(command, message));
    }
    if let Some(value) = &value {
        check_value(command, option, value)?;
    }
    matches.push(option, value);
    Ok(())
}

fn check_value(
    command: &CommandSpec,
    option: &OptionSpec,
    value: &OsStr,
) -> Result<(), SyntaxError> {
    match (option.allowed, value.to_str()) {
        (Allowed::NonEmptyText | Allowed::Path | Allowed::OneOf(_), Some("")) => {
            Err(SyntaxError::missing_value(option))
        }
        (Allowed::Path, _) => Ok(()),
        (_, None) => {
            let message = "invalid UTF-8 was detected in one or more arguments";
            Err(SyntaxError::new(command, message.to_owned()))
        }
        (Allowed::OneOf(_), Some(text)) if !option.choices().contains(&text) => {
            Err(SyntaxError::invalid_value(option, text, None))
        }
        (Allowed::Checked(check), Some(text)) => {
            check(text).map_err(|reason| SyntaxError::invalid_value(option, text, Some(&reason)))
        }
        _ => Ok(()),
    }
}

/// Takes the options that the command line left out from their environment variables.
fn add_variables(command: &CommandSpec, matches: &mut Matches) -> Result<(), SyntaxError> {
    for option in command.options() {
        if let Some(value) = option.variable.and_then(variable)
            && !matches.has(option.name)
        {
            add(command, matches, option, Some(value))?;
        }
    }
    Ok(())
}

fn check_conflicts(command: &CommandSpec, matches: &Matches) -> Result<(), SyntaxError> {
    let given = matches.options();
    for (index, option) in given.iter().enumerate() {
        let mut others = Vec::new();
        for other in &given[index + 1..] {
            if command.conflict_set(option.name).contains(&other.name) {
                others.push(other.to_string());
            }
        }
        let others = match &others[..] {
            [] => continue,
            [other] => format!(" '{other}'"),
            _ => format!(":\n  {}", others.join("\n  ")),
        };
        let message = format!("the argument '{option}' cannot be used with{others}");
        return Err(SyntaxError::new(command, message));
    }
    Ok(())
}

fn check_required(command: &CommandSpec, matches: &Matches) -> Result<(), SyntaxError> {
    let mut missing = String::new();
    let alternatives = command.requires_one_of;
    if !alternatives.is_empty() && !alternatives.iter().any(|name| matches.has(name)) {
        missing += &format!("\n  <--{}>", alternatives.join("|--"));
    }
    for option in command.options() {
        if option.is_required && !matches.has(option.name) {
            missing += &format!("\n  {option}");
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let message = format!("the following required arguments were not provided:{missing}");
    Err(SyntaxError::new(command, message))
}
