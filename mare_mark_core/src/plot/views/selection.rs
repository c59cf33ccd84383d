//! Chooses which items a plot shows when there are too many, and says so in its caption.

use crate::model::CompactSort;
use crate::plot::ir::Plot;

/// The most rows that one plot lists.
pub(super) const MAX_ROWS: usize = 24;
/// The most scales that one heatmap shows.
pub(super) const MAX_HEATMAP_COLUMNS: usize = 8;

/// Returns at most `limit` evenly spaced indices of a list of `count` items, in rising order. The
/// last item is always included.
#[inline(never)]
pub(super) fn evenly_spaced(count: usize, limit: usize) -> Vec<usize> {
    if count <= limit {
        return (0..count).collect();
    }
    let last = count - 1;
    let mut indices = Vec::new();
    for step in (0..limit).rev() {
        indices.push(last - step * last / (limit - 1).max(1));
    }
    indices
}

/// Returns the indices of the `limit` largest `scores`, in rising order of index. Among equal
/// scores, the earlier ones are chosen.
#[inline(never)]
pub(super) fn top_scoring(scores: &[f64], limit: usize) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..scores.len()).collect();
    indices.compact_sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    indices.truncate(limit);
    indices.compact_sort_by(usize::cmp);
    indices
}

/// Adds "Shows 8 of 20 `what`." to the caption, if the plot does not show all the items.
#[inline(never)]
pub(super) fn note_omitted(plot: &mut Plot, shown: usize, total: usize, what: &str) {
    if shown < total {
        plot.caption += &format!(" Shows {shown} of {total} {what}.");
    }
}
