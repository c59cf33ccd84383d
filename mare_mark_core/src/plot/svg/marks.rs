//! Draws the series of a plot, each with its kind of [`Mark`].

use super::canvas::{BETTER, CHAR_WIDTH, Canvas, FAINT, FOREGROUND, WORSE, Xy, tone_colour};
use super::layout::{Layout, point_label};
use crate::plot::ir::{Mark, Plot, Point, Tone};
use crate::plot::label;
use plotters::style::text_anchor::HPos;
use plotters::style::{FontStyle, RGBColor};

/// A point and its position in pixels.
type PlacedPoint<'p> = (Xy, &'p Point);

pub(super) fn draw(canvas: &mut Canvas<'_>, layout: &Layout<'_>, plot: &Plot) {
    for series in &plot.series {
        let points = layout.place(series);
        let (tone, colour) = (series.tone, tone_colour(series.tone));
        match series.mark {
            Mark::Line => {
                draw_range_band(canvas, layout, &points, colour);
                canvas.line(&positions(&points), colour, 2.0);
                for &(position, _) in &points {
                    canvas.marker(position, tone);
                }
            }
            Mark::Trace => {
                canvas.line(&positions(&points), colour, 1.5);
                if let (Some(first), Some(last)) = (points.first(), points.last()) {
                    canvas.marker(first.0, tone);
                    canvas.marker(last.0, tone);
                }
            }
            Mark::Steps => draw_steps(canvas, &points, colour),
            Mark::Points => {
                for &point in &points {
                    draw_whisker(canvas, layout, point, colour);
                    canvas.marker(point.0, tone);
                }
            }
            Mark::Bars => draw_bars(canvas, layout, &points, colour),
            Mark::Ridge => draw_ridge(canvas, layout, &points, colour),
            Mark::Cells => draw_cells(canvas, layout, plot, &points, tone),
        }
    }
}

fn positions(points: &[PlacedPoint<'_>]) -> Vec<Xy> {
    let mut positions = Vec::new();
    for &(position, _) in points {
        positions.push(position);
    }
    positions
}

/// Shades the area between the low and the high ends of the points' ranges, if any has a range.
fn draw_range_band(
    canvas: &mut Canvas<'_>,
    layout: &Layout<'_>,
    points: &[PlacedPoint<'_>],
    colour: RGBColor,
) {
    if points.iter().all(|(_, point)| point.range.is_none()) {
        return;
    }
    let range = |point: &Point| point.range.unwrap_or((point.y, point.y));
    let mut outline = Vec::new();
    for &((x, _), point) in points {
        outline.push((x, layout.clamped_y(range(point).1)));
    }
    for &((x, _), point) in points.iter().rev() {
        outline.push((x, layout.clamped_y(range(point).0)));
    }
    canvas.polygon(&outline, colour, 0.2);
}

/// Joins each point to the next with a horizontal and then a vertical line.
fn draw_steps(canvas: &mut Canvas<'_>, points: &[PlacedPoint<'_>], colour: RGBColor) {
    let mut corners = Vec::new();
    for pair in points.windows(2) {
        let (from, to) = (pair[0].0, pair[1].0);
        corners.extend_from_slice(&[from, (to.0, from.1), to]);
    }
    canvas.line(&corners, colour, 1.0);
}

fn draw_bars(
    canvas: &mut Canvas<'_>,
    layout: &Layout<'_>,
    points: &[PlacedPoint<'_>],
    colour: RGBColor,
) {
    let half_height = (layout.category_size().1 * 0.34).min(11.0);
    for &point in points {
        let (x, y) = point.0;
        let top_left = (layout.left, y - half_height);
        let bottom_right = (x.max(layout.left + 1.0), y + half_height);
        canvas.rectangle(top_left, bottom_right, colour, 0.85);
        draw_whisker(canvas, layout, point, FOREGROUND);
    }
}

/// Draws the range of a point as a horizontal line with a cap at each end. An end that lies beyond
/// the axis has no cap.
fn draw_whisker(
    canvas: &mut Canvas<'_>,
    layout: &Layout<'_>,
    ((_, y), point): PlacedPoint<'_>,
    colour: RGBColor,
) {
    let Some((low, high)) = point.range else {
        return;
    };
    let cap = |value| layout.x.fraction(value).map_or(0.0, |_| 4.0);
    let (left, right) = (layout.clamped_x(low), layout.clamped_x(high));
    let path = [
        (left, y - cap(low)),
        (left, y + cap(low)),
        (left, y),
        (right, y),
        (right, y - cap(high)),
        (right, y + cap(high)),
    ];
    canvas.line(&path, colour, 1.5);
}

/// Draws a filled curve in the row of the first point. The largest `value` gets the full height.
fn draw_ridge(
    canvas: &mut Canvas<'_>,
    layout: &Layout<'_>,
    points: &[PlacedPoint<'_>],
    colour: RGBColor,
) {
    let (Some(&((left, row_y), _)), Some(&((right, _), _))) = (points.first(), points.last())
    else {
        return;
    };
    let mut max_value = f64::MIN_POSITIVE;
    for (_, point) in points {
        max_value = max_value.max(point.value.unwrap_or(0.0));
    }
    let row_height = layout.category_size().1;
    let base_y = row_y + row_height * 0.3;
    let mut outline = vec![(left, base_y)];
    for &((x, _), point) in points {
        let share = (point.value.unwrap_or(0.0) / max_value).clamp(0.0, 1.0);
        outline.push((x, base_y - share * row_height * 0.75));
    }
    outline.push((right, base_y));
    canvas.polygon(&outline, colour, 0.28);
    canvas.line(&outline, colour, 1.5);
}

/// Draws the cells of a heatmap. A cell that ties with the best has bold text. The others are
/// shaded more strongly the worse they are.
fn draw_cells(
    canvas: &mut Canvas<'_>,
    layout: &Layout<'_>,
    plot: &Plot,
    points: &[PlacedPoint<'_>],
    tone: Tone,
) {
    // The strongest shade is for the worst ratio in the plot, or for 2 if all are below that.
    let mut worst = 2.0f64;
    for series in &plot.series {
        for point in &series.points {
            worst = worst.max(point.value.unwrap_or(0.0));
        }
    }
    let max_tied = plot.threshold.map_or(1.0, |(_, high)| high);
    let tied_colour = if tone == Tone::Muted { FAINT } else { BETTER };
    let (width, height) = layout.category_size();
    let (dx, dy) = (width / 2.0 - 1.0, height / 2.0 - 1.0);
    for &((x, y), point) in points {
        let Some(ratio) = point.value.filter(|ratio| ratio.is_finite()) else {
            continue;
        };
        let (colour, opacity, style) = if ratio <= max_tied {
            (tied_colour, 0.3, FontStyle::Bold)
        } else {
            let opacity_pct = (ratio.max(1.0).log(worst).sqrt() * 50.0).round() + 4.0;
            (WORSE, opacity_pct / 100.0, FontStyle::Normal)
        };
        canvas.rectangle((x - dx, y - dy), (x + dx, y + dy), colour, opacity);
        if let Some(text) = point_label(point).filter(|_| width >= 4.0 * CHAR_WIDTH) {
            let text = label::shorten(&text, (width / CHAR_WIDTH) as usize + 1);
            canvas.styled_text(&text, (x, y), HPos::Center, FOREGROUND, style);
        }
    }
}
