//! `mare-mark replay`: a recorded failure, shown or run again.

use super::deadline::{self, Ending};
use super::{Error, FAILURE, USAGE, flag, records, streams};
use clap::{Arg, ArgGroup, ArgMatches, Command, value_parser};
use mare_mark::__command::{failure_name, failure_text, shell_words};
use mare_mark::model::{Overrides, RunProtocol, ValidationFailure};
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, process};

/// A bench executable applies the recorded timeout itself. This much more covers Cargo and the worker's start.
const GRACE: Duration = Duration::from_secs(10);
const INTERRUPTED: u8 = 130;

pub(super) fn command() -> Command {
    let record = Arg::new("record")
        .value_name("RECORD")
        .required(true)
        .value_parser(value_parser!(PathBuf));
    Command::new("replay")
        .about("Show a recorded failure, or run its minimal input against the code as it is now")
        .after_help("Exit code: 0 once it passes, 1 while it fails, 2 if it cannot be replayed.")
        .arg(record.help("A record, or - for standard input"))
        .arg(
            Arg::new("name")
                .value_name("NAME")
                .help("The failed benchmark [default: every one]"),
        )
        .arg(flag(
            "dry-run",
            "Print the failure and its command, and run nothing",
        ))
        .arg(flag(
            "yes",
            "Run the command in the record; a record can name any program",
        ))
        .group(
            ArgGroup::new("mode")
                .args(["dry-run", "yes"])
                .required(true),
        )
}

pub(super) fn run(matches: &ArgMatches) -> Result<u8, Error> {
    let runs = records::read(
        matches
            .get_one::<PathBuf>("record")
            .expect("clap requires it"),
    )?;
    let recorded = runs
        .iter()
        .flat_map(|run| &run.cases)
        .flat_map(|case| &case.failures)
        .collect();
    let failures = select(recorded, matches.get_one::<String>("name"))?;
    let mut code = 0;
    for (at, failed) in failures.into_iter().enumerate() {
        if matches.get_flag("dry-run") {
            let mut text = failure_text(failed, streams::has_color(matches));
            if failed.replay_command.is_some() {
                text += &format!(
                    "  timeout        {}\n",
                    humantime::format_duration(timeout(failed))
                );
            }
            streams::print(&if at == 0 { text } else { format!("\n{text}") })?;
            continue;
        }
        code = match replay(failed) {
            Ok(INTERRUPTED) => return Ok(INTERRUPTED),
            Ok(outcome) => code.max(outcome),
            Err(error) => error.announce().max(USAGE),
        };
    }
    Ok(code)
}

fn select<'r>(
    all: Vec<&'r ValidationFailure>,
    name: Option<&String>,
) -> Result<Vec<&'r ValidationFailure>, Error> {
    if all.is_empty() {
        return Err(Error::Usage("the record holds no failure".to_owned()));
    }
    let Some(name) = name else { return Ok(all) };
    let named: Vec<_> = all
        .iter()
        .copied()
        .filter(|failed| failure_name(failed) == *name)
        .collect();
    if named.is_empty() {
        let names: Vec<String> = all.into_iter().map(failure_name).collect();
        return Err(Error::Usage(format!(
            "no failure is named `{name}`; the record has: {}",
            names.join(", ")
        )));
    }
    Ok(named)
}

fn timeout(failed: &ValidationFailure) -> Duration {
    let default = || {
        let limits = RunProtocol::default().limits(&Overrides::default());
        Duration::from_secs_f64(limits.timeout_secs)
    };
    failed
        .replay_timeout_ms
        .filter(|ms| *ms > 0)
        .map_or_else(default, Duration::from_millis)
}

/// Cargo's arguments for the build alone, and the package's folder, where a bench executable recorded the command.
fn bench_replay<'a>(program: &str, arguments: &'a [String]) -> Option<(Vec<String>, &'a Path)> {
    let (own, passed) = arguments.split_at(arguments.iter().position(|argument| argument == "--")?);
    let ([verb, option, manifest, ..], [_, replay, ..]) = (own, passed) else {
        return None;
    };
    let verb: &[&str] = match (program, &**verb, &**option, &**replay) {
        ("cargo", "bench", "--manifest-path", "--replay") => &["bench", "--no-run"],
        ("cargo", "run", "--manifest-path", "--replay") => &["build"],
        _ => return None,
    };
    let build = verb
        .iter()
        .map(|word| (*word).to_owned())
        .chain(own[1..].iter().cloned())
        .collect();
    Some((
        build,
        Path::new(manifest)
            .parent()
            .filter(|folder| folder.is_absolute())?,
    ))
}

/// Cargo, started in a package's folder so that the package's configuration and toolchain apply.
fn cargo_in(folder: &Path, arguments: &[String]) -> process::Command {
    let mut command = process::Command::new("cargo");
    command.args(arguments).current_dir(folder);
    // The caller meant a relative one from where they stand.
    if let Some(target) =
        env::var_os("CARGO_TARGET_DIR").and_then(|target| path::absolute(target).ok())
    {
        command.env("CARGO_TARGET_DIR", target);
    }
    command
}

fn build(folder: &Path, arguments: &[String]) -> Result<(), Error> {
    if !folder.is_dir() {
        return Err(Error::Usage(format!(
            "the package was in {}, which is not here",
            folder.display()
        )));
    }
    let mut command = cargo_in(folder, arguments);
    let status = command
        .status()
        .map_err(|error| Error::launch(&command, error))?;
    status
        .success()
        .then_some(())
        .ok_or_else(|| Error::Usage("the benchmark does not build".to_owned()))
}

fn replay(failed: &ValidationFailure) -> Result<u8, Error> {
    let (name, arguments) = (failure_name(failed), &failed.replay_arguments);
    let Some(program) = &failed.replay_command else {
        return Err(Error::Usage(format!(
            "the record has no command that replays `{name}`"
        )));
    };
    streams::tell(format_args!(
        "replaying {name}: {}",
        shell_words(&[std::slice::from_ref(program), arguments].concat())
    ));
    let bench = bench_replay(program, arguments);
    let (command, limit) = if let Some((build_arguments, folder)) = &bench {
        build(folder, build_arguments)?;
        let mut command = cargo_in(folder, arguments);
        command.env("CARGO_TERM_QUIET", "true");
        (command, timeout(failed).saturating_add(GRACE))
    } else {
        let mut command = process::Command::new(program);
        command.args(arguments);
        (command, timeout(failed))
    };
    let ending = deadline::run(command, limit).map_err(|source| Error::Launch {
        program: program.clone(),
        source,
    })?;
    let (code, verdict) = match ending {
        Ending::Interrupted => (INTERRUPTED, "was interrupted".to_owned()),
        Ending::TimedOut => (
            FAILURE,
            format!(
                "still fails: it timed out after {}",
                humantime::format_duration(limit)
            ),
        ),
        Ending::Exited(status) if status.success() => (0, "passes".to_owned()),
        Ending::Exited(status) if bench.is_some() && status.code() == Some(USAGE.into()) => {
            (USAGE, "can no longer be replayed".to_owned())
        }
        Ending::Exited(status) => (FAILURE, format!("still fails ({status})")),
    };
    streams::tell(format_args!("{name} {verdict}"));
    Ok(code)
}
