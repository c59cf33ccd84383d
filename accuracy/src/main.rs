//! Measures how often mare_mark's verdicts are right, beside Criterion, Divan and Tango.

mod builds;
mod command;
mod lab;
mod load;
mod machine;
mod mare;
mod peers;
mod rows;
mod table;
mod verdicts;

use lab::Lab;
use std::process::ExitCode;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Whether every target was met, of those that could be judged.
fn run() -> Result<bool> {
    let lab = Lab::from_arguments(std::env::args().skip(1))?;
    if lab.prepares {
        builds::prepare(&lab)?;
    }
    if !lab.measures {
        return Ok(true);
    }
    println!("{}\n\n{}", machine::describe(&lab)?, table::HEADER);
    let (mut details, mut all_met) = (String::new(), true);
    for row in &lab.rows {
        let started = Instant::now();
        match (row.measure)(&lab, &lab.fresh_folder(&format!("results/{}", row.name))?) {
            Ok(outcome) => {
                for line in &outcome.lines {
                    println!("{line}");
                    all_met &= line.met != Some(false);
                }
                details += &outcome.details;
                std::fs::write(
                    lab.work.join("results").join(row.name).join("details.md"),
                    outcome.details,
                )?;
            }
            // The other rows are still worth their minutes.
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

fn main() -> ExitCode {
    if std::env::args().nth(1).as_deref() == Some(load::ARGUMENT) {
        load::serve();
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
