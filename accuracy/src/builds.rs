//! The executables that the rows run, and building them.

use crate::command::{cargo, output};
use crate::lab::{Lab, ROOT};
use crate::{Result, machine, rows};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

/// How a build differs from the base one; see `suites/variant.rs`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    Base,
    /// Code that never runs, in four sizes.
    Edit(u32),
    /// Bytes allocated at start-up.
    Allocation(u32),
    /// The seed of the linker's shuffle.
    LinkOrder(u32),
    /// Percent more steps in the chain.
    MoreWork(u32),
    /// Percent more mean time, all of it in every 5,000th call.
    RareCost(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    Mare(Variant),
    ByHand,
    Criterion,
    Divan,
    Tango(Variant),
}

impl Build {
    pub fn path(self, lab: &Lab) -> PathBuf {
        let name = format!("{self:?}")
            .to_lowercase()
            .replace('(', "-")
            .replace(')', "");
        lab.work
            .join("builds")
            .join(name + std::env::consts::EXE_SUFFIX)
    }

    fn make(self, lab: &Lab) -> Result<()> {
        let (package, bench, variant) = match self {
            Self::Mare(variant) => ("suite_mare_mark", "suite", variant),
            Self::ByHand => ("suite_mare_mark", "by_hand", Variant::Base),
            Self::Criterion => ("suite_criterion", "suite", Variant::Base),
            Self::Divan => ("suite_divan", "suite", Variant::Base),
            Self::Tango(variant) => ("suite_tango", "suite", variant),
        };
        let mut command = cargo();
        command
            .current_dir(ROOT)
            .env("CARGO_TARGET_DIR", &lab.target);
        command.args([
            "rustc",
            "--release",
            "--message-format=json-render-diagnostics",
            "-p",
            package,
            "--bench",
            bench,
        ]);
        match variant {
            Variant::Base => &mut command,
            Variant::Edit(size) => command.env("ACCURACY_EDIT", size.to_string()),
            Variant::Allocation(bytes) => command.env("ACCURACY_ALLOCATION", bytes.to_string()),
            Variant::LinkOrder(seed) => {
                command.args(["--", &format!("-Clink-arg=-Wl,--shuffle-sections=*={seed}")])
            }
            Variant::MoreWork(percent) => command.env("ACCURACY_MORE_WORK", percent.to_string()),
            Variant::RareCost(percent) => command.env("ACCURACY_RARE_COST", percent.to_string()),
        };
        let messages = output(&mut command)?;
        let mut messages = messages
            .lines()
            .rev()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let executable =
            messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
        fs::copy(
            executable.ok_or("Cargo named no executable")?,
            self.path(lab),
        )?;
        Ok(())
    }
}

/// Builds all that the chosen rows need, so that nothing compiles while they measure.
pub fn prepare(lab: &Lab) -> Result<()> {
    let mut builds: BTreeSet<Build> = lab.rows.iter().flat_map(|row| (row.needs)(lab)).collect();
    builds.retain(|build| lab.peers || matches!(build, Build::Mare(_) | Build::ByHand));
    // A variant left from older sources would differ from the base by more than its name says.
    lab.fresh_folder("builds")?;
    output(cargo().arg("fetch").current_dir(ROOT))?;
    for (done, build) in builds.iter().enumerate() {
        eprintln!("building {build:?} ({} of {})", done + 1, builds.len());
        build.make(lab)?;
    }
    if lab
        .rows
        .iter()
        .any(|row| row.name == rows::coverage::ROW.name)
    {
        eprintln!("building the coverage test");
        output(rows::coverage::cargo_test(lab).arg("--no-run"))?;
    }
    Ok(fs::write(
        lab.work.join("versions.txt"),
        machine::versions()?,
    )?)
}
