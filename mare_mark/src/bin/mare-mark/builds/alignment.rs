//! Has the compiler align functions where the linker cannot, as on macOS and Windows.
//!
//! The flag for that must be added to the user's own flags, which only Cargo can work out from its
//! variables and configuration files. It tells them to a build script. So Cargo checks an empty
//! package, whose build script tries the linker as mare_mark's does and reports the flags.

use super::cargo::{Cargo, items, text};
use super::file_tree::update_text;
use crate::error::Error;
use mare_mark::__command::LINKER_TRIAL_SOURCE;
use serde_json::Value;
use std::path::Path;

const ALIGNING_FLAG: &str = "-Cllvm-args=-align-all-functions=6";

/// What stands between two flags in `CARGO_ENCODED_RUSTFLAGS`.
const SEPARATOR: char = '\x1f';

const MANIFEST: &str = "[workspace]\n[package]\nname = \"alignment\"\nedition = \"2024\"\n\
    [lib]\npath = \"lib.rs\"\n";

const BUILD_SCRIPT: &str = r#"mod linker;

fn main() {
    let out = linker::variable("OUT_DIR");
    if linker::is_alignment_wanted() && linker::find_method(out.as_ref()).is_none() {
        let flags = linker::variable("CARGO_ENCODED_RUSTFLAGS");
        println!("cargo::rustc-env=UNALIGNED_FLAGS={flags}");
    }
}
"#;

const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", MANIFEST),
    ("lib.rs", "#![no_std]\n"),
    ("build.rs", BUILD_SCRIPT),
    ("linker.rs", LINKER_TRIAL_SOURCE),
];

/// Returns the flags with which `cargo` builds aligned functions, or `None` if its own flags serve.
/// The empty package is kept in `folder`.
///
/// If Cargo cannot check that package, it cannot build the user's either, and will then say why.
pub(super) fn aligning_flags(cargo: &Cargo, folder: &Path) -> Result<Option<String>, Error> {
    for (name, content) in FILES {
        update_text(&folder.join(name), content.to_owned())?;
    }
    let mut command = cargo.check_command_for(folder);
    let output = command
        .output()
        .map_err(|error| Error::launch(&command, error))?;
    let messages = String::from_utf8_lossy(&output.stdout);
    let flags = messages.lines().find_map(|line| {
        let message: Value = line.parse().ok()?;
        let variable = items(&message["env"]).find(|it| it[0] == "UNALIGNED_FLAGS")?;
        Some(text(&variable[1]))
    });
    Ok(flags.and_then(|flags| with_aligning_flag(&flags)))
}

/// Adds the flag to `flags`, unless they already choose an alignment. LLVM refuses a second choice.
fn with_aligning_flag(flags: &str) -> Option<String> {
    match flags {
        "" => Some(ALIGNING_FLAG.to_owned()),
        _ if flags.contains("align-all-functions") => None,
        _ => Some(format!("{flags}{SEPARATOR}{ALIGNING_FLAG}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flag_follows_the_users_own_and_is_never_given_twice() {
        assert_eq!(with_aligning_flag("").unwrap(), ALIGNING_FLAG);
        let flags = with_aligning_flag("--cfg\x1fa b").unwrap();
        let words: Vec<&str> = flags.split(SEPARATOR).collect();
        assert_eq!(words, ["--cfg", "a b", ALIGNING_FLAG]);
        assert_eq!(with_aligning_flag(&flags), None);
    }
}
