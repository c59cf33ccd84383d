//! Tests the attribute macros: the compiler's errors for mistakes, and the results of valid uses.

use mare_mark_workspace::bench::Bench;
use mare_mark_workspace::command::CommandResult;
use serde_json::json;

#[test]
fn a_mistake_gives_one_error_that_names_the_fix() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

#[test]
fn a_mistake_that_compiles_stops_the_plan_and_names_the_fix() {
    let bench = Bench::new("mistaken", "plan");
    let result = CommandResult::of(&mut bench.command(&["--test"])).assert_code(2);
    let problems: Vec<&str> = result
        .stderr
        .lines()
        .filter(|line| line.contains("mistaken.rs:"))
        .collect();
    let expected = [
        "case `unscaled`: its generator calls `cx.scale()`, but the case has no scales; add",
        "in case `nested::undeclared`: `buffer` is not a fixture; put `#[mare_mark::fixture(",
    ];
    assert!(
        problems.len() == 2
            && problems
                .iter()
                .zip(expected)
                .all(|(line, text)| line.contains(text)),
        "{problems:?}"
    );
}

#[test]
fn the_tour_gives_a_table_a_record_and_a_report() {
    let bench = Bench::new("tour", "table");
    let table = CommandResult::of(&mut bench.measuring(&["--skip", "65536"]))
        .assert_code(0)
        .stdout;
    for text in [
        "parse",
        "fibonacci",
        "vs stable",
        "elem/s",
        "vs hash",
        "report.html",
    ] {
        assert!(table.contains(text), "no {text:?} in:\n{table}");
    }
    let results = bench.results();
    let names: Vec<&str> = results.benchmarks().map(|row| row.name.as_str()).collect();
    assert_eq!(
        names[..5],
        [
            "parse",
            "fibonacci/10",
            "fibonacci/20",
            "sort/stable/16",
            "sort/unstable/16"
        ]
    );
    assert!(results.complete && names.len() == 11);
    assert!(
        std::fs::read_to_string(bench.home.join("report.html"))
            .unwrap()
            .contains("<svg")
    );
}

/// Every benchmark of the `signatures` executable, in order. The mark before each name is `+` if it
/// passes validation, `?` if it is unchecked, and `-` if it is unsupported.
const SIGNATURES: &str = "\
    +initialised; ?digits/0; ?digits/max; ?text/a; -text/b c; ?path/dir/a.txt; ?shape/(1, 2); \
    -shape/(3, 4); ?computed/2; -computed/4; ?moded/Plain; ?unscaled; +sort@numbers/std/8; \
    +sort@numbers/by value/8; +sort@numbers/copied/8; ?sort@numbers/approximate/8; \
    +sort@rising/std/8; +sort@rising/by value/8; +sort@rising/copied/8; \
    ?sort@rising/approximate/8; ?nested::loop/2; +split/collected/40; +split/named/40; \
    +split/borrowed/40; ?cow/4; \
    ?lazy/4; ?boxed/4; +shown/2; +mean/not_a_number/0; +close/tripled/0.1; +close/reported/0.1; \
    +count/walk<HashSet<u64>>/16; +count/walk<BTreeSet<u64>>/16; ?gather/Vec<u64>/4; \
    ?gather/VecDeque<u64>/4; +total/regather<Vec<u64>>/4; +total/regather<VecDeque<u64>>/4; \
    +total/chunked<1>/4; +total/chunked<2>/4; +mapped/number/4; +mapped/spelled/4; \
    +mapped/generic<Vec<u64>>/4; +mapped/behind_a_pointer/4; ?first_piece/8; +upto/summed/5; +pop/pop/3; \
    +pop/pop_back/3; ?reuse/3; ?contended@t1; ?contended@t2; ?folded/3; ?scripted/7; \
    +await/awaited/9; +await/in_session/9; +await/plain/9";

