//! A policy with its evidence, as a line of output and as a versioned file.

use super::{Evidence, Policy, rules::cover_every_scale};
use crate::model::{TuningEvent, TuningStep};
use serde::{Deserialize, Serialize};
use std::{
    fmt::Display,
    io::{self, BufReader, Read, Write},
};

const VERSION: &str = "mmkp_1";

/// The result of tuning one case. It serialises as the `tuning` line of `--output-format json`.
///
/// ```
/// use mare_mark::policy::Tuning;
///
/// let file = r#"{"policy_version": "mmkp_1", "case": "blocked", "policy": {"kind": "global", "choice": "64"}}"#;
/// assert_eq!(Tuning::load(file.as_bytes())?.choice(4_096), Some("64"));
/// # Ok::<(), mare_mark::policy::LoadError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "tuning")]
#[non_exhaustive]
pub struct Tuning {
    /// The case that was tuned.
    pub case: String,
    /// What to ship.
    pub policy: Policy,
    /// Why.
    #[serde(default)]
    pub evidence: Evidence,
}

/// Why a saved policy could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It could not be read, or is not the JSON of a policy.
    #[error("cannot read the policy: {0}")]
    Unreadable(#[from] io::Error),
    /// It does not say which format it has.
    #[error("not a saved policy: it has no `policy_version`")]
    Unversioned,
    /// It has another format, whose name this holds.
    #[error("the policy has version {0}, and this build reads \"{VERSION}\"")]
    Version(String),
    /// Its regions leave a gap, overlap or have a bound that is not a number.
    #[error(
        "the regions of a piecewise policy must adjoin at rising numbers and be open at both ends"
    )]
    Regions,
}

impl Tuning {
    /// Joins a policy to its evidence.
    pub fn new(case: impl Into<String>, policy: Policy, evidence: Evidence) -> Self {
        Self {
            case: case.into(),
            policy,
            evidence,
        }
    }

    /// The result that a recorded event holds, if it is the one that ends a search.
    pub fn from_event(event: &TuningEvent) -> Option<Self> {
        let TuningStep::Policy { policy, evidence } = &event.step else {
            return None;
        };
        Some(Self::new(&event.case, policy.clone(), evidence.clone()))
    }

    /// The id of the candidate to use at `scale`; see [`Policy::choice`].
    pub fn choice(&self, scale: impl Display) -> Option<&str> {
        self.policy.choice(scale)
    }

    /// Writes versioned JSON that [`load`](Self::load) reads.
    pub fn save(&self, mut writer: impl Write) -> io::Result<()> {
        writer.write_all(self.file()?.as_bytes())?;
        writer.flush()
    }

    fn file(&self) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct File<'a> {
            policy_version: &'a str,
            case: &'a str,
            policy: &'a Policy,
            evidence: &'a Evidence,
        }
        let Self {
            case,
            policy,
            evidence,
        } = self;
        Ok(serde_json::to_string_pretty(&File {
            policy_version: VERSION,
            case,
            policy,
            evidence,
        })? + "\n")
    }

    /// Reads what [`save`](Self::save) wrote. Unknown fields are skipped.
    pub fn load(reader: impl Read) -> Result<Self, LoadError> {
        let file: serde_json::Value =
            serde_json::from_reader(BufReader::new(reader)).map_err(io::Error::from)?;
        let version = file.get("policy_version").ok_or(LoadError::Unversioned)?;
        if version != VERSION {
            return Err(LoadError::Version(version.to_string()));
        }
        let tuning = Self::deserialize(file).map_err(io::Error::from)?;
        match &tuning.policy {
            Policy::Piecewise { regions } if !cover_every_scale(regions) => Err(LoadError::Regions),
            _ => Ok(tuning),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOLDEN: &str = include_str!("golden.json");

    fn refusal(file: &str) -> String {
        Tuning::load(file.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn the_golden_file_loads_and_is_saved_unchanged() {
        let tuning = Tuning::load(GOLDEN.as_bytes()).unwrap();
        assert_eq!(
            (tuning.choice(511), tuning.choice(512)),
            (Some("16"), Some("64"))
        );
        assert_eq!(
            tuning.policy,
            Policy::from_winners(&tuning.evidence.winners)
        );
        let mut saved = Vec::new();
        tuning.save(&mut saved).unwrap();
        assert!(String::from_utf8(saved).unwrap().lines().eq(GOLDEN.lines()));
    }

    #[test]
    fn the_json_line_has_its_documented_shape() {
        let line = serde_json::to_string(&Tuning::load(GOLDEN.as_bytes()).unwrap()).unwrap();
        let start = concat!(
            r#"{"type":"tuning","case":"blocked","policy":{"kind":"piecewise","#,
            r#""regions":[{"upper":"512","choice":"16"},{"lower":"512","choice":"64"}]},"evidence":{"#
        );
        assert!(line.starts_with(start), "{line}");
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        assert!(refusal(&GOLDEN.replace("mmkp_1", "mmkp_2")).contains("mmkp_2"));
        assert!(refusal("{}").contains("policy_version"));
        assert!(refusal(&GOLDEN[..90]).contains("line"));
        assert!(
            refusal(&GOLDEN.replace(r#""lower": "512""#, r#""lower": "600""#)).contains("adjoin")
        );
    }

    #[test]
    fn a_step_from_a_later_version_is_skipped() {
        let event: TuningEvent =
            serde_json::from_str(r#"{"case":"c","step":"annealed","heat":3}"#).unwrap();
        assert_eq!(event.step, TuningStep::Unknown);
    }
}
