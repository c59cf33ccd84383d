//! Generates the one Cargo workspace in which every bench executable is built.
//!
//! It always has all packages, whichever are asked for. Cargo then chooses the same versions and
//! features every time, so each harness is compiled once for all suites. A real suite's package has
//! only the dependencies that its bench uses, and not those of the crate's tests.

use super::build::{Build, RealBuild, Variant};
use super::{editable, published};
use crate::context::Context;
use crate::error::Result;
use crate::paths::workspace;
use crate::real::suites::{SUITES, Suite};
use crate::seeded::subjects::SUBJECTS;
use crate::{checkout, files};
use std::fs;
use std::path::PathBuf;

/// The features that either harness needs for the real suites.
const CRITERION_FEATURES: &str = r#"features = ["async_tokio"]"#;

/// The edit that changes nothing. `#[used]` keeps the function in the executable, where it moves
/// other code and data. It calls nothing generic, because that would make rustc divide the crate
/// into other parts and inline other functions, which does change the code that is timed.
pub const DEAD_CODE: &str = r#"
fn accuracy_edit(x: u64) -> u64 {
    ((x ^ 0x1234_5678_9abc) / 1_000_003) ^ ((x ^ 0x4321_8765_cba9) % 999_983) ^ (x / 7_919)
}
#[used]
static ACCURACY_EDIT: fn(u64) -> u64 = accuracy_edit;
"#;

pub(super) fn folder(cx: &Context) -> PathBuf {
    cx.work.join("workspace")
}

pub fn lock_file(cx: &Context) -> PathBuf {
    folder(cx).join("Cargo.lock")
}

/// Writes the manifests, after fetching the crates that they name.
pub(super) fn write_all(cx: &Context) -> Result<()> {
    let mut members = write_kernel_packages(cx)?;
    for suite in SUITES {
        members.push(write_real_package(cx, suite, RealBuild::Base)?);
        members.push(write_real_package(cx, suite, RealBuild::Criterion)?);
        if suite.previous.is_some() {
            members.push(write_real_package(cx, suite, RealBuild::Previous)?);
        }
    }
    for subject in SUBJECTS {
        editable::write(cx, subject.suite(), &[])?;
        members.push(write_real_package(cx, subject.suite(), RealBuild::Seeded)?);
    }
    let manifest = format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n");
    files::write(&folder(cx).join("Cargo.toml"), manifest)?;
    if !lock_file(cx).exists() {
        // This pins the peers and their dependencies. Cargo adds the rest.
        fs::copy(workspace().join("Cargo.lock"), lock_file(cx))?;
    }
    Ok(())
}

/// Writes the file that a real suite's `build` under mare_mark is compiled from. The base build and
/// the edited one are the same target, as they would be for someone who edits the file.
pub(super) fn write_bench_file(cx: &Context, suite: &Suite, build: RealBuild) -> Result<()> {
    let edit = match build {
        RealBuild::Base => "",
        RealBuild::Edited => DEAD_CODE,
        RealBuild::Previous | RealBuild::Criterion | RealBuild::Seeded => return Ok(()),
    };
    let original = fs::read_to_string(bench_file(cx, suite, RealBuild::Criterion))?;
    files::write(&bench_file(cx, suite, build), original + edit)
}

fn bench_file(cx: &Context, suite: &Suite, build: RealBuild) -> PathBuf {
    let ending = match build {
        RealBuild::Base | RealBuild::Edited => "_copy",
        RealBuild::Previous | RealBuild::Criterion => "",
        RealBuild::Seeded => return editable::folder(cx, suite).join(suite.bench_file()),
    };
    published::source_folder(cx, suite.name, suite.version)
        .join(format!("benches/{}{ending}.rs", suite.bench))
}

/// Writes a package with these bench targets, and returns its name. `rest` continues the manifest
/// from within `[package]`.
fn write_package(cx: &Context, benches: &[(Build, PathBuf)], rest: &str) -> Result<String> {
    let name = benches[0].0.target();
    let mut manifest = format!("[package]\nname = {name:?}\n{rest}\n");
    for (build, path) in benches {
        let target = build.target();
        manifest += &format!("[[bench]]\nname = {target:?}\npath = {path:?}\nharness = false\n");
    }
    files::write(&folder(cx).join(&name).join("Cargo.toml"), manifest)?;
    Ok(name)
}

/// Writes a package for each harness in `suites/`, and returns their names.
fn write_kernel_packages(cx: &Context) -> Result<Vec<String>> {
    let suites = workspace().join("suites");
    let write = |folder: &str, harness: &str, benches: &[(Build, &str)]| {
        let file = |name| suites.join(format!("{folder}/benches/{name}.rs"));
        let benches: Vec<_> = benches
            .iter()
            .map(|&(build, name)| (build, file(name)))
            .collect();
        let (script, kernels) = (suites.join("link_order.rs"), workspace().join("kernels"));
        let rest = format!(
            "edition = \"2024\"\nbuild = {script:?}\n\
             [dependencies]\nkernels.path = {kernels:?}\n{harness}"
        );
        write_package(cx, &benches, &rest)
    };
    let mare_mark = cx.work.join(checkout::COPY).join("mare_mark");
    let own_benches = [
        (Build::MareMark(Variant::Base), "suite"),
        (Build::Repeated(Variant::Base), "repeated"),
        (Build::ByHand, "by_hand"),
    ];
    Ok(vec![
        write(
            "mare_mark",
            &format!("mare_mark.path = {mare_mark:?}"),
            &own_benches,
        )?,
        write(
            "criterion",
            r#"criterion = "*""#,
            &[(Build::Criterion, "suite")],
        )?,
        write("divan", r#"divan = "*""#, &[(Build::Divan, "suite")])?,
        write(
            "tango",
            r#"tango-bench = "*""#,
            &[(Build::Tango(Variant::Base), "suite")],
        )?,
    ])
}

/// Writes the package for one build of a real suite, and returns its name.
fn write_real_package(cx: &Context, suite: &'static Suite, build: RealBuild) -> Result<String> {
    let source = published::fetch(cx, suite.name, suite.version)?;
    let library = match (build, suite.previous) {
        (RealBuild::Previous, Some(version)) => published::fetch(cx, suite.name, version)?,
        (RealBuild::Seeded, _) => editable::folder(cx, suite),
        _ => source.clone(),
    };
    let package = match build {
        RealBuild::Seeded => editable::package(suite),
        _ => suite.name.to_owned(),
    };
    let harness = if build == RealBuild::Criterion {
        r#"version = "*""#.to_owned()
    } else {
        let path = cx.work.join(checkout::COPY).join("mare_mark_criterion");
        format!(r#"package = "mare_mark_criterion", path = {path:?}"#)
    };
    let Suite { name, features, .. } = suite;
    let mut lines = vec![
        format!("edition = {:?}", published::edition(&source)?),
        "[dependencies]".to_owned(),
        format!("criterion = {{ {harness}, {CRITERION_FEATURES} }}"),
        format!(
            "{name} = {{ package = {package:?}, path = {library:?}, \
             default-features = false, features = {features:?} }}"
        ),
    ];
    lines.extend(suite.dependencies.iter().map(|&line| line.to_owned()));
    // A bench sees its crate's features in `cfg`, so this package has the same ones.
    lines.push(format!("[features]\ndefault = {features:?}"));
    lines.extend(features.iter().map(|feature| format!("{feature} = []")));
    lines.push("[lints.rust]\nwarnings = \"allow\"".to_owned());
    let bench = (Build::Real(suite, build), bench_file(cx, suite, build));
    write_package(cx, &[bench], &lines.join("\n"))
}
