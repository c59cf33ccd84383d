//! The made-up runs whose reports the tests open.

use mare_mark::analysis::{RunResults, analyze};
use mare_mark::event::Reader;
use mare_mark::model::Code;
use mare_mark_workspace::synthetic::{Case, Implementation, Outcome, Run};
use serde_json::json;

pub fn results(runs: &[Run]) -> Vec<RunResults> {
    let record: String = runs.iter().map(Run::record).collect();
    let events: Vec<_> = Reader::new(record.as_bytes())
        .collect::<Result<_, _>>()
        .unwrap();
    analyze(&events)
}

pub fn run(serial: u32, cases: Vec<Case>) -> Run {
    Run {
        target: "collections".to_owned(),
        serial,
        rounds: 8,
        cases,
    }
}

pub fn three_benchmarks() -> Run {
    let case = |id, ns, change, outcome| {
        Case::new(
            id,
            &[],
            vec![Implementation {
                change,
                outcome,
                ..Implementation::new(id, (ns, 0.0, 1.0))
            }],
        )
    };
    let timed = [("b10", 900.0, 1.2), ("b9", 2e6, 0.8), ("a", 5e3, 1.0)]
        .map(|(id, ns, change)| case(id, ns, change, Outcome::Passes));
    run(
        1,
        [vec![case("wrong", 1.0, 1.0, Outcome::Wrong)], timed.into()].concat(),
    )
}

/// Returns the results of [`three_benchmarks`], and then those of `mare-mark explain b10`.
pub fn explained() -> Vec<RunResults> {
    let first = three_benchmarks();
    let second = run(1, first.cases[1..2].to_vec());
    let mut runs = [results(&[first]), results(&[second])].concat();
    let frame = |name, depth, ns, baseline_ns| json!({"name": name, "depth": depth, "ns": ns, "baseline_ns": baseline_ns});
    let explanation = json!({
        "name": "b10",
        "baseline": "previous",
        "frames": [
            frame("b10", 0, 900, 750),
            frame("parse", 1, 675, 525),
            frame("validate", 2, 150, 0),
            frame("store", 1, 225, 225),
            frame("a", 2, 9, 9),
            frame("b", 3, 9, 9),
            frame("c", 4, 9, 9),
            frame("d", 5, 9, 9),
        ],
        "lines": [{"name": "src/lib.rs:7", "text": "validate(x);".repeat(20), "ns": 150, "baseline_ns": 0}],
    });
    runs[1].explanation = Some(serde_json::from_value(explanation).unwrap());
    runs[1].run_id.push_str("-later");
    let faster = runs[0].cases[2].benchmarks[0].vs_build.as_mut().unwrap();
    faster.code = Some(Code::Changed);
    faster.changed_functions = vec!["demo::lookup".to_owned()];
    runs
}

/// Returns eight runs that together use every section of the report. If `failing` is set, the last
/// run also has failures.
pub fn varied_history(failing: bool) -> Vec<Run> {
    let run_at = |serial: u32| {
        let step = |when, ratio| if serial == when { ratio } else { 1.0 };
        let outcome = |outcome| {
            if failing && serial == 8 {
                outcome
            } else {
                Outcome::Passes
            }
        };
        let new = Implementation::new;
        let sorts = vec![
            Implementation {
                allocates: Some(4.0),
                ..new("stable", (20.0, 4.0, 1.12))
            },
            Implementation {
                allocates: Some(0.0),
                change: step(4, 0.85),
                ..new("unstable", (12.0, 2.8, 1.12))
            },
            Implementation {
                allocates: Some(8.0),
                change: step(8, 1.07),
                ..new("radix", (1_500.0, 3.5, 1.0))
            },
        ];
        let parsers = vec![
            new("reference", (300.0, 90.0, 1.0)),
            Implementation {
                change: step(8, 0.8),
                outcome: outcome(Outcome::Changes),
                ..new("simd", (90.0, 30.0, 1.0))
            },
            Implementation {
                outcome: if failing {
                    Outcome::Unchecked
                } else {
                    Outcome::Passes
                },
                ..new("lazy", (20.0, 45.0, 1.0))
            },
        ];
        let sums = vec![
            new("naive", (800.0, 0.0, 1.0)),
            Implementation {
                outcome: outcome(Outcome::Differs),
                ..new("pairwise", (300.0, 0.0, 1.0))
            },
            Implementation {
                outcome: outcome(Outcome::Wrong),
                ..new("kahan", (2_400.0, 0.0, 1.0))
            },
            Implementation {
                outcome: outcome(Outcome::Crashes),
                ..new("chunked", (303.0, 0.0, 1.0))
            },
        ];
        let cases = vec![
            Case::new("sort", &["16", "256", "4096", "65536"], sorts),
            Case::new("parse", &["tiny", "twitter.json"], parsers),
            Case::new("sum", &[], sums),
            Case::new("checksum", &[], vec![new("checksum", (41.0, 0.0, 1.0))]),
        ];
        run(serial, cases)
    };
    (1..=8).map(run_at).collect()
}
