//! The files that version 0.2.0 stored, which are in the folder `0.2.0`.
//!
//! They come from a package whose function `total` was made slower after its last commit. Its path and
//! the machine's name were replaced. To be small, `causes` and `explanation` have only the first two
//! blocks of each round. Beside each record are the rows that 0.2.0 computed from it.

use crate::contains::{assert_gives_rows, assert_loses_no_field};
use mare_mark::analysis::{Basis, RunResults, analyze};
use mare_mark::event::Reader;
use mare_mark::model::{Code, Decision, Event, NoticeKind, Schedule};
use mare_mark_workspace::bench::Bench;
use std::fs;
use std::path::{Path, PathBuf};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/golden/0.2.0")
        .join(name)
}

fn events(name: &str) -> Vec<Event> {
    let bytes = fs::read(stored(&format!("{name}.jsonl"))).unwrap();
    Reader::new(bytes.as_slice()).map(Result::unwrap).collect()
}

fn results(name: &str) -> RunResults {
    let [run] = analyze(&events(name)).try_into().unwrap();
    assert!(run.complete);
    run
}

#[test]
fn each_record_loses_no_field_and_gives_the_same_rows() {
    for name in ["causes", "concurrent", "explanation", "units"] {
        let record = stored(&format!("{name}.jsonl"));
        assert_loses_no_field(&record);
        let rows = fs::read_to_string(stored(&format!("{name}.rows.jsonl"))).unwrap();
        assert_gives_rows(&record, &rows);
    }
}

#[test]
fn a_record_says_whether_the_code_and_the_memory_changed() {
    let run = results("causes");
    let row = |name| run.benchmark(name).unwrap();
    let comparison = |name| row(name).vs_build.as_ref().unwrap();
    assert_eq!(
        ["untouched", "grows", "with_child"].map(|name| comparison(name).code.unwrap()),
        [Code::Same, Code::Changed, Code::Unknown]
    );
    assert_eq!(comparison("untouched").basis, Some(Basis::Code));
    assert_eq!(comparison("grows").peak_rss_delta_bytes, Some(64 << 20));
    assert_eq!(row("solitary").schedule, Some(Schedule::Exclusive));
    assert!(
        run.notices
            .iter()
            .any(|it| it.kind == NoticeKind::Unexplained)
    );
}

#[test]
fn a_concurrent_series_has_its_verdict_and_its_cause() {
    let run = results("concurrent");
    let row = run.benchmark("sum/100000").unwrap();
    let comparison = row.vs_build.as_ref().unwrap();
    assert_eq!(row.schedule, Some(Schedule::Concurrent));
    assert_eq!(comparison.decision, Decision::Slower);
    assert_eq!(comparison.changed_functions, ["user::total"]);
    assert_eq!(comparison.causes[0].function, "user::total");
    let has_stall =
        |it: &Event| matches!(it, Event::Observation(batch) if batch.stall_ns.is_some());
    assert!(events("concurrent").iter().any(has_stall));
}

#[test]
fn an_explanation_has_its_lines_and_its_assembly() {
    let explanation = results("explanation").explanation.unwrap();
    assert_eq!(explanation.baseline.as_deref(), Some("HEAD"));
    assert_eq!(explanation.lines[0].name, "src/lib.rs:7");
    assert_eq!(explanation.assembly_of, "user::total");
    assert!(
        explanation
            .assembly
            .iter()
            .any(|it| it.name == "+     div    rsi")
    );
    let instructions: Vec<f64> = explanation
        .instructions
        .iter()
        .map(|it| it.round())
        .collect();
    assert_eq!(instructions, [1_600_013.0, 500_171.0]);
}

#[test]
fn a_unit_other_than_time_is_compared() {
    let run = results("units");
    let row = run.benchmark("count/wide/1").unwrap();
    let amount = row.amount.as_ref().unwrap();
    assert_eq!((&*amount.unit, amount.per_call.estimate), ("cycles", 30.0));
    assert_eq!(row.vs_build.as_ref().unwrap().delta_pct, Some(50.0));
}

#[test]
fn a_baseline_in_criterions_files_is_loaded() {
    let bench = Bench::new("criterion_suite", "golden-load");
    let folder = "criterion/count/wide/1/old";
    fs::create_dir_all(bench.folder.join(folder)).unwrap();
    for file in fs::read_dir(stored(folder)).unwrap().map(Result::unwrap) {
        fs::copy(
            file.path(),
            bench.folder.join(folder).join(file.file_name()),
        )
        .unwrap();
    }
    let row = &bench.rows(&["count/wide/1", "--load-baseline=old"], 0)["count/wide/1"];
    assert_eq!(row["amount"]["per_call"]["estimate"], 30.0);
    assert_eq!(row["rounds"], 3);
}

/// The executables and the commit are not in the repository, so others stand in for them.
#[test]
#[cfg(unix)]
fn builds_that_were_saved_for_shards_are_measured() {
    use mare_mark_workspace::bench::rows;
    use mare_mark_workspace::command::CommandResult;
    use mare_mark_workspace::files::{commit_all, git, write};
    use mare_mark_workspace::tool::mare_mark;

    const COMMIT: &str = "5aaf8a332caee09a750410c5f4935db1070e1960";
    let bench = Bench::new("versions", "golden-saved");
    let (package, saved) = (bench.folder.join("package"), bench.folder.join("saved"));
    let manifest = "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n\
        [[bench]]\nname = \"cases\"\nharness = false\n";
    write(package.join("Cargo.toml"), manifest);
    write(package.join("benches/cases.rs"), "It is never compiled.");
    commit_all(&package);
    git(&package, "log --format=%H --output=../commit");

    let commit = fs::read_to_string(bench.folder.join("commit")).unwrap();
    let description = fs::read_to_string(stored("saved-builds/description.txt")).unwrap();
    write(
        saved.join("description.txt"),
        description.replace(COMMIT, commit.trim()),
    );
    for side in ["current", "baseline"] {
        let file = format!("{side}/c5eb222a901c7982.json");
        write(
            saved.join(&file),
            fs::read(stored("saved-builds").join(&file)).unwrap(),
        );
        fs::hard_link(&bench.executable, saved.join(file).with_extension("")).unwrap();
    }
    let line = "compare HEAD --builds ../saved --output-format json -- steady --budget 0.02";
    let mut compare = mare_mark(&package, &line.split(' ').collect::<Vec<_>>());
    let rows = rows(&CommandResult::of(&mut compare).assert_code(0).stdout);
    let comparison = &rows["steady"]["vs_build"];
    assert_eq!(
        [&comparison["baseline"], &comparison["decision"]],
        ["HEAD", "equivalent"]
    );
}
