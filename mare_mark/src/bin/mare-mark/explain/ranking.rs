//! Makes costs, and puts them in the order in which a table shows them.

use mare_mark::model::Cost;

/// The most rows of a table.
const MAX_ROWS: usize = 50;
/// A row is left out if its time in both builds is less than this share of the whole.
const MIN_SHARE: f64 = 0.002;

pub(super) fn cost(name: &str, ns: f64, baseline_ns: Option<f64>) -> Cost {
    let mut cost = Cost::default();
    (cost.name, cost.ns, cost.baseline_ns) = (name.to_owned(), ns, baseline_ns);
    cost
}

/// Returns the costs that matter. Those that changed most come first, or without a baseline, those
/// that take the most time.
pub(super) fn ranked(mut costs: Vec<Cost>) -> Vec<Cost> {
    let size = |cost: &Cost| cost.ns.max(cost.baseline_ns.unwrap_or(0.0));
    let min_ns = MIN_SHARE * costs.iter().map(size).sum::<f64>();
    costs.retain(|cost| size(cost) >= min_ns);
    let weight = |cost: &Cost| cost.delta_ns().map_or(cost.ns, f64::abs);
    costs.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    costs.truncate(MAX_ROWS);
    costs
}
