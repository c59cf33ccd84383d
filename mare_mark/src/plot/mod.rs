//! Plots as versioned data, and how results become them.

mod ir;

pub use ir::{Axis, Mark, PLOT_VERSION, Plot, PlotKind, Point, Series, Spacing, Tone, Unit};
