//! Tests the text that synthetic runs give in every format.

use super::case_rows::CaseRows;
use super::{Format, Printer};
use crate::analysis::synthetic::SyntheticRun;
use crate::analysis::{Analysis, RunResults};
use crate::model::ValidationStatus::{InfrastructureFailure, Invalid, Skipped, Unsupported};
use crate::model::*;
use serde_json::Value;

const FORMATS: [Format; 5] = [
    Format::Pretty,
    Format::Json,
    Format::Markdown,
    Format::Bencher,
    Format::Bmf,
];

/// A run that shows a little of everything that a report can hold.
fn showcase() -> SyntheticRun {
    let mut run = SyntheticRun::new("demo");
    run.start.protocol.gate_pct = Some(5.0);
    run.start.environment.provenance.timestamp = Some("2026-03-04T12:00:00Z".into());
    for (build, toolchain) in run
        .start
        .builds
        .iter_mut()
        .zip(["rustc 1.90.0", "rustc 1.89.0"])
    {
        build.toolchain = Some(toolchain.into());
        build.provenance = Provenance {
            branch: Some("main".into()),
            revision: Some("0123456789abcdef".into()),
            dirty: Some(true),
            timestamp: Some("2026-03-04T11:55:00Z".into()),
            ..Provenance::default()
        };
    }

    run.case("sort", &["stable", "unstable"], &["16", "1024"]);
    for (scale, [stable, unstable], before) in
        [("16", [120.0, 150.0], 150.0), ("1024", [9e3, 6e3], 5.4e3)]
    {
        let elements = scale.parse().ok();
        run.push(Event::Pool(Pool {
            case: "sort".into(),
            scale: scale.into(),
            datasets: 1,
            elements,
            ..Pool::default()
        }));
        run.passes("stable", scale, stable)
            .passes("unstable", scale, unstable);
        let noise = |block| {
            if scale == "16" {
                [0.95, 1.04, 1.0][block as usize / 8 % 3]
            } else {
                1.0
            }
        };
        run.blocks("stable", scale, 1, |block| stable * noise(block))
            .blocks("unstable", scale, 1, |_| before);
    }

    run.case("parse", &["parse"], &[])
        .blocks("parse", "", 0, |_| 0.31)
        .blocks("parse", "", 1, |_| 0.31);
    let (case, implementation) = ("parse".to_owned(), "parse".to_owned());
    let floor = Calibration {
        case,
        implementation,
        scale: Some(String::new()),
        floor_ns: Some(0.3),
        ..Default::default()
    };
    run.push(Event::Calibration(floor));
    run.case("格式", &["格式"], &[])
        .blocks("格式", "", 0, |_| 41.0)
        .blocks("格式", "", 1, |_| 82.0);
    for (build, result) in [(0, "x"), (0, "x"), (1, "y"), (1, "y")] {
        let checked = Validation {
            build,
            result_fingerprint: Some(result.into()),
            ..run.validation("格式", "", Skipped)
        };
        run.push(Event::Validation(Box::new(checked)));
    }

    for name in ["old/a", "old/b"] {
        run.push(Event::Notice(Notice::new(NoticeKind::Removed, name)));
    }

    run.case("sum", &["plain", "guess", "simd", "wrong", "hangs"], &[])
        .passes("plain", "", 800.0);
    run.blocks("plain", "", 1, |_| 800.0)
        .check("simd", "", Unsupported, "needs AVX-512");
    run.check("guess", "", Skipped, "its result has no `PartialEq`")
        .blocks("guess", "", 0, |_| 80.0);
    for (build, count) in [(0, 1.0), (1, 0.0)] {
        run.push(Event::Metrics(Metrics {
            case: "sum".into(),
            implementation: "plain".into(),
            build,
            allocations: Some(Allocations {
                count,
                bytes: count * 4096.0,
                peak_bytes: count * 4096.0,
            }),
            call_times: vec![(790, 9_950), (2_400, 49), (31_000, 1)],
            ..Metrics::default()
        }));
    }
    run.push(Event::ValidationFailure(Box::new(ValidationFailure {
        validation: Validation {
            oracle: Some("majority".into()),
            expected: Some("[1, 2, 3]".into()),
            actual: Some("[1, 2, 4]".into()),
            ..run.validation("wrong", "", Invalid)
        },
        minimal_input: Some("[3]".into()),
        replay_command: Some("cargo".into()),
        replay_arguments: ["bench", "--manifest-path", "/my code/Cargo.toml"]
            .map(String::from)
            .into(),
        ..Default::default()
    })));
    run.push(Event::Validation(Box::new(Validation {
        culprit: Role::Fixture,
        actual_kind: Some(OutcomeKind::Timeout),
        reason: Some("no answer in 2 s".into()),
        stdout: Some((1..=20).map(|line| format!("line {line}\n")).collect()),
        ..run.validation("hangs", "", InfrastructureFailure)
    })));
    run
}

