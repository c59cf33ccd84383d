//! Tests the HTML report in a real browser. Install `chromium`, and run
//! `cargo test --test browser -- --ignored`.
//!
//! The pages are left in `target/tmp/browser`, so that you can look at them.
#![cfg(unix)]

use mare_mark::analysis::analyze;
use mare_mark::event::Reader;
use mare_mark_workspace::chromium::Chromium;
use mare_mark_workspace::synthetic::{Case, Implementation, Outcome, Run};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

/// Names that would inject markup or a script if the report did not escape them.
const HTML_LIKE_NAMES: [&str; 6] = [
    "<img src=x onerror=window.broken=1>",
    "</script><script>window.broken=1</script>",
    "\"><svg onload=window.broken=1>",
    "</text></svg><b id=broken>",
    "' onfocus='window.broken=1' autofocus '`<i id=broken>`",
    "&lt;<!-- ]]> {0} 50%",
];

/// A JavaScript expression for the names in the table's visible rows.
const VISIBLE_NAMES: &str = "[...document.querySelectorAll('#table tbody tr')]\
    .filter(r => r.checkVisibility()).map(r => r.querySelector('a').textContent)";

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("browser")
        .join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Writes the report on `runs`, and opens it in a new browser.
fn open(name: &str, runs: &[Run]) -> Chromium {
    let record: String = runs.iter().map(Run::record).collect();
    let events: Vec<_> = Reader::new(record.as_bytes())
        .collect::<Result<_, _>>()
        .unwrap();
    let page = folder(name).join("report.html");
    fs::write(&page, mare_mark::report::html(&analyze(&events))).unwrap();
    let mut browser = Chromium::start(&folder(name).join("profile"));
    browser.open(&page);
    browser
}

/// Returns the console messages, the exceptions, and the requests for anything but the page.
fn page_errors(browser: &mut Chromium) -> Vec<Value> {
    browser.evaluate("new Promise(requestAnimationFrame)");
    let is_error = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => true,
        "Network.requestWillBeSent" => !event["params"]["request"]["url"]
            .as_str()
            .unwrap()
            .ends_with("/report.html"),
        _ => false,
    };
    browser.events.iter().filter(is_error).cloned().collect()
}

fn run(serial: u32, cases: Vec<Case>) -> Run {
    Run {
        target: "collections".to_owned(),
        serial,
        rounds: 8,
        cases,
    }
}

