//! The result of tuning a case, which is a policy with its evidence, and the versioned file that it
//! is saved as.

use crate::model::tuning::{Escaped, cover_every_scale};
use crate::model::{Evidence, Policy, TuningEvent, TuningStep, json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fmt::{self, Display, Formatter};
use std::io::{self, Read, Write};

/// The version of the file format, which a file holds as `policy_version`.
const VERSION: &str = "mmkp_1";

/// The result of tuning one case. It serialises as the `tuning` line of `--output-format json`.
///
/// ```
/// use mare_mark::policy::Tuning;
///
/// let file = r#"{
///     "policy_version": "mmkp_1",
///     "case": "blocked",
///     "policy": {"kind": "global", "choice": "64"}
/// }"#;
/// assert_eq!(Tuning::load(file.as_bytes())?.choice(4_096), Some("64"));
/// # Ok::<(), mare_mark::policy::LoadError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "tuning")]
#[non_exhaustive]
pub struct Tuning {
    /// The id of the case that was tuned.
    pub case: String,
    /// Which candidate to use at which scale.
    pub policy: Policy,
    /// What the policy is based on.
    #[serde(default)]
    pub evidence: Evidence,
}

impl Tuning {
    /// Creates a result from a policy and its evidence.
    pub fn new(case: impl Into<String>, policy: Policy, evidence: Evidence) -> Self {
        Self {
            case: case.into(),
            policy,
            evidence,
        }
    }

    /// Returns the result that `event` holds, if it is the event that ends a search.
    pub fn from_event(event: &TuningEvent) -> Option<Self> {
        let TuningStep::Policy { policy, evidence } = &event.step else {
            return None;
        };
        Some(Self::new(&event.case, policy.clone(), evidence.clone()))
    }

    /// Returns the id of the candidate to use at `scale`. See [`Policy::choice`].
    pub fn choice(&self, scale: impl Display) -> Option<&str> {
        self.policy.choice(scale)
    }

    /// Writes the policy and its evidence as versioned JSON, which [`load`](Self::load) reads.
    pub fn save(&self, mut writer: impl Write) -> io::Result<()> {
        writer.write_all(self.to_file_text().as_bytes())?;
        writer.flush()
    }

    /// Reads what [`save`](Self::save) wrote. Unknown fields are skipped.
    pub fn load(reader: impl Read) -> Result<Self, LoadError> {
        Self::from_file_text(&io::read_to_string(reader)?)
    }

    /// Returns the text that [`save`](Self::save) writes.
    pub(crate) fn to_file_text(&self) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            policy_version: &'a str,
            case: &'a str,
            policy: &'a Policy,
            evidence: &'a Evidence,
        }
        let file = File {
            policy_version: VERSION,
            case: &self.case,
            policy: &self.policy,
            evidence: &self.evidence,
        };
        json::to_string_pretty(&file) + "\n"
    }

    fn from_file_text(text: &str) -> Result<Self, LoadError> {
        let file: Value = json::from_str(text).map_err(io::Error::from)?;
        let version = file.get("policy_version").ok_or(LoadError::Unversioned)?;
        if version != VERSION {
            return Err(LoadError::Version(version.to_string()));
        }
        let tuning: Self = json::from_value(&file).map_err(io::Error::from)?;
        match &tuning.policy {
            Policy::Piecewise { regions } if !cover_every_scale(regions) => Err(LoadError::Regions),
            _ => Ok(tuning),
        }
    }
}

impl Display for Tuning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let evidence = &self.evidence;
        write!(f, "{}: {}", Escaped(&self.case), self.policy)?;
        write!(
            f,
            "\ntried {} of {} candidates in {:.1} s",
            evidence.tried, evidence.candidates, evidence.seconds
        )?;
        if evidence.failed > 0 {
            write!(f, "; {} failed", evidence.failed)?;
        }
        if evidence.cut_short {
            f.write_str("; the budget cut the search short")?;
        }
        for confirmation in &evidence.confirmations {
            write!(f, "\n  {confirmation}")?;
        }
        Ok(())
    }
}

/// Why a saved policy could not be loaded.
#[derive(Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// The file could not be read, or is not the JSON of a policy.
    Unreadable(io::Error),
    /// The file does not say which version of the format it has.
    Unversioned,
    /// The file has this version of the format, which this crate does not read.
    Version(String),
    /// The policy's regions leave a gap, overlap, or have a bound that is not a number.
    Regions,
}

impl Display for LoadError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(error) => write!(f, "cannot read the policy: {error}"),
            Self::Unversioned => f.write_str("not a saved policy: it has no `policy_version`"),
            Self::Version(version) => write!(
                f,
                "the policy has version {version}, and this build reads \"{VERSION}\""
            ),
            Self::Regions => f.write_str(
                "the regions of a piecewise policy must adjoin at rising numbers and be open at \
                 both ends",
            ),
        }
    }
}

impl std::error::Error for LoadError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Unreadable(error) => Some(error),
            _ => None,
        }
    }
}

impl From<io::Error> for LoadError {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOLDEN: &str = include_str!("golden.json");

    fn load_error(file: &str) -> String {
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
            r#""regions":[{"upper":"512","choice":"16"},{"lower":"512","choice":"64"}]},"#,
            r#""evidence":{"#
        );
        assert!(line.starts_with(start), "{line}");
    }

    #[test]
    fn a_tuning_shows_its_rules_and_the_confirmed_gain() {
        let text = Tuning::load(&include_bytes!("golden.json")[..])
            .unwrap()
            .to_string();
        let expected = [
            "blocked: piecewise policy",
            "  scale < 512: 16",
            "  512 ≤ scale: 64",
            "tried 4 of 4 candidates in 0.8 s; 1 failed",
            "  512: 64 against 16: faster, -31.2% (-32.0% to -30.4%), on fresh measurements",
        ];
        assert_eq!(text, expected.join("\n"));
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        assert!(load_error(&GOLDEN.replace("mmkp_1", "mmkp_2")).contains("mmkp_2"));
        assert!(load_error("{}").contains("policy_version"));
        assert!(load_error(&GOLDEN[..90]).contains("line"));
        assert!(
            load_error(&GOLDEN.replace(r#""lower": "512""#, r#""lower": "600""#))
                .contains("adjoin")
        );
    }

    #[test]
    fn a_step_from_a_later_version_is_skipped() {
        let event: TuningEvent =
            serde_json::from_str(r#"{"case":"c","step":"annealed","heat":3}"#).unwrap();
        assert_eq!(event.step, TuningStep::Unknown);
    }
}
