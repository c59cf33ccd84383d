//! Gathers what a measured run must learn from Cargo, git and the disk before it can start.

use super::environment;
use crate::cli::bench::error::Error;
use crate::cli::bench::origin::Origin;
use crate::cli::bench::workspace::Workspace;
use crate::model::{Provenance, Suite};
use crate::process::platform;
use crate::store::{Executable, OutputFolder};
use std::path::PathBuf;
use std::{env, thread};

/// The facts about this executable's surroundings. They do not change during the run.
pub(in crate::cli::bench) struct RunContext {
    pub workspace: Workspace,
    /// The suite. Its target is spelled as Cargo spells it: `my-bench` and not `my_bench`.
    pub suite: Suite,
    /// The git commit, and whether the working tree has changes.
    pub working_tree: Provenance,
    /// This executable, with its hash. Only a WebAssembly runner can keep a program from reading itself.
    pub executable: Option<Executable>,
    pub path: PathBuf,
    /// The folder in which Cargo puts the programs and libraries that it builds with this executable.
    pub profile_folder: PathBuf,
    pub output_folder: OutputFolder,
}

impl RunContext {
    /// Returns the id of this build, or an empty text if it is not known.
    pub fn build_id(&self) -> &str {
        self.executable.as_ref().map_or("", |it| &it.id)
    }

    /// Gathers the facts, and creates the output folder.
    pub fn gather(origin: &Origin) -> Result<Self, Error> {
        // Workers are started from this path, so without it there can be none.
        let path = env::current_exe().map_err(Error::Workers)?;
        // Cargo, git and hashing the executable each take milliseconds, so they run in parallel.
        // The tasks are `dyn` so that the code to spawn a thread is compiled only once.
        let (mut workspace, mut executable) = (None, None);
        let tasks: [&mut (dyn FnMut() + Send); 2] = [
            &mut || workspace = Some(Workspace::ask_cargo(origin)),
            &mut || executable = Some(Executable::open(platform::own_executable(&path))),
        ];
        let working_tree = thread::scope(|scope| {
            for task in tasks {
                scope.spawn(task);
            }
            environment::working_tree(origin.manifest_dir)
        });
        let (workspace, executable) = workspace.zip(executable).expect("both tasks have ended");

        let (mut executable, profile_folder) = (executable?, workspace.profile_folder(&path));
        executable.add_used_files(platform::own_executable(&path), &profile_folder)?;

        let output_folder = OutputFolder::create(workspace.output_folder(&path))?;
        let (_kind, target_name) = workspace.target();
        let suite = Suite {
            target: target_name.to_owned(),
            ..origin.suite()
        };
        Ok(Self {
            workspace,
            suite,
            working_tree,
            executable: Some(executable),
            path,
            profile_folder,
            output_folder,
        })
    }
}
