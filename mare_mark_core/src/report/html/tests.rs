//! Tests the content of the HTML page. Its behaviour is tested in a browser, by `tests/browser`.

use super::html;
use super::markup::EscapedLines;
use crate::analysis::synthetic::SyntheticRun;
use crate::analysis::{RunResults, analyze};
use crate::model::{
    Cost, Event, Explanation, Notice, NoticeKind, Validation, ValidationFailure, ValidationStatus,
};

/// Returns the markup of one section of the page for `run`.
fn section(run: &SyntheticRun, id: &str) -> String {
    let page = html(&[run.results()]);
    page.split(&format!("<section id={id}>"))
        .nth(1)
        .unwrap()
        .split("</section>")
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn reordering_or_repeating_runs_does_not_change_the_page() {
    let run = |target, serial, ns| {
        SyntheticRun::numbered(target, serial)
            .case("a", &["a"], &[])
            .passes("a", "", ns)
            .results()
    };
    // The last two runs have the same id.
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
fn changes_come_first_from_the_worst_and_then_failures_and_the_rest() {
    let mut run = SyntheticRun::new("x");
    for (id, ns) in [
        ("slight", 110.0),
        ("grave", 200.0),
        ("gain", 50.0),
        ("same", 100.0),
    ] {
        run.case(id, &[id], &[])
            .passes(id, "", ns)
            .blocks(id, "", 1, |_| 100.0);
    }
    run.case("broken", &["broken"], &[])
        .check("broken", "", ValidationStatus::Invalid, "");
    run.start.protocol.gate_pct = Some(20.0);
    let overview = section(&run, "overview");
    assert!(html(&[run.results()]).contains("<title>2 slower, 1 faster, 1 failed ·"));
    let order = [
        ">grave<",
        "fails the gate",
        " ns → ",
        ">slight<",
        ">gain<",
        ">broken",
        "1 unchanged",
        ">same<",
    ];
    assert!(order.map(|text| overview.find(text).unwrap()).is_sorted());
    assert_eq!(overview.matches("fails the gate").count(), 1);
}

#[test]
fn without_a_baseline_the_page_says_how_to_get_one() {
    let mut run = SyntheticRun::new("x");
    run.case("a", &["a"], &[]).passes("a", "", 5.0);
    run.start.builds[0].optimized = true;
    let overview = section(&run, "overview");
    assert!(overview.contains(">1 benchmark measured</h1>"));
    assert!(overview.contains("mare-mark compare HEAD") && !overview.contains("unchanged"));
}

#[test]
fn a_change_with_a_flame_graph_is_never_collapsed() {
    let mut run = SyntheticRun::new("x");
    for rank in 0..9 {
        let id = &format!("rank{rank}");
        run.case(id, &[id], &[])
            .passes(id, "", 300.0 - 10.0 * f64::from(rank))
            .blocks(id, "", 1, |_| 100.0);
    }
    let mut run = run.results();
    run.explanation = Some(Explanation {
        name: "rank8".to_owned(),
        frames: vec![Cost {
            ns: 5.0,
            ..Cost::default()
        }],
        ..Explanation::default()
    });
    let page = html(&[run]);
    let order = [">rank4<", ">rank8<", "class=flames", ">3 more<", ">rank5<"];
    assert!(order.map(|text| page.find(text).unwrap()).is_sorted());
    assert_eq!(page.matches("class=flames").count(), 1);
}

#[test]
fn the_overview_lists_what_the_gate_could_not_clear() {
    let mut run = SyntheticRun::with_uncleared_benchmarks();
    let overview = section(&run, "overview");
    assert!(overview.contains("<h1 class=doubt><a href=#gate>2 not cleared by the gate</a></h1>"));
    assert!(overview.contains("found no regression, and could not clear 2 of 3"));
    let order = [
        "open><summary><b>1 too noisy to tell",
        ">noisy</a> <span class=\"badge doubt\">not cleared",
        "open><summary><b>1 could not be compared",
        ">locked</a> <span class=\"badge doubt\">not cleared",
        "&lt;lock&gt;",
        "equivalent><summary><b>1 unchanged",
        ">same</a></span>",
    ];
    assert!(
        order
            .map(|text| overview.find(text).expect(text))
            .is_sorted()
    );

    run.start.protocol.gate_pct = None;
    assert!(!section(&run, "overview").contains("gate"));
}

#[test]
fn a_changed_result_is_never_an_improvement() {
    let mut run = SyntheticRun::new("x");
    run.case("a", &["a"], &[])
        .passes("a", "", 50.0)
        .blocks("a", "", 1, |_| 100.0);
    for build in [0, 0, 1, 1] {
        let result_fingerprint = Some(build.to_string().into());
        let validation = Validation {
            build,
            result_fingerprint,
            ..run.validation("a", "", ValidationStatus::Valid)
        };
        run.push(Event::Validation(Box::new(validation)));
    }
    assert!(section(&run, "overview").contains(">1 with a different result</a></h1>"));
    assert!(section(&run, "benchmarks").contains("\"badge changed\">faster, result changed<"));
}

#[test]
fn an_unchecked_winner_is_marked_as_unchecked() {
    let mut run = SyntheticRun::new("x");
    run.case("c", &["a", "b"], &[])
        .passes("a", "", 90.0)
        .blocks("b", "", 0, |_| 30.0);
    assert!(section(&run, "overview").contains("<span class=unverified><b>b</b>"));
    let table = section(&run, "benchmarks");
    assert!(table.contains("faster, unchecked") && !table.contains("badge faster"));
}

#[test]
fn only_numeric_scales_are_described_as_a_range() {
    for (scales, words) in [
        (["1", "2", "4"], "from 1 to 4"),
        (["x.json", "y.json", "z.json"], "at x.json and 2 others"),
    ] {
        let mut run = SyntheticRun::new("x");
        run.case("c", &["a", "b"], &scales);
        for scale in scales {
            run.passes("a", scale, 90.0).passes("b", scale, 30.0);
        }
        assert!(section(&run, "overview").contains(words));
    }
}

#[test]
fn a_failure_shows_its_shrink_path_and_its_replay_command() {
    let mut run = SyntheticRun::new("x");
    run.case("c", &["a"], &["8"])
        .check("a", "8", ValidationStatus::Invalid, "");
    let (expected, actual) = (Some("[1, 2, 3]".to_owned()), Some("[1, 9, 3]".to_owned()));
    run.push(Event::ValidationFailure(Box::new(ValidationFailure {
        validation: Validation {
            expected,
            actual,
            ..run.validation("a", "8", ValidationStatus::Invalid)
        },
        minimal_input: Some("\"<\"".to_owned()),
        shrink_path: vec!["halved".to_owned()],
        replay_command: Some("mare-mark".to_owned()),
        replay_arguments: vec!["replay".to_owned(), "a b".to_owned()],
        ..Default::default()
    })));
    let correctness = section(&run, "correctness");
    for text in [
        "&quot;&lt;&quot;",
        "[1, <mark>9</mark>, 3]",
        "halved",
        "mare-mark replay 'a b'",
        "1 wrong",
    ] {
        assert!(correctness.contains(text), "{text} in {correctness}");
    }
}

#[test]
fn warnings_about_the_run_and_its_baseline_are_in_the_overview() {
    let mut run = SyntheticRun::new("x");
    run.case("a", &["a"], &[])
        .passes("a", "", 50.0)
        .blocks("a", "", 1, |_| 50.0);
    run.push(Event::Notice(Notice::new(
        NoticeKind::Unoptimized,
        "built without optimisation",
    )));
    run.start.builds[0].toolchain = Some("new".to_owned());
    run.start.builds[1].toolchain = Some("old".to_owned());
    run.start.builds[1].provenance.branch = Some("trunk".to_owned());
    let overview = section(&run, "overview");
    for text in [
        "<li class=alarm>built without optimisation",
        "trunk",
        "<code>old</code>",
    ] {
        assert!(overview.contains(text), "{text} in {overview}");
    }
    let killed = html(&analyze(run.record().split_last().unwrap().1));
    assert!(killed.contains("did not finish") && !overview.contains("did not finish"));
}

#[test]
fn a_record_with_no_rounds_says_that_it_is_bootstrapped() {
    let mut run = SyntheticRun::new("x");
    run.case("c", &["a", "b"], &[])
        .passes("a", "", 9.0)
        .passes("b", "", 5.0);
    assert!(!section(&run, "cases").contains("bootstrap"));
    assert!(
        section(run.edit(|observation| observation.round = None), "cases")
            .contains("seeded bootstrap")
    );
}

#[test]
fn degenerate_runs_show_no_nan_or_infinity() {
    assert!(html(&[]).contains("Nothing was measured"));
    let mut run = SyntheticRun::new("x");
    run.case("c", &["a", "b"], &["0", "1", "1000"]);
    for scale in ["0", "1", "1000"] {
        run.passes("a", scale, 0.0)
            .passes("b", scale, 1e9)
            .blocks("a", scale, 1, |_| 0.0);
    }
    for blocks in [u64::MAX, 16, 1] {
        run.events.retain(
            |event| !matches!(event, Event::Observation(batch) if batch.block_id >= Some(blocks)),
        );
        let page = html(&[run.results()]);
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
fn very_long_output_keeps_its_start_and_its_end() {
    let shown = EscapedLines(&format!("first\n{}\nlast", "é".repeat(500_000))).to_string();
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

#[test]
fn the_latest_explanation_outlasts_later_runs_and_its_text_stays_text() {
    let run = |serial, note: Option<&str>| {
        let mut run = SyntheticRun::numbered("x", serial)
            .case("a", &["a"], &[])
            .passes("a", "", 5.0)
            .results();
        let text = || "\"><hostile>".to_owned();
        let costs = vec![Cost {
            name: text(),
            text: text(),
            ns: 5.0,
            ..Cost::default()
        }];
        run.explanation = note.map(|note| Explanation {
            name: text(),
            baseline: Some(text()),
            notes: vec![note.to_owned(), text()],
            frames: costs.clone(),
            functions: costs.clone(),
            lines: costs.clone(),
            assembly_of: text(),
            assembly: costs,
            instructions: vec![1.0],
            counted_by: text(),
        });
        run
    };
    let page = html(&[
        run(1, Some("first note")),
        run(2, Some("second note")),
        run(3, None),
    ]);
    assert!(page.contains("second note") && !page.contains("first note"));
    assert!(page.contains("<h2>Profiles</h2>\n<details class=card>"));
    assert!(page.contains("&lt;hostile&gt;") && !page.contains("<hostile>"));
    assert!(!html(&[run(3, None)]).contains("id=explanations"));
}
