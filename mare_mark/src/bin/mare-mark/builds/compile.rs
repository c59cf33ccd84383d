//! Has Cargo build the bench targets of one side, and finds out which of them can be compared.

use super::cargo::{BenchTarget, items, text};
use super::libtest;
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

/// Why a bench target has nothing to compare.
#[derive(Clone, Copy, PartialEq)]
enum Skip {
    OtherHarness,
    /// It is written for libtest, and a `#![cfg]` leaves out all of it.
    Empty,
}

/// What came of building one side.
#[derive(Default)]
pub(crate) struct Built {
    /// The targets that use mare_mark or a drop-in, in the order of their packages and names.
    pub targets: Vec<BenchTarget>,
    /// The `package/name` of each target that does not compile, with the compiler's first error.
    pub failures: Vec<(String, String)>,
    /// The `package/name` of each target that has nothing to compare, with the reason.
    skipped: Vec<(String, Skip)>,
    /// Whether the compiler reported an error, other than that of a target which is [`Skip::Empty`].
    has_errors: bool,
    /// What Cargo made of the packages that are not the side's own.
    pub(super) dependency_files: Vec<PathBuf>,
    /// Whether Cargo built all that it was asked to.
    pub is_complete: bool,
    /// Whether Cargo was given the targets' names, and with them the features that they require.
    was_named: bool,
}

/// Builds the targets of the side whose benchmarks are measured, and fails if there is none to run.
///
/// Without `names` it builds those that `cargo bench` would run. If there is none, it builds those
/// that need features.
pub(crate) fn build_current(side: &mut Side, names: &[&str]) -> Result<Built, Error> {
    let mut built = build(side, names)?;
    if names.is_empty() && built.targets.is_empty() {
        let benches = selected_benches(side, &[])?;
        let with_features = benches.iter().filter(|it| !it.1.is_empty());
        let names: Vec<&str> = with_features
            .filter_map(|it| it.0.rsplit('/').next())
            .collect();
        if !names.is_empty() {
            built = build(side, &names)?;
        }
    }
    for (suite, skip) in &built.skipped {
        let reason = match skip {
            Skip::OtherHarness => "it uses none of mare_mark, Criterion, bencher and libtest",
            Skip::Empty => "its `#![cfg]` leaves out the whole file; it may need --features",
        };
        eprint_line(&format!("skipping {suite}: {reason}"));
    }
    if built.targets.is_empty() {
        let message = "no bench target here uses mare_mark, Criterion, bencher or libtest; \
            one needs `#[bench]` functions, or `harness = false` and a `main` such as \
            `mare_mark::main!()` or `criterion_main!`";
        return Err(Error::Usage(message.to_owned()));
    }
    Ok(built)
}

fn benches(package: &Value) -> impl Iterator<Item = &Value> {
    items(&package["targets"]).filter(|it| it["kind"][0] == "bench")
}

/// Builds the counterparts in `side` of the `wanted` ones of the targets that were `built` for another side.
pub(crate) fn build_counterparts(
    side: &mut Side,
    built: &Built,
    wanted: &[&BenchTarget],
) -> Result<Built, Error> {
    // A name selects that target in every package. If the other side left one of them out for lack of a
    // feature, naming it would turn the feature on in this side alone.
    let needs_more_features = |package: &Value| {
        benches(package).any(|bench| {
            let is_in_package = |it: &&BenchTarget| package["name"] == it.package;
            let mut namesakes = built.targets.iter().filter(|it| bench["name"] == it.name);
            bench["required-features"][0].is_string()
                && wanted.iter().any(|it| bench["name"] == it.name)
                && namesakes.find(is_in_package).is_none()
        })
    };
    if !built.was_named && side.cargo.packages().any(needs_more_features) {
        return build(side, &[]);
    }
    let names: Vec<&str> = wanted.iter().map(|it| it.name.as_str()).collect();
    build(side, &names)
}

/// Returns the `package/name` and the required features of each target that `names` select, or of all
/// targets of the selected packages if there are no names.
fn selected_benches(side: &Side, names: &[&str]) -> Result<Vec<(String, Vec<String>)>, Error> {
    let (selected, mut found) = (side.cargo.selected_packages()?, Vec::new());
    for package in side.cargo.packages() {
        let package_name = text(&package["name"]);
        for bench in benches(package).filter(|_| selected.contains(&package_name)) {
            let name = text(&bench["name"]);
            if names.is_empty() || names.contains(&name.as_str()) {
                let features = items(&bench["required-features"]).map(text).collect();
                found.push((format!("{package_name}/{name}"), features));
            }
        }
    }
    Ok(found)
}

