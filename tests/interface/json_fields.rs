//! The JSON fields that runs print and store, and the type of each.

use crate::harness::{CASE, CRITERION, json_lines, record_lines};
use mare_mark::event::Reader;
use mare_mark_workspace::bench::Bench;
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::tool::mare_mark;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// Replacements that give the golden records the fields that their runs had no occasion for.
const RARE_FIELDS: [[&str; 2]; 5] = [
    [r#""bytes":8"#, r#""elements":8"#],
    [r#""stall_ns":"#, r#""warmup_stall_ns":1,"stall_ns":"#],
    [
        r#""function":"user::total""#,
        r#""function":"f","callee":"g""#,
    ],
    [r#""notes":[]"#, r#""notes":["a note"]"#],
    [r#""unexplained""#, r#""single_process""#],
];

/// The fields that some output had, each as a line of `fields.txt`.
#[derive(Default)]
struct Fields(BTreeSet<String>);

impl Fields {
    /// Adds every number, string and boolean in `value`, which is at `path`.
    fn add(&mut self, path: &str, value: &Value) {
        let kind = match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.add(&format!("{path}.{name}"), field);
                }
                return;
            }
            Value::Array(items) => {
                for item in items {
                    self.add(&format!("{path}[]"), item);
                }
                return;
            }
            Value::Null => return,
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(text) => {
                self.0.insert(format!("{path} = {text}"));
                "string"
            }
        };
        self.0.insert(format!("{path}: {kind}"));
    }

    /// Adds lines that have a `type`, each under `source` and that type.
    fn add_lines(&mut self, source: &str, lines: &[Value]) {
        for line in lines {
            self.add(
                &format!("{source} {}", line["type"].as_str().unwrap()),
                line,
            );
        }
    }

    /// Measures with the arguments in `line`, and adds what the run printed and recorded.
    /// `mare-mark report` must print the same rows from the record.
    fn add_run(&mut self, bench: &Bench, line: &str, code: i32) {
        let mut command = bench.measuring(&["--output-format=json"]);
        let printed = CommandResult::of(command.args(line.split(' ')))
            .assert_code(code)
            .stdout;
        self.add_lines("output", &json_lines(&printed));
        self.add_lines("record", &record_lines(bench));

        let mut report = mare_mark(&bench.folder, &["report", "--output-format=json"]);
        assert_eq!(
            CommandResult::of(report.arg(bench.record()))
                .assert_code(0)
                .stdout,
            printed
        );
    }

    /// Adds what this version writes for the events of a golden record, and the rows that it computes
    /// from them. This serves for the fields that only some machines, or a long build, would give.
    fn add_golden(&mut self, bench: &Bench, name: &str, replacements: &[[&str; 2]]) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/0.2.0");
        let mut text = fs::read_to_string(folder.join(name)).unwrap();
        for [old, new] in replacements {
            text = text.replace(old, new);
        }
        let events = Reader::new(text.as_bytes()).map(|event| json!(event.unwrap()));
        self.add_lines("record", &events.collect::<Vec<_>>());
        fs::write(bench.folder.join(name), text).unwrap();
        let mut report = mare_mark(&bench.folder, &["report", "--output-format=json", name]);
        let printed = CommandResult::of(&mut report).assert_code(0).stdout;
        self.add_lines("output", &json_lines(&printed));
    }

    /// Asserts that every line of `fields.txt` was added.
    #[track_caller]
    fn assert_complete(&self) {
        let missing: Vec<&str> = include_str!("fields.txt")
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .filter(|line| !self.0.contains(*line))
            .collect();
        assert!(missing.is_empty(), "no output had:\n{}", missing.join("\n"));
    }
}

#[test]
fn runs_print_and_store_every_field() {
    let mut fields = Fields::default();
    let mut bench = CASE.bench("fields");
    CASE.slow_down(&mut bench);
    let line = "^(sum|paced|blocked|work)/ --include-ignored --baseline-exe=original \
        --fail-on-regression=90 --fewest-rounds=8 --threshold=2 --timeout=300";
    fields.add_run(&bench, line, 1);

    let mut report = mare_mark(&bench.folder, &["report", "--output-format=bmf"]);
    let bmf = CommandResult::of(report.arg(bench.record()))
        .assert_code(0)
        .stdout;
    fields.add("bmf", &bmf.parse::<Value>().unwrap()["work/1"]);
    for file in fs::read_dir(bench.home.join("plots")).unwrap() {
        let path = file.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            fields.add("plot", &fs::read_to_string(path).unwrap().parse().unwrap());
        }
    }

    fields.add_run(&bench, "solitary --ignored --schedule=interleaved", 0);
    let line = "solitary|ignores_count|slow_first_call|growing_cost --ignored --no-baseline \
        --fewest-rounds=1 --budget=0.2";
    fields.add_run(&bench, line, 0);

    let example = |name| Bench::new(name, "interface-fields");
    let meters = example("meters");
    fs::hard_link(&meters.executable, meters.folder.join("same")).unwrap();
    fields.add_run(
        &meters,
        "three_threads|counted_in_turn|nothing --baseline-exe=same",
        0,
    );
    fields.add_run(&example("tuned"), "with_oracle", 1);
    fields.add_run(&example("processes"), "failing/(exits|hangs)", 1);

    let mut bench = CRITERION.bench("fields");
    CRITERION.slow_down(&mut bench);
    fields.add_run(
        &bench,
        "^sum/wide --baseline-exe=original --sample-size=10",
        0,
    );
    for name in ["causes", "concurrent", "explanation", "units"] {
        fields.add_golden(&bench, &format!("{name}.jsonl"), &[]);
        fields.add_golden(&bench, &format!("{name}.jsonl"), &RARE_FIELDS);
    }
    fields.assert_complete();
}
