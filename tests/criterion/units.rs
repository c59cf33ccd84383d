//! Benchmarks whose `Measurement` is not time.

use crate::executable::{bench, edit};
use mare_mark::report::{self, Format};
use std::fs;

#[test]
fn another_unit_than_time_is_measured_compared_and_shown() {
    let (mut bench, _lock) = bench("criterion_suite", "units");
    let before = bench.rows(&["^count", r"^short \(", "-s", "old"], 0);
    let amount = |name: &str| {
        before[name]["amount"]["per_call"]["estimate"]
            .as_f64()
            .unwrap()
    };
    let names = [
        "count/plain/1",
        "count/wide/2",
        "count none",
        "count setup",
        "short (cycles)/f",
    ];
    assert_eq!(names.map(amount), [4e9, 40.0, 0.0, 10.0, 3.0]);
    let wide = &before["count/wide/2"];
    assert_eq!(wide["amount"]["unit"], "cycles");
    assert_eq!(wide["amount"]["per_byte"], 2.5);
    assert_eq!(wide["vs_implementation"]["decision"], "faster");
    // If 4e9 were taken for nanoseconds, a batch would be one call.
    let plain = &before["count/plain/1"];
    assert!(
        plain["time_ns"]["estimate"].as_f64() < Some(1e8)
            && plain["longest_run"].as_u64() > Some(10)
    );

    edit(&mut bench);
    let after = bench.rows(
        &[
            "^count(/| none| other)",
            "-b",
            "old",
            "--fail-on-regression",
        ],
        3,
    );
    let names = [
        "count/plain/1",
        "count/wide/1",
        "count none",
        "count otherwise",
    ];
    let decisions = names.map(|name| &after[name]["vs_build"]["decision"]);
    assert_eq!(
        decisions,
        ["equivalent", "slower", "slower", "incomparable"]
    );
    assert_eq!(after["count/wide/1"]["vs_build"]["delta_pct"], 50.0);

    let from_record = [bench.results()];
    for (format, expected) in [
        (
            Format::Pretty,
            &["4,000,000,000 cycles", "3.750 cycles/B", "from 0"][..],
        ),
        (
            Format::Markdown,
            &["| Per call |", "30 cycles", "5 &lt;joules&gt;"],
        ),
        (Format::Bencher, &[" 30.00 cycles/iter"]),
        (Format::Bmf, &[r#""count/wide/1":{"cycles":{"#]),
    ] {
        let text = report::text(&from_record, format, false);
        assert!(expected.iter().all(|it| text.contains(it)), "{text}");
        assert!(
            !text.contains(" ns") && !text.contains("geometric"),
            "{text}"
        );
    }
    let page = fs::read_to_string(bench.home.join("report.html")).unwrap();
    for expected in [
        "<b>30 cycles</b>",
        "cycles per call",
        "more cycles",
        "<b>from 0</b>",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    assert!(!page.contains("<joules>") && !page.contains("time per call"));
}
