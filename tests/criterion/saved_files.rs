//! The files that Criterion would save, and loading results from them.

use crate::executable::{bench, edit, microseconds};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::write;
use serde_json::{Value, json};
use std::fs;

#[test]
fn results_are_saved_in_criterions_files_and_can_be_loaded() {
    let (mut bench, _lock) = bench("criterion_suite", "files");
    let root = bench.folder.join("criterion");
    let text = |path: &str| fs::read_to_string(root.join(path)).unwrap();
    let file = |path: &str| {
        text(&format!("sum/wide/1/{path}.json"))
            .parse::<Value>()
            .unwrap()
    };
    bench.rows(&["^one$", "--discard-baseline"], 0);
    assert!(!root.exists());
    bench.rows(&["^clock/iter"], 0);
    assert_eq!(
        text("clock_iter 110/base/sample.json"),
        text("clock_iter 110/new/sample.json")
    );
    bench.rows(&["sum/wide/1", "count/wide/1", "-s", "old"], 0);
    edit(&mut bench);
    bench.rows(&["sum/wide/1", "count/wide/1", "-s", "edited"], 0);
    assert!(!root.join("sum/wide/1/base").exists());

    let expected = json!({
        "group_id": "sum", "function_id": "wide", "value_str": "1", "throughput": {"Bytes": 1000},
        "full_id": "sum/wide/1", "directory_name": "sum/wide/1", "title": "sum/wide/1",
    });
    assert_eq!(file("old/benchmark"), expected);
    // The files hold the measurement's own numbers, which here are microseconds.
    let exactly = |value: f64| {
        json!({
            "point_estimate": value, "standard_error": 0.0,
            "confidence_interval": {"confidence_level": 0.99, "lower_bound": value, "upper_bound": value},
        })
    };
    let (ten, zero) = (exactly(10.0), exactly(0.0));
    let expected =
        json!({"mean": ten, "median": ten, "slope": ten, "median_abs_dev": zero, "std_dev": zero});
    assert_eq!(file("old/estimates"), expected);
    assert_eq!(file("new/estimates")["mean"], exactly(15.0));
    assert_eq!(file("change/estimates")["mean"], exactly(0.5));
    assert_eq!(file("old/tukey"), json!([10.0, 10.0, 10.0, 10.0]));
    let sample = file("old/sample");
    let [calls, total] = ["iters", "times"].map(|key| sample[key][1].as_f64().unwrap());
    assert_eq!(
        (total / calls, &sample["sampling_mode"]),
        (10.0, &json!("Flat"))
    );
    let line = format!("\nsum,wide,1,1000,bytes,{:?},ns,{calls}\n", total * 1e3);
    assert!(text("sum/wide/1/old/raw.csv").contains(&line));

    let record = bench.record();
    let loaded = bench.rows(&["/wide/1", "--load-baseline=old", "-b", "edited"], 0);
    assert_eq!(microseconds(&loaded["sum/wide/1"]), 10.0);
    assert_eq!(
        loaded["count/wide/1"]["amount"]["per_call"]["estimate"],
        20.0
    );
    let change = &loaded["sum/wide/1"]["vs_build"];
    assert_eq!(
        (
            change["delta_pct"].as_f64().unwrap().round(),
            &change["basis"]
        ),
        (-33.0, &json!("unpaired"))
    );
    assert_eq!(bench.record(), record);
    assert_eq!(
        bench
            .rows(
                &["/wide/1", "--load-baseline=new", "--baseline-lenient=none"],
                0
            )
            .len(),
        2
    );
    for mistake in ["--baseline=none", "sum/plain", "--save-baseline=copy"] {
        bench.rows(&["/wide/1", "--load-baseline=old", mistake], 2);
    }
    write(root.join("sum/wide/1/old/estimates.json"), "{");
    CommandResult::of(&mut bench.measuring(&["/wide/1", "--load-baseline=old"]))
        .assert_code(2)
        .assert_stderr("estimates.json: EOF");
}
