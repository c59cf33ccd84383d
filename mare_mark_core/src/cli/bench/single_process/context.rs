//! Finds the executable and the output folder, among the folders that the runner has granted.
//!
//! Neither Cargo nor git can be asked. The compiler's arguments say where the executable was put, and
//! the runner may have granted that place by its absolute path or by its path from the package's root.

use crate::cli::bench::error::Error;
use crate::cli::bench::measure::RunContext;
use crate::cli::bench::origin::Origin;
use crate::cli::bench::workspace::Workspace;
use crate::cli::variables::variable;
use crate::model::Provenance;
use crate::store::{Executable, OutputFolder};
use std::path::{Path, PathBuf};
use std::{env, io, iter};

const TRIPLE: &str = env!("MARE_MARK_BUILD_TARGET");

/// Gathers what a measured run needs, and creates the output folder.
pub(in crate::cli::bench) fn gather_context(origin: &Origin) -> Result<RunContext, Error> {
    let output_folder = OutputFolder::create(output_folder(origin)?)?;
    let executable = executable_path(origin);
    let folder = executable.parent().and_then(|it| granted(it, origin, it));
    let path = folder
        .unwrap_or_default()
        .join(executable.file_name().unwrap_or_default());
    Ok(RunContext {
        workspace: Workspace::ask_cargo(origin),
        suite: origin.suite(),
        working_tree: Provenance::default(),
        executable: Executable::open(&path).ok(),
        path,
        profile_folder: PathBuf::new(),
        output_folder,
    })
}

/// Returns the path at which this program can reach the output folder.
///
/// A folder is used only if it can be seen. A runner that grants `.` looks for every absolute path
/// below that folder, so making the folders of such a path would succeed in the wrong place.
pub(in crate::cli::bench) fn output_folder(origin: &Origin) -> Result<PathBuf, Error> {
    if let Some(home) = variable("MARE_MARK_HOME").map(PathBuf::from) {
        let parent = home.parent().filter(|it| *it != Path::new(""));
        let parent = parent.unwrap_or(Path::new("."));
        return if home.is_dir() || parent.is_dir() {
            Ok(home)
        } else {
            Err(not_granted(&home, parent))
        };
    }
    // Cargo builds below `TRIPLE/` in the target directory. If that is not known, it is the usual one.
    let executable = executable_path(origin);
    let mut folders = executable.ancestors().skip(1);
    let for_triple = folders.find(|it| it.ends_with(TRIPLE));
    let usual = Path::new(origin.manifest_dir).join("target").join(TRIPLE);
    let for_triple = for_triple.unwrap_or(&usual);
    let target = for_triple.parent().unwrap_or(for_triple);
    match granted(target, origin, for_triple) {
        Some(target) => Ok(target.join("mare_mark")),
        None => Err(not_granted(&target.join("mare_mark"), target)),
    }
}

/// Returns the path of this executable on the host. It is only a name if the compiler's arguments were
/// not seen and the runner, as Wasmtime does, leaves the folder out of the first argument.
fn executable_path(origin: &Origin) -> PathBuf {
    let argument = PathBuf::from(env::args_os().next().unwrap_or_default());
    match origin.out_dir().zip(argument.file_name()) {
        Some((folder, name)) => folder.join(name),
        None => argument,
    }
}

/// Returns the path at which this program can reach `folder`, which is known to hold `content`.
fn granted(folder: &Path, origin: &Origin, content: &Path) -> Option<PathBuf> {
    let content = content.strip_prefix(folder).ok()?;
    // Cargo starts the runner in the package's root.
    let from_package = relative_path(Path::new(origin.manifest_dir), folder);
    [folder.to_owned(), from_package]
        .into_iter()
        .find(|path| path.join(content).is_dir())
}

/// Returns the relative path that leads from one absolute path to another.
fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let up = iter::repeat_n("..".as_ref(), from.iter().count() - shared);
    up.chain(to.iter().skip(shared)).collect()
}

fn not_granted(output_folder: &Path, needed: &Path) -> Error {
    let needed = needed.display();
    let cure = format!(
        "the WebAssembly runner has not granted the folder {needed}; with Wasmtime, add \
         `--dir {needed}` to the runner's command in .cargo/config.toml, or set MARE_MARK_HOME to a \
         folder that it grants"
    );
    Error::Write(output_folder.to_owned(), io::Error::other(cure))
}
