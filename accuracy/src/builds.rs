//! The bench executables that the rows run, and how each is built.

use crate::command::{cargo, output};
use crate::context::Context;
use crate::error::Result;
use crate::paths::workspace;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

/// How a build differs from the base build. `suites/variant.rs` implements the differences.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    Base,
    /// It has extra code that never runs. The number, from 1 to 4, sets how much.
    Edit(u32),
    /// It allocates this many bytes at start-up.
    Allocation(u32),
    /// The linker shuffles its sections with this seed.
    LinkOrder(u32),
    /// Its multiply chain has this many percent more steps.
    MoreWork(u32),
    /// Its mean time is this many percent higher, and all the extra time is in every 5,000th call.
    RareCost(u32),
}

/// A bench executable that runs the kernels under one harness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    MareMark(Variant),
    /// A hand-written timing loop, with no harness.
    ByHand,
    Criterion,
    Divan,
    Tango(Variant),
}

impl Build {
    /// Where the executable is kept, in the work folder.
    pub fn path(self, cx: &Context) -> PathBuf {
        let name = match self {
            Self::MareMark(variant) => format!("mare-{variant:?}"),
            Self::Tango(variant) => format!("tango-{variant:?}"),
            Self::ByHand | Self::Criterion | Self::Divan => format!("{self:?}"),
        };
        let name = name.to_lowercase().replace('(', "-").replace(')', "");
        cx.work
            .join("builds")
            .join(name + std::env::consts::EXE_SUFFIX)
    }

    /// Compiles the executable, and copies it to its [`path`](Self::path).
    fn compile(self, cx: &Context) -> Result<()> {
        let (package, bench, variant) = match self {
            Self::MareMark(variant) => ("suite_mare_mark", "suite", variant),
            Self::ByHand => ("suite_mare_mark", "by_hand", Variant::Base),
            Self::Criterion => ("suite_criterion", "suite", Variant::Base),
            Self::Divan => ("suite_divan", "suite", Variant::Base),
            Self::Tango(variant) => ("suite_tango", "suite", variant),
        };
        let mut command = cargo();
        command
            .current_dir(workspace())
            .env("CARGO_TARGET_DIR", &cx.target);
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
            self.path(cx),
        )?;
        Ok(())
    }
}

/// Compiles `builds`, in place of all earlier ones. The peers' builds are skipped under
/// `--no-peers`.
pub fn build_all(cx: &Context, mut builds: BTreeSet<Build>) -> Result<()> {
    builds.retain(|build| cx.options.peers || matches!(build, Build::MareMark(_) | Build::ByHand));
    // Earlier builds are deleted, because a variant from older sources would differ from the base
    // build in more than the intended way.
    cx.fresh_folder("builds")?;
    output(cargo().arg("fetch").current_dir(workspace()))?;
    for (done, build) in builds.iter().enumerate() {
        eprintln!("building {build:?} ({} of {})", done + 1, builds.len());
        build.compile(cx)?;
    }
    Ok(())
}
