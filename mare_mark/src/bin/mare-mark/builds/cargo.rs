//! Asks Cargo about a workspace, and has it build and run bench targets.
//!
//! Cargo always starts in the user's folder, so that both builds of a comparison get the same
//! toolchain and configuration.

use super::cargo_options::{Scope, passed_options};
use crate::error::Error;
use mare_mark::__command::{CompactSort, Matches, StoreError};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// Every bench executable that uses mare_mark contains these bytes.
const MARKER: &[u8] = b"mare-mark-worker-protocol";

/// A bench target that has been built.
pub(crate) struct BenchTarget {
    pub package: String,
    pub name: String,
    pub executable: PathBuf,
    /// The root of its package, which is where Cargo runs it.
    pub folder: PathBuf,
    package_id: String,
    /// The features of its package that were enabled.
    features: Vec<String>,
}

/// A workspace, and the options to build it with.
#[derive(Clone)]
pub(crate) struct Cargo {
    /// The manifest that commands start from, which may be that of a workspace member.
    pub manifest: PathBuf,
    options: Vec<(Scope, String)>,
    /// The folder to build in, if it is not the configured one.
    target_dir: Option<PathBuf>,
    /// Whether Cargo's intermediate files go to `target_dir` too, whatever is configured.
    has_own_build_dir: bool,
    /// The output of `cargo metadata`.
    metadata: Value,
}

/// Returns the items of a JSON array, or nothing if the value is not an array.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Returns a JSON string, or an empty one if the value is not a string.
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand);
    command
}

