//! Tests which steps are timed under each setup policy of a fixture, on a scripted clock.
//!
//! A run logs a letter for each step: `P` prepares a state, `X` calls the payload, `R` resets or
//! drops a state, `d` drops a state that has a `reset` function, and `|` starts or stops the clock.

use mare_mark::SetupFrequency::{
    PerBatch, PerDataset, PerImplementation, PerIteration, PerRun, PerSample,
};
use mare_mark::SetupTiming::{Excluded, Included};
use mare_mark::model::Event;
use mare_mark::{Case, Fixture, Implementation, RunProtocol, SetupFrequency, SetupTiming};
use mare_mark_workspace::scripted::{ScriptedRun, log_step, seeds, spend};
use std::cell::Cell;

// The nanoseconds that each step takes.
const PREPARE: u64 = 300;
const CALL: u64 = 5_000;
const RESET: u64 = 7;
/// The number of datasets in the pool.
const POOL: usize = 4;

/// A fixture's state. It logs its letter when it is dropped.
struct State(char);

impl Drop for State {
    fn drop(&mut self) {
        log_step(self.0, if self.0 == 'R' { RESET } else { 0 });
    }
}

/// Runs a case with one fixture, which has a `reset` function if `resets` is set.
fn run(frequency: SetupFrequency, timing: SetupTiming, resets: bool) -> ScriptedRun {
    let make = move || {
        log_step('P', PREPARE);
        State(if resets { 'd' } else { 'R' })
    };
    let mut fixture = Fixture::without_input("state", 1, make)
        .setup(frequency)
        .timing(timing);
    if resets {
        fixture = fixture.reset(|_, _| log_step('R', RESET));
    }
    let call = Implementation::with_state_mut("call", fixture, |_, _: &u64| log_step('X', CALL))
        .synchronize(|| log_step('|', 0));
    ScriptedRun::of(
        Case::new("table", seeds()).pool(POOL).implementation(call),
        RunProtocol::default(),
    )
}

/// Asserts that every batch took `per_batch` nanoseconds, plus `per_call` for each call. Returns
/// the number of calls in the last batch.
#[track_caller]
fn assert_times(script: &ScriptedRun, per_batch: u64, per_call: u64) -> usize {
    let observations = script.observations();
    assert!(observations.len() > 20);
    for observation in &observations {
        assert_eq!(
            observation.batch_ns,
            Some(per_batch + per_call * observation.iterations.unwrap())
        );
    }
    let calls = observations.last().unwrap().iterations.unwrap();
    assert!(calls > 4);
    calls as usize
}

fn setup_ns(script: &ScriptedRun) -> Option<f64> {
    script.results.benchmarks().next().unwrap().setup_ns
}

#[test]
fn long_lived_state_is_made_once_and_timed_on_its_own_if_included() {
    for (frequency, states) in [(PerRun, 1), (PerDataset, POOL), (PerImplementation, POOL)] {
        for timing in [Excluded, Included] {
            let script = run(frequency, timing, false);
            let calls = assert_times(&script, 0, CALL);
            assert!(
                script
                    .log
                    .ends_with(&format!("||{}|{}", "X".repeat(calls), "R".repeat(states))),
                "{frequency:?}"
            );
            assert_eq!(
                setup_ns(&script),
                (timing == Included).then_some(PREPARE as f64)
            );
            assert_eq!(
                script.log.matches('P').count(),
                script.log.matches('R').count()
            );
        }
    }
}

#[test]
fn per_run_state_is_made_once_in_each_worker() {
    let script = run(PerRun, Excluded, false);
    let workers = script
        .events
        .iter()
        .filter(|event| matches!(event, Event::Pool(_)))
        .count();
    assert_eq!(script.log.matches('P').count(), workers);
}

#[test]
fn per_batch_state_surrounds_the_calls() {
    for frequency in [PerBatch, PerSample] {
        let excluded = run(frequency, Excluded, false);
        let calls = "X".repeat(assert_times(&excluded, 0, CALL));
        assert!(excluded.log.ends_with(&format!("RP|{calls}|R")));

        let included = run(frequency, Included, false);
        let calls = "X".repeat(assert_times(&included, PREPARE + RESET, CALL));
        assert!(included.log.ends_with(&format!("|P||{calls}||R|")));
        assert_eq!(setup_ns(&included), None);
    }
}

