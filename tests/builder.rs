//! Tests the builder API in this process: which plans it refuses, how results are validated, and
//! how failing inputs are shrunk.

use mare_mark::analysis::{Checked, Status};
use mare_mark::generator::{Context, Generator};
use mare_mark::model::Decision;
use mare_mark::{
    BenchSpec, Case, ExecutionOutcome, Fixture, Implementation, Preset, RunProtocol, SetupFrequency,
};
use mare_mark_workspace::scripted::{ScriptedRun, spend};

/// Returns an implementation whose result is `answer` of the input.
fn answering(name: &str, answer: impl Fn(u64) -> u64 + 'static) -> Implementation<u64, u64> {
    Implementation::new(name, move |n: &u64| (spend(50_000), answer(*n)).1)
}

/// Returns an implementation that reports an `ExecutionOutcome`.
fn reporting(
    name: &str,
    outcome: impl Fn(u64) -> ExecutionOutcome<u64> + 'static,
) -> Implementation<u64, u64> {
    Implementation::reporting(name, move |n: &u64| (spend(10_000), outcome(*n)).1)
}

/// Returns a case whose input is 100. It has an implementation for each offset, named `a`, `b` and
/// so on, which adds that offset to the input.
fn offsets(offsets: &[u64]) -> Case<u64, u64, u64> {
    let case = Case::of_scales("c").scales([100]);
    ('a'..).zip(offsets).fold(case, |case, (name, &offset)| {
        case.implementation(answering(&name.to_string(), move |n| n + offset))
    })
}

fn run<S: Clone + 'static, I: 'static, R: 'static>(case: Case<S, I, R>) -> ScriptedRun {
    ScriptedRun::of(case, RunProtocol::new(Preset::Quick))
}

/// Returns a letter for each benchmark: Passed, Unchecked, expected Difference, Wrong, Crashed or
/// Not supported. It asserts that the first three kinds have a time, and the others do not.
fn outcome_letters(script: &ScriptedRun) -> String {
    let letter = |row: &mare_mark::analysis::BenchmarkResult| match (
        row.status,
        row.validation,
        row.time_ns.is_some(),
    ) {
        (Status::Ok, Checked::Passed, true) => 'P',
        (Status::Ok, Checked::Unchecked, true) => 'U',
        (Status::Ok, Checked::ExpectedDifference, true) => 'D',
        (Status::Invalid, Checked::Failed, false) => 'W',
        (Status::Crashed, Checked::Failed, false) => 'C',
        (Status::Unsupported, _, false) => 'N',
        _ => panic!("{row:?}"),
    };
    script.results.benchmarks().map(letter).collect()
}

#[test]
fn the_majority_decides_even_against_the_first_and_a_tie_marks_all() {
    let outvoted = run(offsets(&[1, 0, 0]));
    assert_eq!(outcome_letters(&outvoted), "WPP");
    assert!(
        outvoted
            .results
            .benchmarks()
            .all(|row| row.vs_implementation.is_none())
    );
    assert_eq!(outcome_letters(&run(offsets(&[0, 1]))), "WW");
    assert_eq!(outcome_letters(&run(offsets(&[0, 0, 1, 1]))), "WWWW");
    assert_eq!(outcome_letters(&run(offsets(&[0, 1, 0, 2]))), "PWPW");
    assert_eq!(outcome_letters(&run(offsets(&[0]))), "U");
}

#[test]
fn a_tie_calls_no_implementation_wrong_and_says_how_to_settle_it() {
    use mare_mark::report::{self, Format};
    for (offsets, is_tie) in [(offsets(&[0, 1]), true), (offsets(&[0, 0, 1]), false)] {
        let runs = [run(offsets).results];
        for text in [
            report::text(&runs, Format::Pretty, false),
            report::html(&runs),
        ] {
            assert_eq!(
                [
                    text.contains("disagrees with another"),
                    text.contains("#[oracle]")
                ],
                [is_tie; 2],
                "{text}"
            );
            assert_eq!(
                [
                    text.contains("gave a wrong result"),
                    text.contains("that of the majority")
                ],
                [!is_tie; 2],
                "{text}"
            );
        }
    }
}

#[test]
fn the_terminal_describes_each_fault_once() {
    use mare_mark::report::{self, Format};
    // The two sides of a tie are one fault. Two wrong implementations are two.
    for (offsets, faults, repeats) in [(offsets(&[0, 1]), 1, 1), (offsets(&[0, 0, 0, 1, 1]), 2, 0)]
    {
        let text = report::text(&[run(offsets).results], Format::Pretty, false);
        let count = |piece: &str| text.matches(piece).count();
        assert_eq!(count("\nFAILED "), faults, "{text}");
        assert_eq!(count("\n  also in "), repeats, "{text}");
        assert_eq!(count("\n  FAILED "), 2, "{text}");
    }
}

