//! The options that are meant for Cargo, and which of its commands take each.

use crate::error::Error;
use mare_mark::__command::{Allowed, CommandSpec, Form, Matches, OptionSpec, Section, parse};
use std::ffi::OsString;

const fn flag(name: &'static str) -> OptionSpec {
    OptionSpec::flag(name, "")
}

const fn value(name: &'static str, value_name: &'static str) -> OptionSpec {
    OptionSpec::value(name, value_name, Allowed::Text, "").repeatable()
}

pub(crate) const CARGO_OPTIONS: &[OptionSpec] = &[
    value("bench", "NAME"),
    value("manifest-path", "PATH"),
    value("target-dir", "DIRECTORY"),
    value("package", "SPEC").short('p'),
    flag("workspace"),
    value("exclude", "SPEC"),
    value("features", "FEATURES").short('F'),
    flag("all-features"),
    flag("no-default-features"),
    value("profile", "NAME"),
    value("target", "TRIPLE"),
    value("jobs", "N").short('j'),
    value("config", "KEY=VALUE"),
    flag("locked"),
    flag("offline"),
];

/// What one of Cargo's options decides.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Which packages are built, and with which features.
    Selection,
    /// How the packages are built.
    Build,
    /// Something that applies to every Cargo command.
    Global,
}

/// These differ between the two builds, so they are not passed on as they are.
const NOT_PASSED: [&str; 3] = ["bench", "manifest-path", "target-dir"];
/// Cargo refuses these if they are given twice, and builds for each `--target`.
const SINGLE: [&str; 3] = ["--profile=", "--jobs=", "--target="];

/// The options to pass on to Cargo, each as one word with its scope.
#[derive(Clone, Default)]
pub(crate) struct CargoOptions(Vec<(Scope, String)>);

impl CargoOptions {
    pub(super) fn of(matches: &Matches) -> Self {
        let mut passed = Self::default();
        for &OptionSpec { name, form, .. } in CARGO_OPTIONS {
            let scope = match name {
                _ if NOT_PASSED.contains(&name) => continue,
                "profile" | "target" | "jobs" => Scope::Build,
                "config" | "locked" | "offline" => Scope::Global,
                _ => Scope::Selection,
            };
            if form == Form::Flag && matches.has(name) {
                passed.push(scope, format!("--{name}"));
            }
            for value in matches.texts(name) {
                passed.push(scope, format!("--{name}={value}"));
            }
        }
        passed
    }

    /// Returns options with which Cargo prints only errors.
    pub fn quiet() -> Self {
        Self(vec![(Scope::Global, "--config=term.quiet=true".to_owned())])
    }

    /// Reads the options for one side from the values of the option called `name`.
    pub fn of_side(matches: &Matches, name: &str) -> Result<Self, Error> {
        const SIDE: CommandSpec = CommandSpec {
            usage: "mare-mark compare [--baseline-args 'OPTIONS'] [--current-args 'OPTIONS'] [REV]",
            sections: &[Section {
                heading: "",
                options: CARGO_OPTIONS,
            }],
            ..CommandSpec::EMPTY
        };
        let mut words = Vec::new();
        for text in matches.texts(name) {
            let unclosed = || Error::Usage(format!("--{name} has a quote that is not closed"));
            words.extend(split_words(text).ok_or_else(unclosed)?);
        }
        let own = parse(&SIDE, &words)?;
        match NOT_PASSED.iter().find(|it| own.has(it)) {
            Some(option) => Err(Error::Usage(format!(
                "--{option} applies to both builds, so give it outside --{name}"
            ))),
            None => Ok(Self::of(&own)),
        }
    }

    pub(super) fn push(&mut self, scope: Scope, word: String) {
        let single = SINGLE.iter().find(|it| word.starts_with(**it));
        // A later setting in `--config` overrides an earlier one, so the new word must come last.
        self.0
            .retain(|(_, old)| *old != word && single.is_none_or(|it| !old.starts_with(it)));
        self.0.push((scope, word));
    }

    /// Adds the options of one side, which override these.
    pub(super) fn add(&mut self, own: &Self) {
        for (scope, word) in &own.0 {
            self.push(*scope, word.clone());
        }
    }

    pub(super) fn enable_feature(&mut self, feature: &str) {
        self.push(Scope::Selection, format!("--features={feature}"));
    }

    /// Removes `--locked`, and returns whether it was there.
    pub(super) fn take_locked(&mut self) -> bool {
        let count = self.0.len();
        self.retain(&|_, word| word != "--locked");
        self.0.len() < count
    }

    pub(super) fn retain(&mut self, is_kept: &dyn Fn(Scope, &str) -> bool) {
        self.0.retain(|(scope, word)| is_kept(*scope, word));
    }

    pub(super) fn words(&self, takes: fn(Scope) -> bool) -> impl Iterator<Item = &str> {
        let taken = self.0.iter().filter(move |(scope, _)| takes(*scope));
        taken.map(|(_, word)| word.as_str())
    }

    /// Returns the name of the profile that benches are built with.
    pub(super) fn profile(&self) -> &str {
        let mut words = self.words(|_| true);
        let given = words.find_map(|word| word.strip_prefix("--profile="));
        given.unwrap_or("bench")
    }
}

/// Splits `text` at spaces. A word that begins with a quote reaches to the next such quote. A quote
/// within a word keeps its spaces too, and stays, because a value of `--config` needs it.
fn split_words(text: &str) -> Option<Vec<OsString>> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for character in text.chars().chain([' ']) {
        match (quote, character) {
            (None, '"' | '\'') => {
                let is_after_name =
                    word.starts_with("--") && word.find('=') == Some(word.len() - 1);
                let is_kept = !(word.is_empty() || is_after_name);
                quote = Some((character, is_kept));
                word.extend(is_kept.then_some(character));
            }
            (Some((open, is_kept)), _) if character == open => {
                quote = None;
                word.extend(is_kept.then_some(character));
            }
            (None, _) if character.is_whitespace() => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word).into()));
            }
            _ => word.push(character),
        }
    }
    quote.is_none().then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_around_a_value_are_removed_and_those_within_it_stay() {
        let text = r#" -F 'a b' --features="c d"  --config p.lto="fat" --config 'x=["y z"]'"#;
        let expected = [
            "-F",
            "a b",
            "--features=c d",
            "--config",
            r#"p.lto="fat""#,
            "--config",
            r#"x=["y z"]"#,
        ];
        assert_eq!(split_words(text).unwrap(), expected);
        assert_eq!(split_words("-F 'a"), None);
    }
}
