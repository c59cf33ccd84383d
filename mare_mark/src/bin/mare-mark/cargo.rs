//! Asking Cargo about a workspace, and having it build and run bench targets.
//!
//! Cargo always starts in the user's folder, so that both sides of a comparison get one toolchain and configuration.

use super::Error;
use clap::{Arg, ArgAction, ArgMatches};
use mare_mark::__command::CompactSort;
use mare_mark::__command::StoreError;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// Bytes that every bench executable of ours holds.
const MARKER: &[u8] = b"mare-mark-worker-protocol";

/// What one of Cargo's options decides.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Which packages are built, and with what features.
    Selection,
    /// How they are built.
    Build,
    /// It applies to every Cargo command.
    Global,
}

/// The options that are passed on as they are: a name, a short form, the name of a value, and a scope.
const PASSED: [(&str, Option<char>, Option<&str>, Scope); 12] = [
    ("package", Some('p'), Some("SPEC"), Scope::Selection),
    ("workspace", None, None, Scope::Selection),
    ("exclude", None, Some("SPEC"), Scope::Selection),
    ("features", Some('F'), Some("FEATURES"), Scope::Selection),
    ("all-features", None, None, Scope::Selection),
    ("no-default-features", None, None, Scope::Selection),
    ("profile", None, Some("NAME"), Scope::Build),
    ("target", None, Some("TRIPLE"), Scope::Build),
    ("jobs", Some('j'), Some("N"), Scope::Build),
    ("config", None, Some("KEY=VALUE"), Scope::Global),
    ("locked", None, None, Scope::Global),
    ("offline", None, None, Scope::Global),
];

pub(super) fn arguments() -> impl Iterator<Item = Arg> {
    let own = [
        ("bench", Some("NAME")),
        ("manifest-path", Some("PATH")),
        ("target-dir", Some("DIRECTORY")),
    ];
    let all = own.into_iter().map(|(name, value)| (name, None, value));
    all.chain(PASSED.map(|(name, short, value, _)| (name, short, value)))
        .map(|(name, short, value)| {
            let argument = Arg::new(name)
                .long(name)
                .short(short)
                .help_heading("Options for Cargo, as in `cargo bench`");
            match value {
                Some(value) => argument.value_name(value).action(ArgAction::Append),
                None => argument.action(ArgAction::SetTrue),
            }
        })
}

/// A bench target, built.
pub(super) struct Bench {
    pub package: String,
    pub name: String,
    pub executable: PathBuf,
    package_id: String,
    features: Vec<String>,
}

/// A workspace, and the options to build it with.
#[derive(Clone)]
pub(super) struct Cargo {
    /// The manifest that commands start from, which may be a member's.
    pub manifest: PathBuf,
    options: Vec<(Scope, String)>,
    /// Where to build, in place of the configured folders.
    target_dir: Option<PathBuf>,
    is_aside: bool,
    metadata: Value,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn cargo(verb: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(verb);
    command
}

/// The JSON lines that a command prints. Cargo explains its own failures on standard error.
fn messages(command: &mut Command, failure: &str) -> Result<Vec<Value>, Error> {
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
    /// The workspace that the user stands in, or names.
    pub fn current(matches: &ArgMatches) -> Result<Self, Error> {
        let mut options = Vec::new();
        for (name, _, value, scope) in PASSED {
            if value.is_some() {
                let values = matches.get_many::<String>(name).into_iter().flatten();
                options.extend(values.map(|value| (scope, format!("--{name}={value}"))));
            } else if matches.get_flag(name) {
                options.push((scope, format!("--{name}")));
            }
        }
        let mut locate = cargo("locate-project");
        locate.args(
            matches
                .get_one::<String>("manifest-path")
                .map(|path| format!("--manifest-path={path}")),
        );
        let found = messages(&mut locate, "there is no Cargo package here")?
            .pop()
            .unwrap_or_default();
        let target_dir = matches.get_one::<String>("target-dir").map(PathBuf::from);
        Self {
            manifest: text(&found["root"]).into(),
            options,
            target_dir,
            is_aside: false,
            metadata: Value::Null,
        }
        .load()
    }

    /// Another copy of this workspace, built in a folder of its own. Packages that it lacks are not asked for.
    pub fn aside(&self, manifest: PathBuf, target_dir: PathBuf) -> Result<Self, Error> {
        let mut aside = Self {
            manifest,
            target_dir: Some(target_dir),
            is_aside: true,
            ..self.clone()
        }
        .load()?;
        let names = |cargo: &Self| {
            cargo
                .packages()
                .map(|package| text(&package["name"]))
                .collect::<Vec<_>>()
        };
        let kept = names(&aside);
        for added in names(self).into_iter().filter(|name| !kept.contains(name)) {
            aside
                .options
                .retain(|(_, option)| *option != format!("--package={added}"));
        }
        Ok(aside)
    }

    fn load(mut self) -> Result<Self, Error> {
        let mut command = self.command("metadata", |scope| scope == Scope::Global);
        let failure = format!("Cargo cannot read {}", self.manifest.display());
        self.metadata = messages(command.args(["--format-version=1", "--no-deps"]), &failure)?
            .pop()
            .unwrap_or_default();
        Ok(self)
    }

    fn command(&self, verb: &str, takes: fn(Scope) -> bool) -> Command {
        let mut command = cargo(verb);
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
            // In a shared build folder, both copies of a target would have one file name.
            if self.is_aside {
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

    /// The packages that have a bench target of this name.
    pub fn packages_with(&self, bench: &str) -> Vec<String> {
        let is_it = |target: &Value| target["name"] == bench && target["kind"][0] == "bench";
        let owners = self
            .packages()
            .filter(|package| items(&package["targets"]).any(is_it));
        owners.map(|package| text(&package["name"])).collect()
    }

    /// The same workspace, with only the package of `bench` selected, and the features that it was built with.
    pub fn narrowed(&self, bench: &Bench) -> Self {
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

    /// `cargo bench` for the targets of these names, or for all.
    pub fn bench(&self, names: &[&str]) -> Command {
        let mut command = self.command("bench", |_| true);
        command
            .args(names.iter().map(|name| format!("--bench={name}")))
            .args(names.is_empty().then_some("--benches"));
        command
    }

    /// Builds the targets of these names, or all, and gives those that use mare_mark. `what` names the source.
    pub fn build(&self, names: &[&str], what: &str) -> Result<Vec<Bench>, Error> {
        let mut command = self.bench(names);
        command.args(["--no-run", "--message-format=json-render-diagnostics"]);
        let mut benches = Vec::new();
        for message in messages(
            &mut command,
            &format!("the benchmarks of {what} do not build"),
        )? {
            let package = self
                .packages()
                .find(|package| package["id"] == message["package_id"]);
            let Some((package, executable)) = package.zip(message["executable"].as_str()) else {
                continue;
            };
            if message["target"]["kind"][0] == "bench" && is_ours(Path::new(executable))? {
                benches.push(Bench {
                    package: text(&package["name"]),
                    name: text(&message["target"]["name"]),
                    executable: executable.into(),
                    package_id: text(&package["id"]),
                    features: items(&message["features"]).map(text).collect(),
                });
            }
        }
        benches.compact_sort_by(|a, b| (&a.package, &a.name).cmp(&(&b.package, &b.name)));
        Ok(benches)
    }
}

fn is_ours(executable: &Path) -> Result<bool, StoreError> {
    let bytes = fs::read(executable).map_err(StoreError::io("read", executable))?;
    Ok(bytes.windows(MARKER.len()).any(|window| window == MARKER))
}
