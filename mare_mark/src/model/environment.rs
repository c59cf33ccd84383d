//! Where a run happened, and which executables took part.

use serde::{Deserialize, Serialize};

/// What can change a program's results. `None` is unknown.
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
    /// Pointer width and byte order.
    pub dtype_abi: Option<String>,
}

/// What can change a program's speed. `None` is unknown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PerformanceEnvironment {
    /// What runs the code: `native` for Rust.
    pub runtime: Option<String>,
    /// The processor's model.
    pub cpu: Option<String>,
    /// The kind of device.
    pub device: Option<String>,
    /// How many threads can run at once.
    pub concurrency: Option<u32>,
    /// The frequency governor, or `unmanaged` where the system has none.
    pub frequency_policy: Option<String>,
    /// The garbage collector: `none` for Rust.
    pub gc: Option<String>,
    /// The clock behind the times.
    pub clock: Option<String>,
}

/// Where and when, for the reader. It has no part in compatibility.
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
    /// The run's identity.
    pub run_id: Option<String>,
}

/// The machine and toolchain of a run. The default knows nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EnvironmentSnapshot {
    /// What can change results.
    pub semantic: SemanticEnvironment,
    /// What can change speed.
    pub performance: PerformanceEnvironment,
    /// Where and when.
    pub provenance: Provenance,
}

impl EnvironmentSnapshot {
    /// The fields that decide compatibility, by name, with `None` for an unknown value.
    pub(crate) fn compatibility_fields(&self) -> [(&'static str, Option<String>); 11] {
        let (semantic, performance) = (&self.semantic, &self.performance);
        let known = |value: &Option<String>| value.clone().filter(|text| text != "unknown");
        [
            ("target", known(&semantic.target)),
            ("toolchain", known(&semantic.toolchain)),
            ("compiler_flags", known(&semantic.compiler_flags)),
            ("dtype_abi", known(&semantic.dtype_abi)),
            ("runtime", known(&performance.runtime)),
            ("cpu", known(&performance.cpu)),
            ("device", known(&performance.device)),
            (
                "concurrency",
                performance.concurrency.map(|threads| threads.to_string()),
            ),
            ("frequency_policy", known(&performance.frequency_policy)),
            ("gc", known(&performance.gc)),
            ("clock", known(&performance.clock)),
        ]
    }

    /// The names of the fields that keep `self` and `other` from being compatible.
    pub fn incompatibilities(&self, other: &Self) -> Vec<&'static str> {
        let pairs = self
            .compatibility_fields()
            .into_iter()
            .zip(other.compatibility_fields());
        pairs
            .filter(|((_, ours), (_, theirs))| ours.is_none() || ours != theirs)
            .map(|((name, _), _)| name)
            .collect()
    }
}

/// Whether times stored in one environment may be shown beside those of the other. An unknown field matches nothing.
pub fn environment_compatible(a: &EnvironmentSnapshot, b: &EnvironmentSnapshot) -> bool {
    a.incompatibilities(b).is_empty()
}

/// A bench executable.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Build {
    /// A hash of the executable's bytes.
    pub id: String,
    /// What a run calls it: `current`, `previous`, a baseline's name or a path.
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
    /// The branch and commit that it was first run from, and when.
    pub provenance: Provenance,
}

/// A bench target of a package.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Suite {
    /// The package; empty for a plan run in-process.
    pub package: String,
    /// The bench target, or the id of a plan run in-process.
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
            r#"{"semantic":{"target":"t","toolchain":"r","compiler_flags":"","dtype_abi":"d"},"performance":{"runtime":
            "native","cpu":"c","device":"cpu","concurrency":2,"frequency_policy":"f","gc":"none","clock":"k"}}"#,
        )
        .unwrap()
    }

    #[test]
    fn provenance_has_no_part_in_compatibility() {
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
