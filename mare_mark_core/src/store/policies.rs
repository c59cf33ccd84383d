//! Writes the `policies` folder, which holds the latest policy of each tuned case.

use super::error::StoreError;
use super::files;
use crate::generator::stable_fingerprint;
use crate::model::Suite;
use crate::policy::Tuning;
use std::path::{Path, PathBuf};

/// The most characters of a text that its file name keeps.
const MAX_READABLE_CHARS: usize = 80;
/// How many digits of a hash are added to a file name that differs from its text.
const HASH_DIGITS: usize = 16;

/// Saves a policy under the folder `policies`, and returns its path.
///
/// `is_whole` says whether the search covered every candidate and scale. If it did not, the policy
/// gets a file of its own, so that it does not replace the policy from a whole search.
pub(super) fn save(
    policies: &Path,
    suite: &Suite,
    tuning: &Tuning,
    is_whole: bool,
) -> Result<PathBuf, StoreError> {
    let folder = policies
        .join(file_name(&suite.package))
        .join(file_name(&suite.target));
    files::create_folder(&folder)?;
    let ending = if is_whole { ".json" } else { ".filtered.json" };
    let path = folder.join(file_name(&tuning.case) + ending);
    files::write_atomically(&path, tuning.to_file_text().as_bytes())?;
    Ok(path)
}

/// Returns `text` itself if that is a safe file name on every system. Otherwise returns a safe form
/// of it, followed by `+` and a hash.
#[inline(never)]
fn file_name(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars().take(MAX_READABLE_CHARS) {
        safe.push(match character.to_ascii_lowercase() {
            lower @ ('a'..='z' | '0'..='9' | '-') => lower,
            _ => '_',
        });
    }
    let is_windows_device = matches!(
        text.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    );
    if safe == text && !is_windows_device && !text.is_empty() {
        return safe;
    }
    let hash = stable_fingerprint(text);
    format!("{safe}+{}", &hash[hash.len() - HASH_DIGITS..])
}

#[cfg(test)]
mod tests {
    use super::file_name;
    use std::collections::HashSet;

    #[test]
    fn names_are_safe_and_distinct_even_where_case_is_ignored() {
        let long = "x".repeat(300);
        let texts = [
            "a_b",
            "a/b",
            "A_b",
            "a::b",
            "..",
            "",
            "nul",
            "com1",
            "é",
            &long,
            &long[1..],
        ];
        let names: HashSet<String> = texts
            .iter()
            .map(|text| file_name(text).to_lowercase())
            .collect();
        assert!(names.len() == texts.len() && names.contains("a_b") && !names.contains("nul"));
        let is_safe = |name: &String| {
            name.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_+".contains(&byte))
        };
        assert!(
            names
                .iter()
                .all(|name| is_safe(name) && (1..100).contains(&name.len()))
        );
    }
}
