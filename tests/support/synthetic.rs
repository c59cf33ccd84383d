//! Writes made-up records of any size, for the tests of the report and for `benches/report.rs`.

use mare_mark::generator::{Rng, stable_fingerprint};
use serde_json::{Value, json};
use std::io::{self, Write};

/// The outcome of validating an implementation.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// Its result is right.
    Passes,
    /// Nothing checks its result.
    Unchecked,
    /// Its result differs, and it declares that difference as expected.
    Differs,
    /// Its result is wrong.
    Wrong,
    /// It panics.
    Crashes,
    /// Its result is right, but the baseline build gives another one.
    Changes,
}

/// One implementation of a [`Case`].
#[derive(Clone)]
pub struct Implementation {
    /// Its name.
    pub name: String,
    /// The tuple `(fixed, factor, power)`. A call takes `fixed + factor * scale ^ power`
    /// nanoseconds. A scale that is not a number counts as its length.
    pub cost: (f64, f64, f64),
    /// Its time divided by its time in the baseline build.
    pub change: f64,
    /// The outcome of its validation.
    pub outcome: Outcome,
    /// The bytes that a call allocates for each unit of scale, if they are counted.
    pub allocates: Option<f64>,
}

impl Implementation {
    /// Returns an implementation that passes validation, and is as fast as in the baseline build.
    pub fn new(name: &str, cost: (f64, f64, f64)) -> Self {
        Self {
            name: name.to_owned(),
            cost,
            change: 1.0,
            outcome: Outcome::Passes,
            allocates: None,
        }
    }
}

/// One case of a [`Run`].
#[derive(Clone)]
pub struct Case {
    /// Its id.
    pub id: String,
    /// Its scales, if any.
    pub scales: Vec<String>,
    /// Its implementations.
    pub implementations: Vec<Implementation>,
}

impl Case {
    /// Creates a case.
    pub fn new(id: &str, scales: &[&str], implementations: Vec<Implementation>) -> Self {
        Self {
            id: id.to_owned(),
            scales: scales.iter().map(|scale| (*scale).to_owned()).collect(),
            implementations,
        }
    }

    /// Returns the scales. A case without any has one whose text is empty.
    fn scale_texts(&self) -> Vec<&str> {
        if self.scales.is_empty() {
            vec![""]
        } else {
            self.scales.iter().map(String::as_str).collect()
        }
    }

    /// Returns the name of a benchmark.
    fn name(&self, implementation: &Implementation, scale: &str) -> String {
        let middle = if self.implementations.len() > 1 {
            implementation.name.as_str()
        } else {
            ""
        };
        [&self.id, middle, scale]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/")
    }

    /// Returns the case's entry in the plan of `run_start`.
    fn plan(&self) -> Value {
        let mut benchmarks = Vec::new();
        for (scale, text) in self.scale_texts().into_iter().enumerate() {
            for (index, implementation) in self.implementations.iter().enumerate() {
                benchmarks.push(json!({
                    "name": self.name(implementation, text),
                    "implementation": index,
                    "scale": scale,
                }));
            }
        }
        let implementations: Vec<Value> = self
            .implementations
            .iter()
            .map(|implementation| json!({"name": implementation.name}))
            .collect();
        json!({"id": self.id, "generator": {"id": "uniform", "version": "1"}, "scales": self.scales,
               "implementations": implementations, "benchmarks": benchmarks, "baseline": 1})
    }
}

/// A run of one bench target. Its baseline is the build of the previous run.
#[derive(Clone)]
pub struct Run {
    /// The bench target.
    pub target: String,
    /// The run's position in the history, from 1. It also determines the timestamp, the commit and
    /// the noise.
    pub serial: u32,
    /// The number of rounds. A round has 16 blocks. In each block, every benchmark that does not
    /// fail has two observations, one for each build.
    pub rounds: u32,
    /// Its cases.
    pub cases: Vec<Case>,
}

