//! Measures how often mare_mark's verdicts are right, and compares it with its *peers*: Criterion,
//! Divan and Tango.
//!
//! The program first builds everything that the selected `rows` need. It then measures each row,
//! using the `harnesses` to run bench executables, and prints the results as a Markdown table.

mod background_load;
mod builds;
mod command;
mod context;
mod error;
mod harnesses;
mod machine;
mod options;
mod paths;
mod row;
mod rows;
mod stats;
mod table;
mod verdicts;

use context::Context;
use error::Result;
use options::Options;
use row::Row;
use rows::ROWS;
use std::process::ExitCode;
use std::time::Instant;

fn main() -> ExitCode {
    if std::env::args().nth(1).as_deref() == Some(background_load::ARGUMENT) {
        background_load::run_until_stdin_closes();
    }
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Does what the command line asks. Returns `false` if a row missed its target or could not run.
fn run() -> Result<bool> {
    let row_names: Vec<&str> = ROWS.iter().map(|row| row.name).collect();
    let options = Options::parse(std::env::args().skip(1), &row_names)?;
    let rows: Vec<&Row> = options.rows.iter().map(|&index| &ROWS[index]).collect();
    let cx = Context::new(options)?;
    if cx.options.prepare {
        prepare(&cx, &rows)?;
    }
    if cx.options.measure {
        return measure(&cx, &rows);
    }
    Ok(true)
}

/// Builds everything that `rows` need, so that nothing is compiled while they measure.
fn prepare(cx: &Context, rows: &[&Row]) -> Result<()> {
    builds::build_all(cx, rows.iter().flat_map(|row| (row.builds)(cx)).collect())?;
    for prepare in rows.iter().filter_map(|row| row.prepare) {
        prepare(cx)?;
    }
    machine::save_versions(cx)
}

/// Measures `rows` and prints the table. Returns `false` if one missed its target or could not run.
fn measure(cx: &Context, rows: &[&Row]) -> Result<bool> {
    println!("{}\n\n{}", machine::describe(cx)?, table::HEADER);
    let (mut details, mut all_met) = (String::new(), true);
    for row in rows {
        let started = Instant::now();
        let results = cx.fresh_folder(&format!("results/{}", row.name))?;
        match (row.measure)(cx, &results) {
            Ok(report) => {
                for line in &report.lines {
                    println!("{line}");
                    all_met &= line.met != Some(false);
                }
                details += &report.details;
                std::fs::write(results.join("details.md"), report.details)?;
            }
            // A full run takes about an hour, so one row's error does not stop the others.
            Err(error) => {
                eprintln!("error: {}: {error}", row.name);
                println!("| `{}` | | | | | | **failed to run** |", row.name);
                all_met = false;
            }
        }
        eprintln!("{} took {:.0} s", row.name, started.elapsed().as_secs_f64());
    }
    print!("{details}");
    Ok(all_met)
}
