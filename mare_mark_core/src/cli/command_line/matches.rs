//! The options that were found on a command line, and ways to read their values.

use super::spec::OptionSpec;
use std::ffi::{OsStr, OsString};
use std::str::FromStr;

/// The options that a command line gave. Their values have been checked against the table.
///
/// Each method takes the name that the option has in the table.
#[derive(Default)]
pub struct Matches {
    /// Each use of an option, in order, with its value if it had one.
    uses: Vec<(&'static OptionSpec, Option<OsString>)>,
}

impl Matches {
    pub(super) fn push(&mut self, option: &'static OptionSpec, value: Option<OsString>) {
        self.uses.push((option, value));
    }

    /// Returns each option that was given, once, in the order of first use.
    pub(super) fn options(&self) -> Vec<&'static OptionSpec> {
        let mut options: Vec<&OptionSpec> = Vec::new();
        for (option, _) in &self.uses {
            if options.iter().all(|seen| seen.name != option.name) {
                options.push(option);
            }
        }
        options
    }

    /// Returns whether the option was given.
    #[inline(never)]
    pub fn has(&self, name: &str) -> bool {
        self.uses.iter().any(|(option, _)| option.name == name)
    }

    /// Returns the value that the option had where it was last given.
    #[inline(never)]
    pub fn value(&self, name: &str) -> Option<&OsStr> {
        let (_, value) = self.uses.iter().rfind(|(option, _)| option.name == name)?;
        value.as_deref()
    }

    /// Returns every value of the option, in order.
    pub fn values(&self, name: &str) -> Vec<&OsStr> {
        let mut values = Vec::new();
        for (option, value) in &self.uses {
            if let Some(value) = value
                && option.name == name
            {
                values.push(value.as_os_str());
            }
        }
        values
    }

    /// Returns the last value of an option that accepts only text.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.value(name)?.to_str()
    }

    /// Returns every value of an option that accepts only text.
    pub fn texts(&self, name: &str) -> Vec<&str> {
        let mut texts = Vec::new();
        for value in self.values(name) {
            texts.extend(value.to_str());
        }
        texts
    }

    /// Returns the last value of an option whose check in the table ensures that it is a `T`.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    /// Returns the meaning of the last value of an option that accepts one of `choices`.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Option<T> {
        let word = self.text(name)?;
        Some(choices.iter().find(|choice| choice.0 == word)?.1)
    }
}