fn three_benchmarks() -> Run {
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

/// Returns eight runs that together use every section of the report. If `failing` is set, the last
/// run also has failures.
fn varied_history(failing: bool) -> Vec<Run> {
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

#[test]
#[ignore = "needs Chromium"]
fn columns_sort_by_value_and_blanks_stay_last() {
    let mut browser = open("sorting", &[three_benchmarks()]);
    let mut sorted = |column: &str| {
        browser.click(&format!("#table th.{column} button"));
        browser.evaluate(VISIBLE_NAMES)
    };
    assert_eq!(sorted("time"), json!(["b10", "a", "b9", "wrong"]));
    assert_eq!(sorted("time"), json!(["b9", "a", "b10", "wrong"]));
    assert_eq!(sorted("time"), json!(["wrong", "b10", "b9", "a"]));
    assert_eq!(sorted("build"), json!(["b9", "a", "b10", "wrong"]));
    assert_eq!(sorted("name"), json!(["a", "b9", "b10", "wrong"]));
    assert_eq!(page_errors(&mut browser), [] as [Value; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn filters_hide_rows_and_their_cases() {
    let mut browser = open("filtering", &[three_benchmarks()]);
    let cases = "[...document.querySelectorAll('.case:not([hidden]) h3')].map(h => h.textContent)";
    browser.click("#filter");
    browser.call("Input.insertText", json!({"text": "B"}));
    assert_eq!(
        [VISIBLE_NAMES, cases].map(|list| browser.evaluate(list)),
        [json!(["b10", "b9"]), json!(["b10", "b9"])]
    );
    assert_eq!(
        browser.evaluate("document.getElementById('shown').value"),
        "2 of 4"
    );
    browser.click(".tile.slower");
    assert_eq!(browser.evaluate(VISIBLE_NAMES), json!(["b10"]));
    // The link leads to a case that the filter hides.
    browser.click(".list.faster a");
    assert_eq!(browser.evaluate(cases), json!(["wrong", "b10", "b9", "a"]));
    assert_eq!(page_errors(&mut browser), [] as [Value; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn names_that_look_like_html_stay_text() {
    let outcomes = [
        Outcome::Passes,
        Outcome::Passes,
        Outcome::Unchecked,
        Outcome::Changes,
        Outcome::Wrong,
        Outcome::Crashes,
    ];
    let implementation = |at: usize| Implementation {
        outcome: outcomes[at],
        change: 1.3,
        allocates: Some(at as f64),
        ..Implementation::new(HTML_LIKE_NAMES[at], (900.0 / (at + 1) as f64, 1.0, 1.0))
    };
    let cases = HTML_LIKE_NAMES.map(|id| {
        Case::new(
            id,
            &HTML_LIKE_NAMES[..2],
            (0..6).map(implementation).collect(),
        )
    });
    let runs: Vec<Run> = (1..=2)
        .map(|serial| Run {
            target: HTML_LIKE_NAMES.concat(),
            ..run(serial, cases.to_vec())
        })
        .collect();
    let mut browser = open("hostile", &runs);
    browser.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)");
    assert_eq!(page_errors(&mut browser), [] as [Value; 0]);
    assert_eq!(
        browser.evaluate("[...document.querySelectorAll('.case h3')].map(h => h.textContent)"),
        json!(HTML_LIKE_NAMES)
    );
    assert_eq!(
        browser.evaluate(VISIBLE_NAMES)[1],
        [HTML_LIKE_NAMES[0], HTML_LIKE_NAMES[1], HTML_LIKE_NAMES[0]].join("/")
    );
    let injected = "[typeof broken, document.scripts.length, \
        document.querySelectorAll('img, [onload], [onfocus]').length]";
    assert_eq!(browser.evaluate(injected), json!(["undefined", 1, 0]));
    let parses =
        "it => !new DOMParser().parseFromString(it, 'image/svg+xml').querySelector('parsererror')";
    let page = fs::read_to_string(folder("hostile").join("report.html")).unwrap();
    let plots: Vec<&str> = page
        .split("<figure>")
        .skip(1)
        .map(|rest| rest.split("<figcaption>").next().unwrap())
        .collect();
    assert!(plots.len() > 30);
    assert_eq!(
        browser.evaluate(&format!("{}.every({parses})", json!(plots))),
        true
    );

    // Check that `page_errors` does detect a broken page.
    browser.evaluate("document.body.insertAdjacentHTML('beforeend', '<img src=missing.png>')");
    browser.evaluate(
        "new Promise(done => document.images[0].complete ? done() \
         : document.images[0].onerror = done).then(() => 0)",
    );
    assert_ne!(page_errors(&mut browser), [] as [Value; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_fits_a_phone_and_follows_the_dark_theme() {
    let large = [
        Run::uniform(1, 500, (2, 5), 4),
        Run::uniform(2, 500, (2, 5), 4),
    ];
    for (name, runs) in [
        ("small", varied_history(false)),
        ("failing", varied_history(true)),
        ("large", large.into()),
    ] {
        let mut browser = open(name, &runs);
        browser.resize(360, 740);
        browser.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)");
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth"),
            360,
            "{name}"
        );
        let backgrounds = "[getComputedStyle(document.querySelector('.case')).backgroundColor, \
            getComputedStyle(document.querySelector('svg rect')).fill]";
        let [light, dark] = ["light", "dark"].map(|scheme| {
            browser.call(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            browser.evaluate(backgrounds)
        });
        assert!(
            light[0] == light[1] && dark[0] == dark[1] && light != dark,
            "{light} {dark}"
        );
        assert_eq!(page_errors(&mut browser), [] as [Value; 0]);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_reads_without_javascript() {
    let mut browser = open("plain", &[three_benchmarks()]);
    browser.call(
        "Emulation.setScriptExecutionDisabled",
        json!({"value": true}),
    );
    browser.open(&folder("plain").join("report.html"));
    assert_eq!(
        browser.evaluate(VISIBLE_NAMES),
        json!(["wrong", "b10", "b9", "a"])
    );
    assert_eq!(
        browser.evaluate(
            "[...document.querySelectorAll('input, select, button')]\
             .some(it => it.checkVisibility())"
        ),
        false
    );
    assert_eq!(
        browser.evaluate("document.querySelector('h1').innerText"),
        "1 failure, 1 regression, 1 improvement"
    );
}