#[test]
fn per_iteration_state_is_off_the_clock_unless_included() {
    let excluded = run(PerIteration, Excluded, false);
    assert_times(&excluded, 0, CALL);
    assert!(excluded.log.ends_with("RP|X|RP|X|R"));

    let included = run(PerIteration, Included, false);
    let calls = assert_times(&included, 0, PREPARE + CALL + RESET);
    assert!(
        included
            .log
            .ends_with(&format!("|{}|", "PXR".repeat(calls)))
    );
}

#[test]
fn reset_takes_the_place_of_making_and_dropping() {
    let teardown = "d".repeat(POOL);
    let expectations = [
        (PerBatch, Excluded, (0, CALL), "XX|R"),
        (PerBatch, Included, (RESET, CALL), "XX||R|"),
        (PerIteration, Excluded, (0, CALL), "|X|R|X|R"),
        (PerIteration, Included, (0, CALL + RESET), "XRXR|"),
        (PerDataset, Excluded, (0, CALL), "XX|RRRR"),
    ];
    for (frequency, timing, (per_batch, per_call), ending) in expectations {
        let script = run(frequency, timing, true);
        assert_times(&script, per_batch, per_call);
        assert!(
            script.log.ends_with(&format!("{ending}{teardown}")),
            "{frequency:?} {timing:?}"
        );
        let last_round = script.log.trim_end_matches('d').rsplit('d').next().unwrap();
        assert_eq!(last_round.matches('P').count(), POOL);
    }
}

thread_local! {
    /// How many `Counted` values exist now, and the most that ever existed at once.
    static LIVE: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

/// An input or an output that counts its live copies and is slow to drop.
#[derive(Debug, PartialEq)]
struct Counted {
    is_fresh: bool,
}

impl Counted {
    fn new() -> Self {
        let (live, max_live) = LIVE.get();
        LIVE.set((live + 1, max_live.max(live + 1)));
        Self { is_fresh: true }
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        spend(500);
        let mut copy = Self::new();
        copy.is_fresh = self.is_fresh;
        copy
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        spend(900);
        LIVE.set((LIVE.get().0 - 1, LIVE.get().1));
    }
}

#[test]
fn copies_are_fresh_bounded_and_dropped_once_off_the_clock() {
    let assert_fresh = |input: &mut Counted| {
        assert!(std::mem::take(&mut input.is_fresh));
        spend(10);
    };
    let consume = move |mut input: Counted| {
        assert_fresh(&mut input);
        input
    };
    let case = Case::new(
        "copies",
        mare_mark::generator::Generator::<usize, _>::opaque("counted", 1, |_| Counted::new()),
    )
    .pool(1)
    .implementation(Implementation::in_place("in place", assert_fresh))
    .implementation(Implementation::consuming("consuming", consume));
    let script = ScriptedRun::of(case, RunProtocol::default());
    assert!(!script.results.has_failures());
    assert_times(&script, 0, 10);
    let (live, max_live) = LIVE.get();
    assert_eq!(live, 0);
    assert!(max_live <= 129, "{max_live} were live at once");
}

/// The harness holds several copies at once only when reading the clock takes time, so this test
/// needs a real clock.
#[test]
fn on_a_real_clock_copies_come_in_bounded_chunks() {
    let generator =
        mare_mark::generator::Generator::<usize, _>::opaque("counted", 1, |_| Counted::new());
    let fresh = Implementation::in_place("fresh", |input: &mut Counted| {
        assert!(std::mem::take(&mut input.is_fresh))
    });
    let plan = mare_mark::BenchSpec::new("real")
        .case(Case::new("copies", generator).pool(1).implementation(fresh));
    let protocol = mare_mark::validate_protocol(RunProtocol::default().budget(0.01)).unwrap();
    let mut sink = mare_mark::event::MemorySink::default();
    let summary = mare_mark::run(
        &plan.compile().unwrap(),
        &protocol,
        1,
        &Default::default(),
        &mut sink,
    )
    .unwrap();
    assert_eq!((summary.failed_count, LIVE.get().0), (0, 0));
    assert!(summary.observation_count > 0 && LIVE.get().1 <= 129);
}
