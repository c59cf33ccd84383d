//! Types that exist only so that code written for Criterion compiles. They do not affect a run.

/// How Criterion sizes its samples.
#[derive(Debug, Clone, Copy, Default)]
pub enum SamplingMode {
    /// Criterion chooses the mode.
    #[default]
    Auto,
    /// Each sample has more calls than the one before.
    Linear,
    /// All samples have the same number of calls.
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
    /// Has no effect, because plots choose their own axes.
    #[must_use]
    pub fn summary_scale(self, _new_scale: AxisScale) -> Self {
        self
    }
}

/// The tool with which Criterion draws its plots.
#[derive(Debug, Clone, Copy)]
pub enum PlottingBackend {
    /// The program `gnuplot`.
    Gnuplot,
    /// The crate `plotters`.
    Plotters,
    /// No plots are drawn.
    None,
}

/// What Criterion does with a baseline. No function of this crate takes this type.
#[derive(Debug, Clone, Copy)]
pub enum Baseline {
    /// Compares with the baseline if it exists.
    CompareLenient,
    /// Compares with the baseline, which must exist.
    CompareStrict,
    /// Replaces the baseline.
    Save,
    /// Saves no baseline.
    Discard,
}
