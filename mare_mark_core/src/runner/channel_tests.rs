//! Tests whole runs in which every message is converted to JSON and back, and in which the replies of
//! the baseline are damaged at random.

use super::clock::Clock;
use super::connection::{Connection, InProcessLauncher, Launcher, WorkerError};
use super::payload::Fault;
use super::schedule::Run;
use super::spec::{BenchSpec, Case, Implementation, ValidatedBenchPlan};
use super::wire::{Reply, Request};
use super::worker::Catalog;
use crate::analysis::{RunResults, analyze};
use crate::event::MemorySink;
use crate::generator::{Context, Generator, Rng};
use crate::model::{Build, CasePlan, Decision, OutcomeKind, Preset, RunProtocol, RunStart};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::cell::Cell;
use std::fmt::Debug;
use std::time::Duration;

thread_local!(static NOW: Cell<Duration> = const { Cell::new(Duration::ZERO) });

/// A clock that advances by 60 µs at each reading, so that every batch takes its target time.
struct SteppingClock;

impl Clock for SteppingClock {
    fn now(&self) -> Duration {
        NOW.replace(NOW.get() + Duration::from_micros(60))
    }
}

/// Converts a message to JSON and back, and checks that it is one line and did not change.
fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(message: &T) -> T {
    let line = serde_json::to_string(message).unwrap();
    let read = crate::model::json::from_str(&line).unwrap();
    assert!(read == *message && !line.contains('\n'), "{line}");
    read
}

/// Replaces, removes or repeats one part of `value`.
fn damage(value: &mut Value, rng: &mut Rng) {
    let words = [
        "",
        "invalid",
        "unsupported",
        "infrastructure_failure",
        "oracle",
        "closed",
        "absent",
    ];
    match value {
        Value::Object(fields) if !fields.is_empty() && rng.chance(0.95) => {
            let key = fields
                .keys()
                .nth(rng.range(0..fields.len()))
                .unwrap()
                .clone();
            if rng.chance(0.1) {
                drop(fields.remove(&key))
            } else {
                damage(&mut fields[&key], rng)
            }
        }
        Value::Array(items) if !items.is_empty() => {
            match (rng.range(0..6), rng.range(0..items.len())) {
                (0, at) => items.truncate(at),
                (1, at) => items.push(items[at].clone()),
                (_, at) => damage(&mut items[at], rng),
            }
        }
        Value::Number(_) => *value = json!(rng.choose(&[0, 1, 7, 1u64 << 40])),
        Value::String(_) => *value = json!(rng.choose(&words)),
        Value::Bool(flag) => *flag = !*flag,
        _ => *value = json!({}),
    }
}

/// A connection that sends every message through JSON. If it has a seed, it also damages replies, and
/// always damages the same kind of reply in the same way.
struct DamagingConnection<'l>(Box<dyn Connection + 'l>, Option<u64>);

impl Connection for DamagingConnection<'_> {
    fn call(&mut self, request: &Request, timeout: Duration) -> Result<Reply, WorkerError> {
        let mut request = round_trip(request);
        if let Request::Time(calls) = &mut request {
            // Calls cost nothing on this clock, and a damaged time can make the schedule ask for millions.
            (calls.warmup, calls.iterations) = (calls.warmup.min(2), calls.iterations.min(2));
        }
        let mut reply = match self.0.call(&request, timeout) {
            Err(WorkerError::Failed(fault)) => round_trip(&Reply::Failed(fault)),
            other => round_trip(&other?),
        };
        let kind = |text: String| text.bytes().take(4).map(u64::from).sum::<u64>();
        if let Some(mut rng) = self
            .1
            .map(|seed| Rng::new(seed << 16 | kind(format!("{reply:?}"))))
        {
            let mut value = json!(reply);
            (0..rng.range(0..6) - 3).for_each(|_| damage(&mut value, &mut rng));
            let unreadable =
                |_| Reply::Failed(Box::new(Fault::new(OutcomeKind::Aborted, "unreadable")));
            reply = crate::model::json::from_value(&value).unwrap_or_else(unreadable);
        }
        if let Reply::Failed(fault) = reply {
            Err(WorkerError::Failed(fault))
        } else {
            Ok(reply)
        }
    }
}

