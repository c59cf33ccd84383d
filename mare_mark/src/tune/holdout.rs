//! The evidence that is kept from the search, to confirm its result.

use super::TuneError;
use std::{fmt::Display, ops::Range};

/// What a winner is confirmed on. Each part gives a verdict of its own. By default, fresh measurements.
///
/// Shapes and workloads name scales of the case by their text, and those scales are not searched. If the policy is
/// slower than the baseline there, or cannot run, it becomes a fallback.
#[derive(Debug, Clone, PartialEq)]
pub struct Holdout(pub(super) Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Part {
    Measurements,
    Datasets(Range<u64>),
    Shape(String),
    Workload {
        name: String,
        mix: Vec<(String, f64)>,
    },
}

impl Default for Holdout {
    fn default() -> Self {
        Self::measurements()
    }
}

impl Holdout {
    /// Fresh rounds at each searched scale.
    pub fn measurements() -> Self {
        Self(vec![Part::Measurements])
    }

    /// The datasets with these indices, at each searched scale. The search uses only later ones.
    pub fn datasets(indices: Range<u64>) -> Self {
        Self(vec![Part::Datasets(indices)])
    }

    /// Whole scales, at each of which the policy's choice is tried.
    pub fn shapes(scales: impl IntoIterator<Item: Display>) -> Self {
        Self(
            scales
                .into_iter()
                .map(|scale| Part::Shape(scale.to_string()))
                .collect(),
        )
    }

    /// Scales with how often each is called. The policy is judged on their total time.
    pub fn workload<S: Display>(
        name: impl Into<String>,
        mix: impl IntoIterator<Item = (S, f64)>,
    ) -> Self {
        let mix = mix
            .into_iter()
            .map(|(scale, calls)| (scale.to_string(), calls))
            .collect();
        Self(vec![Part::Workload {
            name: name.into(),
            mix,
        }])
    }

    /// Both.
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// The scales that are not searched, once for each time that they are named.
    pub(super) fn scales(&self) -> Vec<&String> {
        let mut scales = Vec::new();
        for part in &self.0 {
            match part {
                Part::Shape(scale) => scales.push(scale),
                Part::Workload { mix, .. } => scales.extend(mix.iter().map(|(scale, _)| scale)),
                Part::Measurements | Part::Datasets(_) => {}
            }
        }
        scales
    }

    /// The first dataset past all that are reserved.
    pub(super) fn first_free_dataset(&self) -> u64 {
        self.0
            .iter()
            .map(|part| {
                if let Part::Datasets(range) = part {
                    range.end
                } else {
                    0
                }
            })
            .max()
            .unwrap_or(0)
    }

    pub(super) fn validate(&self, scales: &[String]) -> Result<(), TuneError> {
        let held = self.scales();
        if let Some(&unknown) = held.iter().find(|scale| !scales.contains(scale)) {
            return Err(TuneError::UnknownScale {
                scale: unknown.clone(),
                scales: scales.to_vec(),
            });
        }
        let is_weighted = |mix: &[(String, f64)]| {
            !mix.is_empty() && mix.iter().all(|(_, w)| w.is_finite() && *w > 0.0)
        };
        let broken = self.0.iter().find_map(|part| match part {
            Part::Datasets(range) if range.is_empty() || range.end > u32::MAX.into() => {
                Some("held-out datasets must be a range that is not empty and ends below 2^32")
            }
            Part::Workload { mix, .. } if !is_weighted(mix) => {
                Some("a workload needs scales with finite weights above 0")
            }
            _ => None,
        });
        let broken = broken
            .or(self.0.is_empty().then_some("the holdout holds nothing"))
            .or(scales
                .iter()
                .all(|scale| held.contains(&scale))
                .then_some("the holdout leaves no scale to search"));
        broken.map_or(Ok(()), |rule| Err(TuneError::Setting(rule)))
    }
}
