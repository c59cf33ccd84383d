//! `mare-mark replay`: shows a failure from a record, or runs it again against the current code.

use crate::common_options::COLOR;
use crate::deadline::{self, Ending};
use crate::error::Error;
use crate::exit_code::{FAILURE, INTERRUPTED, SUCCESS, USAGE};
use crate::records;
use crate::streams::{self, eprint_line};
use mare_mark::__command::{Allowed, CommandSpec, Form, Matches, OptionSpec, Section};
use mare_mark::__command::{failure_name, failure_text, shell_words};
use mare_mark::model::{Overrides, RunProtocol, ValidationFailure};
use std::env;
use std::path::{self, Path};
use std::process::Command;
use std::time::Duration;

/// The time allowed for Cargo and the worker to start. It is added to the recorded timeout, which
/// a bench executable enforces by itself.
const STARTUP_ALLOWANCE: Duration = Duration::from_secs(10);

const FOOTER: &str = "\
Exit codes:
  0  It passes now
  1  It still fails
  2  It cannot be replayed";

#[rustfmt::skip]
pub(super) const COMMAND: CommandSpec = CommandSpec {
    about: "Show a recorded failure, or run its minimal input against the code as it is now",
    usage: "mare-mark replay [OPTIONS] <--dry-run|--yes> <RECORD> [NAME]",
    sections: &[
        Section { heading: "Arguments", options: &[
            OptionSpec::new(Form::Positional, "record", "RECORD",
                "A run's record, from target/mare_mark/runs, or - for standard input")
                .allowing(Allowed::Path).required(),
            OptionSpec::new(Form::Positional, "name", "NAME",
                "The failed benchmark [default: every one]"),
        ] },
        Section { heading: "Options", options: &[
            OptionSpec::flag("dry-run", "Print the failure and its command, and run nothing"),
            OptionSpec::flag("yes",
                "Run the command that the record names; it can be any program, so use only \
                 records that you trust"),
            COLOR,
            OptionSpec::HELP,
        ] },
    ],
    footer: FOOTER,
    conflicts: &[&["dry-run", "yes"]],
    requires_one_of: &["dry-run", "yes"],
    ..CommandSpec::EMPTY
};

pub(super) fn run(matches: &Matches, color: bool) -> Result<u8, Error> {
    let record = matches.value("record").expect("the record is required");
    let runs = records::read(Path::new(record))?;
    let cases = runs.iter().flat_map(|run| &run.cases);
    let recorded = cases.flat_map(|case| &case.failures).collect();
    let failures = select(recorded, matches.text("name"))?;
    if matches.has("dry-run") {
        let describe = |failure| describe(failure, color);
        let texts: Vec<String> = failures.into_iter().map(describe).collect();
        streams::print(&texts.join("\n")).map_err(Error::Stdout)?;
        return Ok(SUCCESS);
    }
    let mut worst_code = SUCCESS;
    for failure in failures {
        worst_code = match replay(failure) {
            Ok(INTERRUPTED) => return Ok(INTERRUPTED),
            Ok(code) => worst_code.max(code),
            Err(error) => error.report().max(USAGE),
        };
    }
    Ok(worst_code)
}

/// Returns the failures of the benchmark called `name`, or all failures if no name was given.
fn select<'r>(
    all: Vec<&'r ValidationFailure>,
    name: Option<&str>,
) -> Result<Vec<&'r ValidationFailure>, Error> {
    if all.is_empty() {
        return Err(Error::Usage("the record holds no failure".to_owned()));
    }
    let Some(name) = name else { return Ok(all) };
    let mut named = all.clone();
    named.retain(|failure| failure_name(failure) == name);
    if named.is_empty() {
        let names: Vec<String> = all.into_iter().map(failure_name).collect();
        return Err(Error::Usage(format!(
            "no failure is named `{name}`; the record has: {}",
            names.join(", ")
        )));
    }
    Ok(named)
}

/// Returns what `--dry-run` prints for a failure.
fn describe(failure: &ValidationFailure, color: bool) -> String {
    let mut text = failure_text(failure, color);
    if failure.replay_command.is_some() {
        let timeout = humantime::format_duration(timeout(failure));
        text += &format!("  timeout        {timeout}\n");
    }
    text
}

/// Returns the timeout that was recorded with a failure, or else the default one.
fn timeout(failure: &ValidationFailure) -> Duration {
    let default = || {
        let limits = RunProtocol::default().limits(&Overrides::default());
        Duration::from_secs_f64(limits.timeout_secs)
    };
    failure
        .replay_timeout_ms
        .filter(|ms| *ms > 0)
        .map_or_else(default, Duration::from_millis)
}

