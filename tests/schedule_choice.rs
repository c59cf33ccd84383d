//! Tests, on a scripted clock, that a benchmark gets the time that it has alone in a long loop, and
//! which schedule is chosen for that.

use mare_mark::analysis::BenchmarkResult;
use mare_mark::model::{Decision, NoticeKind};
use mare_mark::{BenchSpec, Case, Fixture, Implementation, RunProtocol, Schedule, SetupFrequency};
use mare_mark_workspace::scripted::{ScriptedRun, seeds, spend};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

type SeedCase = Case<usize, u64, ()>;

/// Returns the row of the last implementation.
fn last_row(script: &ScriptedRun) -> &BenchmarkResult {
    script.results.benchmarks().last().unwrap()
}

fn nanoseconds(row: &BenchmarkResult) -> f64 {
    row.time_ns.unwrap().estimate.round()
}

fn warning_kinds(row: &BenchmarkResult) -> Vec<NoticeKind> {
    row.warnings.iter().map(|warning| warning.kind).collect()
}

/// Returns two implementations whose calls take `ns`, except that each of the first `first_calls`
/// calls after the other implementation has run takes `first_ns`.
fn disturbed_pair(pool: usize, ns: u64, first_calls: u32, first_ns: u64) -> SeedCase {
    let latest = Rc::new(Cell::new(('-', 0)));
    let mut case = Case::new("pair", seeds()).pool(pool);
    for name in ['a', 'b'] {
        let latest = Rc::clone(&latest);
        case = case.implementation(Implementation::new(name, move |_: &u64| {
            let (caller, calls) = latest.get();
            let calls = if caller == name { calls + 1 } else { 0 };
            latest.set((name, calls));
            spend(if calls < first_calls { first_ns } else { ns });
        }));
    }
    case
}

#[test]
fn a_warm_up_grows_until_a_large_penalty_is_gone() {
    let script = ScriptedRun::of(
        disturbed_pair(1, 20_000, 40, 50_000),
        RunProtocol::default(),
    );
    let row = last_row(&script);
    assert_eq!(nanoseconds(row), 20_000.0);
    assert_eq!(row.schedule, Some(Schedule::Interleaved));
    assert_eq!(row.warnings, []);
    let last = *script.observations().last().unwrap();
    assert!(
        last.warmup_iterations >= 40 && last.iterations == Some(last.warmup_iterations / 4),
        "{last:?}"
    );
}

#[test]
fn a_warm_up_cycles_through_the_pool_to_fill_caches_but_at_most_twice() {
    let protocol = RunProtocol::default().schedule(Schedule::Interleaved);
    let filled = ScriptedRun::of(disturbed_pair(32, 20_000, 32, 50_000), protocol);
    assert_eq!(nanoseconds(last_row(&filled)), 20_000.0);

    let learning = ScriptedRun::of(disturbed_pair(4, 20_000, 20, 50_000), protocol);
    let batches = learning.observations();
    assert!(batches.iter().all(|batch| batch.warmup_iterations <= 8));
    assert_eq!(nanoseconds(last_row(&learning)), 50_000.0);
    assert!(warning_kinds(last_row(&learning)).contains(&NoticeKind::Sensitive));
}

#[test]
fn a_time_that_interleaving_would_change_is_measured_alone() {
    // The first two are slowed for longer than a warm-up on their pool may last. The last is fast
    // until a queue has filled.
    for (pool, first_calls, first_ns) in [(4, 20, 22_000), (4, 20, 50_000), (1, 200, 100)] {
        let case = disturbed_pair(pool, 20_000, first_calls, first_ns);
        let script = ScriptedRun::of(case, RunProtocol::default());
        let row = last_row(&script);
        assert_eq!(nanoseconds(row), 20_000.0, "{first_ns}");
        assert_eq!(row.schedule, Some(Schedule::Exclusive), "{first_ns}");
        assert_eq!(row.warnings, [], "{first_ns}");
        let decision = row.vs_implementation.as_ref().unwrap().decision;
        assert_eq!(decision, Decision::Equivalent, "{first_ns}");
    }
}

#[test]
fn a_producer_is_timed_after_its_queue_has_filled() {
    for capacity in [100, 1_024, 20_000] {
        let mut case = Case::new("queue", seeds()).pool(1);
        for (name, full_ns) in [("quick", 10_000), ("slow", 20_000)] {
            let queue =
                Fixture::without_input("queue", 1, || Cell::new(0)).setup(SetupFrequency::PerRun);
            let send = move |sent: &Cell<u32>, _: &u64| {
                sent.set(sent.get() + 1);
                spend(if sent.get() <= capacity { 20 } else { full_ns });
            };
            case = case.implementation(Implementation::with_state(name, queue, send));
        }
        let script = ScriptedRun::of(case, RunProtocol::default());
        let row = last_row(&script);
        assert_eq!(nanoseconds(row), 20_000.0, "{capacity}");
        let comparison = row.vs_implementation.as_ref().unwrap();
        assert_eq!(comparison.decision, Decision::Slower, "{capacity}");
        assert_eq!(comparison.delta_pct.unwrap().round(), 100.0);
    }
}

#[test]
fn a_batch_grows_until_its_cost_of_starting_is_negligible() {
    let mut case = Case::new("waking", seeds());
    for name in ['a', 'b'] {
        let is_asleep = Rc::new(Cell::new(true));
        let wakes = Rc::clone(&is_asleep);
        let call = Implementation::new(name, move |_: &u64| {
            spend(if wakes.replace(false) { 70_000 } else { 50_000 })
        });
        case = case.implementation(call.synchronize(move || is_asleep.set(true)));
    }
    let script = ScriptedRun::of(case, RunProtocol::default());
    let row = last_row(&script);
    // In batches of one call, it would be 70,000 ns.
    let ns = nanoseconds(row);
    assert!((50_000.0..=52_500.0).contains(&ns), "{ns}");
    assert_eq!(row.warnings, []);
}

