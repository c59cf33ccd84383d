//! Asks Cargo where the target directory is, and works out the command that reruns this executable.

use super::origin::Origin;
use crate::cli::variables::variable;
use crate::model::json;
use crate::process::{HAS_PROCESSES, platform};
use crate::store::{folder_of_used_files, profile_folder_around};
use serde_json::Value;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// This executable's place in its Cargo workspace.
///
/// Cargo may not be available when the executable runs, so every answer has a fallback.
pub(super) struct Workspace {
    origin: Origin,
    /// The output of `cargo metadata`, or null if that failed.
    metadata: Value,
}

impl Workspace {
    /// Runs `cargo metadata`.
    pub fn ask_cargo(origin: &Origin) -> Self {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        command.args([
            "metadata",
            "--format-version=1",
            "--no-deps",
            "--offline",
            "--manifest-path",
        ]);
        command.arg(manifest_path(origin));
        // Cargo starts a bench in the package's root. But Cargo's configuration and relative paths
        // depend on the folder that the user was in, and `PWD` still names that one.
        if let Some(folder) = env::var_os("PWD").filter(|folder| Path::new(folder).is_dir()) {
            command.current_dir(folder);
        }
        let output = command.output().ok();
        let metadata =
            output.and_then(|output| json::from_str(str::from_utf8(&output.stdout).ok()?).ok());
        Self {
            origin: *origin,
            metadata: metadata.unwrap_or_default(),
        }
    }

    /// Returns the metadata of this executable's package, or null.
    fn package(&self) -> &Value {
        let mut packages = items(&self.metadata["packages"]).iter();
        packages
            .find(|package| package["name"] == self.origin.package)
            .unwrap_or(&Value::Null)
    }

    /// Returns the kind of Cargo target that this executable is, and its name with any dashes.
    pub fn target(&self) -> (&str, &str) {
        // In Cargo's newer layout, only the path that an example is run from shows what it is.
        let own_path = env::current_exe().unwrap_or_default();
        let mut folders = [self.origin.out_dir(), own_path.parent()]
            .into_iter()
            .flatten();
        let kinds: &[&str] = match self.origin.target_tmpdir {
            Some(_) => &["bench", "test"],
            None if folders.any(|folder| folder.ends_with("examples")) => &["example"],
            None => &["bin", "example"],
        };
        for &kind in kinds {
            for target in items(&self.package()["targets"]) {
                if target["kind"][0] == kind
                    && let Some(name) = target["name"].as_str()
                    && name.replace('-', "_") == self.origin.crate_name
                {
                    return (kind, name);
                }
            }
        }
        (kinds[0], self.origin.crate_name)
    }

    /// Returns the command that rebuilds this executable and runs it, up to and including `--`.
    /// If Cargo did not build it, the command is the executable itself.
    ///
    /// If `mare-mark` built it in a copy of the user's files, the command is one that builds it from
    /// those files as they are then. That command serves only for `--replay`.
    pub fn rerun_command(&self) -> Vec<String> {
        if self.origin.package.is_empty() {
            let path = env::current_exe().unwrap_or_default();
            return vec![path.to_string_lossy().into_owned()];
        }
        let (kind, name) = self.target();
        let (subcommand, default_profile) = match kind {
            "bench" | "test" => ("bench", "release"),
            _ => ("run", "debug"),
        };
        let mut command = Vec::new();
        let mut push = |words: &[&str]| push_words(&mut command, words);
        let original = variable("MARE_MARK_ORIGINAL_MANIFEST").map(PathBuf::from);
        match original {
            Some(_) => push(&["mare-mark", "compare"]),
            None => push(&["cargo", subcommand]),
        }
        let manifest = original.unwrap_or_else(|| manifest_path(&self.origin));
        push(&["--manifest-path", &manifest.to_string_lossy()]);
        // Only Cargo knows whether an underscore stands for a dash. It takes a pattern for either.
        let underscore = if HAS_PROCESSES { "_" } else { "?" };
        push(&[&format!("--{kind}"), &name.replace('_', underscore)]);

        let mut features = self.origin.features();
        let package = self.package();
        let may_have_default = package.is_null() || package["features"]["default"].is_array();
        if may_have_default && !features.iter().any(|feature| feature == "default") {
            push(&["--no-default-features"]);
        }
        features.retain(|feature| feature != "default");
        if !features.is_empty() {
            push(&["--features", &features.join(",")]);
        }
        let folder = self.origin.profile_folder();
        if let Some(folder) = folder.and_then(|folder| folder.file_name()?.to_str())
            && folder != default_profile
        {
            push(&["--profile", if folder == "debug" { "dev" } else { folder }]);
        }
        // WebAssembly is never the host, even where the compiler's arguments were not seen.
        let cross_target = (!HAS_PROCESSES).then_some(env!("MARE_MARK_BUILD_TARGET"));
        if let Some(target) = self.origin.target().or(cross_target) {
            push(&["--target", target]);
        }
        push(&["--"]);
        command
    }

