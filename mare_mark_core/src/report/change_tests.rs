//! Tests how every format shows the same code, the causes of a change, and peak memory.

use super::{Format, html, text};
use crate::analysis::synthetic::SyntheticRun;
use crate::analysis::{Basis, Cause, Comparison, RunResults};
use crate::model::{Code, Decision, Event, Memory, Metrics, Notice, NoticeKind};

const TIMED_LOOP: &str = "mare_mark_core::runner::payload::window::run";

/// A run whose benchmarks took 100 ns in the baseline, and now take these times.
fn run_of(times: &[(&str, f64)]) -> SyntheticRun {
    let mut run = SyntheticRun::new("t");
    for &(id, ns) in times {
        run.case(id, &[id], &[])
            .passes(id, "", ns)
            .blocks(id, "", 1, |_| 100.0);
    }
    run
}

fn vs_build(run: &mut RunResults, case: usize, row: usize) -> &mut Comparison {
    run.cases[case].benchmarks[row].vs_build.as_mut().unwrap()
}

fn cause(function: &str, delta_ns: f64, code: Code, callee: Option<&str>) -> Cause {
    Cause {
        function: function.to_owned(),
        delta_ns,
        code,
        callee: callee.map(str::to_owned),
    }
}

/// Returns the terminal's text, the Markdown and the page.
fn formats(run: RunResults) -> [String; 3] {
    let runs = [run];
    let [terminal, markdown] = [Format::Pretty, Format::Markdown].map(|it| text(&runs, it, false));
    [terminal, markdown, html(&runs)]
}

/// Returns the terminal's lines under the change of a benchmark that now takes `ns`.
fn lines_under(ns: f64, code: Code, changed: &[&str], causes: &[Cause]) -> Vec<String> {
    let mut run = run_of(&[("a b", ns)]).results();
    let comparison = vs_build(&mut run, 0, 0);
    (comparison.code, comparison.causes) = (Some(code), causes.to_vec());
    comparison.changed_functions = changed.iter().map(|&name| name.to_owned()).collect();
    let terminal = text(&[run], Format::Pretty, false);
    let under = terminal.lines().filter_map(|it| it.strip_prefix("    ↳ "));
    under.map(str::to_owned).collect()
}

#[test]
fn a_cause_that_is_far_larger_than_the_change_says_that_its_time_moved() {
    for (ns, delta_ns, ending) in [
        (110.0, 15.0, "whose code changed"),
        (110.0, 80.0, "only moved from other functions"),
        (90.0, -80.0, "only moved to other functions"),
    ] {
        let causes = [cause("f", delta_ns, Code::Changed, None)];
        let lines = lines_under(ns, Code::Changed, &["f"], &causes);
        assert!(lines[0].ends_with(ending), "{lines:?}");
    }
}

#[test]
fn the_terminal_ends_with_the_changes_of_all_targets_worst_first() {
    let runs = [
        run_of(&[("a", 80.0), ("b", 110.0), ("c", 100.0)]).results(),
        run_of(&[("d", 100.0), ("e", 50.0), ("f", 200.0)]).results(),
    ];
    let terminal = text(&runs, Format::Pretty, false);
    let ending = "
6 benchmarks, compared with the previous build: 2 slower, 2 faster (geometric mean -2.1%)
  slower  f   +100%  100.0 ns → 200.0 ns
  slower  b  +10.0%  99.97 ns → 110.0 ns
  faster  e  -50.0%  99.97 ns → 49.99 ns
  faster  a  -20.0%  99.99 ns → 79.98 ns
  2 unchanged
";
    assert!(terminal.ends_with(ending), "{terminal}");
}

#[test]
fn a_run_without_a_baseline_says_how_to_get_one_if_it_can() {
    let mut run = SyntheticRun::new("t");
    run.case("a", &["a"], &[]).passes("a", "", 9.0);
    for optimized in [true, false] {
        run.start.builds[0].optimized = optimized;
        let terminal = text(&[run.results()], Format::Pretty, false);
        assert!(terminal.contains("\n1 benchmark, with no earlier build to compare with\n"));
        assert_eq!(terminal.contains("`cargo bench` again"), optimized);
    }
}