/// A replay command that a bench executable recorded.
struct BenchReplay<'a> {
    /// The folder of the package.
    folder: &'a Path,
    /// The arguments that make Cargo build the executable without running it. That step runs by itself
    /// first, so that compiling does not count against the timeout. `mare-mark compare` has none.
    build_arguments: Option<Vec<String>>,
}

impl<'a> BenchReplay<'a> {
    /// Returns `None` for any other command, such as that of an external program.
    fn from_command(program: &str, arguments: &'a [String]) -> Option<Self> {
        let dashes = arguments.iter().position(|argument| argument == "--")?;
        let (for_cargo, for_bench) = arguments.split_at(dashes);
        let ([subcommand, option, manifest, ..], [_, replay, ..]) = (for_cargo, for_bench) else {
            return None;
        };
        let build: Option<&[&str]> = match (program, &**subcommand, &**option, &**replay) {
            ("cargo", "bench", "--manifest-path", "--replay") => Some(&["bench", "--no-run"]),
            ("cargo", "run", "--manifest-path", "--replay") => Some(&["build"]),
            ("mare-mark", "compare", "--manifest-path", "--replay") => None,
            _ => return None,
        };
        let build_arguments = build.map(|words| {
            let words = words.iter().map(|&word| word.to_owned());
            words.chain(for_cargo[1..].iter().cloned()).collect()
        });
        let folder = Path::new(manifest).parent()?;
        folder.is_absolute().then_some(Self {
            folder,
            build_arguments,
        })
    }

    /// Builds the executable if that is a step of its own. Returns the command that replays the
    /// failure, and its time limit.
    fn prepare(&self, failure: &ValidationFailure) -> Result<(Command, Duration), Error> {
        if !self.folder.is_dir() {
            return Err(Error::Usage(format!(
                "the package was in {}, which is not here",
                self.folder.display()
            )));
        }
        let Some(build_arguments) = &self.build_arguments else {
            let program = env::current_exe().map_err(|source| Error::Launch {
                program: "mare-mark".to_owned(),
                source,
            })?;
            // This command also compiles, so only the bench executable can enforce the timeout.
            return Ok((
                self.command(&program, &failure.replay_arguments),
                Duration::MAX,
            ));
        };
        let mut build = self.command("cargo".as_ref(), build_arguments);
        let status = build
            .status()
            .map_err(|error| Error::launch(&build, error))?;
        if !status.success() {
            return Err(Error::Usage("the benchmark does not build".to_owned()));
        }
        let mut command = self.command("cargo".as_ref(), &failure.replay_arguments);
        command.env("CARGO_TERM_QUIET", "true");
        Ok((command, timeout(failure).saturating_add(STARTUP_ALLOWANCE)))
    }

    /// Makes a command that starts in the package's folder, so that the package's configuration and
    /// toolchain apply.
    fn command(&self, program: &Path, arguments: &[String]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder);
        // A relative target directory is relative to the user's folder, not to the package's.
        if let Some(target) =
            env::var_os("CARGO_TARGET_DIR").and_then(|target| path::absolute(target).ok())
        {
            command.env("CARGO_TARGET_DIR", target);
        }
        command
    }
}

/// Runs the command that was recorded with a failure, prints the verdict and returns the exit code.
fn replay(failure: &ValidationFailure) -> Result<u8, Error> {
    let (name, arguments) = (failure_name(failure), &failure.replay_arguments);
    let Some(program) = &failure.replay_command else {
        return Err(Error::Usage(format!(
            "the record has no command that replays `{name}`"
        )));
    };
    let words = [std::slice::from_ref(program), arguments].concat();
    eprint_line(&format!("replaying {name}: {}", shell_words(&words)));
    let bench = BenchReplay::from_command(program, arguments);
    let (command, limit) = if let Some(bench) = &bench {
        bench.prepare(failure)?
    } else {
        let mut command = Command::new(program);
        command.args(arguments);
        (command, timeout(failure))
    };
    let outcome = deadline::run(command, limit).map_err(|source| Error::Launch {
        program: program.clone(),
        source,
    })?;
    let (code, verdict) = match outcome {
        Ending::Interrupted => (INTERRUPTED, "was interrupted".to_owned()),
        Ending::TimedOut => {
            let limit = humantime::format_duration(limit);
            (FAILURE, format!("still fails: it timed out after {limit}"))
        }
        Ending::Exited(status) if status.success() => (SUCCESS, "passes".to_owned()),
        Ending::Exited(status) if bench.is_some() && status.code() == Some(USAGE.into()) => {
            (USAGE, "can no longer be replayed".to_owned())
        }
        Ending::Exited(status) => (FAILURE, format!("still fails ({status})")),
    };
    eprint_line(&format!("{name} {verdict}"));
    Ok(code)
}
