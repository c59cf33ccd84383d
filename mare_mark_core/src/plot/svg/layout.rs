//! Computes where the parts of a plot go, in pixels, before anything is drawn.

use super::axis_range::AxisRange;
use super::canvas::{Xy, text_width};
use super::ticks::ticks;
use crate::plot::ir::{Mark, Plot, Point, Series, Spacing, Unit};
use crate::plot::label;

/// The width of every plot.
pub(super) const WIDTH: f64 = 500.0;
/// The empty space at the edges of the image.
pub(super) const MARGIN: f64 = 8.0;
/// The height of a line of text.
pub(super) const LINE_HEIGHT: f64 = 19.0;
/// The most columns of text in the name of a row or in the label of a point.
const MAX_LABEL_COLUMNS: usize = 22;

/// The layout of one plot.
pub(super) struct Layout<'p> {
    /// The width and the height of the image.
    pub size: Xy,
    pub x: AxisRange<'p>,
    pub y: AxisRange<'p>,
    /// The edges of the area that the data is drawn in.
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// Whether the vertical axis is a list of names, which is read from the top.
    pub has_rows: bool,
    /// The ticks of the vertical axis, each as a fraction of the axis and a shortened label.
    pub y_ticks: Vec<(f64, String)>,
    pub legend: Vec<LegendEntry<'p>>,
}

/// The entry of one series in the legend.
pub(super) struct LegendEntry<'p> {
    /// The left end of the entry, at half its height.
    pub position: Xy,
    /// The shortened name of the series.
    pub name: String,
    pub series: &'p Series,
}

impl<'p> Layout<'p> {
    pub fn new(plot: &'p Plot) -> Self {
        let (x, y) = axis_ranges(plot);
        let rows = match &plot.y.spacing {
            Spacing::Categories(names) => Some(names.len().max(1)),
            _ => None,
        };

        let legend = legend(plot);
        let heading_bottom = match legend.last() {
            Some(entry) => entry.position.1 + LINE_HEIGHT / 2.0,
            None => MARGIN + LINE_HEIGHT,
        };
        let y_label_height = if plot.y.label.is_empty() {
            8.0
        } else {
            LINE_HEIGHT + 10.0
        };
        let top = heading_bottom + y_label_height;
        let bottom = top + data_height(plot, rows);
        let lines_below = if plot.x.label.is_empty() { 1.5 } else { 2.5 };

        // A heatmap has no labels to its right, which leaves more room for the names of its rows.
        let columns = MAX_LABEL_COLUMNS + if has_mark(plot, Mark::Cells) { 4 } else { 0 };
        let mut y_ticks = ticks(&y, 5);
        let mut y_tick_width = 12.0f64;
        for (_, text) in &mut y_ticks {
            *text = label::shorten(text, columns);
            y_tick_width = y_tick_width.max(text_width(text));
        }
        Self {
            size: (WIDTH, (bottom + LINE_HEIGHT * lines_below).ceil()),
            x,
            y,
            left: MARGIN + 8.0 + y_tick_width,
            right: WIDTH - MARGIN - right_padding(plot, rows.is_some()),
            top,
            bottom,
            has_rows: rows.is_some(),
            y_ticks,
            legend,
        }
    }

    /// Converts a fraction of the horizontal axis to pixels.
    pub fn x_pixel(&self, fraction: f64) -> f64 {
        self.left + fraction * (self.right - self.left)
    }

    /// Converts a fraction of the vertical axis to pixels.
    pub fn y_pixel(&self, fraction: f64) -> f64 {
        let from_top = if self.has_rows {
            fraction
        } else {
            1.0 - fraction
        };
        self.top + (self.bottom - self.top) * from_top
    }

    /// Converts a horizontal value to pixels. A value beyond the axis goes to its nearest end.
    pub fn clamped_x(&self, value: f64) -> f64 {
        self.x_pixel(self.x.clamped_fraction(value))
    }

    /// Converts a vertical value to pixels. A value beyond the axis goes to its nearest end.
    pub fn clamped_y(&self, value: f64) -> f64 {
        self.y_pixel(self.y.clamped_fraction(value))
    }

    /// Returns the width and the height that one category takes.
    pub fn category_size(&self) -> Xy {
        (
            (self.right - self.left) * self.x.category_share(),
            (self.bottom - self.top) * self.y.category_share(),
        )
    }

