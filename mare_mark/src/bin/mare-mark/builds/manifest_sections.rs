//! Picks whole sections out of a `Cargo.toml`, and quotes text for one.
//!
//! This needs no parser for TOML, which every bench would have to compile.

use regex_lite::Regex;
use serde_json::Value;

/// Returns `manifest` with only the sections whose header `is_kept`. A header is given without its
/// brackets, spaces and quotes, and the lines before the first have an empty one.
pub(super) fn filter_sections(manifest: &str, is_kept: &dyn Fn(&str) -> bool) -> String {
    let key = r#"(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')"#;
    let pattern = format!(r"^\s*\[\[?\s*([\w-]+(?:\s*\.\s*{key})*)\s*\]\]?\s*(?:#.*)?$");
    let header = Regex::new(&pattern).expect("the pattern is valid");
    let (mut kept, mut keeps, mut is_in_string) = (String::new(), is_kept(""), false);
    for line in manifest.trim_start_matches('\u{feff}').lines() {
        if let Some(found) = header.captures(line).filter(|_| !is_in_string) {
            keeps = is_kept(&found[1].replace([' ', '\t', '"', '\''], ""));
        }
        is_in_string ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        if keeps {
            kept += line;
            kept.push('\n');
        }
    }
    kept
}

/// Returns `text` as a TOML string. A JSON string is one.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_ends_at_the_next_header_and_not_at_an_array_or_in_a_string() {
        let manifest = "\u{feff}top = 1\r\n[[ bench ]] # one\r\nlist = [\n[\"a\"]\n]\n\
            [package]\ntext = '''\n[bench]\n'''\n[target.'cfg(a = \"b\")'.bench]\nx = 1\n";
        assert_eq!(
            filter_sections(manifest, &|header| !header.ends_with("bench")),
            "top = 1\n[package]\ntext = '''\n[bench]\n'''\n"
        );
    }
}
