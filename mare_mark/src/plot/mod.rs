//! Plots as versioned data, how results become them, and how they become SVG.

mod ir;
mod label;
mod svg;
#[cfg(test)]
mod tests;
mod views;

pub use ir::{Axis, Mark, PLOT_VERSION, Plot, PlotKind, Point, Series, Spacing, Tone, Unit};
pub(crate) use views::CasePlots;
