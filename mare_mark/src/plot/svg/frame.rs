//! Everything around a plot's data: its heading, legend, axes and threshold.

use super::canvas::{COLUMN, Canvas, FAINT, GRID, INK, Xy, colour, text_width};
use super::ruler::Ruler;
use crate::plot::{Mark, Plot, Point, Series, Spacing, Unit, label};
use plotters::style::FontStyle;
use plotters::style::text_anchor::HPos;

const WIDTH: f64 = 500.0;
const EDGE: f64 = 8.0;
/// The height of a line of text.
const LINE: f64 = 19.0;
const NAME_COLUMNS: usize = 22;

/// A plot's layout, in pixels.
pub(super) struct Frame<'p> {
    plot: &'p Plot,
    pub x: Ruler<'p>,
    pub y: Ruler<'p>,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// Whether `y` is a list of names, read from the top.
    pub has_rows: bool,
    y_ticks: Vec<(f64, String)>,
    legend: Vec<(Xy, String, &'p Series)>,
}

fn ratio_band(plot: &Plot) -> Option<(f64, f64)> {
    plot.threshold
        .filter(|_| plot.x.unit == Unit::Ratio || plot.y.unit == Unit::Ratio)
}

/// The values that each axis must cover, and the ends of ranges that it should.
fn rulers(plot: &Plot) -> (Ruler<'_>, Ruler<'_>) {
    let [mut xs, mut ys, mut x_ends, mut y_ends]: [Vec<f64>; 4] = Default::default();
    for series in &plot.series {
        xs.extend(series.points.iter().map(|point| point.x));
        ys.extend(series.points.iter().map(|point| point.y));
        let ends = if series.mark == Mark::Line {
            &mut y_ends
        } else {
            &mut x_ends
        };
        ends.extend(
            series
                .points
                .iter()
                .filter_map(|point| point.range)
                .flat_map(|(low, high)| [low, high]),
        );
        match series.mark {
            Mark::Bars => xs.push(0.0),
            Mark::Line if plot.y.unit != Unit::Ratio => ys.push(0.0),
            _ => {}
        }
    }
    if let Some((low, high)) = ratio_band(plot) {
        if plot.x.unit == Unit::Ratio {
            &mut xs
        } else {
            &mut ys
        }
        .extend([low, high]);
    }
    (
        Ruler::new(&plot.x, &xs, &x_ends),
        Ruler::new(&plot.y, &ys, &y_ends),
    )
}

impl<'p> Frame<'p> {
    pub fn new(plot: &'p Plot) -> Self {
        let (x, y) = rulers(plot);
        let has = |mark| plot.series.iter().any(|series| series.mark == mark);
        let rows = if let Spacing::Categories(names) = &plot.y.spacing {
            Some(names.len().max(1))
        } else {
            None
        };

        let (mut legend, mut next) = (Vec::new(), (EDGE, EDGE + 1.5 * LINE + 2.0));
        for series in plot.series.iter().filter(|series| !series.name.is_empty()) {
            let name = label::fitted(&series.name, 30);
            let width = text_width(&name) + 30.0;
            if next.0 + width > WIDTH + 10.0 {
                next = (EDGE, next.1 + LINE);
            }
            legend.push((next, name, series));
            next.0 += width;
        }
        let heading = legend
            .last()
            .map_or(EDGE + LINE, |((_, y), ..)| y + LINE / 2.0);
        let top = heading
            + if plot.y.label.is_empty() {
                8.0
            } else {
                LINE + 10.0
            };
        let row_height = match rows {
            Some(rows) if has(Mark::Ridge) => (210.0 / rows as f64).clamp(36.0, 130.0),
            Some(rows) => {
                (170.0 / rows as f64).clamp(if has(Mark::Cells) { 28.0 } else { 20.0 }, 42.0)
            }
            None if has(Mark::Trace) => 150.0,
            None => 200.0,
        };

        let mut y_ticks = y.ticks(5);
        // Cells have no labels on their right, which leaves more for names.
        let columns = NAME_COLUMNS + if has(Mark::Cells) { 4 } else { 0 };
        y_ticks
            .iter_mut()
            .for_each(|(_, text)| *text = label::fitted(text, columns));
        let beside = plot
            .series
            .iter()
            .filter(|series| rows.is_some() && series.mark != Mark::Cells);
        let beside = beside
            .flat_map(|series| &series.points)
            .filter_map(Self::label_of);
        Self {
            plot,
            left: EDGE
                + 8.0
                + y_ticks
                    .iter()
                    .map(|(_, text)| text_width(text))
                    .fold(12.0, f64::max),
            right: WIDTH
                - EDGE
                - beside
                    .map(|text| text_width(&text) + 10.0)
                    .fold(4.0, f64::max),
            top,
            bottom: top + row_height * rows.unwrap_or(1) as f64,
            has_rows: rows.is_some(),
            x,
            y,
            y_ticks,
            legend,
        }
    }

    pub fn label_of(point: &Point) -> Option<String> {
        point
            .label
            .as_deref()
            .map(|text| label::fitted(text, NAME_COLUMNS))
    }