fn text(format: Format, runs: &[RunResults]) -> String {
    Printer::all(format, false, runs)
}

/// The findings about the first case of `run`.
fn findings(run: &SyntheticRun) -> Vec<String> {
    super::findings::findings(&CaseRows::shown(&run.results().cases[0]))
}

/// Compares `actual` with a file in `expected/`. Setting `UPDATE_EXPECTED=1` rewrites the file.
fn assert_expected(file: &str, actual: &str) {
    let path = format!("{}/src/report/expected/{file}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        std::fs::write(&path, actual).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).unwrap() == actual,
        "{path} differs from:\n{actual}"
    );
}

#[test]
fn the_terminal_and_markdown_read_as_expected() {
    let runs = [showcase().results()];
    assert_expected("showcase.txt", &text(Format::Pretty, &runs));
    assert_expected("showcase.md", &text(Format::Markdown, &runs));
}

#[test]
fn a_live_run_prints_the_same_text_as_its_record() {
    let run = showcase();
    for format in FORMATS {
        let (mut printer, mut analysis) = (Printer::new(format, true), Analysis::default());
        let mut live = printer.start(&run.start);
        let record = run.record();
        let (summary, events) = record.split_last().unwrap();
        events.iter().for_each(|event| analysis.push(event));
        live.extend(
            run.start
                .plan
                .iter()
                .map(|case| printer.case(&analysis.case(&case.id).unwrap())),
        );
        analysis.push(summary);
        live += &printer.finish(&analysis.finish());
        assert_eq!(live, Printer::all(format, true, &[run.results()]));
        assert_eq!(live.contains('\x1b'), format == Format::Pretty);
    }
}

#[test]
fn the_gate_counts_and_names_what_it_could_not_clear_over_all_runs() {
    let mut run = SyntheticRun::with_uncleared_benchmarks();
    let runs = [run.results(), run.results()];
    let terminal = text(Format::Pretty, &runs);
    for line in [
        "  2 too noisy to tell, and not cleared by the gate: noisy (",
        "  2 could not be compared, and not cleared by the gate: locked, locked\n    \
         ↳ the baseline has no <lock>\n",
    ] {
        assert!(terminal.contains(line), "{terminal}");
    }
    let markdown = text(Format::Markdown, &runs);
    let sentence = "The gate found no regression, and could not clear 4 of 6 benchmarks: 2 may or \
        may not be slower by 5% or more, and 2 could not be compared with the baseline; it did \
        not judge 2 new benchmarks.\n";
    assert!(markdown.contains(sentence), "{markdown}");
    assert!(
        markdown.contains("not cleared by the gate: noisy ("),
        "{markdown}"
    );

    run.start.protocol.gate_pct = None;
    for format in FORMATS {
        let text = text(format, &[run.results()]);
        assert!(
            !text.contains("gate") && !text.contains("cleared"),
            "{text}"
        );
    }
}

#[test]
fn a_note_names_the_undecided_benchmarks_that_were_measured_exclusively() {
    let mut run = SyntheticRun::new("t");
    run.case("c", &["c"], &["small", "large"]);
    for (scale, schedule) in [
        ("small", Schedule::Interleaved),
        ("large", Schedule::Exclusive),
    ] {
        run.passes("c", scale, 9.0)
            .blocks("c", scale, 1, |block| {
                [8.0, 9.0, 10.0][block as usize / 8 % 3]
            })
            .push(Event::SeriesEnd(SeriesEnd {
                case: "c".into(),
                scale: scale.into(),
                schedule,
                ..SeriesEnd::default()
            }));
    }
    let runs = [run.results()];
    let note = "measured with one process alive at a time";
    for (text, subject) in [
        (text(Format::Pretty, &runs), "\n  in c/large\n"),
        (text(Format::Markdown, &runs), "<br>in c/large\n"),
        (super::html(&runs), "<b>large</b>: measured with"),
    ] {
        assert_eq!(text.matches(note).count(), 1, "{text}");
        assert!(text.contains(subject), "{text}");
    }
    run.start.plan[0].baseline = None;
    assert!(!text(Format::Pretty, &[run.results()]).contains(note));
}

