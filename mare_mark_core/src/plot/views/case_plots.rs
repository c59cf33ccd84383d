//! Makes all the plots of a case, and divides them into results and diagnostics.

use super::case_data::CaseData;
use super::{heatmap, history, intervals, pareto, samples, scaling, tuning};
use crate::analysis::{MergedCase, Spread};
use crate::plot::ir::Plot;

/// The report shows results in two columns, so diagnostics move up until there are this many.
const MIN_RESULT_PLOTS: usize = 2;

/// The plots of one case.
pub(crate) struct CasePlots {
    /// The plots that show what was found.
    pub results: Vec<Plot>,
    /// The plots that show how far the measurements can be trusted.
    pub diagnostics: Vec<Plot>,
}

impl CasePlots {
    /// Makes the plots of `case`. `spreads` has a list for each run that was merged, in the order
    /// given, and each list follows the order of that run's `benchmarks()`.
    pub fn new(case: &MergedCase<'_>, spreads: &[Vec<Spread>]) -> Self {
        let data = CaseData::new(case, spreads);
        let mut results = if case.latest.plan.tuned {
            tuning::plots(case.latest)
        } else {
            result_plots(&data)
        };
        let mut diagnostics = samples::plots(&data);
        match history::plot(&data) {
            Some(history) if history.has_changes => results.push(history.plot),
            Some(history) => diagnostics.insert(diagnostics.len().min(1), history.plot),
            None => {}
        }
        while results.len() < MIN_RESULT_PLOTS && !diagnostics.is_empty() {
            results.push(diagnostics.remove(0));
        }
        for plot in results.iter_mut().chain(&mut diagnostics) {
            plot.suite = case.source.run.suite().to_string();
            plot.case.clone_from(&case.latest.plan.id);
        }
        Self {
            results,
            diagnostics,
        }
    }
}

/// Returns the plots that compare the benchmarks of a case that is not tuned.
fn result_plots(data: &CaseData<'_>) -> Vec<Plot> {
    let views: [fn(&CaseData<'_>) -> Option<Plot>; 5] = [
        scaling::plot,
        heatmap::plot,
        intervals::against_first,
        intervals::against_baseline,
        pareto::plot,
    ];
    let mut plots = Vec::new();
    for view in views {
        if let Some(plot) = view(data) {
            plots.push(plot);
        }
    }
    plots
}
