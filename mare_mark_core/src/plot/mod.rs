//! Plots as versioned data, which can be written as JSON or drawn as SVG.

// `views` turns results into the plots that `ir` defines, and `svg` draws those.
mod ir;
mod label;
mod svg;
#[cfg(test)]
mod tests;
mod views;

pub use ir::{Axis, Mark, PLOT_VERSION, Plot, PlotKind, Point, Series, Spacing, Tone, Unit};
pub(crate) use views::CasePlots;