#[test]
fn a_warning_is_said_once_over_all_targets_with_its_largest_figure() {
    let runs = [("one", [2.0, 9.0, 2.0]), ("two", [3.0; 3])].map(|(target, budgets)| {
        let mut run = SyntheticRun::new(target);
        run.case(target, &[target], &["a", "b", "c"]);
        for (scale, budget) in ["a", "b", "c"].into_iter().zip(budgets) {
            run.passes(target, scale, 9.0)
                .push(Event::SeriesEnd(SeriesEnd {
                    case: target.into(),
                    scale: scale.into(),
                    needed_budget_secs: Some(budget),
                    ..SeriesEnd::default()
                }));
        }
        run.results()
    });
    let terminal = text(Format::Pretty, &runs);
    let lines = "\n  in one/b, one/a, one/c and 3 more (the figures are those of the first)\n  \
                 pass `--budget 9` ";
    assert_eq!(terminal.matches("warning:").count(), 1, "{terminal}");
    assert!(terminal.contains(lines), "{terminal}");
}

#[test]
fn single_benchmarks_share_one_heading_although_a_range_widens_its_column() {
    let mut run = SyntheticRun::new("t");
    for (name, spread) in [("a", 0.0), ("b", 2.0), ("c", 0.0)] {
        let before = |block| 9.0 + spread * [-1.0, 0.0, 1.0][block as usize / 8 % 3];
        run.case(name, &[name], &[])
            .passes(name, "", 9.0)
            .blocks(name, "", 1, before);
    }
    let text = text(Format::Pretty, &[run.results()]);
    assert!(text.contains("% inconclusive"), "{text}");
    assert_eq!(text.matches(" vs ").count(), 1, "{text}");
}

#[test]
fn colour_does_not_change_the_layout() {
    let runs = [showcase().results()];
    let coloured = Printer::all(Format::Pretty, true, &runs);
    let stripped: String = format!("m{coloured}")
        .split('\x1b')
        .map(|part| part.split_once('m').unwrap().1)
        .collect();
    assert_eq!(stripped, text(Format::Pretty, &runs));
}

#[test]
fn markup_and_control_characters_in_names_are_escaped() {
    let name = "<b>|\x1b[2J\n\u{202e}```*@me";
    let mut run = SyntheticRun::new(name);
    run.start.builds[1].label = name.into();
    let other = format!("{name}2");
    run.case("c", &[name, &other], &[name])
        .blocks(name, name, 0, |_| 9.0)
        .blocks(name, name, 1, |_| 5.0);
    let text_of = |text: &str| Some(text.to_owned());
    run.push(Event::Notice(Notice::new(NoticeKind::Other, name)));
    run.push(Event::ValidationFailure(Box::new(ValidationFailure {
        validation: Validation {
            stderr: text_of(name),
            expected: text_of(name),
            ..run.validation(&other, name, Invalid)
        },
        replay_command: text_of(name),
        ..Default::default()
    })));
    let runs = [run.results(), run.results()];
    for format in [Format::Pretty, Format::Markdown, Format::Bencher] {
        assert!(
            !text(format, &runs).contains(['\x1b', '\u{202e}']),
            "{format:?}"
        );
    }
    assert_eq!(text(Format::Bencher, &runs).lines().count(), 2);
    let markdown = text(Format::Markdown, &runs);
    let outside_fences: String = markdown.split("````").step_by(2).collect();
    assert!(
        !outside_fences.contains("<b>|") && !outside_fences.contains("@me"),
        "{markdown}"
    );
    assert!(
        outside_fences.contains(r"| c/&lt;b&gt;\|\\u{1b}\[2J\\n\\u{202e}\`\`\`\*@&#8203;me/"),
        "{markdown}"
    );
}

