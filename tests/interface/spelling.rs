//! The three ways to give an option to a bench executable.

use std::process::Command;

/// How an option is written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spelling {
    /// `--seed 7`
    TwoWords,
    /// `--seed=7`
    OneWord,
    /// `MARE_MARK_SEED=7`
    Variable,
}

pub const SPELLINGS: [Spelling; 3] = [Spelling::TwoWords, Spelling::OneWord, Spelling::Variable];

impl Spelling {
    /// Adds `options` to `command`. They are separated by spaces, and each is `name=value`, or
    /// `name` for a flag. The name `filter` stands for the positional argument.
    pub fn apply(self, mut command: Command, options: &str) -> Command {
        for option in options.split_whitespace() {
            let (name, value) = match option.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (option, None),
            };
            let variable = format!("MARE_MARK_{}", name.to_uppercase().replace('-', "_"));
            match (self, value) {
                (Self::Variable, _) => command.env(variable, value.unwrap_or("true")),
                (_, Some(filter)) if name == "filter" => command.arg(filter),
                // The gate's value is optional, so it has to be attached.
                (Self::TwoWords, Some(value)) if name != "fail-on-regression" => {
                    command.arg(format!("--{name}")).arg(value)
                }
                _ => command.arg(format!("--{option}")),
            };
        }
        command
    }
}
