//! Places and draws the labels of points, so that they cover neither points nor each other.
//!
//! The cells of a heatmap are not handled here, as their labels are drawn inside them.

use super::canvas::{Canvas, FOREGROUND, Xy, text_width};
use super::layout::{Layout, point_label};
use crate::plot::ir::{Mark, Plot};
use plotters::style::text_anchor::HPos;

/// A marker or a label that later labels must not cover.
struct Obstacle {
    centre: Xy,
    half_width: f64,
}

/// Draws the labels. In a plot of rows, they form a column on the right. In any other plot, each
/// goes next to its point, and is left out if there is no room there.
pub(super) fn draw(canvas: &mut Canvas<'_>, layout: &Layout<'_>, plot: &Plot) {
    let mut points = Vec::new();
    for series in &plot.series {
        if series.mark != Mark::Cells {
            points.append(&mut layout.place(series));
        }
    }
    let mut obstacles = Vec::new();
    for &(centre, _) in &points {
        let half_width = 4.0;
        obstacles.push(Obstacle { centre, half_width });
    }
    for &(position, point) in &points {
        let Some(text) = point_label(point) else {
            continue;
        };
        if layout.has_rows {
            let position = (layout.right + 10.0, layout.clamped_y(point.y.round()));
            canvas.text(&text, position, HPos::Left, FOREGROUND);
            continue;
        }
        let half_width = text_width(&text) / 2.0;
        if let Some(centre) = free_position(layout, &obstacles, position, half_width) {
            canvas.text(&text, centre, HPos::Center, FOREGROUND);
            obstacles.push(Obstacle { centre, half_width });
        }
    }
}

/// Tries six positions around `point` for the centre of a label, and returns the first free one.
fn free_position(
    layout: &Layout<'_>,
    obstacles: &[Obstacle],
    point: Xy,
    half_width: f64,
) -> Option<Xy> {
    let (near, far) = (half_width + 3.0, half_width + 8.0);
    let offsets = [
        (near, -13.0),
        (-near, -13.0),
        (near, 13.0),
        (-far, 0.0),
        (-near, 13.0),
        (far, 0.0),
    ];
    for (dx, dy) in offsets {
        let (x, y) = (point.0 + dx, point.1 + dy);
        let is_inside = (layout.left + half_width..=layout.size.0 - half_width).contains(&x)
            && (layout.top - 1.0..layout.bottom - 5.0).contains(&y);
        let is_clear_of = |other: &Obstacle| {
            (other.centre.0 - x).abs() >= half_width + other.half_width
                || (other.centre.1 - y).abs() >= 12.0
        };
        if is_inside && obstacles.iter().all(is_clear_of) {
            return Some((x, y));
        }
    }
    None
}
