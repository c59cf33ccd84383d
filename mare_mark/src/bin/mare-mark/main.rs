//! The `mare-mark` command. This file reads the subcommand and hands over to its module.

mod bisect;
mod builds;
mod common_options;
mod compare;
mod deadline;
mod error;
mod exit_code;
mod explain;
mod explanation_text;
mod records;
mod replay;
mod report;
mod streams;

use common_options::{COLOR, wants_color};
use error::Error;
use exit_code::{SUCCESS, USAGE};
use mare_mark::__command::{CommandSpec, Form, Matches, OptionSpec, Section, SyntaxError};
use mare_mark::__command::{help, parse};
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

/// Runs a subcommand on its options, with or without colour, and returns the exit code.
type Run = fn(&Matches, bool) -> Result<u8, Error>;

const SUBCOMMANDS: [(&str, &CommandSpec, Run); 5] = [
    ("report", &report::COMMAND, report::run),
    ("replay", &replay::COMMAND, replay::run),
    ("compare", &compare::COMMAND, compare::run),
    ("explain", &explain::COMMAND, explain::run),
    ("bisect", &bisect::COMMAND, bisect::run),
];

const fn subcommand(name: &'static str, command: &CommandSpec) -> OptionSpec {
    OptionSpec::new(Form::Subcommand, name, "", command.about)
}

const COMMAND: CommandSpec = CommandSpec {
    about: "Reports, replays, comparisons and explanations for mare_mark benchmarks",
    usage: "mare-mark [OPTIONS] <COMMAND>",
    sections: &[
        Section {
            heading: "Commands",
            options: &[
                subcommand("report", &report::COMMAND),
                subcommand("replay", &replay::COMMAND),
                subcommand("compare", &compare::COMMAND),
                subcommand("explain", &explain::COMMAND),
                subcommand("bisect", &bisect::COMMAND),
                subcommand("help", &HELP_COMMAND),
            ],
        },
        Section {
            heading: "Options",
            options: &[
                COLOR,
                OptionSpec::HELP,
                OptionSpec::new(Form::FinalFlag, "version", "", "Print version").short('V'),
            ],
        },
    ],
    ..CommandSpec::EMPTY
};

const HELP_COMMAND: CommandSpec = CommandSpec {
    about: "Print this message or the help of the given subcommand(s)",
    usage: "mare-mark help [COMMAND]...",
    sections: &[Section {
        heading: "Arguments",
        options: &[OptionSpec::new(
            Form::Positional,
            "command",
            "COMMAND",
            "Print help for the subcommand(s)",
        )
        .repeatable()],
    }],
    ..CommandSpec::EMPTY
};

fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let outcome = builds::run_as_wrapper(&words).unwrap_or_else(|| run(&words));
    ExitCode::from(outcome.unwrap_or_else(|error| error.report()))
}

fn run(words: &[OsString]) -> Result<u8, Error> {
    let outer = parse(&COMMAND, words)?;
    if outer.has("version") {
        return Ok(show(concat!("mare-mark ", env!("CARGO_PKG_VERSION"), "\n")));
    }
    // This is either the `--help` flag or the `help` subcommand, which has the same name.
    if outer.has("help") {
        return Ok(show(&help(help_topic(&outer)?)));
    }
    for (name, command, run) in SUBCOMMANDS {
        if outer.has(name) {
            let words: Vec<OsString> = outer.values(name).into_iter().map(Into::into).collect();
            let inner = parse(command, &words)?;
            if inner.has("help") {
                return Ok(show(&help(command)));
            }
            // `--color` may come before or after the subcommand, and the later one counts.
            let color = inner.text(COLOR.name).or(outer.text(COLOR.name));
            return run(&inner, wants_color(color));
        }
    }
    if outer.has(COLOR.name) {
        let message = "'mare-mark' requires a subcommand but one was not provided\n  \
            [subcommands: report, replay, compare, explain, bisect, help]";
        return Err(SyntaxError::new(&COMMAND, message.to_owned()).into());
    }
    let _ = io::stderr().write_all(help(&COMMAND).as_bytes());
    Ok(USAGE)
}

/// Prints the help or the version. That counts as success even if standard output is closed.
fn show(text: &str) -> u8 {
    let _ = streams::print(text);
    SUCCESS
}

/// Returns the command that the words after `help` name. Without any, it is `mare-mark` itself.
fn help_topic(matches: &Matches) -> Result<&'static CommandSpec, SyntaxError> {
    let mut topic = &COMMAND;
    for (depth, word) in matches.values("help").into_iter().enumerate() {
        let named = match SUBCOMMANDS.iter().find(|(name, ..)| word == *name) {
            Some((_, command, _)) => Some(*command),
            None => (word == "help").then_some(&HELP_COMMAND),
        };
        // No subcommand has subcommands of its own.
        topic = (named.filter(|_| depth == 0))
            .ok_or_else(|| SyntaxError::unknown_subcommand(topic, &word.to_string_lossy()))?;
    }
    Ok(topic)
}