    /// Returns the points of `series` that both axes can show, each with its position in pixels.
    pub fn place<'s>(&self, series: &'s Series) -> Vec<(Xy, &'s Point)> {
        let mut placed = Vec::new();
        for point in &series.points {
            if let (Some(x), Some(y)) = (self.x.fraction(point.x), self.y.fraction(point.y)) {
                placed.push(((self.x_pixel(x), self.y_pixel(y)), point));
            }
        }
        placed
    }
}

/// Returns the shortened label of `point`, if it has one.
pub(super) fn point_label(point: &Point) -> Option<String> {
    Some(label::shorten(point.label.as_ref()?, MAX_LABEL_COLUMNS))
}

/// Returns the plot's threshold if it is drawn as a band, which needs an axis of ratios.
pub(super) fn threshold_band(plot: &Plot) -> Option<(f64, f64)> {
    plot.threshold
        .filter(|_| plot.x.unit == Unit::Ratio || plot.y.unit == Unit::Ratio)
}

fn has_mark(plot: &Plot, mark: Mark) -> bool {
    plot.series.iter().any(|series| series.mark == mark)
}

/// Chooses the ranges of the horizontal and the vertical axis. They cover the points, the threshold
/// band, and zero for bars and for lines that are not ratios.
fn axis_ranges(plot: &Plot) -> (AxisRange<'_>, AxisRange<'_>) {
    let (mut xs, mut ys) = (Vec::new(), Vec::new());
    let (mut x_interval_ends, mut y_interval_ends) = (Vec::new(), Vec::new());
    for series in &plot.series {
        let interval_ends = match series.mark {
            Mark::Line => &mut y_interval_ends,
            _ => &mut x_interval_ends,
        };
        for point in &series.points {
            xs.push(point.x);
            ys.push(point.y);
            if let Some((low, high)) = point.range {
                interval_ends.extend_from_slice(&[low, high]);
            }
        }
        match series.mark {
            Mark::Bars => xs.push(0.0),
            Mark::Line if plot.y.unit != Unit::Ratio => ys.push(0.0),
            _ => {}
        }
    }
    if let Some((low, high)) = threshold_band(plot) {
        let ratios = match plot.x.unit {
            Unit::Ratio => &mut xs,
            _ => &mut ys,
        };
        ratios.extend_from_slice(&[low, high]);
    }
    (
        AxisRange::new(&plot.x, &xs, &x_interval_ends),
        AxisRange::new(&plot.y, &ys, &y_interval_ends),
    )
}

/// Places an entry for each named series under the title, and starts a new line when one is full.
fn legend(plot: &Plot) -> Vec<LegendEntry<'_>> {
    let mut entries = Vec::new();
    let (mut x, mut y) = (MARGIN, MARGIN + 1.5 * LINE_HEIGHT + 2.0);
    for series in plot.series.iter().filter(|series| !series.name.is_empty()) {
        let name = label::shorten(&series.name, 30);
        let width = text_width(&name) + 30.0;
        if x + width > WIDTH + 10.0 {
            (x, y) = (MARGIN, y + LINE_HEIGHT);
        }
        entries.push(LegendEntry {
            position: (x, y),
            name,
            series,
        });
        x += width;
    }
    entries
}

/// Returns the height of the data area. `rows` is the number of categories on the vertical axis.
fn data_height(plot: &Plot, rows: Option<usize>) -> f64 {
    let Some(rows) = rows.map(|rows| rows as f64) else {
        return if has_mark(plot, Mark::Trace) {
            150.0
        } else {
            200.0
        };
    };
    let row_height = if has_mark(plot, Mark::Ridge) {
        (210.0 / rows).clamp(36.0, 130.0)
    } else if has_mark(plot, Mark::Cells) {
        (170.0 / rows).clamp(28.0, 42.0)
    } else {
        (170.0 / rows).clamp(20.0, 42.0)
    };
    row_height * rows
}

/// Returns the space to the right of the data area. A plot of rows has its points' labels there.
fn right_padding(plot: &Plot, has_rows: bool) -> f64 {
    let mut padding = 4.0f64;
    for series in &plot.series {
        if has_rows && series.mark != Mark::Cells {
            for text in series.points.iter().filter_map(point_label) {
                padding = padding.max(text_width(&text) + 10.0);
            }
        }
    }
    padding
}
