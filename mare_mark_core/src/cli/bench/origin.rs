//! Describes how a bench executable was compiled, from what `main!` saw of the compiler.

use crate::alignment;
use crate::model::{Build, Suite};
use crate::store::profile_folder_around;
use std::path::Path;

/// Compiler options that do not affect the speed of the code, and so are left out of a build's
/// flags. Most of them choose what is written besides the code.
const IRRELEVANT_FLAGS: [&str; 4] = [
    "-Cembed-bitcode",
    "-Csplit-debuginfo",
    "-Csave-temps",
    "--cfg=test",
];

/// The Cargo variables and compiler arguments that `main!` saw when its crate was compiled.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    pub package: &'static str,
    pub crate_name: &'static str,
    pub manifest_dir: &'static str,
    /// `CARGO_TARGET_TMPDIR`, which Cargo sets for benches and integration tests only.
    pub target_tmpdir: Option<&'static str>,
    /// The compiler's options, each in one string with its value, such as `-Copt-level=3`,
    /// `--cfg=feature="x"`, `--target=T` and `--out-dir=DIR`.
    pub rustc_arguments: &'static [&'static str],
}

impl Origin {
    /// Returns the rest of the last compiler argument that starts with `prefix`.
    #[inline(never)]
    fn last_value(&self, prefix: &str) -> Option<&'static str> {
        let mut arguments = self.rustc_arguments.iter().rev();
        arguments.find_map(|argument| argument.strip_prefix(prefix))
    }

    /// Returns the Cargo features that were enabled.
    pub(super) fn features(&self) -> Vec<String> {
        let mut features = Vec::new();
        for argument in self.rustc_arguments {
            if let Some(quoted) = argument.strip_prefix("--cfg=feature=") {
                features.push(quoted.trim_matches('"').to_owned());
            }
        }
        features
    }

    /// Returns the target triple, if the build named one.
    pub(super) fn target(&self) -> Option<&'static str> {
        self.last_value("--target=")
    }

    /// Returns whether the crate was optimised as a whole. With several codegen units, any edit can
    /// move code from one unit to another, and so change what is inlined.
    pub(super) fn has_one_codegen_unit(&self) -> bool {
        self.last_value("-Ccodegen-units=") == Some("1")
    }

    pub(super) fn out_dir(&self) -> Option<&'static Path> {
        self.last_value("--out-dir=").map(Path::new)
    }

    /// Returns the folder of Cargo's profile, such as `target/release`.
    pub(super) fn profile_folder(&self) -> Option<&'static Path> {
        profile_folder_around(self.out_dir()?)
    }

    /// Returns the suite under rustc's name for the crate, which has underscores for dashes.
    pub(super) fn suite(&self) -> Suite {
        Suite {
            package: self.package.to_owned(),
            target: self.crate_name.to_owned(),
        }
    }

    /// Describes the build, except for its hash, label and provenance, which the supervisor adds.
    pub(super) fn build(&self) -> Build {
        let mut flags = Vec::new();
        for &argument in self.rustc_arguments {
            if affects_speed(argument) {
                flags.push(argument);
            }
        }
        // Cargo always names an output folder, so without one the compiler's arguments were not
        // seen. The best guess is then that a build without debug assertions is optimised.
        let is_optimized_by_default = self.out_dir().is_none() && !cfg!(debug_assertions);
        Build {
            toolchain: Some(env!("MARE_MARK_BUILD_RUSTC").to_owned()),
            flags: (!self.rustc_arguments.is_empty()).then(|| flags.join(" ")),
            features: self.features(),
            optimized: self
                .last_value("-Copt-level=")
                .map_or(is_optimized_by_default, |level| level != "0"),
            aligned: alignment::is_aligned(),
            ..Build::default()
        }
    }
}

/// Returns whether a compiler argument belongs among a build's flags. Features are listed apart.
fn affects_speed(argument: &str) -> bool {
    let is_named = |name: &&str| {
        let rest = argument.strip_prefix(name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
    };
    (argument.starts_with("-C") || argument.starts_with("-Z") || argument.starts_with("--cfg="))
        && !argument.starts_with("--cfg=feature=")
        && !IRRELEVANT_FLAGS.iter().any(is_named)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin(rustc_arguments: &'static [&'static str]) -> Origin {
        Origin {
            package: "p",
            crate_name: "c",
            manifest_dir: "/p",
            target_tmpdir: None,
            rustc_arguments,
        }
    }

    #[test]
    fn the_flags_leave_out_features_and_irrelevant_options() {
        let origin = origin(&[
            "-Copt-level=3",
            "-Cembed-bitcode=no",
            "--cfg=test",
            "--cfg=tested",
            "--cfg=feature=\"simd\"",
            "--out-dir=/build/t/fast/deps",
        ]);
        let build = origin.build();
        assert_eq!(build.flags.unwrap(), "-Copt-level=3 --cfg=tested");
        assert_eq!(
            (build.features, build.optimized),
            (vec!["simd".to_owned()], true)
        );
        assert_eq!(origin.profile_folder(), Some(Path::new("/build/t/fast")));
    }

    #[test]
    fn only_a_crate_that_asked_for_one_codegen_unit_has_one() {
        assert!(origin(&["-Ccodegen-units=16", "-Ccodegen-units=1"]).has_one_codegen_unit());
        assert!(
            !origin(&["-Ccodegen-units=16"]).has_one_codegen_unit()
                && !origin(&[]).has_one_codegen_unit()
        );
    }

    #[test]
    fn the_last_optimisation_level_counts_and_the_default_is_none() {
        assert!(
            !origin(&["-Copt-level=3", "-Copt-level=0", "--out-dir=d"])
                .build()
                .optimized
        );
        assert!(!origin(&["--out-dir=d"]).build().optimized);
    }
}
