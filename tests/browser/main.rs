//! Tests the HTML report in a real browser. Install `chromium`, and run
//! `cargo test --test browser -- --ignored`.
//!
//! The pages are left in `target/tmp/browser`, so that you can look at them.
#![cfg(unix)]

mod runs;

use mare_mark::analysis::RunResults;
use mare_mark_workspace::chromium::Chromium;
use mare_mark_workspace::synthetic::{Case, Implementation, Outcome, Run};
use runs::{explained, results, run, three_benchmarks, varied_history};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

/// Names that would inject markup or a script if the report did not escape them.
const HTML_LIKE_NAMES: [&str; 6] = [
    "<img src=x onerror=window.broken=1>",
    "</noscript></script><script>window.broken=1</script>",
    "\"><svg onload=window.broken=1>",
    "</text></svg><b id=broken>",
    "' onfocus='window.broken=1' autofocus '`<i id=broken>`",
    "&lt;<!-- ]]> {0} 50%",
];

/// A JavaScript expression for the names in the table's visible rows.
const VISIBLE_NAMES: &str = "[...document.querySelectorAll('#table tbody tr')]\
    .filter(r => r.checkVisibility()).map(r => r.querySelector('a').textContent)";

/// A JavaScript expression that opens every fold, including those that others turn out to hold.
const OPEN_ALL_FOLDS: &str = "(async () => {
    for (let folds; (folds = document.querySelectorAll('details:not([open])')).length; ) {
        const opened = new Promise(done => folds[folds.length - 1].ontoggle = done);
        folds.forEach(it => it.open = true);
        await opened;
    }
})()";

/// A JavaScript expression for the texts of the overview whose contrast is below the 4.5 to 1 that
/// WCAG asks for. A canvas blends the backgrounds that are partly transparent.
const FAINT_TEXTS: &str = "{
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    const paint = colour => { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1) };
    const paintBehind = it => it && (paintBehind(it.parentElement), paint(getComputedStyle(it).backgroundColor));
    const linear = byte => byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4;
    const luminance = () => {
        const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    [...document.querySelectorAll('#overview *')].filter(it => {
        paintBehind(it);
        const behind = luminance();
        paint(getComputedStyle(it).color);
        return Math.max(luminance() / behind, behind / luminance()) < 4.5;
    }).map(it => it.textContent)
}";

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("browser")
        .join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Writes the report on `runs`, and opens it in a new browser.
fn open(name: &str, runs: &[Run]) -> Chromium {
    open_results(name, &results(runs))
}

