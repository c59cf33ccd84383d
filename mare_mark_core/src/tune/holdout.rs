//! `Holdout`: the measurements, datasets or scales that are kept out of the search, so that they
//! can confirm its result.

use super::error::TuneError;
use std::{fmt::Display, ops::Range};

/// What a winner is confirmed on. The default is [`Holdout::measurements`].
///
/// Several holdouts can be combined with [`and`](Self::and), and each then gives its own verdict.
///
/// Shapes and workloads name scales of the case by their text, and those scales are not searched.
/// If the tuned policy is slower than the baseline there, or cannot run there, a fallback policy
/// replaces it.
#[derive(Debug, Clone, PartialEq)]
pub struct Holdout(Vec<HoldoutPart>);

/// One part of a holdout, which gives one verdict wherever it is measured.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum HoldoutPart {
    Measurements,
    Datasets(Range<u64>),
    Shape(String),
    Workload {
        name: String,
        /// The text of each scale, and how often that scale is called.
        mix: Vec<(String, f64)>,
    },
}

impl Default for Holdout {
    fn default() -> Self {
        Self::measurements()
    }
}

impl Holdout {
    /// Confirms the winner in new rounds at each searched scale.
    pub fn measurements() -> Self {
        Self(vec![HoldoutPart::Measurements])
    }

    /// Confirms the winner on the datasets with these indices, at each searched scale. The search
    /// itself uses only datasets with higher indices.
    pub fn datasets(indices: Range<u64>) -> Self {
        Self(vec![HoldoutPart::Datasets(indices)])
    }

    /// Keeps these scales out of the search, and measures the policy's choice at each of them.
    pub fn shapes(scales: impl IntoIterator<Item: Display>) -> Self {
        Self(
            scales
                .into_iter()
                .map(|scale| HoldoutPart::Shape(scale.to_string()))
                .collect(),
        )
    }

    /// Keeps the scales in `mix` out of the search, and judges the policy on their total time. Each
    /// scale is paired with how often it is called.
    pub fn workload<S: Display>(
        name: impl Into<String>,
        mix: impl IntoIterator<Item = (S, f64)>,
    ) -> Self {
        let mix = mix
            .into_iter()
            .map(|(scale, calls)| (scale.to_string(), calls))
            .collect();
        Self(vec![HoldoutPart::Workload {
            name: name.into(),
            mix,
        }])
    }

    /// Combines two holdouts. The result is confirmed on both.
    pub fn and(mut self, mut other: Self) -> Self {
        self.0.append(&mut other.0);
        self
    }

    pub(super) fn parts(&self) -> &[HoldoutPart] {
        &self.0
    }

    /// The scales that are kept out of the search. A scale that is named twice appears twice.
    pub(super) fn scales(&self) -> Vec<&str> {
        let mut scales = Vec::new();
        for part in &self.0 {
            match part {
                HoldoutPart::Shape(scale) => scales.push(scale.as_str()),
                HoldoutPart::Workload { mix, .. } => {
                    for (scale, _) in mix {
                        scales.push(scale.as_str());
                    }
                }
                HoldoutPart::Measurements | HoldoutPart::Datasets(_) => {}
            }
        }
        scales
    }

    /// The lowest dataset index that is above all the reserved ones.
    pub(super) fn first_free_dataset(&self) -> u64 {
        let mut first = 0;
        for part in &self.0 {
            if let HoldoutPart::Datasets(range) = part {
                first = first.max(range.end);
            }
        }
        first
    }

    /// The parts of this holdout that need no scale outside `scales`. If those do not make a valid
    /// holdout, the result is the default one.
    pub(super) fn narrowed(&self, scales: &[String]) -> Self {
        let mut narrowed = Self(Vec::new());
        for part in &self.0 {
            let has_its_scales = match part {
                HoldoutPart::Shape(scale) => scales.contains(scale),
                HoldoutPart::Workload { mix, .. } => {
                    mix.iter().all(|(scale, _)| scales.contains(scale))
                }
                HoldoutPart::Measurements | HoldoutPart::Datasets(_) => true,
            };
            if has_its_scales {
                narrowed.0.push(part.clone());
            }
        }
        match narrowed.validate(scales) {
            Ok(()) => narrowed,
            Err(_) => Self::default(),
        }
    }

    /// Checks that the holdout can be measured in a case that has these scales.
    pub(super) fn validate(&self, scales: &[String]) -> Result<(), TuneError> {
        let held_out = self.scales();
        for &scale in &held_out {
            if !scales.iter().any(|known| known == scale) {
                return Err(TuneError::UnknownScale {
                    scale: scale.to_owned(),
                    scales: scales.to_vec(),
                });
            }
        }
        let is_weight = |calls: f64| calls.is_finite() && calls > 0.0;
        for part in &self.0 {
            match part {
                HoldoutPart::Datasets(range) if range.is_empty() || range.end > u32::MAX.into() => {
                    return Err(TuneError::Setting(
                        "held-out datasets must be a range that is not empty and ends below 2^32",
                    ));
                }
                HoldoutPart::Workload { mix, .. }
                    if mix.is_empty() || !mix.iter().all(|&(_, calls)| is_weight(calls)) =>
                {
                    return Err(TuneError::Setting(
                        "a workload needs scales with finite weights above 0",
                    ));
                }
                _ => {}
            }
        }
        if self.0.is_empty() {
            return Err(TuneError::Setting(
                "the holdout is empty; give it inputs or scales to check the choice on",
            ));
        }
        if scales.iter().all(|scale| held_out.contains(&&**scale)) {
            return Err(TuneError::Setting("the holdout leaves no scale to search"));
        }
        Ok(())
    }
}
