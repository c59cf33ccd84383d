//! Describes the machine, the toolchain and the git working tree, for the start of a record.

use crate::cli::variables::variable;
use crate::model::{
    Build, EnvironmentSnapshot, PerformanceEnvironment, Provenance, SemanticEnvironment,
};
use crate::process::{self, HAS_PROCESSES, platform};
use std::process::Command;
use std::time::SystemTime;

/// Returns the commit that this executable was built from, if `mare-mark` has built it from one that
/// is not checked out. Such a build is no previous build of the working tree.
pub(super) fn given_revision() -> Option<String> {
    let revision = variable("MARE_MARK_CURRENT_REVISION")?;
    Some(revision.to_string_lossy().into_owned())
}

/// Asks git for the branch and commit of the repository around `folder`, and whether it has
/// changes. Untracked files are not changes. Outside a repository, every field is empty.
pub(super) fn working_tree(folder: &str) -> Provenance {
    if let Some(revision) = given_revision() {
        return Provenance {
            revision: Some(revision),
            dirty: Some(false),
            ..Provenance::default()
        };
    }
    let mut git = Command::new("git");
    // `mare-mark compare` sets this to keep build scripts from the repository around its copy.
    git.env_remove("GIT_CEILING_DIRECTORIES");
    git.args([
        "--no-optional-locks",
        "-C",
        folder,
        "status",
        "--porcelain=v2",
        "--branch",
        "--no-ahead-behind",
        "-uno",
    ]);
    let output = git.output().ok().filter(|output| output.status.success());
    output
        .map(|output| read_status(&String::from_utf8_lossy(&output.stdout)))
        .unwrap_or_default()
}

/// Reads the output of `git status --porcelain=v2 --branch`.
fn read_status(status: &str) -> Provenance {
    let header = |key: &str, placeholder: &str| {
        status
            .lines()
            .find_map(|line| line.strip_prefix(key))
            .filter(|value| *value != placeholder)
            .map(str::to_owned)
    };
    Provenance {
        revision: header("# branch.oid ", "(initial)"),
        branch: header("# branch.head ", "(detached)"),
        dirty: Some(status.lines().any(|line| !line.starts_with('#'))),
        ..Provenance::default()
    }
}

/// Describes the environment of a run that starts now. It gets a new run id, which sorts by time.
pub(super) fn snapshot(build: &Build, tree: Provenance, is_pinned: bool) -> EnvironmentSnapshot {
    let (machine, now) = (platform::machine(), SystemTime::now());
    let mut compact_time = humantime::format_rfc3339_micros(now).to_string();
    compact_time.retain(|character| !matches!(character, '-' | ':' | '.' | 'Z'));
    let byte_order = if cfg!(target_endian = "little") {
        "little"
    } else {
        "big"
    };
    let cores = std::thread::available_parallelism()
        .ok()
        .and_then(|cores| u32::try_from(cores.get()).ok());
    EnvironmentSnapshot {
        semantic: SemanticEnvironment {
            target: Some(env!("MARE_MARK_BUILD_TARGET").to_owned()),
            toolchain: build.toolchain.clone(),
            compiler_flags: build.flags.clone(),
            dtype_abi: Some(format!("{}-bit {byte_order}-endian", usize::BITS)),
        },
        performance: PerformanceEnvironment {
            runtime: Some(if HAS_PROCESSES { "native" } else { "wasm" }.to_owned()),
            cpu: machine.cpu,
            device: Some("cpu".to_owned()),
            concurrency: if is_pinned { Some(1) } else { cores },
            frequency_policy: machine.frequency_policy,
            gc: Some("none".to_owned()),
            clock: Some(machine.clock),
        },
        provenance: Provenance {
            os: Some(machine.os),
            hostname: machine.hostname,
            timestamp: Some(humantime::format_rfc3339_seconds(now).to_string()),
            run_id: Some(format!("{compact_time}-{:x}", process::id())),
            ..tree
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_status_gives_the_commit_the_branch_and_whether_anything_changed() {
        let read = |status| {
            let Provenance {
                revision,
                branch,
                dirty,
                ..
            } = read_status(status);
            (revision, branch, dirty)
        };
        assert_eq!(
            read("# branch.oid abc\n# branch.head (detached)\n"),
            (Some("abc".into()), None, Some(false))
        );
        let unborn = "# branch.oid (initial)\n# branch.head main\n1 A. N... f\n";
        assert_eq!(read(unborn), (None, Some("main".into()), Some(true)));
    }
}
