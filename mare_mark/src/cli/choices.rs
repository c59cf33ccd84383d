//! Options that take one of a few words.

use crate::report::Format;
use clap::builder::{PossibleValuesParser, TypedValueParser, ValueParser};

/// The values of `--output-format`.
pub const FORMATS: &[(&str, Format)] = &[
    ("pretty", Format::Pretty),
    ("json", Format::Json),
    ("markdown", Format::Markdown),
    ("bencher", Format::Bencher),
    ("bmf", Format::Bmf),
];

/// Returns a parser that accepts one of the words, and gives its value.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> ValueParser {
    let chosen = |name: String| {
        choices
            .iter()
            .find(|choice| choice.0 == name)
            .unwrap_or(&choices[0])
            .1
    };
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0))
        .map(chosen)
        .into()
}