    /// Returns the folder to which runs of `executable` write their records, builds and report.
    pub fn output_folder(&self, executable: &Path) -> PathBuf {
        let root = variable("MARE_MARK_HOME").map(PathBuf::from);
        let root = root.unwrap_or_else(|| self.target_directory(executable).join("mare_mark"));
        std::path::absolute(&root).unwrap_or(root)
    }

    /// Returns the folder in which Cargo puts the programs that it builds with `executable`, such as
    /// `target/release`.
    pub fn profile_folder(&self, executable: &Path) -> PathBuf {
        let folder = folder_of_used_files(executable);
        match directory_around(executable).and_then(|it| folder.strip_prefix(it).ok()) {
            Some(relative) => self.target_directory(executable).join(relative),
            None => folder,
        }
    }

    /// Returns the target directory of this build, however it was configured.
    pub fn target_directory(&self, executable: &Path) -> PathBuf {
        let configured = |key: &str| self.metadata[key].as_str().map(Path::new);
        let (target, build) = (
            configured("target_directory"),
            configured("build_directory"),
        );
        let Some(built_in) = directory_around(executable) else {
            return target.unwrap_or(Path::new("target")).to_owned();
        };
        if let Some(directory) = Self::target_directory_from_library_path(executable) {
            return directory;
        }
        // With `build.build-dir`, the executable is in the build directory, which is a different
        // tree from the target directory.
        match (target, build) {
            (Some(target), Some(build)) if is_same_folder(build, built_in) => target.to_owned(),
            _ => built_in.to_owned(),
        }
    }

    /// Finds the target directory in the search path for libraries that Cargo sets for a bench.
    ///
    /// Nothing else reveals a `--target-dir` that is used together with `build.build-dir`.
    fn target_directory_from_library_path(executable: &Path) -> Option<PathBuf> {
        let built_in = profile_folder_around(executable.parent()?)?;
        // Cargo lists the target directory's folder of the profile, and then the folders of the
        // dependencies. Any later entries are inherited from the environment.
        let mut profile_folder: Option<PathBuf> = None;
        for folder in env::split_paths(&env::var_os(platform::LIBRARY_PATH)?) {
            if folder.file_name() == built_in.file_name() {
                profile_folder = Some(folder);
            } else if folder.starts_with(built_in)
                && let Some(profile_folder) = &profile_folder
            {
                return directory_around(profile_folder).map(Path::to_owned);
            }
        }
        None
    }
}

/// Returns the items of a JSON array, or nothing if the value is not an array.
fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

#[inline(never)]
fn push_words(command: &mut Vec<String>, words: &[&str]) {
    for &word in words {
        command.push(word.to_owned());
    }
}

fn manifest_path(origin: &Origin) -> PathBuf {
    // In a cross build for Windows the folder is the host's, where `join`'s backslash means nothing.
    if cfg!(windows) && origin.manifest_dir.starts_with('/') {
        return format!("{}/Cargo.toml", origin.manifest_dir).into();
    }
    Path::new(origin.manifest_dir).join("Cargo.toml")
}

fn is_same_folder(a: &Path, b: &Path) -> bool {
    a.canonicalize()
        .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Returns the target or build directory that has `path` under its `[TRIPLE/]PROFILE` folder.
fn directory_around(path: &Path) -> Option<&Path> {
    // Cargo keeps a lock file in each profile's folder.
    let is_profile = |folder: &&Path| {
        folder.join(".cargo-lock").exists() || folder.join(".cargo-build-lock").exists()
    };
    let profile = path.ancestors().find(is_profile)?;
    let parent = profile.parent()?;
    // Even when it cross-compiles, Cargo makes a folder of the same profile for the host. That
    // tells a `TRIPLE` folder from a target directory that merely has a triple as its name.
    if parent.ends_with(env!("MARE_MARK_BUILD_TARGET"))
        && let Some((outer, name)) = parent.parent().zip(profile.file_name())
        && outer.join(name).is_dir()
    {
        return Some(outer);
    }
    Some(parent)
}