#[test]
fn an_oracle_or_a_check_outranks_the_majority() {
    assert_eq!(
        outcome_letters(&run(offsets(&[1, 1, 0]).oracle(answering("oracle", |n| n)))),
        "WWP"
    );
    assert_eq!(
        outcome_letters(&run(offsets(&[1, 1, 0]).check(|n, result| n == result))),
        "WWP"
    );
    assert_eq!(
        outcome_letters(&run(offsets(&[0, 1]).compare(|a, b| a.abs_diff(*b) <= 1))),
        "PP"
    );
}

#[test]
fn a_relation_holds_between_pairs_beside_an_oracle() {
    let loose = || {
        offsets(&[0, 2, 3])
            .compare(|a, b| a.abs_diff(*b) <= 5)
            .oracle(answering("oracle", |n| n))
    };
    assert_eq!(outcome_letters(&run(loose())), "PPP");
    let related = run(loose().relation("same parity", |a, b| a % 2 == b % 2));
    assert_eq!(outcome_letters(&related), "PPW");
    assert_eq!(
        related.results.cases[0].failures[0]
            .validation
            .oracle
            .as_deref(),
        Some("same parity")
    );
}

#[test]
fn reported_outcomes_are_validated_and_counted_and_an_expected_difference_is_not_ranked() {
    let script = run(offsets(&[0, 0])
        .implementation(reporting("unsupported", |_| {
            ExecutionOutcome::unsupported("no such unit")
        }))
        .implementation(reporting("differs", |n| {
            ExecutionOutcome::expected_difference(n + 1, "rounds up")
        }))
        .implementation(reporting("agrees", |n| {
            ExecutionOutcome::expected_difference(n, "may round up")
        }))
        .implementation(reporting("flags", |n| {
            ExecutionOutcome::flagged(n, ["inexact"])
        }))
        .implementation(reporting("traps", |_| {
            ExecutionOutcome::trapped("overflow")
        }))
        .implementation(reporting("garbled", |_| {
            ExecutionOutcome::ParseFailure("not a number".into())
        }))
        .implementation(answering("opted out", |n| n + 1).unchecked()));
    assert_eq!(outcome_letters(&script), "PPNDPWWCU");
    let row = |name: &str| script.results.benchmark(&format!("c/{name}/100")).unwrap();
    assert_eq!(
        row("differs").vs_implementation.as_ref().unwrap().decision,
        Decision::Incomparable
    );
    assert_eq!(row("unsupported").reason.as_deref(), Some("no such unit"));
    assert_eq!(
        (
            row("flags").outcomes.raised_flags,
            row("traps").outcomes.trapped
        ),
        (1, 1)
    );

    let traps = || reporting("traps", |_| ExecutionOutcome::trapped("overflow"));
    assert_eq!(
        outcome_letters(&run(offsets(&[0]).implementation(traps()).oracle(traps()))),
        "WP"
    );
}

/// Returns an implementation whose result is the input plus the number of calls so far. After
/// `good` calls, the result is also passed through `then`.
fn counter(name: &str, good: u64, then: fn(u64) -> u64) -> Implementation<u64, u64> {
    Implementation::with_state_mut(
        name,
        Fixture::new("calls", 1, |_| 0),
        move |calls: &mut u64, n: &u64| {
            spend(50_000);
            *calls += 1;
            if *calls > good {
                then(n + *calls)
            } else {
                n + *calls
            }
        },
    )
}

#[test]
fn steps_validate_consecutive_calls_on_one_state() {
    let case = || {
        offsets(&[])
            .oracle(counter("oracle", 9, |n| n))
            .implementation(counter("late", 2, |_| 0))
    };
    assert_eq!(outcome_letters(&run(case().steps(2))), "P");
    let script = run(case().steps(3));
    assert_eq!(
        (
            outcome_letters(&script).as_str(),
            script.results.cases[0].failures[0].validation.step_id
        ),
        ("W", Some(2))
    );
}

#[test]
fn a_sequence_that_ends_early_fails() {
    let calls = std::cell::Cell::new(0);
    let quits = reporting("quits", move |n| match calls.replace(calls.get() + 1) % 2 {
        0 => ExecutionOutcome::Value(n),
        _ => ExecutionOutcome::unsupported("tired"),
    });
    let script = run(offsets(&[0]).implementation(quits).steps(3));
    assert_eq!(outcome_letters(&script), "UW");
    assert!(
        script.results.cases[0].failures[0]
            .validation
            .reason
            .as_ref()
            .unwrap()
            .contains("before the last of its `steps`")
    );
}

#[test]
fn an_implementation_that_mutates_a_shared_input_is_the_one_that_fails() {
    use std::cell::Cell;
    let reader =
        |name| Implementation::new(name, |input: &Cell<u64>| (spend(50_000), input.get()).1);
    let case = Case::new(
        "c",
        Generator::canonical("cell", 1, |cx: &mut Context| Cell::new(cx.seed())),
    )
    .implementation(reader("a"))
    .implementation(Implementation::new("writer", |input: &Cell<u64>| {
        input.replace(0)
    }))
    .implementation(reader("b"));
    assert_eq!(outcome_letters(&run(case)), "PWP");
}

