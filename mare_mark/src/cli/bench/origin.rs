//! What a bench executable knows of how it was compiled.

use crate::alignment;
use crate::model::{Build, Suite};
use std::path::Path;

/// Options that name folders or choose what is written besides the code, and so say nothing of its speed.
const INCIDENTAL: [&str; 4] = [
    "-Cembed-bitcode",
    "-Csplit-debuginfo",
    "-Csave-temps",
    "--cfg=test",
];

/// What `main!` saw when its crate was compiled.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    pub package: &'static str,
    pub crate_name: &'static str,
    pub manifest_dir: &'static str,
    /// Cargo sets it for benches and integration tests only.
    pub target_tmpdir: Option<&'static str>,
    /// One string each, such as `-Copt-level=3`, `--cfg=feature="x"`, `--target=T` and `--out-dir=DIR`.
    pub rustc_arguments: &'static [&'static str],
}

impl Origin {
    fn values(&self, prefix: &'static str) -> impl Iterator<Item = &'static str> {
        self.rustc_arguments
            .iter()
            .filter_map(move |argument| argument.strip_prefix(prefix))
    }

    pub(super) fn features(&self) -> impl Iterator<Item = &'static str> {
        self.values("--cfg=feature=")
            .map(|quoted| quoted.trim_matches('"'))
    }

    /// The target, if one was asked for.
    pub(super) fn target(&self) -> Option<&'static str> {
        self.values("--target=").last()
    }

    /// Whether the crate was optimised as a whole, and not in parts whose borders any edit can move.
    pub(super) fn is_one_unit(&self) -> bool {
        self.values("-Ccodegen-units=").last() == Some("1")
    }

    pub(super) fn out_dir(&self) -> Option<&'static Path> {
        self.values("--out-dir=").last().map(Path::new)
    }

    /// The folder of Cargo's profile, such as `release`.
    pub(super) fn profile_folder(&self) -> Option<&'static Path> {
        let is_within = |folder: &&Path| {
            ["deps", "examples", "build"]
                .iter()
                .any(|name| folder.ends_with(name))
        };
        self.out_dir()?.ancestors().find(is_within)?.parent()
    }

    /// The suite, under the name that rustc has for it, which has no dashes.
    pub(super) fn suite(&self) -> Suite {
        Suite {
            package: self.package.to_owned(),
            target: self.crate_name.to_owned(),
        }
    }

    /// The build, less what only a supervisor knows: its hash, label and provenance.
    pub(super) fn build(&self) -> Build {
        let is_flag = |argument: &&str| {
            ["-C", "-Z", "--cfg="]
                .iter()
                .any(|prefix| argument.starts_with(prefix))
                && !argument.starts_with("--cfg=feature=")
                && !INCIDENTAL
                    .iter()
                    .any(|name| argument.strip_prefix(name).is_some_and(is_end_of_name))
        };
        let flags: Vec<&str> = self
            .rustc_arguments
            .iter()
            .copied()
            .filter(is_flag)
            .collect();
        // Cargo always names an output folder, so without one the command line was not seen.
        let unstated = self.out_dir().is_none() && !cfg!(debug_assertions);
        Build {
            toolchain: Some(env!("MARE_MARK_BUILD_RUSTC").to_owned()),
            flags: (!self.rustc_arguments.is_empty()).then(|| flags.join(" ")),
            features: self.features().map(str::to_owned).collect(),
            optimized: self
                .values("-Copt-level=")
                .last()
                .map_or(unstated, |level| level != "0"),
            aligned: alignment::is_aligned(),
            ..Build::default()
        }
    }
}

fn is_end_of_name(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with('=')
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
    fn flags_are_told_from_features_and_from_what_is_incidental() {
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
        assert!(origin(&["-Ccodegen-units=16", "-Ccodegen-units=1"]).is_one_unit());
        assert!(!origin(&["-Ccodegen-units=16"]).is_one_unit() && !origin(&[]).is_one_unit());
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
