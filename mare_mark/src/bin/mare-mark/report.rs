//! `mare-mark report`: results recomputed from records alone.

use super::records::{self, is_standard_stream};
use super::{Error, FAILURE, flag, output_format, streams};
use clap::{Arg, ArgMatches, Command, value_parser};
use mare_mark::__command::Printer;
use mare_mark::__command::{StoreError, write_atomically};
use mare_mark::report::{Format, html};
use std::io::{self, BufRead};
use std::path::{self, Path, PathBuf};
use std::{env, fs, process};

pub(super) fn command() -> Command {
    let records = Arg::new("records")
        .value_name("RECORD")
        .num_args(1..)
        .required(true);
    let output = Arg::new("output")
        .short('o')
        .long("output")
        .value_name("FILE");
    Command::new("report")
        .about("Recompute results from records, and print them")
        .arg(
            records
                .value_parser(value_parser!(PathBuf))
                .help("A record, or - for standard input"),
        )
        .arg(
            output
                .value_parser(value_parser!(PathBuf))
                .help("Also write the HTML report; - prints it alone"),
        )
        .arg(output_format())
        .arg(flag(
            "open",
            "Open the HTML report in a browser; without -o, from a temporary file",
        ))
}

pub(super) fn run(matches: &ArgMatches) -> Result<u8, Error> {
    let inputs = || {
        matches
            .get_many::<PathBuf>("records")
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
    };
    let opens = matches.get_flag("open");
    let temporary =
        || opens.then(|| env::temp_dir().join(format!("mare-mark-report-{}.html", process::id())));
    let output = matches
        .get_one::<PathBuf>("output")
        .cloned()
        .or_else(temporary);
    let prints_page = output.as_deref().is_some_and(is_standard_stream);
    let file = output.filter(|_| !prints_page);
    if opens && prints_page {
        return Err(Error::Usage(
            "--open needs a file, and `-o -` writes none".to_owned(),
        ));
    }
    if inputs().filter(|input| is_standard_stream(input)).count() > 1 {
        return Err(Error::Usage(
            "standard input can be read only once".to_owned(),
        ));
    }
    if let Some(file) = &file {
        // Until its folder exists, there is no telling where a path such as `new/../run.jsonl` leads.
        if let Some(folder) = file.parent() {
            fs::create_dir_all(folder).map_err(StoreError::io("create", folder))?;
        }
        if is_record(file, inputs()) {
            return Err(Error::Usage(format!(
                "{} is a record, and -o would overwrite it",
                file.display()
            )));
        }
    }

    let (runs, is_whole) = records::read_all(inputs());
    if runs.is_empty() {
        return Ok(FAILURE);
    }
    if let Some(file) = &file {
        write(file, &html(&runs))?;
    }
    let format = matches
        .get_one::<Format>("output-format")
        .copied()
        .unwrap_or_default();
    streams::print(&if prints_page {
        html(&runs)
    } else {
        Printer::all(format, streams::has_color(matches), &runs)
    })?;
    if matches!(format, Format::Bencher | Format::Bmf) {
        // These formats have no place for a policy.
        for case in runs
            .iter()
            .flat_map(|run| &run.cases)
            .filter(|case| case.tuning.is_some())
        {
            mare_mark::__command::policy_text(case)
                .trim()
                .lines()
                .for_each(|line| streams::tell(format_args!("{line}")));
        }
    }
    if let Some(file) = file {
        streams::tell(format_args!("report: {}", file.display()));
        if opens {
            open(&file)?;
        }
    }
    Ok(if is_whole { 0 } else { FAILURE })
}

/// Whether `file` leads to one of the `inputs`, or to any other record, however damaged.
fn is_record<'p>(file: &Path, mut inputs: impl Iterator<Item = &'p Path>) -> bool {
    let Some(real) = fs::canonicalize(file).ok().filter(|real| real.is_file()) else {
        return false;
    };
    let has_an_object_line = |file: fs::File| {
        // A page starts with its doctype. Anything else is searched for a line that starts as an event does.
        let lines = io::BufReader::new(io::Read::take(file, 1 << 20))
            .split(b'\n')
            .map_while(Result::ok);
        let mut lines = lines.take_while(|line| !line.starts_with(b"<!"));
        lines.any(|line| {
            line.strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(&line)
                .trim_ascii()
                .starts_with(b"{")
        })
    };
    real.extension()
        .is_some_and(|extension| extension == "jsonl")
        || inputs.any(|input| fs::canonicalize(input).is_ok_and(|input| input == real))
        || fs::File::open(&real).is_ok_and(has_an_object_line)
}

/// Writes through a link rather than over it, and into a device or a pipe rather than in its place.
fn write(file: &Path, page: &str) -> Result<(), StoreError> {
    if file.exists() && !file.is_file() {
        return fs::write(file, page).map_err(StoreError::io("write", file));
    }
    write_atomically(
        &fs::canonicalize(file).unwrap_or_else(|_| file.to_owned()),
        page.as_bytes(),
    )
}

fn open(file: &Path) -> Result<(), Error> {
    let opener = match env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut command = process::Command::new(opener);
    command
        .arg(path::absolute(file).map_err(StoreError::io("open", file))?)
        .stdout(io::stderr());
    let status = command
        .status()
        .map_err(|error| Error::launch(&command, error))?;
    // Explorer exits with 1 when it succeeds.
    if status.success() || cfg!(windows) {
        Ok(())
    } else {
        Err(Error::Failed(format!(
            "`{opener}` could not open {} ({status})",
            file.display()
        )))
    }
}