#[test]
fn interruptions_during_calibration_do_not_leave_a_batch_short() {
    let calls = Cell::new(0);
    // Both tries of the third batch, which has the right size, are interrupted.
    let call = Implementation::new("interrupted", move |_: &u64| {
        calls.set(calls.get() + 1);
        let is_interrupted = [200, 700].contains(&calls.get());
        spend(if is_interrupted { 40_000_000 } else { 1_000 });
    });
    let case = Case::new("calibrated", seeds())
        .pool(1)
        .implementation(call);
    let script = ScriptedRun::of(case, RunProtocol::default());
    assert_eq!(script.observations()[0].iterations, Some(500));
}

#[test]
fn a_slow_first_call_is_noted_and_is_not_the_time() {
    let is_first = Cell::new(true);
    let lookup = Implementation::new("lookup", move |_: &u64| {
        spend(if is_first.replace(false) {
            1_500_000_000
        } else {
            300
        })
    });
    let case = Case::new("table", seeds()).implementation(lookup);
    let script = ScriptedRun::of(case, RunProtocol::default());
    let row = last_row(&script);
    assert_eq!(nanoseconds(row), 300.0);
    assert!(warning_kinds(row).contains(&NoticeKind::SlowFirstCall));
}

#[test]
fn exclusive_turns_alternate_in_order_and_the_option_overrides_the_case() {
    let case = || disturbed_pair(1, 20_000, 0, 0).exclusive();
    let script = ScriptedRun::of(case(), RunProtocol::default().fewest_rounds(8));
    assert_eq!(last_row(&script).schedule, Some(Schedule::Exclusive));
    let batches = script.observations();
    let mut first_in_round = Vec::new();
    for round in batches.chunk_by(|a, b| a.round == b.round) {
        let turns = round.chunk_by(|a, b| a.implementation == b.implementation);
        assert_eq!(turns.count(), 2);
        first_in_round.push(&round[0].implementation);
    }
    assert_eq!(first_in_round.len(), 8);
    assert_eq!(first_in_round.iter().filter(|it| **it == "a").count(), 4);

    let protocol = RunProtocol::default().schedule(Schedule::Interleaved);
    let overridden = ScriptedRun::of(case(), protocol);
    assert_eq!(last_row(&overridden).schedule, Some(Schedule::Interleaved));
}

/// Returns a comparison of equal times, one of which depends on the round's input by up to `spread_ns`.
fn noisy_pair(spread_ns: u64) -> SeedCase {
    let wandering = move |seed: &u64| spend(74_000 - spread_ns / 2 + seed % spread_ns);
    Case::new("noisy", seeds())
        .pool(1)
        .implementation(Implementation::new("steady", |_: &u64| spend(74_000)))
        .implementation(Implementation::new("wandering", wandering))
}

/// Runs a noisy pair alone, and then after a case that leaves most of its budget.
fn without_and_with_spare_time(spread_ns: u64) -> [ScriptedRun; 2] {
    let alone = BenchSpec::new("suite").case(noisy_pair(spread_ns));
    let after_an_easy_case = BenchSpec::new("suite")
        .case(disturbed_pair(1, 20_000, 0, 0))
        .case(noisy_pair(spread_ns));
    let protocol = RunProtocol::default().budget(0.25);
    [alone, after_an_easy_case].map(|suite| ScriptedRun::seeded(suite, protocol, 1))
}

#[test]
fn an_open_verdict_gets_the_budget_that_easy_ones_left() {
    let runs = without_and_with_spare_time(18_000);
    let rounds = runs.each_ref().map(|run| last_row(run).rounds);
    assert!(rounds[0] < rounds[1], "{rounds:?}");
    assert!(runs[0].elapsed <= Duration::from_millis(500));
    assert!(runs[1].elapsed <= Duration::from_secs(1));
}

#[test]
fn a_verdict_that_spare_time_cannot_decide_gets_none() {
    let runs = without_and_with_spare_time(70_000);
    let [alone, later] = runs.each_ref().map(last_row);
    let decision = later.vs_implementation.as_ref().unwrap().decision;
    assert_eq!(decision, Decision::Inconclusive);
    assert_eq!(alone.rounds, later.rounds);
}

#[test]
fn calls_that_keep_getting_slower_are_compared_within_the_budget() {
    let mut case = Case::new("growing", seeds()).pool(1);
    for (name, ns_per_item) in [("slow", 100), ("slower", 200)] {
        // The state is made anew in each round's worker.
        let items =
            Fixture::without_input("items", 1, || Cell::new(0)).setup(SetupFrequency::PerRun);
        let insert = move |items: &Cell<u64>, _: &u64| {
            items.set(items.get() + 1);
            spend(items.get() * ns_per_item);
        };
        case = case.implementation(Implementation::with_state(name, items, insert));
    }
    let script = ScriptedRun::of(case, RunProtocol::default());
    let row = last_row(&script);
    assert_eq!(warning_kinds(row), [NoticeKind::GrowingCost]);
    let comparison = row.vs_implementation.as_ref().unwrap();
    assert_eq!(comparison.delta_pct.unwrap().round(), 100.0);
    assert!(script.elapsed < Duration::from_secs(2));
}
