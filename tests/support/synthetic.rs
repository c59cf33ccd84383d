//! Made-up records of any size, for the tests and the benchmark of the report.

use mare_mark::generator::{Rng, stable_fingerprint};
use serde_json::{Value, json};
use std::io::{self, Write};

/// How an implementation's check ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It is right.
    Passes,
    /// Nothing judges it.
    Unchecked,
    /// It differs, as declared.
    Differs,
    /// It is wrong.
    Wrong,
    /// It panics.
    Crashes,
    /// It is right, and the baseline build gives another result.
    Changes,
}

/// One implementation of a [`Case`].
#[derive(Clone)]
pub struct Implementation {
    /// Its name.
    pub name: String,
    /// It takes `fixed + factor * scale ^ power` nanoseconds, where a scale that is a word counts as its length.
    pub cost: (f64, f64, f64),
    /// Its time over that of the baseline build.
    pub change: f64,
    /// How its check ends.
    pub fate: Fate,
    /// The bytes that a call allocates for each unit of scale, if they are counted.
    pub allocates: Option<f64>,
}

impl Implementation {
    /// One that is right, and as fast as it was.
    pub fn new(name: &str, cost: (f64, f64, f64)) -> Self {
        Self {
            name: name.to_owned(),
            cost,
            change: 1.0,
            fate: Fate::Passes,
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
    /// A case of these parts.
    pub fn new(id: &str, scales: &[&str], implementations: Vec<Implementation>) -> Self {
        Self {
            id: id.to_owned(),
            scales: scales.iter().map(|scale| (*scale).to_owned()).collect(),
            implementations,
        }
    }

    fn scale_texts(&self) -> Vec<&str> {
        if self.scales.is_empty() {
            vec![""]
        } else {
            self.scales.iter().map(String::as_str).collect()
        }
    }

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

    fn plan(&self) -> Value {
        let mut benchmarks = Vec::new();
        for (scale, text) in self.scale_texts().into_iter().enumerate() {
            for (at, implementation) in self.implementations.iter().enumerate() {
                benchmarks.push(json!({"name": self.name(implementation, text), "implementation": at, "scale": scale}));
            }
        }
        let implementations: Vec<Value> = self
            .implementations
            .iter()
            .map(|one| json!({"name": one.name}))
            .collect();
        json!({"id": self.id, "generator": {"id": "uniform", "version": "1"}, "scales": self.scales,
               "implementations": implementations, "benchmarks": benchmarks, "baseline": 1})
    }
}

/// A run of one bench target against the build of the run before it.
#[derive(Clone)]
pub struct Run {
    /// The bench target.
    pub target: String,
    /// Its place in time, from 1.
    pub serial: u32,
    /// Rounds of 16 blocks. Each block holds two observations of each benchmark that has a time.
    pub rounds: u32,
    /// Its cases.
    pub cases: Vec<Case>,
}

impl Run {
    /// A run of `benchmarks` benchmarks, in cases of `implementations` by `scales`.
    pub fn uniform(
        serial: u32,
        benchmarks: usize,
        (implementations, scales): (usize, usize),
        rounds: u32,
    ) -> Self {
        let case = |at: usize| {
            let implementation = |own: usize| Implementation {
                change: [1.0, 1.08, 0.9]
                    .get((at * 7 + own + serial as usize) % 41)
                    .copied()
                    .unwrap_or(1.0),
                ..Implementation::new(
                    &format!("variant_{own}"),
                    (40.0 + 300.0 * own as f64, 3.0 / (own + 1) as f64, 1.0),
                )
            };
            Case {
                id: format!("module_{}::case_{at}", at / 10),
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

    /// Its id.
    pub fn id(&self) -> String {
        format!(
            "2020-{:04}-{}",
            self.serial,
            &stable_fingerprint(&self.target)[7..15]
        )
    }

    /// Its record, as text.
    pub fn record(&self) -> String {
        let mut bytes = Vec::new();
        self.write(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// Writes its record.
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

    fn start(&self) -> Value {
        let provenance = |serial: u32| {
            let timestamp = format!("2020-03-{:02}T{:02}:00:00Z", 1 + serial / 24, serial % 24);
            json!({"timestamp": timestamp, "branch": "main", "revision": stable_fingerprint(&serial.to_string())[7..47]})
        };
        let build = |serial: u32, label| {
            json!({"id": stable_fingerprint(&format!("build {serial}")), "label": label, "toolchain": "rustc 1.89.0",
                   "flags": "opt-level=3", "optimized": true, "aligned": true, "provenance": provenance(serial)})
        };
        json!({
            "type": "run_start", "run_id": self.id(), "seed": "42", "suite": {"package": "demo", "target": self.target},
            "command": ["cargo", "bench", "--bench", self.target], "plan": self.cases.iter().map(Case::plan).collect::<Value>(),
            "builds": [build(self.serial, "current"), build(self.serial - 1, "previous")],
            "environment": {
                "semantic": {"target": "x86_64-unknown-linux-gnu", "toolchain": "rustc 1.89.0", "compiler_flags": "opt-level=3", "dtype_abi": "64-bit little"},
                "performance": {"runtime": "native", "cpu": "Imaginary 8-core", "device": "cpu", "concurrency": 8, "frequency_policy": "performance", "gc": "none", "clock": "monotonic"},
                "provenance": provenance(self.serial),
            },
        })
    }

    fn write_scale(
        &self,
        out: &mut dyn Write,
        case: &Case,
        scale: &str,
        rng: &mut Rng,
    ) -> io::Result<()> {
        let size = scale.parse().unwrap_or(scale.len() as f64);
        let fingerprint = stable_fingerprint(scale);
        let pool = json!({"type": "pool", "case": case.id, "scale": scale, "datasets": 8, "fingerprint": fingerprint, "content_hashed": true});
        writeln!(out, "{pool}")?;
        for one in &case.implementations {
            // The fields that every event of this benchmark has, without the closing brace.
            let mut about =
                json!({"artifact_version": "mmka_1", "case": case.id, "implementation": one.name, "scale": scale})
                    .to_string();
            about.pop();
            let mut emit = |fields: Value| writeln!(out, "{about},{}", &fields.to_string()[1..]);
            checks(case, one, scale)
                .into_iter()
                .try_for_each(&mut emit)?;
            if matches!(one.fate, Fate::Wrong | Fate::Crashes) {
                continue;
            }
            if let Some(bytes) = one.allocates.map(|per_unit| per_unit * size) {
                emit(
                    json!({"type": "metrics", "allocations": {"count": bytes.min(1.0), "bytes": bytes, "peak_bytes": bytes}}),
                )?;
            }
            let ns = one.cost.0 + one.cost.1 * size.powf(one.cost.2);
            for block in 0..self.rounds * 16 {
                let drift = 1.0 + 0.012 * (f64::from(block + self.serial * 20) / 19.0).sin();
                for (build, ns) in [ns, ns / one.change].into_iter().enumerate() {
                    let noise = 1.0 + rng.range(-0.012..0.012) + rng.range(-0.012..0.012);
                    let hiccup = if rng.range(0..50) == 0 {
                        rng.range(1.05..1.6)
                    } else {
                        1.0
                    };
                    let (batch_ns, round) =
                        ((ns * drift * noise * hiccup * 500.0) as u64, block / 16);
                    writeln!(
                        out,
                        "{about},\"type\":\"observation\",\"dataset_id\":{round},\"block_id\":{block},\"phase\":\"confirmatory\",\
                         \"elapsed_us\":{},\"iterations\":500,\"round\":{round},\"position\":{build},\"build\":{build},\"batch_ns\":{batch_ns}}}",
                        batch_ns as f64 / 5e5,
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn checks(case: &Case, one: &Implementation, scale: &str) -> Vec<Value> {
    let name = case.name(one, scale);
    let check = |status| json!({"type": "validation", "status": status, "datasets": 8});
    let replay = json!(["replay", "run.jsonl", name, "--yes"]);
    match one.fate {
        Fate::Passes => vec![check("valid")],
        Fate::Unchecked => vec![check("skipped")],
        Fate::Differs => {
            vec![
                json!({"type": "validation", "status": "expected_difference", "reason": "rounds differently"}),
            ]
        }
        Fate::Changes => {
            let result = |build| json!({"type": "validation", "status": "valid", "build": build, "result_fingerprint": format!("{build}")});
            [0, 0, 1, 1].map(result).into()
        }
        Fate::Wrong => vec![
            json!({"type": "validation", "status": "invalid"}),
            json!({"type": "validation_failure", "status": "invalid", "name": name, "oracle": "reference", "seed": "42",
                   "minimal_input": format!("({:?}, [3, 1, 3, 2, 0])", one.name), "expected": "[0, 1, 2, 3, 3]", "actual": "[0, 1, 2, 3]",
                   "shrink_path": ["kept the first 32", "kept the last 8", format!("removed 3 from {}", one.name)],
                   "original_fingerprint": stable_fingerprint(scale), "replay_command": "mare-mark", "replay_arguments": replay}),
        ],
        Fate::Crashes => vec![
            json!({"type": "validation", "status": "infrastructure_failure", "actual_kind": "aborted"}),
            json!({"type": "validation_failure", "status": "infrastructure_failure", "actual_kind": "aborted", "name": name,
                   "reason": "index out of bounds: the len is 0 but the index is 0", "exit_code": 101, "minimal_input": "[]",
                   "stderr": format!("thread 'main' panicked in {}:\nindex out of bounds", one.name),
                   "replay_command": "mare-mark", "replay_arguments": replay}),
        ],
    }
}