fn open_results(name: &str, runs: &[RunResults]) -> Chromium {
    let page = folder(name).join("report.html");
    fs::write(&page, mare_mark::report::html(runs)).unwrap();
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
    browser.evaluate(
        "{ const menu = document.getElementById('show'); menu.value = 'slower'; \
         menu.dispatchEvent(new Event('input', {bubbles: true})) }",
    );
    assert_eq!(browser.evaluate(VISIBLE_NAMES), json!(["b10"]));
    // The link leads to a case that the filter hides.
    browser.click("#faster a");
    assert_eq!(browser.evaluate(cases), json!(["b10", "b9"]));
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
    browser.evaluate(OPEN_ALL_FOLDS);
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
    for (name, runs) in [
        ("small", results(&varied_history(false))),
        ("failing", results(&varied_history(true))),
        ("explained", explained()),
        ("large", results(&[Run::uniform(1, 130, (2, 5), 4)])),
    ] {
        let mut browser = open_results(name, &runs);
        browser.resize(360, 740);
        browser.evaluate(OPEN_ALL_FOLDS);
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
            assert_eq!(browser.evaluate(FAINT_TEXTS), json!([]), "{name} {scheme}");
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
        "1 slower, 1 faster, 1 failed"
    );
    // What the script would make on demand is there from the start.
    browser.click("#rest summary");
    let folded = "['#rest a', '.case svg'].map(it => document.querySelector(it).checkVisibility())";
    assert_eq!(browser.evaluate(folded), json!([true, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_first_screen_has_the_changes_then_the_failures_then_the_rest() {
    let mut browser = open_results("answer", &explained());
    browser.resize(1280, 1_000);
    let parts = "['#slower h3', '#slower .size', '#slower .flames', '#faster .cause', \
        '#faster .command code', '#failures a', '#rest summary b']
        .map(it => document.querySelector(it))";
    let texts = browser.evaluate(&format!("{parts}.map(it => it.innerText)"));
    let expected = [
        "b10",
        "ns → 9",
        "validate +150.0 ns",
        "demo::lookup",
        "mare-mark explain b9",
        "wrong",
        "1 unchanged",
    ];
    for (text, expected) in texts.as_array().unwrap().iter().zip(expected) {
        assert!(text.as_str().unwrap().contains(expected), "{texts}");
    }
    let ends = format!("{parts}.map(it => it.getBoundingClientRect().bottom)");
    let ends: Vec<f64> = serde_json::from_value(browser.evaluate(&ends)).unwrap();
    assert!(ends[1..].is_sorted() && ends[6] < 1_000.0, "{ends:?}");
}

/// Presses Tab until an element that matches `selector` has the focus. Every element on the way
/// must show that it has the focus, and be in view below the page's header.
fn tab_to(browser: &mut Chromium, selector: &str) {
    for _ in 0..40 {
        browser.press("Tab");
        let state = browser.evaluate(&format!(
            "{{ const it = document.activeElement, box = it.getBoundingClientRect();
                const top = it.closest('nav') ? 0 : document.querySelector('header').offsetHeight;
                const isShown = getComputedStyle(it).outlineStyle === 'solid'
                    && box.bottom > top && box.top < innerHeight;
                [it.matches({selector:?}), isShown, it.outerHTML.slice(0, 200)] }}"
        ));
        assert_eq!(state[1], true, "{state}");
        if state[0] == true {
            return;
        }
    }
    panic!("Tab does not reach {selector}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_alone_works_the_page() {
    let mut browser = open_results("keyboard", &explained());
    tab_to(&mut browser, "#slower a");
    tab_to(&mut browser, ".flames div");
    let readout = "document.querySelector('.readout').value";
    for (key, expected) in [
        ("ArrowDown", "parse: 675.0 ns, before 525.0 ns"),
        ("ArrowDown", "validate: 150.0 ns, before –"),
        ("ArrowUp", "parse: 675.0 ns, before 525.0 ns"),
        ("ArrowRight", "store: 225.0 ns, before 225.0 ns"),
    ] {
        browser.press(key);
        assert_eq!(browser.evaluate(readout), expected);
    }
    // Zooming fills the graph with one bar, and shows the rows that have only narrow bars.
    let view = "{ const it = document.activeElement, graph = it.closest('.graph'); \
        [Math.round(100 * it.offsetWidth / graph.offsetWidth), graph.scrollHeight > graph.clientHeight] }";
    for (key, expected) in [
        ("Enter", json!([100, false])),
        ("Escape", json!([25, true])),
    ] {
        browser.press(key);
        assert_eq!(browser.evaluate(view), expected);
    }
    // The whole graph is one stop.
    browser.press("Tab");
    assert_eq!(
        browser.evaluate("document.activeElement.tagName"),
        "SUMMARY"
    );

    tab_to(&mut browser, "#faster button");
    tab_to(&mut browser, "#failures a");
    tab_to(&mut browser, "#rest summary");
    browser.press("Enter");
    browser.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
    browser.press("Tab");
    assert_eq!(browser.evaluate("document.activeElement.textContent"), "a");

    for key in ["/", "b"] {
        browser.press(key);
    }
    tab_to(&mut browser, "th.build button");
    browser.press("Enter");
    assert_eq!(browser.evaluate(VISIBLE_NAMES), json!(["b9", "b10"]));
    tab_to(&mut browser, "#table a");
    browser.press("Enter");
    browser.press("Tab");
    let case = "document.activeElement.closest('.case').querySelector('h3').textContent";
    assert_eq!(browser.evaluate(case), "b9");
    assert_eq!(page_errors(&mut browser), [] as [Value; 0]);
}

/// The time that a page takes is in proportion to its elements, which can be counted exactly.
#[test]
#[ignore = "needs Chromium"]
fn two_thousand_benchmarks_make_a_short_page_of_few_elements() {
    let mut browser = open("thousands", &[Run::uniform(1, 2_000, (1, 1), 3)]);
    let mut number = |expression: &str| browser.evaluate(expression).as_f64().unwrap();
    assert!(number("document.querySelectorAll('*').length") < 20_000.0);
    assert!(number("document.getElementById('overview').offsetHeight") < 1_500.0);
    let rows = format!("{VISIBLE_NAMES}.length");
    assert_eq!(number(&rows), 100.0);

    // The filter finds a row that is not among the first, and its link opens its plots.
    browser.click("#filter");
    browser.call("Input.insertText", json!({"text": "case_1999"}));
    assert_eq!(
        browser.evaluate(VISIBLE_NAMES),
        json!(["module_199::case_1999"])
    );
    browser.click("#table a");
    let plot = "document.querySelector('#case-1999 svg').checkVisibility()";
    assert_eq!(browser.evaluate(plot), true);

    // So does the address of a case that the filter hides.
    browser
        .evaluate("location.hash = '#case-1500'; new Promise(done => onhashchange = () => done())");
    assert_eq!(browser.evaluate(&plot.replace("1999", "1500")), true);

    browser.evaluate("document.getElementById('filter').select()");
    browser.call("Input.insertText", json!({"text": "module_1"}));
    browser.click(".show-all");
    assert_eq!(browser.evaluate(&rows), 1_110);
    assert_eq!(
        browser.evaluate("document.activeElement.textContent"),
        "module_19::case_190"
    );
    assert_eq!(page_errors(&mut browser), [] as [Value; 0]);
}
