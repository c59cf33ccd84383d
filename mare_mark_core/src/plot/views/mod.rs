//! Turns the results of a case into plots.
//!
//! A plot is made only if it has something to show. Only benchmarks that have a time are plotted,
//! so no failed, invalid or discarded batch appears in a plot.

mod case_data;
mod case_plots;
mod heatmap;
mod history;
mod intervals;
mod pareto;
mod samples;
mod scaling;
mod selection;
mod tuning;

pub(crate) use case_plots::CasePlots;