#[test]
fn equal_names_in_two_targets_stay_distinct() {
    let runs = ["one", "two"].map(|target| {
        let mut run = SyntheticRun::new(target);
        run.case("same", &["same"], &[]).passes("same", "", 1234.5);
        run.case(&format!("only_{target}"), &["x"], &[])
            .passes("x", "", 0.25)
            .results()
    });
    let rows: Vec<Value> = text(Format::Json, &runs)
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let keys = |row: &Value| {
        ["type", "package", "target", "name"].map(|key| row[key].as_str().unwrap().to_owned())
    };
    assert_eq!(
        [&rows[0], &rows[2]].map(keys),
        ["one", "two"].map(|target| ["benchmark", "pkg", target, "same"])
    );

    let bmf: Value = text(Format::Bmf, &runs).parse().unwrap();
    let names = ["only_one/x", "only_two/x", "pkg/one/same", "pkg/two/same"];
    assert_eq!(bmf.as_object().unwrap().keys().collect::<Vec<_>>(), names);
    let [low, value, high] =
        ["lower_value", "value", "upper_value"].map(|key| bmf[names[2]]["latency"][key].as_f64());
    assert!(Some(1233.0) < low && low < value && value < high && high < Some(1236.0));
    for name in names {
        assert!(text(Format::Markdown, &runs).contains(&format!("| {name} |")));
        assert!(text(Format::Bencher, &runs).contains(&format!("test {name} ... bench: ")));
    }
    assert!(text(Format::Pretty, &runs).contains("== pkg/two run\n"));
}

#[test]
fn bencher_lines_hold_plain_decimals_and_only_real_times() {
    let mut run = SyntheticRun::new("t");
    run.case("c", &["a", "b", "wrong"], &[])
        .passes("a", "", 1.0)
        .passes("b", "", 1.0)
        .check("wrong", "", Invalid, "");
    run.edit(|batch| {
        batch.elapsed_us = if batch.implementation == "a" {
            0.000_312_5
        } else {
            4e9
        }
    });
    let expected = "test c/a ... bench:         0.3125 ns/iter (+/- 0.0000)\n\
                    test c/b ... bench: 4,000,000,000,000.00 ns/iter (+/- 0.00)\n";
    assert_eq!(text(Format::Bencher, &[run.results()]), expected);
}

#[test]
fn baselines_with_the_same_label_are_numbered() {
    let mut run = SyntheticRun::new("t");
    run.start.builds.push(run.start.builds[1].clone());
    run.case("c", &["c"], &[])
        .passes("c", "", 9.0)
        .blocks("c", "", 2, |_| 9.0)
        .start
        .plan[0]
        .baseline = Some(2);
    let text = text(Format::Pretty, &[run.results()]);
    assert!(
        text.starts_with("baseline: previous #1\nbaseline: previous #2\n")
            && text.contains("vs previous #2\n")
    );
}

#[test]
fn zero_times_and_empty_runs_print_no_nan() {
    let mut run = SyntheticRun::new("t");
    run.case("c", &["a", "b"], &["0"])
        .passes("a", "0", 0.0)
        .passes("b", "0", 5.0)
        .blocks("a", "0", 1, |_| 7.0);
    for format in FORMATS {
        let text = text(format, &[run.results(), RunResults::default()]);
        assert!(
            !["NaN", "inf%", "inf×", "null"]
                .iter()
                .any(|word| text.contains(word)),
            "{text}"
        );
    }
}

#[test]
fn a_complexity_class_is_named_only_where_it_clearly_fits() {
    let class = |scales: &[&str], ns: fn(f64) -> f64| {
        let mut run = SyntheticRun::new("t");
        run.case("c", &["a"], scales);
        for scale in scales {
            run.passes("a", scale, ns(scale.parse().unwrap()));
        }
        findings(&run)
            .concat()
            .replace("`a` fits ", "")
            .replace(" over these scales", "")
    };
    let wide = ["16", "256", "4096", "65536"];
    assert_eq!(class(&wide, |_| 7.0), "O(1)");
    assert_eq!(class(&wide, |n| 3.0 * n.log2()), "O(log n)");
    assert_eq!(class(&wide, |n| 2.0 + n), "O(n)");
    assert_eq!(class(&wide, |n| n * n.log2()), "O(n log n)");
    assert_eq!(class(&wide, |n| n * n / 9.0), "O(n²)");
    assert_eq!(class(&wide, |n| n.powf(1.5)), "");
    assert_eq!(class(&wide, |n| n * n.log2().sqrt()), "");
    assert_eq!(class(&wide[..3], |n| n), "");
    assert_eq!(class(&["100", "110", "120", "130"], |n| n), "");
}

#[test]
fn an_unchecked_implementation_never_wins() {
    let mut run = SyntheticRun::new("t");
    run.case("c", &["a", "b"], &["1", "2000"])
        .passes("a", "1", 5.0)
        .passes("a", "2000", 50.0);
    run.blocks("b", "1", 0, |_| 9.0)
        .blocks("b", "2000", 0, |_| 9.0);
    let expected = "`b` is faster from 2,000 and `a` up to 1, but their results are unchecked";
    assert_eq!(findings(&run), [expected]);
}