impl Run {
    /// Creates a run of `benchmarks` benchmarks. Each case has `implementations` implementations
    /// and `scales` scales. A few benchmarks are 8 % slower or 10 % faster than in the baseline.
    pub fn uniform(
        serial: u32,
        benchmarks: usize,
        (implementations, scales): (usize, usize),
        rounds: u32,
    ) -> Self {
        let case = |index: usize| {
            let implementation = |position: usize| Implementation {
                change: [1.0, 1.08, 0.9]
                    .get((index * 7 + position + serial as usize) % 41)
                    .copied()
                    .unwrap_or(1.0),
                ..Implementation::new(
                    &format!("variant_{position}"),
                    (
                        40.0 + 300.0 * position as f64,
                        3.0 / (position + 1) as f64,
                        1.0,
                    ),
                )
            };
            Case {
                id: format!("module_{}::case_{index}", index / 10),
                scales: (1..=scales)
                    .filter(|_| scales > 1)
                    .map(|power| 8u64.pow(power as u32).to_string())
                    .collect(),
                implementations: (0..implementations).map(implementation).collect(),
            }
        };
        let cases = (0..benchmarks / (implementations * scales))
            .map(case)
            .collect();
        Self {
            target: "large".to_owned(),
            serial,
            rounds,
            cases,
        }
    }

    /// Returns the run id.
    pub fn id(&self) -> String {
        format!(
            "2020-{:04}-{}",
            self.serial,
            &stable_fingerprint(&self.target)[7..15]
        )
    }

