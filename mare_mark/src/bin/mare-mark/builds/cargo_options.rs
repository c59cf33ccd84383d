//! The options that are meant for Cargo, and which of its commands take each.

use mare_mark::__command::{Allowed, Form, Matches, OptionSpec};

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

/// Returns the options to pass on to Cargo unchanged, each as one word with its scope.
pub(super) fn passed_options(matches: &Matches) -> Vec<(Scope, String)> {
    let mut passed = Vec::new();
    for &OptionSpec { name, form, .. } in CARGO_OPTIONS {
        let scope = match name {
            // These differ between the two builds, so they are not passed on as they are.
            "bench" | "manifest-path" | "target-dir" => continue,
            "profile" | "target" | "jobs" => Scope::Build,
            "config" | "locked" | "offline" => Scope::Global,
            _ => Scope::Selection,
        };
        if form == Form::Flag && matches.has(name) {
            passed.push((scope, format!("--{name}")));
        }
        for value in matches.texts(name) {
            passed.push((scope, format!("--{name}={value}")));
        }
    }
    passed
}