/// Starts workers of a sound current build, and of a baseline whose replies are damaged.
struct TwoBuildLauncher<'l> {
    builds: [InProcessLauncher<'l>; 2],
    seed: u64,
    launches: u32,
}

impl<'l> Launcher<'l> for TwoBuildLauncher<'l> {
    fn launch(
        &mut self,
        build: usize,
        timeout: Duration,
    ) -> Result<Box<dyn Connection + 'l>, WorkerError> {
        self.launches += 1;
        assert!(
            self.launches < 500,
            "seed {}: the run does not end",
            self.seed
        );
        Ok(Box::new(DamagingConnection(
            self.builds[build].launch(build, timeout)?,
            (build > 0).then_some(self.seed),
        )))
    }

    fn replay_command(&mut self, _: &str) -> Option<Vec<String>> {
        None
    }
}

/// Makes a case whose names need escaping in JSON. Unless `is_right` is set, the seed decides whether
/// its last implementation is right, is wrong or panics.
fn plan(seed: u64, is_right: bool) -> ValidatedBenchPlan {
    let mut rng = Rng::new(seed);
    let mut text = |start: &str| {
        let pieces = ["é", "🦀", "\"", "\\", "\n", "\r", "\0", "}", "\u{2028}"];
        (0..3).fold(start.to_owned(), |text, _| {
            text + rng.choose(&pieces).unwrap()
        })
    };
    let last = move |n: &u64| match seed % 3 {
        _ if is_right => *n,
        0 => *n,
        1 => !*n,
        _ => Fault::new(OutcomeKind::Aborted, "gave\nup").raise(),
    };
    let case = Case::new(
        text("case"),
        Generator::canonical(text("seeds"), 1, |cx: &mut Context| cx.seed()),
    )
    .oracle(Implementation::new("oracle", |n: &u64| *n))
    .implementation(Implementation::new(text("first"), |n: &u64| *n))
    .implementation(Implementation::new(text("last"), last));
    BenchSpec::new("suite").case(case).compile().unwrap()
}

fn compare(seed: u64) -> RunResults {
    let plans = [plan(seed, true), plan(seed, false)];
    let manifests = plans
        .iter()
        .map(|plan| round_trip(&plan.manifest()))
        .collect();
    let case = CasePlan {
        baseline: Some(1),
        ..plans[0].plans[0].clone()
    };
    let start = RunStart {
        seed: Some(u64::MAX - seed),
        protocol: RunProtocol::new(Preset::Quick).budget(0.002),
        builds: vec![Build::default(); 2],
        plan: vec![case.clone()],
        ..RunStart::default()
    };
    let builds = plans.each_ref().map(|catalog| InProcessLauncher {
        catalog,
        clock: &SteppingClock,
    });
    let (mut launcher, mut sink) = (
        TwoBuildLauncher {
            builds,
            seed,
            launches: 0,
        },
        MemorySink::default(),
    );
    let mut run = Run::start(start, manifests, &mut launcher, &mut sink, &SteppingClock).unwrap();
    run.measure(&case, 0).unwrap();
    run.finish(true).unwrap();
    analyze(sink.events()).remove(0)
}

#[test]
fn the_current_build_is_timed_whatever_the_baseline_replies() {
    let mut compared = 0;
    for seed in 0..300 {
        let results = compare(seed);
        assert!(!results.has_failures(), "seed {seed}");
        assert_eq!(
            results
                .benchmarks()
                .filter(|row| row.time_ns.is_some())
                .count(),
            2,
            "seed {seed}"
        );
        compared += results
            .benchmarks()
            .filter_map(|row| row.vs_build.as_ref())
            .filter(|vs| vs.decision != Decision::Incomparable)
            .count();
    }
    assert!((60..480).contains(&compared), "{compared}");
}
