//! Policies and their evidence as plain text.

use super::{Confirmation, HoldoutKind, Policy, Tuning};
use std::fmt::{self, Display, Formatter, Write};

/// A user's text with its control characters escaped, so that it stays on its line.
struct Plain<'a>(&'a str);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            if c.is_control() {
                c.escape_default().fmt(f)
            } else {
                f.write_char(c)
            }
        })
    }
}

/// The kind of policy, then one indented line per rule.
impl Display for Policy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global { choice } => write!(f, "global policy\n  every scale: {}", Plain(choice)),
            Self::Piecewise { regions } => {
                f.write_str("piecewise policy")?;
                regions.iter().try_for_each(|region| {
                    f.write_str("\n  ")?;
                    region
                        .lower
                        .iter()
                        .try_for_each(|lower| write!(f, "{} ≤ ", Plain(lower)))?;
                    f.write_str("scale")?;
                    region
                        .upper
                        .iter()
                        .try_for_each(|upper| write!(f, " < {}", Plain(upper)))?;
                    write!(f, ": {}", Plain(&region.choice))
                })
            }
            Self::Lookup { entries, default } => {
                f.write_str("lookup policy")?;
                for entry in entries {
                    write!(f, "\n  {}: {}", Plain(&entry.scale), Plain(&entry.choice))?;
                }
                write!(f, "\n  any other scale: {}", Plain(default))
            }
            Self::Pareto { fronts, default } => {
                f.write_str("Pareto policy")?;
                for front in fronts {
                    write!(f, "\n  {}: {}", Plain(&front.scale), Plain(&front.choice))?;
                    for point in &front.points {
                        write!(
                            f,
                            "\n    {}: {:.1} ns",
                            Plain(&point.candidate),
                            point.time_ns
                        )?;
                        point
                            .secondary
                            .iter()
                            .try_for_each(|cost| write!(f, ", {cost}"))?;
                    }
                }
                write!(f, "\n  any other scale: {}", Plain(default))
            }
            Self::Fallback { choice, reason } => {
                write!(f, "fallback policy, because {}", Plain(reason))?;
                choice
                    .iter()
                    .try_for_each(|choice| write!(f, "\n  every scale: {}", Plain(choice)))
            }
        }
    }
}

impl Display for HoldoutKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measurements => "fresh measurements",
            Self::Datasets => "held-out datasets",
            Self::Shape => "held-out shape",
            Self::Workload => "held-out workload",
        })
    }
}

impl Display for Confirmation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let candidate = Plain(self.candidate.as_deref().unwrap_or("the policy"));
        write!(
            f,
            "{}: {candidate} against {}: {}",
            Plain(&self.at),
            Plain(&self.against),
            self.decision
        )?;
        self.delta_pct
            .iter()
            .try_for_each(|delta| write!(f, ", {delta:+.1} %"))?;
        if let (Some(low), Some(high)) = (self.low_pct, self.high_pct) {
            write!(f, " [{low:+.1}, {high:+.1}]")?;
        }
        write!(
            f,
            " ({}, {} round{})",
            self.holdout,
            self.rounds,
            if self.rounds == 1 { "" } else { "s" }
        )
    }
}

impl Display for Tuning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let evidence = &self.evidence;
        write!(f, "{}: {}", Plain(&self.case), self.policy)?;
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
        evidence
            .confirmations
            .iter()
            .try_for_each(|confirmation| write!(f, "\n  {confirmation}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            "  512: 64 against 16: faster, -31.2 % [-32.0, -30.4] (fresh measurements, 12 rounds)",
        ];
        assert_eq!(text, expected.join("\n"));
    }

    #[test]
    fn control_characters_stay_text() {
        let policy = Policy::Global {
            choice: "a\n\u{1b}[2J".into(),
        };
        assert_eq!(
            policy.to_string(),
            "global policy\n  every scale: a\\n\\u{1b}[2J"
        );
    }
}
