//! Asserts that this version keeps everything that an earlier one wrote.

use mare_mark::event::Reader;
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::tool::mare_mark;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// Asserts that `new` has everything that `old` has. It may have more fields, and its messages may
/// be reworded. Numbers may differ in their last digits, because logarithms do between systems.
#[track_caller]
pub fn assert_contains(new: &Value, old: &Value, at: &str) {
    match old {
        Value::Object(fields) => {
            for (key, old) in fields
                .iter()
                .filter(|(key, _)| !matches!(key.as_str(), "reason" | "message"))
            {
                assert_contains(&new[key], old, &format!("{at}.{key}"));
            }
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, old)| assert_contains(&new[index], old, at)),
        Value::Number(_) => {
            let [new, old] = [new, old].map(|number| number.as_f64().unwrap_or(f64::NAN));
            assert!(
                (new - old).abs() <= 1e-9 * old.abs(),
                "{at}: {new} was {old}"
            );
        }
        _ => assert_eq!(new, old, "{at}"),
    }
}

/// Asserts that each line of a record is read as an event, which is written again with all its fields.
#[track_caller]
pub fn assert_loses_no_field(record: &Path) {
    let text = fs::read_to_string(record).unwrap();
    let events: Vec<_> = Reader::new(text.as_bytes()).map(Result::unwrap).collect();
    assert_eq!(text.lines().count(), events.len());
    for (line, event) in text.lines().zip(&events) {
        let mut old: Value = line.parse().unwrap();
        old.as_object_mut().unwrap().remove("artifact_version");
        assert_contains(&json!(event), &old, "event");
    }
}

/// Asserts that `mare-mark report` computes these lines of JSON from a record.
#[track_caller]
pub fn assert_gives_rows(record: &Path, rows: &str) {
    let mut report = mare_mark(
        record.parent().unwrap(),
        &["report", "--output-format=json"],
    );
    let printed = CommandResult::of(report.arg(record)).stdout;
    assert_eq!(printed.lines().count(), rows.lines().count());
    for (new, old) in printed.lines().zip(rows.lines()) {
        assert_contains(&new.parse().unwrap(), &old.parse().unwrap(), "row");
    }
}
