//! Compiles the bench executables that are missing, and keeps a copy of each.

use super::build::{Build, RealBuild, Variant};
use super::packages;
use crate::command::{cargo, output};
use crate::context::Context;
use crate::error::Result;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

/// Compiles those of `builds` that are not kept yet. The peers' are skipped under `--no-peers`.
pub fn build_all(cx: &Context, mut builds: BTreeSet<Build>) -> Result<()> {
    packages::write_all(cx)?;
    builds.retain(|build| cx.options.peers || !build.is_peer());
    // The peers' builds of the kernels are not kept by id, so only Cargo knows if they are stale.
    let may_be_stale = |build: &Build| build.is_peer() && !matches!(build, Build::Real(..));
    builds.retain(|build| may_be_stale(build) || !build.path(cx).exists());

    // One run of Cargo has one set of variables, and one text for each bench file.
    let mut batches: BTreeMap<(Variant, bool), Vec<Build>> = BTreeMap::new();
    for build in builds {
        let is_edited = matches!(build, Build::Real(_, RealBuild::Edited));
        batches
            .entry((build.variant(), is_edited))
            .or_default()
            .push(build);
    }
    for ((variant, _), batch) in batches {
        let names: Vec<String> = batch.iter().map(|build| build.name()).collect();
        eprintln!("building {}", names.join(", "));
        compile(cx, variant, &batch)?;
    }
    Ok(())
}

/// The variable that makes a build this `variant`, and its value.
fn variable(variant: Variant) -> Option<(&'static str, String)> {
    let (name, number) = match variant {
        Variant::Base => return None,
        Variant::Edit(size) => ("ACCURACY_EDIT", size),
        Variant::Allocation(bytes) => ("ACCURACY_ALLOCATION", bytes),
        Variant::LinkOrder(seed) => ("ACCURACY_LINK_ORDER", seed),
        Variant::MoreWork(percent) => ("ACCURACY_MORE_WORK", percent),
        Variant::RareCost(percent) => ("ACCURACY_RARE_COST", percent),
    };
    Some((name, number.to_string()))
}

/// Compiles `batch` in one run of Cargo, and copies each executable to its [`Build::path`].
pub fn compile(cx: &Context, variant: Variant, batch: &[Build]) -> Result<()> {
    let mut command = cargo();
    command
        .args(["build", "--release", "--workspace", "--keep-going"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(packages::folder(cx))
        .env("CARGO_TARGET_DIR", &cx.target)
        .envs(variable(variant));
    for &build in batch {
        if let Build::Real(suite, real_build) = build {
            packages::write_bench_file(cx, suite, real_build)?;
        }
        command.arg(format!("--bench={}", build.target()));
    }
    let messages = output(&mut command)?;
    let messages: Vec<Value> = messages
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    for build in batch {
        let executable = messages
            .iter()
            .filter(|message| message["target"]["name"] == build.target())
            .find_map(|message| message["executable"].as_str())
            .ok_or(format!("Cargo named no executable for {}", build.name()))?;
        let path = build.path(cx);
        fs::create_dir_all(path.parent().ok_or("a build needs a folder")?)?;
        // An executable that exists counts as built, so it must not appear before it is whole.
        let partial = path.with_file_name("partial");
        fs::copy(executable, &partial)?;
        fs::rename(partial, path)?;
    }
    Ok(())
}