/// Runs an implementation that is wrong on every input that `is_bad` accepts, and returns the input
/// that its failure was shrunk to.
fn minimal_input<I: std::fmt::Debug + 'static>(
    generator: Generator<usize, I>,
    scale: usize,
    is_bad: fn(&I) -> bool,
) -> String {
    let case = Case::new("c", generator)
        .scales([scale])
        .implementation(Implementation::new("a", is_bad));
    run(case.check(|_, bad| !bad)).results.cases[0].failures[0]
        .minimal_input
        .clone()
        .unwrap()
}

#[test]
fn inputs_shrink_by_their_kind_by_scale_or_as_the_user_says() {
    let counting = || {
        Generator::canonical("counting", 1, |cx: &mut Context| {
            (0..cx.scale() as u64).collect::<Vec<u64>>()
        })
    };
    assert_eq!(
        minimal_input(counting(), 100_000, |v| v.contains(&77_777)),
        "[77777]"
    );
    assert_eq!(
        minimal_input(counting(), 1_000, |v| [3, 500, 998]
            .iter()
            .all(|n| v.contains(n))),
        "[3, 500, 998]"
    );
    assert_eq!(
        minimal_input(
            counting().shrink(|v| v.get(1..).map(<[u64]>::to_vec)),
            5,
            |v| v.contains(&2)
        ),
        "[2, 3, 4]"
    );
    assert_eq!(
        minimal_input(
            Generator::canonical("text", 1, |_| "a né b".to_owned()),
            1,
            |text| text.contains('é')
        ),
        "\"é\""
    );
    assert_eq!(
        minimal_input(Generator::canonical("big", 1, |_| 1u64 << 40), 1, |n| *n
            >= 1_234),
        "1234"
    );
    assert_eq!(
        minimal_input(
            Generator::canonical("range", 1, |cx: &mut Context| 0..cx.scale()),
            900,
            |range| range.end > 41
        ),
        "0..42"
    );
}

#[test]
fn a_panic_shrinks_only_to_inputs_that_panic_in_the_same_place() {
    let counting = Generator::canonical("counting", 1, |_: &mut Context| {
        (1..=64).collect::<Vec<u64>>()
    });
    let case = Case::new("c", counting)
        .implementation(Implementation::new("needs two", |v: &Vec<u64>| {
            (spend(50_000), v[1] > 0).1
        }))
        .implementation(Implementation::new("panics", |v: &Vec<u64>| {
            !v.contains(&9) || panic!("nine")
        }));
    let script = run(case);
    assert_eq!(outcome_letters(&script), "UC");
    let input = script.results.cases[0].failures[0]
        .minimal_input
        .clone()
        .unwrap();
    assert!(
        input.contains('9') && input.split(',').count() == 2,
        "{input}"
    );
}

#[test]
fn compile_lists_every_problem_with_its_source_location() {
    let per_run = Fixture::new("state", 1, |n: &u64| *n).setup(SetupFrequency::PerRun);
    let spec = BenchSpec::new("suite")
        .case(offsets(&[0]).scales([100]).threshold(f64::NAN).pool(0))
        .case(offsets(&[0]).implementation(answering("a", |n| n)))
        .case(Case::<u64, _, u64>::of_scales("bare"))
        .case(
            Case::of_scales("state")
                .scales([1])
                .implementation(Implementation::with_state("a", per_run, |n, _| *n)),
        );
    let problems = spec.compile().unwrap_err();
    let expected = [
        "threshold",
        "`pool`",
        "two scales",
        "already used",
        "has the same name",
        "no implementation",
        "needs scales",
        "per_run",
    ];
    assert_eq!(problems.len(), expected.len(), "{problems}");
    for (problem, expected) in problems.iter().zip(expected) {
        assert!(problem.message.contains(expected), "{problem}");
        assert_eq!(problem.location.unwrap().file, file!());
    }
    assert!(
        BenchSpec::new("empty").compile().unwrap_err()[0]
            .message
            .contains("no benchmarks")
    );
}

#[test]
fn endless_scales_and_clashing_names_are_refused() {
    let endless = BenchSpec::new("suite")
        .case(offsets(&[0]).scales(0..))
        .compile()
        .unwrap_err();
    assert!(endless[0].message.contains("limit of 100000"), "{endless}");
    let nested = |id, name| {
        Case::of_scales(id)
            .scales([1])
            .implementation(answering(name, |n| n))
    };
    let clash = BenchSpec::new("suite")
        .case(nested("a/b", "c"))
        .case(nested("a", "b/c"))
        .compile()
        .unwrap_err();
    assert!(clash[0].message.contains("`a/b/c/1`"), "{clash}");
}