/// Builds the named targets with the features that they require, or all targets if `names` is empty.
///
/// A target that does not compile is named, and the others are built. It is an error if none is.
pub(super) fn build(side: &mut Side, names: &[&str]) -> Result<Built, Error> {
    let all: Vec<Value> = side.cargo.packages().flat_map(benches).cloned().collect();
    let needs_features = all.iter().any(|it| it["required-features"][0].is_string());
    if needs_features && !names.is_empty() {
        for feature in selected_benches(side, names)?.iter().flat_map(|it| &it.1) {
            side.cargo.options.enable_feature(feature);
        }
    }
    let mut command = side.cargo.build_command();
    command.args(names.iter().map(|name| format!("--bench={name}")));
    if names.is_empty() {
        // `--benches` also builds each library's unit tests, but a pattern refuses to leave out a target
        // that lacks its features.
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
    let mut result = Ok(());
    let lines = BufReader::new(cargo.stdout.take().expect("it is piped")).lines();
    for line in lines.map_while(Result::ok) {
        if let Ok(message) = serde_json::from_str(&line) {
            // Cargo is read to its end after an error too, so that it is not left running.
            result = result.and(built.add(&message, side, &mut dependencies));
        }
    }
    let status = cargo
        .wait()
        .map_err(|error| Error::launch(&command, error))?;
    result?;
    built.was_named = !names.is_empty();
    built.targets.sort_by_key(BenchTarget::suite);
    let may_only_be_empty = !built.has_errors && built.skipped.iter().any(|it| it.1 == Skip::Empty);
    if !status.success() && (may_only_be_empty || !built.targets.is_empty()) {
        for (suite, features) in selected_benches(side, names)? {
            if (built.was_named || features.is_empty()) && !built.mentions(&suite) {
                let reason = "something that it depends on does not build".to_owned();
                built.failures.push((suite, reason));
            }
        }
    }
    built.is_complete = status.success() || (may_only_be_empty && built.failures.is_empty());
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
    fn mentions(&self, suite: &str) -> bool {
        self.targets.iter().any(|it| it.suite() == suite)
            || self.failures.iter().any(|it| it.0 == suite)
            || self.skipped.iter().any(|it| it.0 == suite)
    }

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
            Some("compiler-message") if libtest::is_error_of_empty_target(message) => {
                self.skipped
                    .extend(bench.map(|it| (suite(it), Skip::Empty)));
            }
            Some("compiler-message") if message["message"]["level"] == "error" => {
                self.has_errors = true;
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
                    refuse_working_tree(&manifest, id, side)?;
                    dependencies.push(id.clone());
                    let files = items(&message["filenames"]).map(|it| PathBuf::from(text(it)));
                    self.dependency_files.extend(files);
                }
                if let Some((package, executable)) = bench.zip(message["executable"].as_str()) {
                    if uses_mare_mark(Path::new(executable))? {
                        self.targets.push(BenchTarget::new(package, message));
                    } else {
                        self.skipped.push((suite(package), Skip::OtherHarness));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Fails if the package with this `id` and `manifest` is the working tree's version of one that `side` has.
fn refuse_working_tree(manifest: &Path, id: &Value, side: &Side) -> Result<(), Error> {
    let root = side.working_tree.as_deref();
    let inside = root.and_then(|root| manifest.strip_prefix(root).ok());
    let own = inside.map(|it| side.root.join(it));
    let is_other_file = own.is_some_and(|it| fs::canonicalize(it).is_ok_and(|it| it != manifest));
    if is_other_file && text(id).starts_with("path+") {
        return Err(Error::Usage(format!(
            "{} would be built with the working tree's {}, because Cargo's configuration names \
             that path; move the `[patch]` into Cargo.toml",
            side.name,
            manifest.display()
        )));
    }
    Ok(())
}

fn uses_mare_mark(executable: &Path) -> Result<bool, StoreError> {
    let bytes = fs::read(executable).map_err(StoreError::io("read", executable))?;
    Ok(holds_bytes(&bytes, MARKER))
}
