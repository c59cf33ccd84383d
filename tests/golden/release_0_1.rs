//! The files that version 0.1.0 stored: `home`, `rows.jsonl` and `plot.json`.

use crate::contains::{assert_contains, assert_gives_rows, assert_loses_no_field};
use mare_mark::model::Event;
use mare_mark::plot::Plot;
use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::write;
use serde_json::json;
use std::path::Path;
use std::{env, fs};

const RECORD: &str = "runs/20261225T192328936502-2bdd.jsonl";
const BASELINE: &str = "baselines/mare_mark_workspace_versions-d1d43a21e973/main-123adcce3605.json";
const ROWS: &str = include_str!("rows.jsonl");

/// Prepares the current build of the same benchmarks, with a copy of the output folder that 0.1.0
/// wrote.
fn bench(test: &str) -> Bench {
    let (bench, old) = (
        Bench::new("versions", test),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/home"),
    );
    for file in [RECORD, BASELINE] {
        write(bench.home.join(file), fs::read(old.join(file)).unwrap());
    }
    bench
}

#[test]
fn a_record_loses_no_field_and_gives_the_rows_that_its_run_printed() {
    let bench = bench("golden-record");
    assert_loses_no_field(&bench.record());
    assert_gives_rows(&bench.record(), ROWS);
}

#[test]
fn a_named_baseline_is_found_and_the_seed_gives_the_same_inputs() {
    let bench = bench("golden-baseline");
    // The released executable is not in the repository. This one stands in for it, under its own hash.
    let other = Bench::new("versions", "golden-hash");
    other.rows(&["--ignored", "paced/run/4"], 0);
    let id = other.results().start.unwrap().builds.remove(0).id;
    let metadata = bench.home.join(BASELINE);
    let text = fs::read_to_string(&metadata).unwrap();
    write(&metadata, text.replace("887741398df0ec63", &id));
    let kept = metadata
        .with_file_name(id)
        .with_extension(env::consts::EXE_EXTENSION);
    fs::hard_link(&bench.executable, kept).unwrap();
    let (new, old) = (
        bench.rows(&["--ignored", "paced|right", "--baseline", "main"], 0),
        rows(ROWS),
    );
    assert_eq!(new.len(), 3);
    for (name, row) in &new {
        assert_eq!(row["fingerprint"], old[name]["fingerprint"], "{name}");
    }
    assert_eq!(new["paced/run/4"]["vs_build"]["decision"], "equivalent");
    let baseline = bench.results().start.unwrap().builds.remove(1);
    assert_eq!(
        baseline.provenance.revision.as_deref(),
        Some("0123456789abcdef0123456789abcdef01234567")
    );
    assert!(
        fs::read_to_string(bench.home.join("report.html"))
            .unwrap()
            .contains("lossy")
    );
}

#[test]
fn a_recorded_failure_replays_on_its_minimal_input() {
    let bench = bench("golden-replay");
    let lossy = bench.events().into_iter().find_map(|event| match event {
        Event::ValidationFailure(failure) if failure.validation.implementation == "lossy" => {
            Some(json!(failure))
        }
        _ => None,
    });
    let token = lossy.unwrap()["replay_arguments"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .as_str()
        .unwrap()
        .to_owned();
    let shown = CommandResult::of(&mut bench.command(&["--replay", &token]))
        .assert_code(1)
        .stdout;
    assert!(shown.contains("[60]"), "{shown}");
}

#[test]
fn a_plot_loses_no_field() {
    let old = include_str!("plot.json");
    assert_contains(
        &json!(serde_json::from_str::<Plot>(old).unwrap()),
        &old.parse().unwrap(),
        "plot",
    );
}
