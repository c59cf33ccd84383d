//! Carries out a comparison: builds both trees, runs each bench target, and sums up the results.

use super::options::{BenchOptions, GATE, STRICT};
use super::replay::replay_in_working_tree;
use super::sides::Sides;
use crate::builds::{Pair, lock_folder};
use crate::common_options::remove_variables_of;
use crate::error::Error;
use crate::exit_code::{FAILURE, NOT_CLEARED, REGRESSION, SUCCESS, USAGE};
use crate::records;
use crate::streams::{self, eprint_line};
use mare_mark::__command::{GateSummary, Matches, Printer, StoreError};
use mare_mark::analysis::RunResults;
use mare_mark::report::Format;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

pub(crate) fn run(matches: &Matches, color: bool) -> Result<u8, Error> {
    let options = BenchOptions::new(matches, color)?;
    if options.has("replay") && !Sides::are_named(matches) {
        return replay_in_working_tree(matches, &options);
    }
    let sides = Sides::new(matches)?;
    let (folder, name) = (sides.folder(), sides.baseline_name());
    let _lock = lock_folder(&folder)?;
    let (pairs, is_complete) = sides.pairs()?;
    let mut codes = if is_complete {
        Vec::new()
    } else {
        vec![FAILURE]
    };
    if options.is_gated() && pairs.iter().all(|pair| pair.baseline.is_none()) {
        return Err(Error::Failed(format!(
            "{name} has none of these bench targets, so --fail-on-regression has nothing to \
             compare"
        )));
    }
    if matches.has("save-builds") {
        return Ok(codes.pop().unwrap_or(SUCCESS));
    }

    // Each bench executable appends the path of its record to the first file, and its last lines and
    // its exit code to the second.
    let (record_list, ending) = (folder.join("records.txt"), folder.join("ending.txt"));
    for file in [&record_list, &ending] {
        fs::write(file, "").map_err(StoreError::io("write", file))?;
    }
    let own_command = own_command_as_json();
    for pair in &pairs {
        let mut command = pair.command();
        command.env("MARE_MARK_RECORD_LIST", &record_list);
        command.env("MARE_MARK_ENDING", &ending);
        command.env("MARE_MARK_COMPARE_COMMAND", &own_command);
        codes.push(measure(pair, command, &sides, &options)?);
    }
    let paths = fs::read_to_string(&record_list).map_err(StoreError::io("read", &record_list))?;
    let paths: Vec<&Path> = paths.lines().map(Path::new).collect();
    let (runs, were_all_read) = records::read_all(&paths);
    if !were_all_read {
        codes.push(FAILURE);
    }

    let ending = fs::read_to_string(&ending).map_err(StoreError::io("read", &ending))?;
    let mut last_lines = Vec::new();
    for line in ending.lines() {
        match line.strip_prefix("exit: ") {
            Some(code) => codes.push(code.parse().unwrap_or(FAILURE)),
            None if last_lines.contains(&line) => {}
            None => last_lines.push(line),
        }
    }
    print_ending(&runs, &last_lines, &options).map_err(Error::Stdout)?;

    // Each target applies the gate by itself, but succeeds if the filters select nothing in it. So
    // only here can it be seen that no target compared anything.
    let mut rows = runs.iter().flat_map(RunResults::benchmarks);
    if options.is_gated()
        && !rows.any(|row| row.vs_build.is_some())
        && codes.iter().all(|code| *code == SUCCESS)
        && !(options.has("shard") && pairs.iter().any(|it| any_shard_may_compare(it, &options)))
    {
        let message = format!(
            "--fail-on-regression had nothing to compare: no benchmark ran in both this build \
             and {name}"
        );
        codes.push(Error::Failed(message).report());
    }
    if let Some(gate) = GateSummary::of(&runs) {
        eprint_line(&gate.last_line(options.is_strict));
    }
    let mut worst_first = [USAGE, FAILURE, REGRESSION, NOT_CLEARED].into_iter();
    Ok(worst_first
        .find(|code| codes.contains(code))
        .unwrap_or(SUCCESS))
}

/// Returns this command's words as a JSON array, which each record keeps as the way to repeat it.
fn own_command_as_json() -> String {
    let mut words = vec!["mare-mark".to_owned()];
    words.extend((env::args_os().skip(1)).map(|word| word.to_string_lossy().into_owned()));
    serde_json::Value::from(words).to_string()
}

/// Runs one bench target against its baseline, and returns its exit code.
fn measure(
    pair: &Pair,
    mut command: Command,
    sides: &Sides<'_>,
    options: &BenchOptions,
) -> Result<u8, Error> {
    let (suite, name) = (pair.target.suite(), sides.baseline_name());
    sides.describe(&mut command, &pair.target);
    remove_variables_of(&mut command, &[GATE, STRICT]);
    if pair.baseline.is_some() {
        eprint_line(&format!("comparing {suite} with {name}"));
        command
            .args(&options.gate)
            .args(options.is_strict.then_some("--strict"));
    } else {
        eprint_line(&format!(
            "measuring {suite} alone: {name} has no such bench target; to compare it, pass \
             --current-benches, which uses the newer bench files in both builds"
        ));
        command.arg("--no-baseline");
    }
    if options.is_one_document() {
        // Standard output is kept for the document. Each target's table still goes to the log.
        command.stdout(io::stderr());
    } else if !options.has("color") {
        command.arg(if options.color {
            "--color=always"
        } else {
            "--color=never"
        });
    }
    command.arg(if options.format == Format::Json {
        "--output-format=json"
    } else {
        "--output-format=pretty"
    });
    let status = command
        .args(&options.rest)
        .status()
        .map_err(|error| Error::launch(&command, error))?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.filter(|code| *code <= NOT_CLEARED).unwrap_or(FAILURE))
}

/// Returns whether the target has a baseline, and the filters select a benchmark of it in any shard.
/// A shard that compared nothing can then leave the gate to the others.
fn any_shard_may_compare(pair: &Pair, options: &BenchOptions) -> bool {
    // Every word after another `--` is a filter. Of two `--shard` options, the later one counts.
    let words = &options.rest;
    let dashes = words.iter().position(|word| word == "--");
    let (before, after) = words.split_at(dashes.unwrap_or(words.len()));
    let mut command = pair.command();
    command.args(before).args(["--list", "--shard=1/1"]);
    let is_name = |line: &[u8]| line.trim_ascii_end().ends_with(b": benchmark");
    pair.baseline.is_some()
        && (command.args(after).output())
            .is_ok_and(|listing| listing.stdout.split(|byte| *byte == b'\n').any(is_name))
}

/// Prints what covers all targets: the document of a format that has one, the summary, and
/// `last_lines`. Only the pretty format has the last two on standard output.
fn print_ending(
    runs: &[RunResults],
    last_lines: &[&str],
    options: &BenchOptions,
) -> io::Result<()> {
    if options.is_one_document() {
        streams::print(&Printer::all(options.format, false, runs))?;
    }
    let is_pretty = options.format == Format::Pretty;
    if is_pretty && !runs.is_empty() {
        streams::print(&Printer::new(Format::Pretty, options.color).finish(runs))?;
    } else if !runs.is_empty() {
        Printer::ending(runs).lines().for_each(eprint_line);
    }
    for line in last_lines {
        if is_pretty && line.starts_with("report: ") {
            streams::print(&format!("{line}\n"))?;
        } else {
            eprint_line(line);
        }
    }
    Ok(())
}