#[test]
fn the_next_step_profiles_the_worst_change_beside_the_same_baseline() {
    let (exe, old, new) = ("--baseline-exe", Some("0123"), Some("456789abcdef"));
    for (label, option, [revision, newer], expected) in [
        ("previous", "--bench", [None, new], Some("'a b'")),
        (
            "v1",
            "--baseline=v1",
            [None; 2],
            Some("'a b' -- --baseline v1"),
        ),
        ("main", exe, [old, None], Some("'a b' main")),
        ("main", "mare-mark", [old, None], Some("'a b' main")),
        ("main", exe, [old, new], Some("'a b' main..456789abc")),
        ("./old", exe, [None; 2], None),
    ] {
        let mut run = run_of(&[("less", 110.0), ("a b", 120.0)]);
        run.start.command = vec![option.to_owned()];
        run.start.builds[1].label = label.to_owned();
        run.start.builds[1].provenance.revision = revision.map(str::to_owned);
        let current = &mut run.start.environment.provenance;
        (current.revision, current.dirty) = (newer.map(str::to_owned), Some(false));
        let mut run = run.results();
        for case in 0..2 {
            vs_build(&mut run, case, 0).code = Some(Code::Changed);
        }
        let terminal = text(&[run], Format::Pretty, false);
        let command = terminal.split_once("`mare-mark explain ");
        let arguments = command.and_then(|(_, rest)| rest.strip_suffix("`.\n"));
        assert_eq!(arguments, expected, "{terminal}");
    }
}

#[test]
fn the_same_code_shows_none_of_its_figures() {
    let mut run = SyntheticRun::new("t");
    run.start.protocol.gate_pct = Some(50.0);
    run.case("sum", &["edited", "kept"], &[]);
    for name in ["edited", "kept"] {
        run.passes(name, "", 121.0).blocks(name, "", 1, |_| 100.0);
    }
    let mut run = run.results();
    *vs_build(&mut run, 0, 1) = Comparison {
        baseline: Some("previous".to_owned()),
        basis: Some(Basis::Code),
        code: Some(Code::Same),
        delta_pct: Some(77.7),
        low_pct: Some(-44.4),
        high_pct: Some(88.8),
        result_changed: true,
        ..Comparison::without_figures(Decision::Equivalent, None)
    };
    let shown = formats(run);
    for format in &shown {
        for figure in ["77.7%", "44.4%", "88.8%", "7.77000e1"] {
            assert!(!format.contains(figure), "{figure} in {format}");
        }
    }
    let [terminal, markdown, page] = shown;
    let totals = "1 with a different result, 1 slower (geometric mean +10.0%)";
    for format in [terminal, markdown] {
        assert!(format.contains("same code equivalent"), "{format}");
        assert!(format.contains(totals), "{format}");
        assert!(!format.contains("not cleared"), "{format}");
    }
    assert!(page.contains("<b>same code</b>"));
    assert!(page.contains("same code</text>"));
}

#[test]
fn the_first_cause_is_under_the_change() {
    let causes = [
        cause("app::parse", 18.0, Code::Changed, Some("core::from_utf8")),
        cause("app::other", 2.0, Code::Same, None),
    ];
    assert_eq!(
        lines_under(120.0, Code::Changed, &["app::parse"], &causes),
        [
            "18.00 ns more per call in `app::parse`, whose code changed, mostly in its calls to \
             `core::from_utf8`"
        ]
    );
    let causes = [cause("memcpy", -20.0, Code::Same, None)];
    assert_eq!(
        lines_under(80.0, Code::Changed, &["app::new", "app::b"], &causes),
        [
            "20.00 ns less per call in `memcpy`, whose code did not change; what changed: \
             `app::new` and 1 more"
        ]
    );
    let causes = [cause("app::parse", 20.0, Code::Unknown, None)];
    assert_eq!(
        lines_under(120.0, Code::Unknown, &[], &causes),
        ["20.00 ns more per call in `app::parse`"]
    );
}

#[test]
fn a_timed_loop_is_described_and_not_named() {
    let causes = [cause(TIMED_LOOP, 20.0, Code::Changed, None)];
    assert_eq!(
        lines_under(120.0, Code::Changed, &[TIMED_LOOP], &causes),
        ["20.00 ns more per call in code inlined into the benchmark's loop, which changed"]
    );
}

