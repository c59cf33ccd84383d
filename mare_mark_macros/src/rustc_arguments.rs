//! Reads how the bench crate is being built from the command line of the compiler.
//!
//! A macro runs inside the compiler's process. That command line is the only place that states the
//! profile, the features and the linker of the very crate that is being compiled.

use std::path::Path;
use std::{env, fs};

/// A variable that the expansion of every `#[case]` reads, and that is never set. The compiler lists
/// what a crate has read in its `.d` file, so that file shows whether a library has benchmarks.
pub const CASE_MARKER: &str = "__MARE_MARK_HAS_CASES";

/// Returns the compiler's command line.
pub fn read() -> Vec<String> {
    let given = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    given.flat_map(expand_file).collect()
}

/// Replaces `@FILE` with the arguments in that file, which has one on each line. Cargo passes such a
/// file when the command would be too long, and other build systems always do.
fn expand_file(argument: String) -> Vec<String> {
    match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    }
}

/// Returns the file that is the root of the crate.
pub fn root_file(arguments: &[String]) -> Option<&Path> {
    let is_source = |word: &&String| word.ends_with(".rs") && !word.starts_with('-');
    arguments.iter().find(is_source).map(Path::new)
}

/// Returns the options that say how the crate is built, each joined with its value into one word.
/// Options that change from one build to the next, such as hashes, are left out.
pub fn build_settings(arguments: &[String]) -> Vec<String> {
    let mut words = arguments.iter();
    let mut settings = Vec::new();
    while let Some(word) = words.next() {
        let mut next = || words.next().map_or("", String::as_str);
        let setting = match word.as_str() {
            "-C" | "-Z" => format!("{word}{}", next()),
            "--codegen" => format!("-C{}", next()),
            "--cfg" | "--target" | "--out-dir" => format!("{word}={}", next()),
            "-O" => "-Copt-level=3".to_owned(),
            word => word.replacen("--codegen=", "-C", 1),
        };
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| setting.starts_with(prefix));
        if starts(&["-C", "-Z", "--cfg=", "--target=", "--out-dir="])
            && !starts(&["-Cmetadata=", "-Cextra-filename=", "-Cincremental="])
        {
            settings.push(setting);
        }
    }
    settings
}

/// Returns each library that has benchmarks, as the name that this crate has for it and its own name.
pub fn libraries_with_cases(arguments: &[String]) -> Vec<(String, String)> {
    let read = |value: &str| {
        let (name, path) = value.split_once('=')?;
        let path = Path::new(path);
        let stem = path.file_stem()?.to_str()?.strip_prefix("lib")?;
        let listing = fs::read_to_string(path.with_file_name(format!("{stem}.d"))).ok()?;
        let marker = format!("# env-dep:{CASE_MARKER}");
        listing.lines().find(|line| *line == marker)?;
        // Options such as `priv:` may come before the name, and a hash after the library's own.
        let (name, own_name) = (name.rsplit(':').next()?, stem.split('-').next()?);
        Some((name.to_owned(), own_name.to_owned()))
    };
    let values = arguments
        .windows(2)
        .filter_map(|pair| match pair[0].as_str() {
            "--extern" => Some(pair[1].as_str()),
            _ => pair[1].strip_prefix("--extern="),
        });
    let mut libraries: Vec<_> = values.filter_map(read).collect();
    libraries.dedup();
    libraries
}

/// Returns the arguments that choose the linker or the layout of the executable. Aligning functions
/// is safe only if the library's build script tried it with the same arguments.
pub fn link_arguments(arguments: &[String]) -> Vec<&String> {
    arguments
        .iter()
        .filter(|argument| affects_linking(argument))
        .collect()
}

fn affects_linking(argument: &str) -> bool {
    /// The prefixes of the linker's own arguments that do so.
    const LINKER_PREFIXES: [&str; 8] = [
        "@",
        "-fuse-ld",
        "--ld-path",
        "-B",
        "-T",
        "--script",
        "-nostartfiles",
        "-nostdlib",
    ];
    let option = ["-C", "-Z", "--codegen="]
        .iter()
        .find_map(|prefix| argument.strip_prefix(prefix));
    let option = option.unwrap_or(argument).replace('_', "-");
    let (name, value) = option.split_once('=').unwrap_or((&option, ""));
    match name {
        "linker" | "linker-flavor" | "linker-features" | "link-self-contained" => true,
        "link-arg" | "link-args" | "pre-link-arg" | "pre-link-args" => {
            value.split([' ', ',']).any(|word| {
                LINKER_PREFIXES
                    .iter()
                    .any(|prefix| word.starts_with(prefix))
            })
        }
        // A file of arguments that could not be read may hold anything.
        _ => argument.starts_with('@'),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_of_arguments_has_one_on_each_line() {
        let path = std::env::temp_dir().join(format!("mare-mark-{}.args", std::process::id()));
        std::fs::write(&path, "--cfg\r\nfeature=\"a b\"\n-O\n").unwrap();
        let argument = format!("@{}", path.display());
        let expanded = super::expand_file(argument.clone());
        std::fs::remove_file(&path).unwrap();
        assert_eq!(expanded, ["--cfg", "feature=\"a b\"", "-O"]);
        assert_eq!(super::expand_file(argument.clone()), [argument]);
    }

    #[test]
    fn settings_are_single_words_that_are_the_same_in_every_build() {
        let line = "rustc --crate-name b -C opt-level=3 -Clto=fat -C metadata=1f --cfg test \
                    --target=x --out-dir /t -L d";
        let arguments: Vec<String> = line.split(' ').map(str::to_owned).collect();
        assert_eq!(
            super::build_settings(&arguments),
            [
                "-Copt-level=3",
                "-Clto=fat",
                "--cfg=test",
                "--target=x",
                "--out-dir=/t"
            ]
        );
    }
}
