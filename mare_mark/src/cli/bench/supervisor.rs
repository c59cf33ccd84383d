//! The process that the user starts. It needs a manifest and options, and runs no payload unless asked to profile one.

use super::cargo::Workspace;
use super::console::{self, Stdout};
use super::error::{Error, Exit};
use super::options::{Mode, Options};
use super::selection::Ignored;
use super::{Origin, measure, unmeasured};
use crate::model::CasePlan;
use crate::process::platform;
use crate::runner::wire::Manifest;
use std::process;
use std::time::Duration;

pub(super) struct Supervisor {
    /// What this executable offers.
    pub manifest: Manifest,
    pub options: Options,
    pub origin: Origin,
    pub stdout: Stdout,
}

impl Supervisor {
    pub fn new(manifest: Manifest, options: Options, origin: &Origin) -> Self {
        Self {
            manifest,
            options,
            origin: *origin,
            stdout: Stdout::default(),
        }
    }

    /// Does what the options ask. `profile` loops the selected benchmarks in this process, each for a time.
    pub fn run(
        &self,
        profile: &mut dyn FnMut(&[CasePlan], Duration) -> Exit,
    ) -> Result<Exit, Error> {
        let exit = match &self.options.mode {
            Mode::List => unmeasured::list(self),
            Mode::Replay(token) => unmeasured::replay(self, token)?,
            Mode::Test => unmeasured::test(self)?,
            Mode::Profile(time) => {
                if let Some(Err(error)) = self
                    .options
                    .workers
                    .core
                    .map(|core| platform::pin(process::id(), core))
                {
                    console::warn(&format!("cannot keep to one core: {error}"));
                }
                profile(&self.plan(), *time)
            }
            Mode::Measure => measure::run(self, self.plan())?,
        };
        self.stdout.finish().map(|()| exit)
    }

    /// The selected cases. If there are none, it says why.
    pub fn plan(&self) -> Vec<CasePlan> {
        let (selection, manifest) = (&self.options.selection, &self.manifest);
        let plan = selection.plan(manifest, selection.ignored);
        if plan.is_empty() {
            let why = if !selection.matching(manifest, selection.ignored).is_empty() {
                "no case falls to this shard"
            } else if selection.ignored == Ignored::Skipped
                && !selection.matching(manifest, Ignored::Only).is_empty()
            {
                "every benchmark that matches is marked `ignore`; --include-ignored runs them"
            } else {
                "no benchmark matches; --list shows their names"
            };
            console::say(&format!("{}: {why}", manifest.suite));
        }
        plan
    }

    /// The command that runs this executable again. It takes a run of Cargo to find out.
    pub fn rerun(&self) -> Vec<String> {
        Workspace::ask_cargo(&self.origin).command()
    }
}
