//! Macros that define the setters which `Criterion`, `BenchmarkGroup` and the legacy benchmark
//! types have in common.

/// Defines the setters that every configurable type has. `$this` is `Self` or `&mut Self`, and the
/// type must have a field named `settings`.
macro_rules! setters {
    ($this:ty) => {
        /// Has no effect, and the run prints a note that says so. Rounds go on until the verdict is
        /// clear or the budget is spent.
        ///
        /// # Panics
        ///
        /// If `n` is less than 10.
        #[track_caller]
        pub fn sample_size(self: $this, n: usize) -> $this {
            assert!(n >= 10, "the sample size must be at least 10, not {n}");
            $crate::run::report_ignored("sample_size");
            self
        }

        /// Has no effect, and the run prints a note that says so. The length of the warm-up is
        /// found by measuring.
        ///
        /// # Panics
        ///
        /// If `dur` is zero.
        #[track_caller]
        pub fn warm_up_time(self: $this, dur: std::time::Duration) -> $this {
            assert!(!dur.is_zero(), "the warm-up time must be more than zero");
            $crate::run::report_ignored("warm_up_time");
            self
        }

        /// Has no effect, and the run prints a note that says so. `--budget` sets the most time
        /// that a benchmark may take.
        ///
        /// # Panics
        ///
        /// If `dur` is zero.
        #[track_caller]
        pub fn measurement_time(self: $this, dur: std::time::Duration) -> $this {
            assert!(
                !dur.is_zero(),
                "the measurement time must be more than zero"
            );
            $crate::run::report_ignored("measurement_time");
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

        /// Has no effect, and the run prints a note that says so.
        pub fn nresamples(self: $this, _n: usize) -> $this {
            $crate::run::report_ignored("nresamples");
            self
        }

        /// Has no effect, and the run prints a note that says so. Intervals are always at 99 %.
        pub fn confidence_level(self: $this, _cl: f64) -> $this {
            $crate::run::report_ignored("confidence_level");
            self
        }

        /// Has no effect, and the run prints a note that says so. Verdicts come from the intervals.
        pub fn significance_level(self: $this, _sl: f64) -> $this {
            $crate::run::report_ignored("significance_level");
            self
        }
    };
}
pub(crate) use setters;

/// Defines the setters that groups have, but [`Criterion`](crate::Criterion) itself does not.
macro_rules! group_setters {
    ($this:ty) => {
        /// Has no effect, and the run prints a note that says so. Plots choose their own axes.
        pub fn plot_config(self: $this, _new_config: $crate::PlotConfiguration) -> $this {
            $crate::run::report_ignored("plot_config");
            self
        }

        /// Has no effect: all batches have the same size, as with
        /// [`Flat`](crate::SamplingMode::Flat). If the mode is
        /// [`Linear`](crate::SamplingMode::Linear), the run prints a note that says so.
        pub fn sampling_mode(self: $this, new_mode: $crate::SamplingMode) -> $this {
            if matches!(new_mode, $crate::SamplingMode::Linear) {
                $crate::run::report_ignored("SamplingMode::Linear");
            }
            self
        }
    };
}
pub(crate) use group_setters;