    /// Returns the record as text.
    pub fn record(&self) -> String {
        let mut bytes = Vec::new();
        self.write(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// Writes the record.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.start())?;
        let mut rng = Rng::new(self.serial.into());
        for case in &self.cases {
            for scale in case.scale_texts() {
                self.write_scale(out, case, scale, &mut rng)?;
            }
        }
        writeln!(
            out,
            "{}",
            json!({"type": "summary", "run_id": self.id(), "complete": true})
        )
    }

    /// Returns the `run_start` event.
    fn start(&self) -> Value {
        let provenance = |serial: u32| {
            let timestamp = format!("2020-03-{:02}T{:02}:00:00Z", 1 + serial / 24, serial % 24);
            json!({
                "timestamp": timestamp,
                "branch": "main",
                "revision": stable_fingerprint(&serial.to_string())[7..47],
            })
        };
        let build = |serial: u32, label| {
            json!({
                "id": stable_fingerprint(&format!("build {serial}")),
                "label": label,
                "toolchain": "rustc 1.89.0",
                "flags": "opt-level=3",
                "optimized": true,
                "aligned": true,
                "provenance": provenance(serial),
            })
        };
        json!({
            "type": "run_start",
            "run_id": self.id(),
            "seed": "42",
            "suite": {"package": "demo", "target": self.target},
            "command": ["cargo", "bench", "--bench", self.target],
            "plan": self.cases.iter().map(Case::plan).collect::<Value>(),
            "builds": [build(self.serial, "current"), build(self.serial - 1, "previous")],
            "environment": {
                "semantic": {
                    "target": "x86_64-unknown-linux-gnu",
                    "toolchain": "rustc 1.89.0",
                    "compiler_flags": "opt-level=3",
                    "dtype_abi": "64-bit little",
                },
                "performance": {
                    "runtime": "native",
                    "cpu": "Imaginary 8-core",
                    "device": "cpu",
                    "concurrency": 8,
                    "frequency_policy": "performance",
                    "gc": "none",
                    "clock": "monotonic",
                },
                "provenance": provenance(self.serial),
            },
        })
    }

    /// Writes the events of one case at one scale.
    fn write_scale(
        &self,
        out: &mut dyn Write,
        case: &Case,
        scale: &str,
        rng: &mut Rng,
    ) -> io::Result<()> {
        let size = scale.parse().unwrap_or(scale.len() as f64);
        let fingerprint = stable_fingerprint(scale);
        let pool = json!({
            "type": "pool",
            "case": case.id,
            "scale": scale,
            "datasets": 8,
            "fingerprint": fingerprint,
            "content_hashed": true,
        });
        writeln!(out, "{pool}")?;
        for implementation in &case.implementations {
            // The fields that every event of this benchmark has, without the closing brace.
            let mut common_fields = json!({
                "artifact_version": "mmka_1",
                "case": case.id,
                "implementation": implementation.name,
                "scale": scale,
            })
            .to_string();
            common_fields.pop();
            let mut emit =
                |fields: Value| writeln!(out, "{common_fields},{}", &fields.to_string()[1..]);
            validation_events(case, implementation, scale)
                .into_iter()
                .try_for_each(&mut emit)?;
            if matches!(implementation.outcome, Outcome::Wrong | Outcome::Crashes) {
                continue;
            }
            if let Some(bytes) = implementation.allocates.map(|per_unit| per_unit * size) {
                emit(json!({
                    "type": "metrics",
                    "allocations": {
                        "count": bytes.min(1.0),
                        "bytes": bytes,
                        "peak_bytes": bytes,
                    },
                }))?;
            }
            let ns =
                implementation.cost.0 + implementation.cost.1 * size.powf(implementation.cost.2);
            for block in 0..self.rounds * 16 {
                let drift = 1.0 + 0.012 * (f64::from(block + self.serial * 20) / 19.0).sin();
                for (build, ns) in [ns, ns / implementation.change].into_iter().enumerate() {
                    let noise = 1.0 + rng.range(-0.012..0.012) + rng.range(-0.012..0.012);
                    let outlier_factor = if rng.range(0..50) == 0 {
                        rng.range(1.05..1.6)
                    } else {
                        1.0
                    };
                    let (batch_ns, round) = (
                        (ns * drift * noise * outlier_factor * 500.0) as u64,
                        block / 16,
                    );
                    writeln!(
                        out,
                        "{common_fields},\"type\":\"observation\",\"dataset_id\":{round},\
                         \"block_id\":{block},\"phase\":\"confirmatory\",\
                         \"elapsed_us\":{},\"iterations\":500,\"round\":{round},\
                         \"position\":{build},\"build\":{build},\"batch_ns\":{batch_ns}}}",
                        batch_ns as f64 / 5e5,
                    )?;
                }
            }
        }
        Ok(())
    }
}

/// Returns the validation events of one benchmark, without the fields that name it.
fn validation_events(case: &Case, implementation: &Implementation, scale: &str) -> Vec<Value> {
    let name = case.name(implementation, scale);
    let check = |status| json!({"type": "validation", "status": status, "datasets": 8});
    let replay = json!(["replay", "run.jsonl", name, "--yes"]);
    match implementation.outcome {
        Outcome::Passes => vec![check("valid")],
        Outcome::Unchecked => vec![check("skipped")],
        Outcome::Differs => {
            vec![json!({
                "type": "validation",
                "status": "expected_difference",
                "reason": "rounds differently",
            })]
        }
        Outcome::Changes => {
            let result = |build| {
                json!({
                    "type": "validation",
                    "status": "valid",
                    "build": build,
                    "result_fingerprint": format!("{build}"),
                })
            };
            [0, 0, 1, 1].map(result).into()
        }
        Outcome::Wrong => vec![
            json!({"type": "validation", "status": "invalid"}),
            json!({
                "type": "validation_failure",
                "status": "invalid",
                "name": name,
                "oracle": "reference",
                "seed": "42",
                "minimal_input": format!("({:?}, [3, 1, 3, 2, 0])", implementation.name),
                "expected": "[0, 1, 2, 3, 3]",
                "actual": "[0, 1, 2, 3]",
                "shrink_path": ["kept the first 32", "kept the last 8", format!("removed 3 from {}", implementation.name)],
                "original_fingerprint": stable_fingerprint(scale),
                "replay_command": "mare-mark",
                "replay_arguments": replay,
            }),
        ],
        Outcome::Crashes => vec![
            json!({
                "type": "validation",
                "status": "infrastructure_failure",
                "actual_kind": "aborted",
            }),
            json!({
                "type": "validation_failure",
                "status": "infrastructure_failure",
                "actual_kind": "aborted",
                "name": name,
                "reason": "index out of bounds: the len is 0 but the index is 0",
                "exit_code": 101,
                "minimal_input": "[]",
                "stderr": format!("thread 'main' panicked in {}:\nindex out of bounds", implementation.name),
                "replay_command": "mare-mark",
                "replay_arguments": replay,
            }),
        ],
    }
}