#[test]
fn every_legal_signature_is_named_checked_and_timed() {
    let bench = Bench::new("signatures", "all");
    let rows = bench.rows(&[], 0);
    let marked = |name: &str| {
        let row = &rows[name];
        let mark = match (
            row["status"].as_str(),
            row["validation"].as_str(),
            row.get("time_ns"),
        ) {
            (Some("ok"), Some("passed"), Some(_)) => '+',
            (Some("ok"), Some("unchecked"), Some(_)) => '?',
            (Some("unsupported"), _, None) => '-',
            _ => '!',
        };
        format!("{mark}{name}")
    };
    let found: Vec<String> = bench
        .results()
        .benchmarks()
        .map(|row| marked(&row.name))
        .collect();
    assert_eq!(found, SIGNATURES.split("; ").collect::<Vec<_>>());

    assert!((rows["scripted/7"]["time_ns"]["estimate"].as_f64().unwrap() - 7.0).abs() < 1e-9);
    assert_eq!(rows["unscaled"]["content_hashed"], false);
    let per_call = |name: &str, rate: &str| {
        (rows[name]["throughput"][rate].as_f64().unwrap()
            * rows[name]["time_ns"]["estimate"].as_f64().unwrap()
            / 1e9)
            .round()
    };
    assert_eq!(
        [
            per_call("digits/max", "bytes_per_second"),
            per_call("digits/max", "elements_per_second")
        ],
        [8.0, 64.0]
    );
    assert_eq!(per_call("contended@t2", "calls_per_second"), 2.0);
    assert_eq!(
        bench.rows(&["--ignored"], 0)["sort@rising/ignored/8"]["validation"],
        "passed"
    );
}

#[test]
fn allocations_are_exact_and_absent_unless_counted() {
    let rows = Bench::new("allocations", "counts").rows(&[], 0);
    assert_eq!(
        rows["squares/reserved/1000"]["allocations"],
        json!({"count": 1, "bytes": 8_000, "peak_bytes": 8_000})
    );
    assert_eq!(
        rows["squares/grown/1000"]["allocations"],
        json!({"count": 9, "bytes": 8_192, "peak_bytes": 8_192})
    );
    assert_eq!(
        Bench::new("tour", "uncounted").rows(&["parse"], 0)["parse"].get("allocations"),
        None
    );
}

#[test]
fn only_the_payload_is_counted_and_on_all_its_threads() {
    let rows = Bench::new("meters", "counts").rows(&["^counted"], 0);
    let counted = |name: &str| {
        ["count", "bytes", "peak_bytes"]
            .map(|field| rows[name]["allocations"][field].as_u64().unwrap())
    };
    assert_eq!(counted("counted_copy/100"), [0, 0, 0]);
    assert_eq!(counted("counted_in_turn"), [3, 3_000, 1_000]);
    assert!((1_000_000..1_100_000).contains(&counted("counted_elsewhere")[1]));
}

#[test]
fn latency_synchronize_threads_fold_and_runtime_options_work() {
    let rows = Bench::new("meters", "others").rows(&["--skip", "^counted", "--budget", "0.2"], 0);
    let latency = &rows["spiky"]["latency"];
    assert_eq!(
        [
            &latency["p50_ns"],
            &latency["p99_ns"],
            &latency["p999_ns"],
            &latency["max_ns"]
        ],
        [100, 100, 50_000, 50_000]
    );
    assert!(latency["clock_ns"].is_f64());
    assert!(
        rows["queued"]["time_ns"]["estimate"].as_f64().unwrap() >= 100_000.0,
        "the hook's sleep is on the clock"
    );
    assert!(rows["nothing"]["warnings"].to_string().contains("at_floor"));
    assert_eq!(rows["nothing"]["time_ns"]["estimate"], 0.0);
    // These benchmarks contain their own assertions, so it is enough that they did not crash.
    assert!(
        ["three_threads@t3", "folded", "on_the_runtime"]
            .iter()
            .all(|name| rows[*name]["status"] == "ok")
    );
}

#[test]
fn the_other_examples_run() {
    for (example, benchmarks) in [("asynchronous", 3), ("threads", 6), ("timing", 4)] {
        let rows = Bench::new(example, "runs").rows(&[], 0);
        assert_eq!(
            rows.values()
                .filter(|row| row.get("time_ns").is_some())
                .count(),
            benchmarks,
            "{example}"
        );
    }
}
