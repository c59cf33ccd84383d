//! `mare-mark report`: recomputes results from records, prints them, and writes the HTML report.

use crate::common_options::{COLOR, OUTPUT_FORMAT, output_format};
use crate::error::Error;
use crate::exit_code::{FAILURE, SUCCESS};
use crate::explanation_text::with_explanations;
use crate::records::{self, is_standard_stream};
use crate::streams::{self, eprint_line};
use mare_mark::__command::{Allowed, CommandSpec, Form, Matches, OptionSpec, Section};
use mare_mark::__command::{Printer, StoreError, policy_text, write_atomically};
use mare_mark::analysis::RunResults;
use mare_mark::report::{Format, html};
use std::io::{self, BufRead};
use std::path::{self, Path, PathBuf};
use std::{env, fs, process};

#[rustfmt::skip]
pub(super) const COMMAND: CommandSpec = CommandSpec {
    about: "Print the results of earlier runs from their records",
    usage: "mare-mark report [OPTIONS] <RECORD>...",
    sections: &[
        Section { heading: "Arguments", options: &[
            OptionSpec::new(Form::Positional, "records", "RECORD",
                "A run's record, from target/mare_mark/runs, or - for standard input")
                .allowing(Allowed::Path).required().repeatable(),
        ] },
        Section { heading: "Options", options: &[
            OptionSpec::value("output", "FILE", Allowed::Path,
                "Also write the HTML report to this file; with -, print only the HTML").short('o'),
            OUTPUT_FORMAT,
            OptionSpec::flag("open",
                "Open the HTML report in a browser; without -o, from a temporary file"),
            COLOR,
            OptionSpec::HELP,
        ] },
    ],
    ..CommandSpec::EMPTY
};

pub(super) fn run(matches: &Matches, color: bool) -> Result<u8, Error> {
    let inputs: Vec<&Path> = matches
        .values("records")
        .into_iter()
        .map(Path::new)
        .collect();
    let opens_browser = matches.has("open");
    let temporary = || env::temp_dir().join(format!("mare-mark-report-{}.html", process::id()));
    let output = matches.value("output").map(PathBuf::from);
    let output = output.or_else(|| opens_browser.then(temporary));
    let prints_page = output.as_deref().is_some_and(is_standard_stream);
    let page_file = output.filter(|_| !prints_page);
    if opens_browser && prints_page {
        return Err(Error::Usage(
            "--open needs a file, and `-o -` writes none".to_owned(),
        ));
    }
    if inputs
        .iter()
        .filter(|input| is_standard_stream(input))
        .count()
        > 1
    {
        return Err(Error::Usage(
            "standard input can be read only once".to_owned(),
        ));
    }
    if let Some(file) = &page_file {
        prepare_page_file(file, &inputs)?;
    }

    let (runs, were_all_read) = records::read_all(&inputs);
    if runs.is_empty() {
        return Ok(FAILURE);
    }
    if let Some(file) = &page_file {
        write_page(file, &html(&runs))?;
    }
    let format = output_format(matches);
    let text = if prints_page {
        html(&runs)
    } else if format == Format::Pretty {
        with_explanations(&runs, color)
    } else {
        Printer::all(format, color, &runs)
    };
    streams::print(&text).map_err(Error::Stdout)?;
    // These formats have no place for a tuned policy, so it goes to standard error.
    if matches!(format, Format::Bencher | Format::Bmf) {
        eprint_policies(&runs);
    }
    if let Some(file) = page_file {
        eprint_line(&format!("report: {}", file.display()));
        if opens_browser {
            open_in_browser(&file)?;
        }
    }
    Ok(if were_all_read { SUCCESS } else { FAILURE })
}

fn eprint_policies(runs: &[RunResults]) {
    for case in runs.iter().flat_map(|run| &run.cases) {
        if case.tuning.is_some() {
            policy_text(case).trim().lines().for_each(eprint_line);
        }
    }
}

/// Creates the folder of the HTML report, and refuses a path that would overwrite a record.
fn prepare_page_file(file: &Path, inputs: &[&Path]) -> Result<(), Error> {
    // The folder comes first, because a path such as `new/../run.jsonl` cannot be resolved until
    // `new` exists.
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder).map_err(StoreError::io("create", folder))?;
    }
    if is_record(file, inputs) {
        return Err(Error::Usage(format!(
            "{} is a record, and -o would overwrite it",
            file.display()
        )));
    }
    Ok(())
}

/// Returns whether `file` leads to one of the `inputs`, or to any other record, even a damaged one.
fn is_record(file: &Path, inputs: &[&Path]) -> bool {
    let Some(real) = fs::canonicalize(file).ok().filter(|real| real.is_file()) else {
        return false;
    };
    let is_same_file = |input: &&Path| fs::canonicalize(input).is_ok_and(|input| input == real);
    real.extension()
        .is_some_and(|extension| extension == "jsonl")
        || inputs.iter().any(is_same_file)
        || fs::File::open(&real).is_ok_and(has_event_line)
}

/// Returns whether a line in the first MiB of `file` starts with `{`, as an event does.
///
/// The search stops at a doctype, which shows that the file is an HTML page.
fn has_event_line(file: fs::File) -> bool {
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
}

/// Writes the HTML report. A link is followed, and a device or a pipe is written to. None of them
/// is replaced by a new file.
fn write_page(file: &Path, page: &str) -> Result<(), StoreError> {
    if file.exists() && !file.is_file() {
        return fs::write(file, page).map_err(StoreError::io("write", file));
    }
    write_atomically(
        &fs::canonicalize(file).unwrap_or_else(|_| file.to_owned()),
        page.as_bytes(),
    )
}

fn open_in_browser(file: &Path) -> Result<(), Error> {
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
