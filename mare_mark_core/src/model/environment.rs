//! Describes the machine that a run happened on, and the executables that took part in it.

use serde::{Deserialize, Serialize};

/// The parts of an environment that can change a program's results. `None` means unknown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SemanticEnvironment {
    /// The target triple.
    pub target: Option<String>,
    /// The compiler and its version.
    pub toolchain: Option<String>,
    /// The profile's code generation settings, and any other flags.
    pub compiler_flags: Option<String>,
    /// The pointer width and byte order.
    pub dtype_abi: Option<String>,
}

/// The parts of an environment that can change a program's speed. `None` means unknown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PerformanceEnvironment {
    /// The runtime that executes the code, which is `native` or `wasm` for Rust.
    pub runtime: Option<String>,
    /// The processor's model.
    pub cpu: Option<String>,
    /// The kind of device.
    pub device: Option<String>,
    /// How many threads can run at once.
    pub concurrency: Option<u32>,
    /// The frequency governor, or `unmanaged` where the system has none.
    pub frequency_policy: Option<String>,
    /// The garbage collector, which is `none` for Rust.
    pub gc: Option<String>,
    /// The clock that the times were read from.
    pub clock: Option<String>,
}

/// Where and when a run happened, and on which source. It is shown to the reader, but does not
/// affect whether two environments are compatible.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Provenance {
    /// The operating system.
    pub os: Option<String>,
    /// The machine's name.
    pub hostname: Option<String>,
    /// When the run started, in RFC 3339.
    pub timestamp: Option<String>,
    /// The git commit.
    pub revision: Option<String>,
    /// The git branch.
    pub branch: Option<String>,
    /// Whether the working tree differed from the commit.
    pub dirty: Option<bool>,
    /// The run's id.
    pub run_id: Option<String>,
}

/// The machine and toolchain of a run. In the default value, every field is unknown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EnvironmentSnapshot {
    /// The parts that can change results.
    pub semantic: SemanticEnvironment,
    /// The parts that can change speed.
    pub performance: PerformanceEnvironment,
    /// Where and when the run happened.
    pub provenance: Provenance,
}

impl EnvironmentSnapshot {
    /// Returns the name and value of each field that must match for two environments to be
    /// compatible. An unknown value is `None`.
    pub(crate) fn compatibility_fields(&self) -> [(&'static str, Option<String>); 11] {
        let (semantic, performance) = (&self.semantic, &self.performance);
        [
            ("target", known_value(&semantic.target)),
            ("toolchain", known_value(&semantic.toolchain)),
            ("compiler_flags", known_value(&semantic.compiler_flags)),
            ("dtype_abi", known_value(&semantic.dtype_abi)),
            ("runtime", known_value(&performance.runtime)),
            ("cpu", known_value(&performance.cpu)),
            ("device", known_value(&performance.device)),
            (
                "concurrency",
                performance.concurrency.map(|threads| threads.to_string()),
            ),
            (
                "frequency_policy",
                known_value(&performance.frequency_policy),
            ),
            ("gc", known_value(&performance.gc)),
            ("clock", known_value(&performance.clock)),
        ]
    }

    /// Returns the names of the fields that make `self` and `other` incompatible, because they
    /// differ or are unknown.
    pub fn incompatibilities(&self, other: &Self) -> Vec<&'static str> {
        let (ours, theirs) = (self.compatibility_fields(), other.compatibility_fields());
        let mut names = Vec::new();
        for ((name, ours), (_, theirs)) in ours.iter().zip(&theirs) {
            if ours.is_none() || ours != theirs {
                names.push(*name);
            }
        }
        names
    }
}

/// Returns a copy of a field, or `None` if it is missing or says `unknown`.
#[inline(never)]
fn known_value(field: &Option<String>) -> Option<String> {
    field.clone().filter(|text| text != "unknown")
}

/// Returns whether times that were stored in one environment may be shown beside those from the
/// other. An unknown field matches nothing, not even another unknown one.
pub fn environment_compatible(a: &EnvironmentSnapshot, b: &EnvironmentSnapshot) -> bool {
    a.incompatibilities(b).is_empty()
}

/// A description of one bench executable.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Build {
    /// A hash of the executable's bytes.
    pub id: String,
    /// The name by which a run refers to the build: `current`, `previous`, a baseline's name or a
    /// path.
    pub label: String,
    /// The compiler and its version.
    pub toolchain: Option<String>,
    /// The profile's code generation settings, and any other flags.
    pub flags: Option<String>,
    /// The package's enabled features.
    pub features: Vec<String>,
    /// Whether it was built with optimisation.
    pub optimized: bool,
    /// Whether its functions start on 64-byte boundaries.
    pub aligned: bool,
    /// The branch and commit from which the build was first run, and when.
    pub provenance: Provenance,
}

/// A bench target of a package.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Suite {
    /// The package's name. It is empty for a plan that was run in-process.
    pub package: String,
    /// The bench target's name, or the id of a plan that was run in-process.
    pub target: String,
}

impl std::fmt::Display for Suite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.package.is_empty() {
            f.write_str(&self.target)
        } else {
            write!(f, "{}/{}", self.package, self.target)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known() -> EnvironmentSnapshot {
        serde_json::from_str(
            r#"{"semantic":{"target":"t","toolchain":"r","compiler_flags":"","dtype_abi":"d"},
            "performance":{"runtime":"native","cpu":"c","device":"cpu","concurrency":2,
            "frequency_policy":"f","gc":"none","clock":"k"}}"#,
        )
        .unwrap()
    }

    #[test]
    fn provenance_does_not_affect_compatibility() {
        let mut elsewhere = known();
        elsewhere.provenance.hostname = Some("other".into());
        assert!(environment_compatible(&known(), &elsewhere));
        elsewhere.performance.cpu = Some("other".into());
        assert_eq!(known().incompatibilities(&elsewhere), ["cpu"]);
    }

    #[test]
    fn an_unknown_field_does_not_match_itself() {
        for unknown in [None, Some("unknown".to_owned())] {
            let mut snapshot = known();
            snapshot.performance.cpu = unknown;
            assert!(!environment_compatible(&snapshot, &snapshot));
        }
    }
}
