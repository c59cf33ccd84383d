//! Replays a failure of a comparison against the working tree, for a bench that Cargo alone may not
//! be able to run, such as one that still names Criterion.

use super::options::BenchOptions;
use crate::builds::{Project, SideRequest, build_current, lock_folder};
use crate::error::Error;
use crate::exit_code::FAILURE;
use mare_mark::__command::Matches;

/// Builds one bench target of the working tree, and runs it alone with the options, which include
/// `--replay`. Returns its exit code.
pub(super) fn replay_in_working_tree(
    matches: &Matches,
    options: &BenchOptions,
) -> Result<u8, Error> {
    let project = Project::find(matches)?;
    let _lock = lock_folder(&project.copies_folder())?;
    let mut side = project.first_side(&SideRequest::default(), &project.current_folder())?;
    // The exit code for a failed build would say that the benchmark still fails.
    let built = build_current(&mut side, &matches.texts("bench"))
        .map_err(|error| Error::Usage(error.to_string()))?;
    let Ok([target]) = <[_; 1]>::try_from(built.targets) else {
        let message = "--replay needs one bench target; choose it with --bench and --package";
        return Err(Error::Usage(message.to_owned()));
    };
    let mut command = side.cargo.running_only(&target).bench_command(&target.name);
    project.describe_original(&mut command, &target);
    let status =
        (command.args(&options.rest).status()).map_err(|error| Error::launch(&command, error))?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.unwrap_or(FAILURE))
}
