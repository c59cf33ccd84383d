//! The `policies` folder: the latest policy of each tuned case.

use super::{OutputFolder, StoreError, files, write_atomically};
use crate::generator::stable_fingerprint;
use crate::model::Suite;
use crate::policy::Tuning;
use std::path::PathBuf;

const MAX_PLAIN_BYTES: usize = 80;
const HASH_DIGITS: usize = 16;

/// `text` itself where that is a safe file name on any system. Otherwise what is safe of it, a `+` and a hash.
fn file_name(text: &str) -> String {
    let is_safe = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-');
    let is_device = matches!(
        text.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    );
    let safe = text
        .chars()
        .map(|c| c.to_ascii_lowercase())
        .map(|c| if is_safe(c) { c } else { '_' });
    let (safe, hash): (String, _) = (
        safe.take(MAX_PLAIN_BYTES).collect(),
        stable_fingerprint(text),
    );
    if safe == text && !is_device && !text.is_empty() {
        safe
    } else {
        format!("{safe}+{}", &hash[hash.len() - HASH_DIGITS..])
    }
}

impl OutputFolder {
    /// Saves a policy and gives its path. One from only part of the space or the scales does not replace the whole's.
    pub(crate) fn save_policy(
        &self,
        suite: &Suite,
        tuning: &Tuning,
        is_whole: bool,
    ) -> Result<PathBuf, StoreError> {
        let folder = self
            .root()
            .join("policies")
            .join(file_name(&suite.package))
            .join(file_name(&suite.target));
        files::create_folder(&folder)?;
        let path = folder.join(format!(
            "{}{}.json",
            file_name(&tuning.case),
            if is_whole { "" } else { ".filtered" }
        ));
        let mut bytes = Vec::new();
        tuning
            .save(&mut bytes)
            .map_err(StoreError::io("write", &path))?;
        write_atomically(&path, &bytes).map(|()| path)
    }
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
