//! The error for a command line that does not fit its table of options.

use super::spec::{CommandSpec, OptionSpec};
use std::fmt::{self, Display};

/// A mistake on the command line. `Display` gives the whole report, without a final newline.
#[derive(Debug)]
pub struct SyntaxError {
    /// What is wrong. Any further lines are indented.
    message: String,
    tip: Option<String>,
    /// The command's usage line. It is left out when only an option's value is wrong.
    usage: Option<&'static str>,
}

impl SyntaxError {
    /// Makes an error that is followed by the usage line of `command`.
    pub fn new(command: &CommandSpec, message: String) -> Self {
        Self {
            message,
            tip: None,
            usage: Some(command.usage),
        }
    }

    /// Makes the error for a word that should have been one of the subcommands of `command`.
    pub fn unknown_subcommand(command: &CommandSpec, word: &str) -> Self {
        Self::new(command, format!("unrecognized subcommand '{word}'"))
    }

    pub(super) fn unexpected(command: &CommandSpec, word: &str, tip: Option<String>) -> Self {
        Self {
            tip,
            ..Self::new(command, format!("unexpected argument '{word}' found"))
        }
    }

    pub(super) fn missing_value(option: &OptionSpec) -> Self {
        let message = format!("a value is required for '{option}' but none was supplied");
        Self::about_value(option, message)
    }

    pub(super) fn invalid_value(option: &OptionSpec, value: &str, reason: Option<&str>) -> Self {
        let mut message = format!("invalid value '{value}' for '{option}'");
        if let Some(reason) = reason {
            message += &format!(": {reason}");
        }
        Self::about_value(option, message)
    }

    fn about_value(option: &OptionSpec, mut message: String) -> Self {
        let choices = option.choices();
        if !choices.is_empty() {
            message += &format!("\n  [possible values: {}]", choices.join(", "));
        }
        Self {
            message,
            tip: None,
            usage: None,
        }
    }

    /// Returns what is wrong as one line, without the tip and the usage line.
    pub(crate) fn summary(&self) -> String {
        self.message.replace("\n  ", " ")
    }
}

impl Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}\n\n", self.message)?;
        if let Some(tip) = &self.tip {
            write!(f, "  tip: {tip}\n\n")?;
        }
        if let Some(usage) = self.usage {
            write!(f, "Usage: {usage}\n\n")?;
        }
        f.write_str("For more information, try '--help'.")
    }
}