    pub fn size(&self) -> Xy {
        (
            WIDTH,
            (self.bottom
                + LINE
                    * if self.plot.x.label.is_empty() {
                        1.5
                    } else {
                        2.5
                    })
            .ceil(),
        )
    }

    /// The pixel column of a place on the horizontal axis.
    pub fn column(&self, place: f64) -> f64 {
        self.left + place * (self.right - self.left)
    }

    /// The pixel row of a place on the vertical axis.
    pub fn row(&self, place: f64) -> f64 {
        self.top + (self.bottom - self.top) * if self.has_rows { place } else { 1.0 - place }
    }

    /// Where a point goes, if both axes have a place for it.
    pub fn locate(&self, point: &Point) -> Option<Xy> {
        Some((
            self.column(self.x.place(point.x)?),
            self.row(self.y.place(point.y)?),
        ))
    }

    pub fn draw(&self, canvas: &Canvas<'_>) {
        self.draw_heading(canvas);
        self.draw_axes(canvas);
        if let Some((low, high)) = ratio_band(self.plot) {
            let across = |ratio: f64| match self.plot.x.unit {
                Unit::Ratio => {
                    [self.top, self.bottom].map(|y| (self.column(self.x.nearest(ratio)), y))
                }
                _ => [self.left, self.right].map(|x| (x, self.row(self.y.nearest(ratio)))),
            };
            let (from, to) = (across(low)[0], across(high)[1]);
            canvas.rectangle(
                (from.0, from.1.min(to.1)),
                (to.0, from.1.max(to.1)),
                FAINT,
                0.14,
            );
            canvas.line(&across(1.0), FAINT, 1.0);
        }
    }

    fn draw_heading(&self, canvas: &Canvas<'_>) {
        let (title, middle) = (label::fitted(&self.plot.title, 58), EDGE + LINE / 2.0);
        canvas.styled_text(&title, (EDGE, middle), HPos::Left, INK, FontStyle::Bold);
        let room = ((WIDTH - 4.0 * EDGE - 1.15 * text_width(&title)) / COLUMN) as usize;
        if room >= 8 {
            canvas.text(
                &label::fitted(&self.plot.case, room),
                (WIDTH - EDGE, middle),
                HPos::Right,
                FAINT,
            );
        }
        for ((x, y), name, series) in &self.legend {
            if matches!(series.mark, Mark::Line | Mark::Trace | Mark::Steps) {
                canvas.line(&[(*x, *y), (x + 14.0, *y)], colour(series.tone), 1.5);
            }
            if series.mark != Mark::Steps {
                canvas.marker((x + 7.0, *y), series.tone);
            }
            canvas.text(name, (x + 18.0, *y), HPos::Left, INK);
        }
    }

    fn draw_axes(&self, canvas: &Canvas<'_>) {
        let plot = self.plot;
        canvas.text(
            &label::fitted(&plot.y.label, 68),
            (EDGE, self.top - 15.0),
            HPos::Left,
            FAINT,
        );
        let mut taken = f64::INFINITY;
        for (place, text) in &self.y_ticks {
            let y = self.row(*place);
            if !self.has_rows {
                canvas.line(&[(self.left, y), (self.right, y)], GRID, 1.0);
            }
            if (taken - y).abs() >= 13.0 {
                canvas.text(
                    text,
                    (self.left - 8.0, y),
                    HPos::Right,
                    if self.has_rows { INK } else { FAINT },
                );
                taken = y;
            }
        }

        let (width, has_columns) = (
            self.right - self.left,
            matches!(plot.x.spacing, Spacing::Categories(_)),
        );
        let columns = if has_columns {
            ((width * self.x.step() / COLUMN) as usize).max(6)
        } else {
            14
        };
        // From the right, so that where labels crowd, the largest scale or the latest run keeps its own.
        let mut taken = WIDTH;
        for (place, text) in self
            .x
            .ticks((width / 65.0).max(3.0) as usize)
            .into_iter()
            .rev()
        {
            let (x, text) = (self.column(place), label::fitted(&text, columns));
            let half = text_width(&text) / 2.0;
            let centre = x.min(WIDTH - 2.0 - half);
            if centre + half <= taken {
                if !has_columns {
                    canvas.line(&[(x, self.top), (x, self.bottom)], GRID, 1.0);
                }
                canvas.text(
                    &text,
                    (centre, self.bottom + 13.0),
                    HPos::Center,
                    if has_columns { INK } else { FAINT },
                );
                taken = centre - half - if has_columns { -1.0 } else { 10.0 };
            }
        }
        if !has_columns {
            canvas.line(
                &[(self.left, self.bottom), (self.right, self.bottom)],
                FAINT,
                0.5,
            );
        }
        let text = label::fitted(&plot.x.label, 66);
        let centre = self.column(0.5).min(WIDTH - EDGE - text_width(&text) / 2.0);
        canvas.text(
            &text,
            (centre, self.bottom + 13.0 + LINE),
            HPos::Center,
            FAINT,
        );
    }
}