/// Runs a command, and returns the JSON lines that it prints.
///
/// If it fails, the error is just `failure`, because Cargo has explained why on standard error.
fn json_messages(command: &mut Command, failure: &str) -> Result<Vec<Value>, Error> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Error::launch(command, error))?;
    if !output.status.success() {
        return Err(Error::Failed(failure.to_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect())
}

impl Cargo {
    /// Loads the workspace that `--manifest-path` names, or else the one around the user's folder.
    pub fn current(matches: &Matches) -> Result<Self, Error> {
        let first_value = |name| matches.texts(name).first().copied();
        let mut locate = cargo("locate-project");
        locate.args(first_value("manifest-path").map(|path| format!("--manifest-path={path}")));
        let found = json_messages(&mut locate, "there is no Cargo package here")?
            .pop()
            .unwrap_or_default();
        Self {
            manifest: text(&found["root"]).into(),
            options: passed_options(matches),
            target_dir: first_value("target-dir").map(PathBuf::from),
            has_own_build_dir: false,
            metadata: Value::Null,
        }
        .load_metadata()
    }

    /// Loads the checkout of another revision of this workspace, to be built in `target_dir`.
    ///
    /// It gets the same options, except for `--package` options that name packages that it lacks.
    pub fn for_checkout(&self, manifest: PathBuf, target_dir: PathBuf) -> Result<Self, Error> {
        let mut checkout = Self {
            manifest,
            target_dir: Some(target_dir),
            has_own_build_dir: true,
            ..self.clone()
        }
        .load_metadata()?;
        let names = |cargo: &Self| {
            cargo
                .packages()
                .map(|package| text(&package["name"]))
                .collect::<Vec<_>>()
        };
        let old_names = names(&checkout);
        for added in names(self)
            .into_iter()
            .filter(|name| !old_names.contains(name))
        {
            checkout
                .options
                .retain(|(_, option)| *option != format!("--package={added}"));
        }
        Ok(checkout)
    }

    /// Returns the same workspace, to be built in `target_dir` with debug information that names
    /// inlined functions and stays in the executable.
    pub fn with_debug_information(&self, target_dir: PathBuf) -> Self {
        let mut options = self.options.iter().rev();
        let profile = options.find_map(|(_, option)| option.strip_prefix("--profile="));
        let profile = profile.unwrap_or("bench");
        let mut debug = self.clone();
        for setting in ["debug='limited'", "strip='none'", "split-debuginfo='off'"] {
            let option = format!("--config=profile.{profile}.{setting}");
            debug.options.push((Scope::Build, option));
        }
        debug.target_dir = Some(target_dir);
        debug.has_own_build_dir = true;
        debug
    }

    fn load_metadata(mut self) -> Result<Self, Error> {
        let mut command = self.command("metadata", |scope| scope == Scope::Global);
        let failure = format!("Cargo cannot read {}", self.manifest.display());
        self.metadata = json_messages(command.args(["--format-version=1", "--no-deps"]), &failure)?
            .pop()
            .unwrap_or_default();
        Ok(self)
    }

    /// Makes a Cargo command with those of the user's options whose scope it `takes`.
    fn command(&self, subcommand: &str, takes: fn(Scope) -> bool) -> Command {
        let mut command = cargo(subcommand);
        command.arg("--manifest-path").arg(&self.manifest);
        command.args(
            self.options
                .iter()
                .filter(|(scope, _)| takes(*scope))
                .map(|(_, option)| option),
        );
        if let Some(folder) = self
            .target_dir
            .as_ref()
            .and_then(|folder| std::path::absolute(folder).ok())
        {
            command.env("CARGO_TARGET_DIR", &folder);
            // In a shared build folder, both builds of a target would have the same file name.
            if self.has_own_build_dir {
                command.env("CARGO_BUILD_BUILD_DIR", folder);
            }
        }
        command
    }

    fn packages(&self) -> impl Iterator<Item = &Value> {
        items(&self.metadata["packages"])
    }

    pub fn workspace_root(&self) -> PathBuf {
        text(&self.metadata["workspace_root"]).into()
    }

    pub fn target_directory(&self) -> PathBuf {
        text(&self.metadata["target_directory"]).into()
    }

    /// Returns the names of the packages that have a bench target called `bench`.
    pub fn packages_with(&self, bench: &str) -> Vec<String> {
        let is_that_bench =
            |target: &Value| target["name"] == bench && target["kind"][0] == "bench";
        let owners = self
            .packages()
            .filter(|package| items(&package["targets"]).any(is_that_bench));
        owners.map(|package| text(&package["name"])).collect()
    }

    /// Returns the same workspace with only the package of `bench` selected, and with the features
    /// that `bench` was built with.
    pub fn only_package_of(&self, bench: &BenchTarget) -> Self {
        let mut narrowed = self.clone();
        narrowed
            .options
            .retain(|(scope, _)| *scope != Scope::Selection);
        let selection = [
            format!("--package={}", bench.package_id),
            "--no-default-features".to_owned(),
            format!("--features={}", bench.features.join(",")),
        ];
        narrowed
            .options
            .extend(selection.map(|option| (Scope::Selection, option)));
        narrowed
    }

    /// Returns the workspace and options with which Cargo runs `bench` and no other target.
    ///
    /// Cargo runs every target of a name unless one package is selected.
    pub fn running_only(&self, bench: &BenchTarget) -> Self {
        if self.packages_with(&bench.name).len() == 1 {
            self.clone()
        } else {
            self.only_package_of(bench)
        }
    }

    /// Makes a `cargo bench` command for the named targets, or for all if `names` is empty.
    pub fn bench_command(&self, names: &[&str]) -> Command {
        let mut command = self.command("bench", |_| true);
        command
            .args(names.iter().map(|name| format!("--bench={name}")))
            .args(names.is_empty().then_some("--benches"));
        command
    }

    /// Does what [`Self::build`] does for the working tree, and fails if no target uses mare_mark.
    pub fn build_working_tree(&self, names: &[&str]) -> Result<Vec<BenchTarget>, Error> {
        let targets = self.build(names, "the working tree")?;
        if targets.is_empty() {
            let message = "no bench target here uses mare_mark; \
                one needs `harness = false` and `mare_mark::main!()`";
            return Err(Error::Usage(message.to_owned()));
        }
        Ok(targets)
    }

    /// Builds the named targets, or all if `names` is empty, and returns those that use mare_mark.
    ///
    /// `source` is what an error calls the code, such as `the working tree`.
    pub fn build(&self, names: &[&str], source: &str) -> Result<Vec<BenchTarget>, Error> {
        let mut command = self.bench_command(names);
        command.args(["--no-run", "--message-format=json-render-diagnostics"]);
        let mut benches = Vec::new();
        for message in json_messages(
            &mut command,
            &format!("the benchmarks of {source} do not build"),
        )? {
            let package = self
                .packages()
                .find(|package| package["id"] == message["package_id"]);
            let Some((package, executable)) = package.zip(message["executable"].as_str()) else {
                continue;
            };
            if message["target"]["kind"][0] == "bench" && uses_mare_mark(Path::new(executable))? {
                benches.push(BenchTarget {
                    package: text(&package["name"]),
                    name: text(&message["target"]["name"]),
                    executable: executable.into(),
                    folder: Path::new(&text(&package["manifest_path"]))
                        .parent()
                        .map(Path::to_owned)
                        .unwrap_or_default(),
                    package_id: text(&package["id"]),
                    features: items(&message["features"]).map(text).collect(),
                });
            }
        }
        benches.compact_sort_by(|a, b| (&a.package, &a.name).cmp(&(&b.package, &b.name)));
        Ok(benches)
    }
}

fn uses_mare_mark(executable: &Path) -> Result<bool, StoreError> {
    let bytes = fs::read(executable).map_err(StoreError::io("read", executable))?;
    Ok(bytes.windows(MARKER.len()).any(|window| window == MARKER))
}
