//! Pairs each bench target of the current side with the same target of the baseline.

use super::cargo::{BenchTarget, Cargo};
use super::compile::{Built, build, build_counterparts};
use super::project::Side;
use super::shared_dependencies::share_dependencies;
use crate::error::Error;
use std::path::PathBuf;
use std::process::Command;

/// A bench target of the current side, with its counterpart in the baseline.
pub(crate) struct Pair {
    pub target: BenchTarget,
    /// The workspace and options with which Cargo runs this target and no other. A saved build is run
    /// without Cargo.
    pub cargo: Option<Cargo>,
    /// The baseline's executable, or `None` if the baseline has no such target.
    pub baseline: Option<PathBuf>,
}

impl Pair {
    /// Returns a command that measures the target beside its baseline. Options can be appended.
    pub fn command(&self) -> Command {
        let mut command = match &self.cargo {
            Some(cargo) => cargo.bench_command(&self.target.name),
            None => self.target.direct_command(),
        };
        if let Some(baseline) = &self.baseline {
            command.arg("--baseline-exe").arg(baseline);
        }
        command
    }
}

/// Returns the one of `others` that has the package and the name of `target`.
pub(crate) fn counterpart<'t>(
    target: &BenchTarget,
    others: &'t [BenchTarget],
) -> Option<&'t BenchTarget> {
    others.iter().find(|other| other.suite() == target.suite())
}

/// Builds the counterpart in `baseline` of each target that was `built` for `current`. Also returns
/// whether all of them compiled. A target whose counterpart did not is left out.
pub(crate) fn build_pairs(
    built: Built,
    current: &Side,
    baseline: &mut Side,
) -> Result<(Vec<Pair>, bool), Error> {
    let is_shared =
        |it: &&BenchTarget| (baseline.cargo.packages_with(&it.name)).contains(&it.package);
    let shared: Vec<&BenchTarget> = built.targets.iter().filter(is_shared).collect();
    // With no names, Cargo would build every target.
    let old = if shared.is_empty() {
        None
    } else {
        share_dependencies(&built, current, baseline);
        Some(build_counterparts(baseline, &built, &shared)?)
    };
    let is_complete = old.as_ref().is_none_or(|it| it.is_complete);
    let old = old.unwrap_or_default();

    let mut pairs = Vec::new();
    for target in built.targets {
        if old.failures.iter().any(|it| it.0 == target.suite()) {
            continue;
        }
        let mut other = counterpart(&target, &old.targets).cloned();
        // Cargo runs every target of a name unless one package is selected. Selecting one can
        // change the features of dependencies, so the baseline is built again in the same way.
        if current.cargo.packages_with(&target.name).len() != 1
            && let Some(old) = other
        {
            let mut narrowed = baseline.clone();
            narrowed.cargo = baseline.cargo.only_package_of(&old);
            other = build(&mut narrowed, &[&old.name])?.targets.pop();
        }
        pairs.push(Pair {
            cargo: Some(current.cargo.running_only(&target)),
            baseline: other.map(|it| it.executable),
            target,
        });
    }
    Ok((pairs, is_complete))
}
