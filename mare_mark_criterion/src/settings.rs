//! Criterion's settings, and what they come to here: upper bounds and a threshold.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Criterion's own, which stands in when only the warm-up is set.
const USUAL_MEASUREMENT: Duration = Duration::from_secs(5);

/// What was set. What was not leaves the preset alone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub warm_up: Option<Duration>,
    pub measurement: Option<Duration>,
    pub samples: Option<usize>,
    /// A fraction.
    pub noise: Option<f64>,
}

impl Settings {
    /// These, and `outer` where they say nothing.
    pub fn or(self, outer: Self) -> Self {
        Self {
            warm_up: self.warm_up.or(outer.warm_up),
            measurement: self.measurement.or(outer.measurement),
            samples: self.samples.or(outer.samples),
            noise: self.noise.or(outer.noise),
        }
    }

    /// The most seconds that a benchmark may take.
    pub fn most_seconds(self) -> Option<f64> {
        let measurement = self
            .measurement
            .or(self.warm_up.map(|_| USUAL_MEASUREMENT))?;
        Some(
            measurement
                .saturating_add(self.warm_up.unwrap_or_default())
                .as_secs_f64(),
        )
    }
}

/// The setters that every configurable type has. `$this` is `self` or `&mut self`, with a field `settings`.
macro_rules! setters {
    ($this:ty) => {
        /// Takes at most `n` rounds.
        ///
        /// # Panics
        ///
        /// If `n` is less than 10.
        #[track_caller]
        #[allow(unused_mut)]
        pub fn sample_size(mut self: $this, n: usize) -> $this {
            assert!(n >= 10, "the sample size must be at least 10, not {n}");
            self.settings.samples = Some(n);
            self
        }

        /// Adds to the time that a benchmark may take. Warm-up itself is sized by measuring.
        ///
        /// # Panics
        ///
        /// If `dur` is zero.
        #[track_caller]
        #[allow(unused_mut)]
        pub fn warm_up_time(mut self: $this, dur: std::time::Duration) -> $this {
            assert!(!dur.is_zero(), "the warm-up time must be more than zero");
            self.settings.warm_up = Some(dur);
            self
        }

        /// Lowers a benchmark's budget to `dur` and any warm-up time. It never raises it; `--budget` does.
        ///
        /// # Panics
        ///
        /// If `dur` is zero.
        #[track_caller]
        #[allow(unused_mut)]
        pub fn measurement_time(mut self: $this, dur: std::time::Duration) -> $this {
            assert!(
                !dur.is_zero(),
                "the measurement time must be more than zero"
            );
            self.settings.measurement = Some(dur);
            self
        }

        /// Sets the smallest difference that matters, as a fraction.
        ///
        /// # Panics
        ///
        /// If `threshold` is negative or not finite.
        #[track_caller]
        #[allow(unused_mut)]
        pub fn noise_threshold(mut self: $this, threshold: f64) -> $this {
            assert!(
                threshold >= 0.0 && threshold.is_finite(),
                "the noise threshold must be 0 or more: {threshold}"
            );
            self.settings.noise = Some(threshold);
            self
        }

        /// Has no effect, and the run says so.
        pub fn nresamples(self: $this, _n: usize) -> $this {
            $crate::run::ignore("nresamples");
            self
        }

        /// Has no effect, and the run says so: intervals are at 99 %.
        pub fn confidence_level(self: $this, _cl: f64) -> $this {
            $crate::run::ignore("confidence_level");
            self
        }

        /// Has no effect, and the run says so: verdicts come from the intervals.
        pub fn significance_level(self: $this, _sl: f64) -> $this {
            $crate::run::ignore("significance_level");
            self
        }
    };
}
pub(crate) use setters;

/// The setters that [`Criterion`](crate::Criterion) itself lacks.
macro_rules! group_setters {
    ($this:ty) => {
        /// Has no effect, and the run says so: plots choose their own axes.
        pub fn plot_config(self: $this, _new_config: $crate::PlotConfiguration) -> $this {
            $crate::run::ignore("plot_config");
            self
        }

        /// Batches are all of one size, as with [`Flat`](crate::SamplingMode::Flat). The run says so if asked for
        /// [`Linear`](crate::SamplingMode::Linear).
        pub fn sampling_mode(self: $this, new_mode: $crate::SamplingMode) -> $this {
            if matches!(new_mode, $crate::SamplingMode::Linear) {
                $crate::run::ignore("SamplingMode::Linear");
            }
            self
        }
    };
}
pub(crate) use group_setters;

/// How Criterion sizes its samples.
#[derive(Debug, Clone, Copy, Default)]
pub enum SamplingMode {
    /// As it sees fit.
    #[default]
    Auto,
    /// Ever larger.
    Linear,
    /// All alike.
    Flat,
}

/// The scale of an axis in Criterion's plots.
#[derive(Debug, Clone, Copy, Default)]
pub enum AxisScale {
    /// Equal steps are equal differences.
    #[default]
    Linear,
    /// Equal steps are equal ratios.
    Logarithmic,
}

/// How Criterion draws a group.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PlotConfiguration {}

impl PlotConfiguration {
    /// Has no effect: plots choose their own axes.
    #[must_use]
    pub fn summary_scale(self, _new_scale: AxisScale) -> Self {
        self
    }
}

/// What Criterion draws with.
#[derive(Debug, Clone, Copy)]
pub enum PlottingBackend {
    /// The program `gnuplot`.
    Gnuplot,
    /// The crate `plotters`.
    Plotters,
    /// Nothing.
    None,
}

/// What Criterion does with a baseline. No function takes one.
#[derive(Debug, Clone, Copy)]
pub enum Baseline {
    /// Compares with it if it exists.
    CompareLenient,
    /// Compares with it, and it must exist.
    CompareStrict,
    /// Replaces it.
    Save,
    /// Keeps nothing.
    Discard,
}
