//! Finding out from Cargo where the target directory is, and which command runs this executable again.

use super::Origin;
use super::options::variable;
use crate::process::platform;
use serde_json::Value;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// This executable's place in its workspace. Cargo may be out of reach, so every answer has a fallback.
pub(super) struct Workspace {
    origin: Origin,
    /// The output of `cargo metadata`, or null.
    metadata: Value,
}

impl Workspace {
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
        // Cargo moves to the package's root, but its configuration and relative paths start from where the user was.
        if let Some(folder) = env::var_os("PWD").filter(|folder| Path::new(folder).is_dir()) {
            command.current_dir(folder);
        }
        let metadata = command.output().ok().and_then(|output| {
            crate::model::json::from_str(str::from_utf8(&output.stdout).ok()?).ok()
        });
        Self {
            origin: *origin,
            metadata: metadata.unwrap_or_default(),
        }
    }

    fn package(&self) -> &Value {
        let mut packages = self.metadata["packages"].as_array().into_iter().flatten();
        packages
            .find(|package| package["name"] == self.origin.package)
            .unwrap_or(&Value::Null)
    }

    /// The kind of Cargo target that this executable is, and its name with any dashes.
    pub fn target(&self) -> (&str, &str) {
        let kinds: &[&str] = match (self.origin.target_tmpdir, self.origin.out_dir()) {
            (Some(_), _) => &["bench", "test"],
            (None, Some(folder)) if folder.ends_with("examples") => &["example"],
            (None, _) => &["bin", "example"],
        };
        let named = |kind: &&'static str| {
            let targets = self.package()["targets"]
                .as_array()?
                .iter()
                .filter(|target| target["kind"][0] == *kind);
            let mut names = targets.filter_map(|target| target["name"].as_str());
            Some((
                *kind,
                names.find(|name| name.replace('-', "_") == self.origin.crate_name)?,
            ))
        };
        kinds
            .iter()
            .find_map(named)
            .unwrap_or((kinds[0], self.origin.crate_name))
    }

    /// The command that rebuilds this executable and runs it, up to and including `--`.
    pub fn command(&self) -> Vec<String> {
        let (kind, name) = self.target();
        let (verb, usual_profile) = if matches!(kind, "bench" | "test") {
            ("bench", "release")
        } else {
            ("run", "debug")
        };
        let (manifest, selector) = (
            manifest_path(&self.origin).display().to_string(),
            format!("--{kind}"),
        );
        let mut words = vec!["cargo", verb, "--manifest-path", &manifest, &selector, name];

        let (default, others): (Vec<&str>, Vec<&str>) =
            self.origin.features().partition(|name| *name == "default");
        if default.is_empty()
            && (self.package().is_null() || self.package()["features"]["default"].is_array())
        {
            words.push("--no-default-features");
        }
        let features = others.join(",");
        if !features.is_empty() {
            words.extend(["--features", &features]);
        }
        let folder = self
            .origin
            .profile_folder()
            .and_then(|folder| folder.file_name()?.to_str());
        if let Some(folder) = folder.filter(|folder| *folder != usual_profile) {
            words.extend(["--profile", if folder == "debug" { "dev" } else { folder }]);
        }
        words.extend(
            self.origin
                .target()
                .into_iter()
                .flat_map(|target| ["--target", target]),
        );
        words.into_iter().chain(["--"]).map(str::to_owned).collect()
    }

    /// The folder that runs of `executable` write to.
    pub fn home(&self, executable: &Path) -> PathBuf {
        let root = variable("MARE_MARK_HOME").map(PathBuf::from);
        let root = root.unwrap_or_else(|| self.target_directory(executable).join("mare_mark"));
        std::path::absolute(&root).unwrap_or(root)
    }

    /// The directory that Cargo put this build's results in, whichever way it was told to.
    fn target_directory(&self, executable: &Path) -> PathBuf {
        let [target, build] = ["target_directory", "build_directory"]
            .map(|key| self.metadata[key].as_str().map(Path::new));
        let is_same = |a: &Path, b: &Path| {
            a.canonicalize()
                .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
        };
        let Some(built_in) = root_of(executable) else {
            return target.unwrap_or(Path::new("target")).to_owned();
        };
        // With `build.build-dir`, the executable is in another tree than the results are.
        let configured = target.filter(|_| build.is_some_and(|build| is_same(build, built_in)));
        self.announced_directory(executable)
            .unwrap_or_else(|| configured.unwrap_or(built_in).to_owned())
    }

    /// The target directory in the library path, which alone tells of a `--target-dir` beside `build.build-dir`.
    fn announced_directory(&self, executable: &Path) -> Option<PathBuf> {
        let profile = self.origin.profile_folder()?.file_name()?;
        let folders: Vec<PathBuf> =
            env::split_paths(&env::var_os(platform::LIBRARY_PATH)?).collect();
        // Cargo lists the profile's folder just before the executable's own. Anything later is inherited.
        let own = folders
            .iter()
            .position(|folder| Some(&**folder) == executable.parent())?;
        let artifacts = folders[..own]
            .last()
            .filter(|folder| folder.ends_with(profile))?;
        root_of(artifacts).map(Path::to_owned)
    }
}

fn manifest_path(origin: &Origin) -> PathBuf {
    Path::new(origin.manifest_dir).join("Cargo.toml")
}

/// The target or build directory that holds `path`, which is under `[TRIPLE/]PROFILE` in it.
///
/// Cargo locks each profile's folder, and builds for the host's profile of that name even when cross-compiling.
fn root_of(path: &Path) -> Option<&Path> {
    let is_profile = |folder: &Path| {
        [".cargo-lock", ".cargo-build-lock"]
            .iter()
            .any(|lock| folder.join(lock).exists())
    };
    let profile = path.ancestors().find(|folder| is_profile(folder))?;
    let root = profile.parent()?;
    let outer = root
        .parent()
        .filter(|_| root.ends_with(env!("MARE_MARK_BUILD_TARGET")));
    Some(
        outer
            .filter(|outer| {
                profile
                    .file_name()
                    .is_some_and(|name| outer.join(name).is_dir())
            })
            .unwrap_or(root),
    )
}
