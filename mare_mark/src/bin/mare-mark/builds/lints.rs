//! Keeps lints from failing the build of an old revision.
//!
//! A crate with `#![deny(warnings)]` stops compiling when a newer compiler adds a lint. Cargo turns lints
//! off only for dependencies, and a flag for rustc would replace the user's own flags. So Cargo is told to
//! run this command as a wrapper of rustc for the workspace's packages.

use crate::error::Error;
use crate::exit_code::FAILURE;
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

const WRAPPER_VARIABLE: &str = "RUSTC_WORKSPACE_WRAPPER";

/// Turns off the lints of what a Cargo `command` compiles, unless the user has a wrapper.
pub(super) fn turn_off_lints(command: &mut Command) {
    if let (None, Ok(path)) = (env::var_os(WRAPPER_VARIABLE), env::current_exe()) {
        command.env(WRAPPER_VARIABLE, path);
    }
}

/// If `words` are a command line of rustc, runs it without lints and returns its exit code.
pub(crate) fn run_as_wrapper(words: &[OsString]) -> Option<Result<u8, Error>> {
    let (program, arguments) = words.split_first()?;
    if !Path::new(program).file_stem()?.to_str()?.contains("rustc") {
        return None;
    }
    let mut command = Command::new(program);
    command.args(arguments);
    if !arguments
        .iter()
        .any(|it| it.as_encoded_bytes().starts_with(b"--cap-lints"))
    {
        command.arg("--cap-lints=allow");
    }
    let status = command
        .status()
        .map_err(|error| Error::launch(&command, error));
    Some(status.map(|it| {
        it.code()
            .and_then(|code| code.try_into().ok())
            .unwrap_or(FAILURE)
    }))
}
