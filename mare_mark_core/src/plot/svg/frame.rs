//! Draws everything around the data of a plot: its title, legend, axes and threshold band.

use super::canvas::{CHAR_WIDTH, Canvas, FAINT, FOREGROUND, GRID, text_width, tone_colour};
use super::layout::{LINE_HEIGHT, Layout, MARGIN, WIDTH, threshold_band};
use super::ticks::ticks;
use crate::plot::ir::{Mark, Plot, Spacing, Unit};
use crate::plot::label;
use plotters::style::FontStyle;
use plotters::style::text_anchor::HPos;

pub(super) fn draw(canvas: &mut Canvas<'_>, layout: &Layout<'_>, plot: &Plot) {
    draw_title(canvas, plot);
    draw_legend(canvas, layout);
    draw_y_axis(canvas, layout, plot);
    draw_x_axis(canvas, layout, plot);
    draw_threshold_band(canvas, layout, plot);
}

/// Draws the title on the left, and the name of the case on the right if there is room for it.
fn draw_title(canvas: &mut Canvas<'_>, plot: &Plot) {
    let title = label::shorten(&plot.title, 58);
    let y = MARGIN + LINE_HEIGHT / 2.0;
    canvas.styled_text(&title, (MARGIN, y), HPos::Left, FOREGROUND, FontStyle::Bold);
    let free_columns = ((WIDTH - 4.0 * MARGIN - 1.15 * text_width(&title)) / CHAR_WIDTH) as usize;
    if free_columns >= 8 {
        let case = label::shorten(&plot.case, free_columns);
        canvas.text(&case, (WIDTH - MARGIN, y), HPos::Right, FAINT);
    }
}

fn draw_legend(canvas: &mut Canvas<'_>, layout: &Layout<'_>) {
    for entry in &layout.legend {
        let ((x, y), series) = (entry.position, entry.series);
        if matches!(series.mark, Mark::Line | Mark::Trace | Mark::Steps) {
            canvas.line(&[(x, y), (x + 14.0, y)], tone_colour(series.tone), 1.5);
        }
        if series.mark != Mark::Steps {
            canvas.marker((x + 7.0, y), series.tone);
        }
        canvas.text(&entry.name, (x + 18.0, y), HPos::Left, FOREGROUND);
    }
}

fn draw_y_axis(canvas: &mut Canvas<'_>, layout: &Layout<'_>, plot: &Plot) {
    let name = label::shorten(&plot.y.label, 68);
    canvas.text(&name, (MARGIN, layout.top - 15.0), HPos::Left, FAINT);
    let colour = if layout.has_rows { FOREGROUND } else { FAINT };
    let mut last_label_y = f64::INFINITY;
    for (fraction, text) in &layout.y_ticks {
        let y = layout.y_pixel(*fraction);
        if !layout.has_rows {
            canvas.line(&[(layout.left, y), (layout.right, y)], GRID, 1.0);
        }
        // A label that would overlap the previous one is left out.
        if (last_label_y - y).abs() >= 13.0 {
            canvas.text(text, (layout.left - 8.0, y), HPos::Right, colour);
            last_label_y = y;
        }
    }
}

fn draw_x_axis(canvas: &mut Canvas<'_>, layout: &Layout<'_>, plot: &Plot) {
    let has_categories = matches!(plot.x.spacing, Spacing::Categories(_));
    let (max_columns, colour, gap) = if has_categories {
        let columns = (layout.category_size().0 / CHAR_WIDTH) as usize;
        (columns.max(6), FOREGROUND, -1.0)
    } else {
        (14, FAINT, 10.0)
    };
    let wanted = ((layout.right - layout.left) / 65.0).max(3.0) as usize;
    let label_y = layout.bottom + 13.0;
    // A tick whose label would overlap another is left out. The ticks are drawn from the right, so
    // that the largest scale or the latest run always keeps its label.
    let mut free_until = WIDTH;
    for (fraction, text) in ticks(&layout.x, wanted).iter().rev() {
        let x = layout.x_pixel(*fraction);
        let text = label::shorten(text, max_columns);
        let half_width = text_width(&text) / 2.0;
        let centre = x.min(WIDTH - 2.0 - half_width);
        if centre + half_width <= free_until {
            if !has_categories {
                canvas.line(&[(x, layout.top), (x, layout.bottom)], GRID, 1.0);
            }
            canvas.text(&text, (centre, label_y), HPos::Center, colour);
            free_until = centre - half_width - gap;
        }
    }
    if !has_categories {
        let ends = [(layout.left, layout.bottom), (layout.right, layout.bottom)];
        canvas.line(&ends, FAINT, 0.5);
    }
    let name = label::shorten(&plot.x.label, 66);
    let max_centre = WIDTH - MARGIN - text_width(&name) / 2.0;
    let centre = layout.x_pixel(0.5).min(max_centre);
    canvas.text(&name, (centre, label_y + LINE_HEIGHT), HPos::Center, FAINT);
}

/// Shades the ratios that do not matter, and draws a line at the ratio 1.
fn draw_threshold_band(canvas: &mut Canvas<'_>, layout: &Layout<'_>, plot: &Plot) {
    let Some((low, high)) = threshold_band(plot) else {
        return;
    };
    // The two ends of a line that crosses the data area at `ratio`.
    let line_at = |ratio: f64| {
        if plot.x.unit == Unit::Ratio {
            let x = layout.clamped_x(ratio);
            [(x, layout.top), (x, layout.bottom)]
        } else {
            let y = layout.clamped_y(ratio);
            [(layout.left, y), (layout.right, y)]
        }
    };
    canvas.rectangle(line_at(low)[0], line_at(high)[1], FAINT, 0.14);
    canvas.line(&line_at(1.0), FAINT, 1.0);
}