#[test]
fn without_causes_a_verdict_says_what_is_known_of_the_code() {
    let changed = ["a", TIMED_LOOP, "<mare_mark::x>::y", "b", "c", "d"];
    assert_eq!(
        lines_under(120.0, Code::Changed, &changed, &[]),
        ["what changed: `a`, code inlined into the benchmark's loop, `b` and 2 more"]
    );
    assert_eq!(
        lines_under(120.0, Code::Same, &[], &[]),
        [
            "the change is real and was measured twice, but the code that ran is the same in both builds"
        ]
    );
    assert!(lines_under(120.0, Code::Unknown, &[], &[]).is_empty());
    assert!(lines_under(100.0, Code::Changed, &changed, &[]).is_empty());
}

#[test]
fn markdown_has_the_first_cause_and_the_page_has_all_as_text() {
    let mut run = run_of(&[("slow", 120.0), ("steady", 100.0)]).results();
    let comparison = vs_build(&mut run, 0, 0);
    comparison.causes = vec![
        cause("<A as B>::c|\x1b", 18.0, Code::Changed, None),
        cause("second<script>", -2.0, Code::Same, Some("callee")),
    ];
    comparison.changed_functions = vec!["in_setup".to_owned(), TIMED_LOOP.to_owned()];
    vs_build(&mut run, 1, 0).changed_functions = vec!["harmless".to_owned()];
    let [terminal, markdown, page] = formats(run);
    assert!(!terminal.contains('\x1b') && !terminal.contains("second"));

    let line = "↳ 18.00 ns more per call in <code>&lt;A as B&gt;::c\\|\\\\u{1b}</code>, whose code \
                changed |";
    let lines: Vec<&str> = markdown.lines().collect();
    let above = lines.windows(2).filter(|pair| pair[1].contains(line));
    let above: Vec<_> = above.map(|pair| pair[0].split(" | ").next()).collect();
    assert_eq!(above, [Some("| **slower**")], "{markdown}");

    for markup in [
        "<p class=cause>18.00 ns more per call in <code>&lt;A as B&gt;",
        "<code>second&lt;script&gt;</code></td><td>-2.000 ns</td><td>same</td>",
        "<code>callee</code>",
        "<li><code>in_setup</code></li><li>code inlined into",
        "<details class=causes open><summary>What changed in slow ",
        "<details class=causes><summary>What changed in steady ",
        "<code>harmless</code>",
    ] {
        assert!(page.contains(markup), "{markup}");
    }
    assert!(!page.contains(TIMED_LOOP));
}

#[test]
fn only_a_clear_change_in_memory_is_shown() {
    let mut run = run_of(&[("grew", 100.0), ("shrank", 100.0), ("steady", 100.0)]);
    for (id, mebibytes) in [("grew", [67, 3]), ("shrank", [5, 21]), ("steady", [9, 8])] {
        for (build, mebibytes) in mebibytes.into_iter().enumerate() {
            let reading = Memory {
                peak_rss_bytes: mebibytes << 20,
                file_bytes: 2 << 20,
            };
            run.push(Event::Metrics(Metrics {
                case: id.to_owned(),
                implementation: id.to_owned(),
                build,
                memory: vec![reading; 3],
                ..Metrics::default()
            }));
        }
    }
    let [terminal, markdown, page] = formats(run.results());
    for format in [&terminal, &markdown] {
        assert!(format.contains("↳ peak memory rose by 64.00 MiB, to 67.00 MiB"));
        assert!(format.contains("↳ peak memory fell by 16.00 MiB, to 5.000 MiB"));
        assert_eq!(format.matches('↳').count(), 2, "{format}");
        let counts = "1 with more memory, 1 with less memory";
        assert!(format.contains(counts), "{format}");
    }
    assert!(page.contains("<title>1 with more memory, 1 with less memory ·"));
    assert!(page.contains("<p class=size><b>+64.00 MiB</b>"));
    assert!(page.contains(">67.00 MiB <b class=more>(+64.00 MiB)</b></td>"));
    assert!(page.contains(">9.000 MiB</td>"));
}

#[test]
fn why_nothing_is_explained_is_a_note_that_is_shown_once() {
    let mut run = run_of(&[("a", 120.0)]);
    let notice = Notice::new(NoticeKind::Unexplained, "it has no symbols");
    run.push(Event::Notice(notice.clone()))
        .push(Event::Notice(notice));
    let [terminal, markdown, page] = formats(run.results());
    for format in [terminal, markdown] {
        assert_eq!(format.matches("it has no symbols").count(), 1, "{format}");
        assert!(format.contains("note: it has no symbols"), "{format}");
    }
    assert!(page.contains("<li class=remark>it has no symbols"));
}
