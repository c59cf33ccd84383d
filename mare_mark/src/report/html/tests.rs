//! What the page says. How it behaves is tested in a browser.

use super::html;
use super::markup::Lines;
use crate::analysis::synthetic::SyntheticRun;
use crate::analysis::{RunResults, analyze};
use crate::model::{Event, Notice, NoticeKind, Validation, ValidationFailure, ValidationStatus};

/// The markup of one section of the page of `script`.
fn section(script: &SyntheticRun, id: &str) -> String {
    let page = html(&[script.results()]);
    page.split(&format!("<section id={id}>"))
        .nth(1)
        .unwrap()
        .split("</section>")
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn the_order_of_the_runs_and_a_repeated_one_change_nothing() {
    let run = |target, serial, ns| {
        SyntheticRun::numbered(target, serial)
            .case("a", &["a"], &[])
            .passes("a", "", ns)
            .results()
    };
    // The last two cannot be told apart by their ids.
    let mut runs: Vec<RunResults> = vec![
        run("x", 1, 5.0),
        run("y", 2, 6.0),
        run("x", 3, 7.0),
        run("x", 3, 8.0),
    ];
    let page = html(&runs);
    runs.reverse();
    assert_eq!(html(&runs), page);
    runs.push(runs[2].clone());
    assert_eq!(html(&runs), page);
}

#[test]
fn failures_come_before_regressions_and_the_worst_of_those_first() {
    let mut script = SyntheticRun::new("x");
    for (id, ns) in [
        ("slight", 110.0),
        ("grave", 200.0),
        ("gain", 50.0),
        ("same", 100.0),
    ] {
        script
            .case(id, &[id], &[])
            .passes(id, "", ns)
            .blocks(id, "", 1, |_| 100.0);
    }
    script
        .case("broken", &["broken"], &[])
        .check("broken", "", ValidationStatus::Invalid, "");
    script.start.protocol.gate_pct = Some(20.0);
    let overview = section(&script, "overview");
    assert!(overview.contains(">1 failure, 2 regressions, 1 improvement</h1>"));
    assert!(
        ["broken", ">grave<", "fails the gate", ">slight<", ">gain<"]
            .map(|text| overview.find(text).unwrap())
            .is_sorted()
    );
    assert_eq!(
        (
            overview.matches("fails the gate").count(),
            overview.contains(">same<")
        ),
        (1, false)
    );
}

#[test]
fn a_changed_result_is_never_an_improvement() {
    let mut script = SyntheticRun::new("x");
    script
        .case("a", &["a"], &[])
        .passes("a", "", 50.0)
        .blocks("a", "", 1, |_| 100.0);
    for build in [0, 0, 1, 1] {
        let result_fingerprint = Some(build.to_string().into());
        let validation = Validation {
            build,
            result_fingerprint,
            ..script.validation("a", "", ValidationStatus::Valid)
        };
        script.push(Event::Validation(Box::new(validation)));
    }
    assert!(section(&script, "overview").contains(">1 changed result</h1>"));
    assert!(section(&script, "benchmarks").contains("\"badge changed\">faster, result changed<"));
}

#[test]
fn an_unchecked_win_is_not_dressed_as_one() {
    let mut script = SyntheticRun::new("x");
    script
        .case("c", &["a", "b"], &[])
        .passes("a", "", 90.0)
        .blocks("b", "", 0, |_| 30.0);
    assert!(section(&script, "overview").contains("<span class=unverified><b>b</b>"));
    let table = section(&script, "benchmarks");
    assert!(table.contains("faster, unchecked") && !table.contains("badge faster"));
}

#[test]
fn a_win_spans_a_range_only_of_numbers() {
    for (scales, words) in [
        (["1", "2", "4"], "from 1 to 4"),
        (["x.json", "y.json", "z.json"], "at x.json and 2 others"),
    ] {
        let mut script = SyntheticRun::new("x");
        script.case("c", &["a", "b"], &scales);
        for scale in scales {
            script.passes("a", scale, 90.0).passes("b", scale, 30.0);
        }
        assert!(section(&script, "overview").contains(words));
    }
}

#[test]
fn a_counterexample_has_its_path_and_its_replay() {
    let mut script = SyntheticRun::new("x");
    script
        .case("c", &["a"], &["8"])
        .check("a", "8", ValidationStatus::Invalid, "");
    let (expected, actual) = (Some("[1, 2, 3]".to_owned()), Some("[1, 9, 3]".to_owned()));
    script.push(Event::ValidationFailure(Box::new(ValidationFailure {
        validation: Validation {
            expected,
            actual,
            ..script.validation("a", "8", ValidationStatus::Invalid)
        },
        minimal_input: Some("\"<\"".to_owned()),
        shrink_path: vec!["halved".to_owned()],
        replay_command: Some("mare-mark".to_owned()),
        replay_arguments: vec!["replay".to_owned(), "a b".to_owned()],
        ..Default::default()
    })));
    let found = section(&script, "correctness");
    for text in [
        "&quot;&lt;&quot;",
        "[1, <mark>9</mark>, 3]",
        "halved",
        "mare-mark replay 'a b'",
        "1 wrong",
    ] {
        assert!(found.contains(text), "{text} in {found}");
    }
}

#[test]
fn doubts_about_the_run_and_its_baseline_are_at_the_top() {
    let mut script = SyntheticRun::new("x");
    script
        .case("a", &["a"], &[])
        .passes("a", "", 50.0)
        .blocks("a", "", 1, |_| 50.0);
    script.push(Event::Notice(Notice::new(
        NoticeKind::Unoptimized,
        "built without optimisation",
    )));
    script.start.builds[0].toolchain = Some("new".to_owned());
    script.start.builds[1].toolchain = Some("old".to_owned());
    script.start.builds[1].provenance.branch = Some("trunk".to_owned());
    let overview = section(&script, "overview");
    for text in [
        "<li class=alarm>built without optimisation",
        "trunk",
        "<code>old</code>",
    ] {
        assert!(overview.contains(text), "{text} in {overview}");
    }
    let killed = html(&analyze(script.record().split_last().unwrap().1));
    assert!(killed.contains("did not finish") && !overview.contains("did not finish"));
}

#[test]
fn a_record_with_no_rounds_says_that_it_is_bootstrapped() {
    let mut script = SyntheticRun::new("x");
    script
        .case("c", &["a", "b"], &[])
        .passes("a", "", 9.0)
        .passes("b", "", 5.0);
    assert!(!section(&script, "cases").contains("bootstrap"));
    assert!(
        section(script.edit(|observation| observation.round = None), "cases")
            .contains("seeded bootstrap")
    );
}

#[test]
fn degenerate_runs_show_no_nan_or_infinity() {
    assert!(html(&[]).contains("Nothing was measured"));
    let mut script = SyntheticRun::new("x");
    script.case("c", &["a", "b"], &["0", "1", "1000"]);
    for scale in ["0", "1", "1000"] {
        script
            .passes("a", scale, 0.0)
            .passes("b", scale, 1e9)
            .blocks("a", scale, 1, |_| 0.0);
    }
    for blocks in [u64::MAX, 16, 1] {
        script.events.retain(
            |event| !matches!(event, Event::Observation(batch) if batch.block_id >= Some(blocks)),
        );
        let page = html(&[script.results()]);
        let body = page
            .split("<main>")
            .nth(1)
            .unwrap()
            .split("</main>")
            .next()
            .unwrap();
        assert!(body.contains("Time by scale") && !body.contains("NaN") && !body.contains("inf"));
    }
}

#[test]
fn a_flood_of_output_keeps_its_two_ends() {
    let shown = Lines(&format!("first\n{}\nlast", "é".repeat(500_000))).to_string();
    assert!(
        shown.starts_with("first\né")
            && shown.ends_with("é\nlast")
            && shown.contains("more in the record")
    );
    assert!(shown.len() < 10_000);
}

#[test]
fn the_dark_theme_names_only_colours_that_plots_have() {
    let canvas = include_str!("../../plot/svg/canvas.rs");
    let colours: Vec<&str> = include_str!("page.css")
        .split("=\"#")
        .skip(1)
        .map(|rest| &rest[..6])
        .collect();
    let is_drawn = |hex: &&str| {
        canvas.contains(&format!(
            "(0x{}, 0x{}, 0x{})",
            &hex[..2],
            &hex[2..4],
            &hex[4..]
        ))
    };
    assert!(colours.len() > 8 && colours.iter().all(is_drawn));
}
