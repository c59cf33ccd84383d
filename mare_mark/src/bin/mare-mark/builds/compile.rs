//! Has Cargo build the bench targets of one side, and finds out which of them can be compared.

use super::cargo::{BenchTarget, items, text};
use super::project::Side;
use crate::error::Error;
use crate::streams::eprint_line;
use mare_mark::__command::{StoreError, holds_bytes};
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

/// Every bench executable that uses mare_mark contains these bytes.
const MARKER: &[u8] = b"mare-mark-worker-protocol";

/// What came of building one side.
#[derive(Default)]
pub(crate) struct Built {
    /// The targets that use mare_mark or its drop-in, in the order of their packages and names.
    pub targets: Vec<BenchTarget>,
    /// The `package/name` of each target that does not compile, with the compiler's first error.
    pub failures: Vec<(String, String)>,
    /// The `package/name` of each target that has another harness.
    others: Vec<String>,
    /// What Cargo made of the packages that are not the side's own.
    pub(super) dependency_files: Vec<PathBuf>,
    /// Whether Cargo built all that it was asked to.
    pub is_complete: bool,
}

/// Builds the targets of the side whose benchmarks are measured, and fails if there is none to run.
///
/// Without `names` it builds those that `cargo bench` would run. If there is none, it builds those
/// that need features.
pub(crate) fn build_current(side: &mut Side, names: &[&str]) -> Result<Built, Error> {
    let mut built = build(side, names)?;
    if names.is_empty() && built.targets.is_empty() {
        let selected = side.cargo.selected_packages()?;
        let packages = side
            .cargo
            .packages()
            .filter(|it| selected.contains(&text(&it["name"])));
        let benches = packages
            .flat_map(benches)
            .filter(|it| it["required-features"][0].is_string());
        let names: Vec<String> = benches.map(|it| text(&it["name"])).collect();
        if !names.is_empty() {
            built = build(side, &names.iter().map(String::as_str).collect::<Vec<_>>())?;
        }
    }
    for suite in &built.others {
        eprint_line(&format!(
            "skipping {suite}: it uses neither Criterion nor mare_mark"
        ));
    }
    if built.targets.is_empty() {
        let message = "no bench target here uses mare_mark or Criterion; \
            one needs `harness = false`, and `mare_mark::main!()` or `criterion_main!`";
        return Err(Error::Usage(message.to_owned()));
    }
    Ok(built)
}

fn benches(package: &Value) -> impl Iterator<Item = &Value> {
    items(&package["targets"]).filter(|it| it["kind"][0] == "bench")
}

/// Builds the named targets with the features that they require, or all targets if `names` is empty.
///
/// A target that does not compile is named, and the others are built. It is an error if none is.
pub(crate) fn build(side: &mut Side, names: &[&str]) -> Result<Built, Error> {
    let all: Vec<Value> = side.cargo.packages().flat_map(benches).cloned().collect();
    for bench in all
        .iter()
        .filter(|it| names.iter().any(|name| it["name"] == *name))
    {
        for feature in items(&bench["required-features"]) {
            side.cargo.options.enable_feature(&text(feature));
        }
    }
    let mut command = side.cargo.build_command();
    command.args(names.iter().map(|name| format!("--bench={name}")));
    if names.is_empty() {
        // `--benches` also builds each library's unit tests, but a pattern refuses to leave out a target
        // that lacks its features.
        let needs_features = all.iter().any(|it| it["required-features"][0].is_string());
        command.arg(if needs_features || all.is_empty() {
            "--benches"
        } else {
            "--bench=*"
        });
    }
    command.stdout(Stdio::piped());
    let mut cargo = command
        .spawn()
        .map_err(|error| Error::launch(&command, error))?;
    let (mut built, mut dependencies) = (Built::default(), Vec::new());
    let lines = BufReader::new(cargo.stdout.take().expect("it is piped")).lines();
    for line in lines.map_while(Result::ok) {
        if let Ok(message) = serde_json::from_str(&line) {
            built.add(&message, side, &mut dependencies)?;
        }
    }
    let status = cargo
        .wait()
        .map_err(|error| Error::launch(&command, error))?;
    built.is_complete = status.success();
    built.targets.sort_by_key(BenchTarget::suite);
    if !built.is_complete && built.targets.is_empty() {
        let name = &side.name;
        return Err(Error::Failed(format!(
            "the benchmarks of {name} do not build"
        )));
    }
    for (suite, reason) in &built.failures {
        eprint_line(&format!(
            "error: {suite} does not build in {}: {reason}",
            side.name
        ));
    }
    Ok(built)
}

impl Built {
    /// Takes in one of Cargo's messages. `dependencies` has the ids of the packages so far that are not
    /// the side's own.
    fn add(
        &mut self,
        message: &Value,
        side: &Side,
        dependencies: &mut Vec<Value>,
    ) -> Result<(), Error> {
        let id = &message["package_id"];
        let package = side.cargo.packages().find(|it| it["id"] == *id);
        let bench = package.filter(|_| message["target"]["kind"][0] == "bench");
        let suite = |package: &Value| {
            format!(
                "{}/{}",
                text(&package["name"]),
                text(&message["target"]["name"])
            )
        };
        match message["reason"].as_str() {
            Some("compiler-message") if message["message"]["level"] == "error" => {
                text(&message["message"]["rendered"])
                    .lines()
                    .for_each(eprint_line);
                if let Some(suite) = bench.map(suite)
                    && self.failures.iter().all(|it| it.0 != suite)
                {
                    self.failures
                        .push((suite, text(&message["message"]["message"])));
                }
            }
            Some("build-script-executed") if dependencies.contains(id) => {
                self.dependency_files.push(text(&message["out_dir"]).into());
            }
            Some("compiler-artifact") => {
                let manifest = PathBuf::from(text(&message["manifest_path"]));
                let real = fs::canonicalize(&manifest).unwrap_or_default();
                let is_own = [&manifest, &real]
                    .iter()
                    .any(|it| it.starts_with(&side.root));
                if package.is_none() && !is_own {
                    dependencies.push(id.clone());
                    let files = items(&message["filenames"]).map(|it| PathBuf::from(text(it)));
                    self.dependency_files.extend(files);
                }
                if let Some((package, executable)) = bench.zip(message["executable"].as_str()) {
                    if uses_mare_mark(Path::new(executable))? {
                        self.targets.push(BenchTarget::new(package, message));
                    } else {
                        self.others.push(suite(package));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn uses_mare_mark(executable: &Path) -> Result<bool, StoreError> {
    let bytes = fs::read(executable).map_err(StoreError::io("read", executable))?;
    Ok(holds_bytes(&bytes, MARKER))
}
