//! The argument of `--replay`, which says how to make a recorded failure happen again.

use crate::model::{Fingerprint, json};
use crate::runner::wire::Shrinking;
use serde::{Deserialize, Serialize};

/// Everything needed to repeat a failure. Records hold its JSON, so it is a stored format: it may
/// gain fields that have defaults, and must not change in any other way.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    /// The name of the benchmark.
    pub name: String,
    /// The seed of the run.
    pub seed: u64,
    /// The index of the dataset, or of the pool's first dataset.
    pub dataset: u64,
    /// The size of the pool, if the failure did not recur on one dataset alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datasets: Option<u32>,
    /// The path from the dataset to the shrunk input, as in a worker's job.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shrink: Option<(Shrinking, Vec<usize>)>,
    /// How many calls had been made, if the failure came during timing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// The implementations that must not run, because they had failures of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// In a tuned case, the only other candidates that run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    /// `true` if this is the oracle's failure, and `false` if the oracle must not run because it had
    /// another failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oracle: Option<bool>,
    /// The timeout in seconds.
    pub timeout: f64,
    /// The [`short_fingerprint`] of the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
}

impl Recipe {
    /// Returns the argument of `--replay`.
    pub fn to_argument(&self) -> String {
        let text = json::to_string(self);
        if cfg!(windows) {
            with_single_quotes(&text)
        } else {
            text
        }
    }

    /// Reads an argument of `--replay` that was written on any system.
    pub fn from_argument(argument: &str) -> Result<Self, String> {
        let quote = if argument.contains('"') { "'" } else { "\"" };
        json::from_str(&argument.replace('\'', quote)).map_err(|error| error.to_string())
    }
}

/// Rewrites JSON so that `cmd.exe` and PowerShell both pass it on unchanged when it stands in double
/// quotes. They share no way to escape a character, so its strings get single quotes, and whatever else
/// a shell or a code page could change becomes a JSON escape.
fn with_single_quotes(json: &str) -> String {
    let (mut rewritten, mut characters) = (String::new(), json.chars().peekable());
    while let Some(character) = characters.next() {
        let unsafe_character = match character {
            '\\' => characters.next_if(|&next| next == '"' || next == '\\'),
            '\'' | '%' | '!' | '$' | '`' | '\x7f'.. => Some(character),
            _ => None,
        };
        match unsafe_character {
            Some(character) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    rewritten += &format!("\\u{unit:04x}");
                }
            }
            None => rewritten.push(if character == '"' { '\'' } else { character }),
        }
    }
    rewritten
}

/// Returns the last eight characters of a fingerprint, which are enough to notice that it changed.
pub fn short_fingerprint(fingerprint: &Fingerprint) -> String {
    let start = fingerprint.char_indices().rev().nth(7);
    fingerprint[start.map_or(0, |(index, _)| index)..].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_the_argument_give_the_name_back() {
        let name = "it's \"5%\" of $a! `é😀`\n\\u0041 \\";
        let text = json::to_string(&Recipe {
            name: name.to_owned(),
            ..Recipe::default()
        });
        let rewritten = with_single_quotes(&text);
        assert!(rewritten.starts_with(r"{'name':'it\u0027s \u00225\u0025"));
        assert!(rewritten.is_ascii() && !rewritten.contains(['"', '%', '!', '$', '`']));
        for argument in [text, rewritten] {
            assert_eq!(Recipe::from_argument(&argument).unwrap().name, name);
        }
    }
}
