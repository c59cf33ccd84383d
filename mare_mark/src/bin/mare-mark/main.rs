//! The `mare-mark` command: its arguments, and what its verbs share.

mod cargo;
mod checkout;
mod compare;
mod deadline;
mod error;
mod records;
mod replay;
mod report;
mod streams;

use clap::{Arg, ArgAction, Command};
use error::Error;
use mare_mark::__command::{FORMATS, one_of};
use std::process::ExitCode;

const FAILURE: u8 = 1;
const USAGE: u8 = 2;
const REGRESSION: u8 = 3;

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .action(ArgAction::SetTrue)
        .help(help)
}

fn output_format() -> Arg {
    Arg::new("output-format")
        .long("output-format")
        .env("MARE_MARK_OUTPUT_FORMAT")
        .hide_env_values(true)
        .value_name("FORMAT")
        .value_parser(one_of(FORMATS))
        .default_value("pretty")
        .help("How to print the results")
}

fn command() -> Command {
    let color = Arg::new("color")
        .long("color")
        .global(true)
        .value_name("WHEN")
        .help("Whether to colour the output");
    Command::new("mare-mark")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Reports, replays and comparisons for mare_mark benchmarks")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(
            color
                .value_parser(["auto", "always", "never"])
                .default_value("auto")
                .display_order(100),
        )
        .subcommands([report::command(), replay::command(), compare::command()])
}

/// The whole of the `mare-mark` executable.
fn main() -> ExitCode {
    let outcome = match command().get_matches().subcommand() {
        Some(("report", matches)) => report::run(matches),
        Some(("replay", matches)) => replay::run(matches),
        Some(("compare", matches)) => compare::run(matches),
        _ => unreachable!("clap requires one of the subcommands"),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| error.announce()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        super::command().debug_assert();
    }
}
