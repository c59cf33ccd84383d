//! Builds synthetic runs with known answers, for the tests of the code that reads events.

use super::results::RunResults;
use super::stream::analyze;
use crate::generator::Rng;
use crate::model::*;

/// The number of rounds that each benchmark is measured for.
pub(crate) const ROUNDS: u32 = 8;
/// The number of blocks in each round.
pub(crate) const BLOCKS: u32 = 8;

/// A builder for the events of one run. All its cases are compared with one baseline build.
pub(crate) struct SyntheticRun {
    pub start: RunStart,
    pub events: Vec<Event>,
    rng: Rng,
}

impl SyntheticRun {
    /// Begins a run of the bench target `target`, with no cases yet.
    pub fn new(target: &str) -> Self {
        let build = |label: &str| Build {
            label: label.to_owned(),
            ..Build::default()
        };
        let start = RunStart {
            run_id: "run".to_owned(),
            suite: Suite {
                package: "pkg".to_owned(),
                target: target.to_owned(),
            },
            builds: vec![build("current"), build("previous")],
            ..RunStart::default()
        };
        Self {
            start,
            events: Vec::new(),
            rng: Rng::new(7),
        }
    }

    /// Begins a run in a known environment, which compares build `serial` with build `serial - 1`.
    /// A run with a higher `serial` counts as later.
    pub fn numbered(target: &str, serial: u32) -> Self {
        let mut run = Self::new(target);
        run.start.run_id = format!("{serial:04}-{target}");
        run.start.builds[0].id = serial.to_string();
        run.start.builds[1].id = (serial - 1).to_string();
        run.start.environment = serde_json::from_str(
            r#"{"semantic":{"target":"t","toolchain":"r","compiler_flags":"","dtype_abi":"d"},
            "performance":{"runtime":"native","cpu":"c","device":"cpu","concurrency":2,
            "frequency_policy":"f","gc":"none","clock":"k"}}"#,
        )
        .unwrap();
        run
    }

    /// Returns a run with a gate of 5 %. It clears `same`, is undecided about `noisy`, cannot
    /// compare `locked`, and has no baseline for `new`.
    pub fn with_uncleared_benchmarks() -> Self {
        let mut run = Self::new("t");
        run.start.protocol.gate_pct = Some(5.0);
        for (id, ns) in [("same", [100.0; 2]), ("noisy", [80.0, 125.0])] {
            run.case(id, &[id], &[])
                .passes(id, "", 100.0)
                .blocks(id, "", 1, |block| ns[(block / BLOCKS % 2) as usize]);
        }
        run.case("new", &["new"], &[]).passes("new", "", 100.0);
        run.case("locked", &["locked"], &[])
            .passes("locked", "", 100.0)
            .push(Event::Notice(Notice {
                case: Some("locked".to_owned()),
                scale: Some(String::new()),
                ..Notice::new(NoticeKind::Incomparable, "the baseline has no <lock>")
            }));
        run
    }

    /// Adds a case to the plan. The events added after this belong to it, until the next case.
    pub fn case(&mut self, id: &str, implementations: &[&str], scales: &[&str]) -> &mut Self {
        let mut plan = CasePlan {
            id: id.to_owned(),
            baseline: Some(1),
            ..CasePlan::default()
        };
        plan.scales = scales.iter().map(|scale| (*scale).to_owned()).collect();
        for name in implementations {
            plan.implementations.push(ImplementationPlan {
                name: (*name).to_owned(),
                ..Default::default()
            });
        }
        for scale in 0..scales.len().max(1) {
            for (implementation, name) in implementations.iter().enumerate() {
                let parts = [
                    id,
                    if *name == id { "" } else { name },
                    plan.scale_text(scale),
                ];
                let name = parts
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join("/");
                plan.benchmarks.push(BenchmarkPlan {
                    name,
                    implementation,
                    scale,
                    unsupported: false,
                });
            }
        }
        self.start.plan.push(plan);
        self
    }

    /// Returns the id of the case that was added last.
    pub fn case_id(&self) -> String {
        self.start.plan.last().unwrap().id.clone()
    }

    pub fn push(&mut self, event: Event) -> &mut Self {
        self.events.push(event);
        self
    }

    /// Returns a validation of the current case, without adding it.
    pub fn validation(
        &self,
        implementation: &str,
        scale: &str,
        status: ValidationStatus,
    ) -> Validation {
        let (implementation, scale) = (implementation.to_owned(), Some(scale.to_owned()));
        Validation {
            case: self.case_id(),
            implementation,
            scale,
            status,
            ..Default::default()
        }
    }

    /// Adds a validation. An empty `reason` stands for none.
    pub fn check(
        &mut self,
        implementation: &str,
        scale: &str,
        status: ValidationStatus,
        reason: &str,
    ) -> &mut Self {
        let reason = (!reason.is_empty()).then(|| reason.to_owned());
        self.push(Event::Validation(Box::new(Validation {
            reason,
            ..self.validation(implementation, scale, status)
        })))
    }

    /// Adds a batch of 1,000 calls for each block. `ns` maps the block's id to the time per call,
    /// to which noise of up to 0.1 % is added.
    pub fn blocks(
        &mut self,
        implementation: &str,
        scale: &str,
        build: usize,
        ns: impl Fn(u32) -> f64,
    ) -> &mut Self {
        for block in 0..ROUNDS * BLOCKS {
            let elapsed_us = ns(block) / 1e3 * self.rng.range(0.999..1.001);
            self.push(Event::Observation(Observation {
                case: self.case_id(),
                implementation: implementation.to_owned(),
                scale: Some(scale.to_owned()),
                block_id: Some(block.into()),
                round: Some(block / BLOCKS),
                iterations: Some(1_000),
                elapsed_us,
                build,
                ..Observation::default()
            }));
        }
        self
    }

    /// Adds a benchmark that passed its checks and takes `ns` per call.
    pub fn passes(&mut self, implementation: &str, scale: &str, ns: f64) -> &mut Self {
        self.check(implementation, scale, ValidationStatus::Valid, "")
            .blocks(implementation, scale, 0, |_| ns)
    }

    /// Applies `edit` to every observation added so far.
    pub fn edit(&mut self, mut edit: impl FnMut(&mut Observation)) -> &mut Self {
        for event in &mut self.events {
            if let Event::Observation(observation) = event {
                edit(observation);
            }
        }
        self
    }

    /// Returns all events of the run, from its `run_start` to its `summary`.
    pub fn record(&self) -> Vec<Event> {
        let (start, summary) = (
            Event::RunStart(Box::new(self.start.clone())),
            Event::Summary(Box::default()),
        );
        [&[start], &self.events[..], &[summary]].concat()
    }

    pub fn results(&self) -> RunResults {
        analyze(&self.record()).remove(0)
    }
}
