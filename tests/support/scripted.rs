//! Runs in this process on a clock that only the code under test moves.

use mare_mark::__private::{Clock, run_with_clock};
use mare_mark::analysis::{RunResults, analyze};
use mare_mark::event::MemorySink;
use mare_mark::generator::{Context, Generator};
use mare_mark::model::{Event, Observation, Phase};
use mare_mark::{BenchSpec, Case, EnvironmentSnapshot, RunProtocol, validate_protocol};
use std::cell::{Cell, RefCell};
use std::time::Duration;

thread_local! {
    static NOW: Cell<u64> = const { Cell::new(0) };
    static LOG: RefCell<String> = const { RefCell::new(String::new()) };
}

struct Scripted;

impl Clock for Scripted {
    fn now(&self) -> Duration {
        Duration::from_nanos(NOW.get())
    }
}

/// Takes `ns` nanoseconds.
pub fn spend(ns: u64) {
    NOW.set(NOW.get() + ns);
}

/// Takes `ns` nanoseconds, and leaves `mark` in the log.
pub fn act(mark: char, ns: u64) {
    LOG.with_borrow_mut(|log| log.push(mark));
    spend(ns);
}

/// Each dataset's own seed, which tells datasets apart.
pub fn seeds() -> Generator<usize, u64> {
    Generator::canonical("seeds", 1, |cx: &mut Context| cx.seed())
}

/// A finished run.
pub struct Script {
    /// Its record.
    pub events: Vec<Event>,
    /// What that comes to.
    pub results: RunResults,
    /// The marks left by [`act`].
    pub log: String,
    /// How long it took.
    pub elapsed: Duration,
}

impl Script {
    /// Runs one case with the seed 1.
    pub fn of<S: Clone + 'static, I: 'static, R: 'static>(
        case: Case<S, I, R>,
        protocol: RunProtocol,
    ) -> Self {
        Self::seeded(BenchSpec::new("scripted").case(case), protocol, 1)
    }

    /// Runs a suite.
    pub fn seeded(spec: BenchSpec, protocol: RunProtocol, seed: u64) -> Self {
        let (plan, protocol, mut sink) = (
            spec.compile().unwrap(),
            validate_protocol(protocol).unwrap(),
            MemorySink::default(),
        );
        NOW.set(0);
        run_with_clock(
            &plan,
            &protocol,
            seed,
            &EnvironmentSnapshot::default(),
            &mut sink,
            &Scripted,
        )
        .unwrap();
        let events = sink.events().to_vec();
        Self {
            results: analyze(&events).remove(0),
            events,
            log: LOG.take(),
            elapsed: Scripted.now(),
        }
    }

    /// Its confirmatory observations.
    pub fn observations(&self) -> Vec<&Observation> {
        let all = self.events.iter().filter_map(|event| {
            if let Event::Observation(seen) = event {
                Some(seen)
            } else {
                None
            }
        });
        all.filter(|observation| observation.phase == Phase::Confirmatory)
            .collect()
    }
}
