//! Pairs each bench target of the working tree with the same target built from the revision.

use super::cargo::{BenchTarget, Cargo};
use crate::error::Error;
use std::path::PathBuf;

/// A bench target of the working tree, with its counterpart in the revision.
pub(crate) struct Pair {
    pub target: BenchTarget,
    /// The workspace and options with which Cargo runs this target and no other.
    pub cargo: Cargo,
    /// The revision's executable, or `None` if the revision has no such target.
    pub baseline: Option<PathBuf>,
}

/// Builds the counterpart of each of `targets` in `checkout`, which holds the named `revision`.
pub(crate) fn build_pairs(
    targets: Vec<BenchTarget>,
    current: &Cargo,
    checkout: &Cargo,
    revision: &str,
) -> Result<Vec<Pair>, Error> {
    let mut shared_names = Vec::new();
    for target in &targets {
        if checkout
            .packages_with(&target.name)
            .contains(&target.package)
        {
            shared_names.push(target.name.as_str());
        }
    }
    // With no names, Cargo would build every target.
    let built = if shared_names.is_empty() {
        Vec::new()
    } else {
        checkout.build(&shared_names, revision)?
    };

    let mut pairs = Vec::new();
    for target in targets {
        let counterpart =
            (built.iter()).find(|old| old.package == target.package && old.name == target.name);
        let mut baseline = counterpart.map(|old| old.executable.clone());
        let mut cargo = current.clone();
        // Cargo runs every target of a name unless one package is selected. Selecting one can
        // change the features of dependencies, so the revision is built again in the same way.
        if current.packages_with(&target.name).len() != 1 {
            cargo = current.only_package_of(&target);
            if let Some(old) = counterpart {
                let rebuilt = checkout
                    .only_package_of(old)
                    .build(&[&old.name], revision)?;
                baseline = rebuilt.into_iter().next().map(|old| old.executable);
            }
        }
        pairs.push(Pair {
            target,
            cargo,
            baseline,
        });
    }
    Ok(pairs)
}
