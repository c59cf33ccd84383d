//! Drawing a plot's series inside its frame.

use super::canvas::{BETTER, COLUMN, Canvas, FAINT, INK, WORSE, Xy, colour, text_width};
use super::frame::Frame;
use crate::plot::{Mark, Plot, Point, Series, Tone, label};
use plotters::style::text_anchor::HPos;
use plotters::style::{FontStyle, RGBColor};

type Located<'p> = (Xy, &'p Point);

fn located<'p>(frame: &Frame<'_>, series: &'p Series) -> Vec<Located<'p>> {
    series
        .points
        .iter()
        .filter_map(|point| Some((frame.locate(point)?, point)))
        .collect()
}

pub(super) fn draw(canvas: &Canvas<'_>, frame: &Frame<'_>, plot: &Plot) {
    let all = &plot.series;
    let row_height = (frame.bottom - frame.top) * frame.y.step();
    for series in all {
        let (points, ink) = (located(frame, series), colour(series.tone));
        let path: Vec<Xy> = points.iter().map(|(at, _)| *at).collect();
        match series.mark {
            Mark::Line => {
                band(canvas, frame, series, &points);
                canvas.line(&path, ink, 2.0);
                path.iter().for_each(|at| canvas.marker(*at, series.tone));
            }
            Mark::Trace => {
                canvas.line(&path, ink, 1.5);
                path.first()
                    .into_iter()
                    .chain(path.last())
                    .for_each(|at| canvas.marker(*at, series.tone));
            }
            Mark::Steps => {
                let corners = path
                    .windows(2)
                    .flat_map(|pair| [pair[0], (pair[1].0, pair[0].1), pair[1]]);
                canvas.line(&corners.collect::<Vec<_>>(), ink, 1.0);
            }
            Mark::Points => {
                for point in &points {
                    whisker(canvas, frame, point, ink);
                    canvas.marker(point.0, series.tone);
                }
            }
            Mark::Bars => {
                for point @ ((x, y), _) in &points {
                    let half = (row_height * 0.34).min(11.0);
                    canvas.rectangle(
                        (frame.left, y - half),
                        (x.max(frame.left + 1.0), y + half),
                        ink,
                        0.85,
                    );
                    whisker(canvas, frame, point, INK);
                }
            }
            Mark::Ridge => ridge(canvas, &points, ink, row_height),
            Mark::Cells => cells(
                canvas,
                plot,
                series.tone,
                &points,
                ((frame.right - frame.left) * frame.x.step(), row_height),
            ),
        }
    }
    labels(canvas, frame, all);
}

fn band(canvas: &Canvas<'_>, frame: &Frame<'_>, series: &Series, points: &[Located<'_>]) {
    if points.iter().any(|(_, point)| point.range.is_some()) {
        let edge = |((x, _), point): &Located<'_>, is_high: bool| {
            let (low, high) = point.range.unwrap_or((point.y, point.y));
            (
                *x,
                frame.row(frame.y.nearest(if is_high { high } else { low })),
            )
        };
        let outline = points
            .iter()
            .map(|at| edge(at, true))
            .chain(points.iter().rev().map(|at| edge(at, false)));
        canvas.polygon(&outline.collect::<Vec<_>>(), colour(series.tone), 0.2);
    }
}

/// An end that lies beyond the axis has no cap.
fn whisker(canvas: &Canvas<'_>, frame: &Frame<'_>, &((_, y), point): &Located<'_>, ink: RGBColor) {
    let Some((low, high)) = point.range else {
        return;
    };
    let end = |value| {
        let (x, cap) = (
            frame.column(frame.x.nearest(value)),
            frame.x.place(value).map_or(0.0, |_| 4.0),
        );
        [(x, y), (x, y - cap), (x, y + cap), (x, y)]
    };
    canvas.line(&[&end(low)[1..], &end(high)[..3]].concat(), ink, 1.5);
}

fn ridge(canvas: &Canvas<'_>, points: &[Located<'_>], ink: RGBColor, row_height: f64) {
    let (Some(((first, middle), _)), Some(((last, _), _))) = (points.first(), points.last()) else {
        return;
    };
    let tallest = points
        .iter()
        .filter_map(|(_, point)| point.value)
        .fold(f64::MIN_POSITIVE, f64::max);
    let floor = middle + row_height * 0.3;
    let height =
        |point: &Point| (point.value.unwrap_or(0.0) / tallest).clamp(0.0, 1.0) * row_height * 0.75;
    let crest = points
        .iter()
        .map(|((x, _), point)| (*x, floor - height(point)));
    let outline: Vec<Xy> = [(*first, floor)]
        .into_iter()
        .chain(crest)
        .chain([(*last, floor)])
        .collect();
    canvas.polygon(&outline, ink, 0.28);
    canvas.line(&outline, ink, 1.5);
}

fn cells(
    canvas: &Canvas<'_>,
    plot: &Plot,
    tone: Tone,
    points: &[Located<'_>],
    (width, height): Xy,
) {
    // Shades are relative to the worst cell, or to double where all are closer than that.
    let worst = plot
        .series
        .iter()
        .flat_map(|series| &series.points)
        .filter_map(|point| point.value)
        .fold(2.0, f64::max);
    let tied = plot.threshold.map_or(1.0, |(_, high)| high);
    for ((x, y), point) in points {
        let Some(ratio) = point.value.filter(|ratio| ratio.is_finite()) else {
            continue;
        };
        let (ink, opacity, style) = match ratio {
            _ if ratio <= tied => (
                if tone == Tone::Muted { FAINT } else { BETTER },
                0.3,
                FontStyle::Bold,
            ),
            _ => (
                WORSE,
                ((ratio.max(1.0).log(worst).sqrt() * 50.0).round() + 4.0) / 100.0,
                FontStyle::Normal,
            ),
        };
        let (dx, dy) = (width / 2.0 - 1.0, height / 2.0 - 1.0);
        canvas.rectangle((x - dx, y - dy), (x + dx, y + dy), ink, opacity);
        if let Some(text) = Frame::label_of(point).filter(|_| width >= 4.0 * COLUMN) {
            let text = label::fitted(&text, (width / COLUMN) as usize + 1);
            canvas.styled_text(&text, (*x, *y), HPos::Center, INK, style);
        }
    }
}

/// In a plot of rows, labels form a column on the right. Elsewhere each takes a free spot by its point, if any.
fn labels(canvas: &Canvas<'_>, frame: &Frame<'_>, all: &[Series]) {
    let points: Vec<Located<'_>> = all
        .iter()
        .filter(|series| series.mark != Mark::Cells)
        .flat_map(|series| located(frame, series))
        .collect();
    // A centre and half a width.
    let mut taken: Vec<(Xy, f64)> = points.iter().map(|(at, _)| (*at, 4.0)).collect();
    for ((x, y), point) in &points {
        let Some(text) = Frame::label_of(point) else {
            continue;
        };
        if frame.has_rows {
            canvas.text(
                &text,
                (
                    frame.right + 10.0,
                    frame.row(frame.y.nearest(point.y.round())),
                ),
                HPos::Left,
                INK,
            );
            continue;
        }
        let half = text_width(&text) / 2.0;
        let is_free = |&(x, y): &Xy| {
            (frame.left + half..=frame.size().0 - half).contains(&x)
                && (frame.top - 1.0..frame.bottom - 5.0).contains(&y)
                && taken.iter().all(|((ox, oy), other)| {
                    (ox - x).abs() >= half + other || (oy - y).abs() >= 12.0
                })
        };
        let (near, far) = (half + 3.0, half + 8.0);
        let spots = [
            (near, -13.0),
            (-near, -13.0),
            (near, 13.0),
            (-far, 0.0),
            (-near, 13.0),
            (far, 0.0),
        ];
        if let Some(spot) = spots
            .into_iter()
            .map(|(dx, dy)| (x + dx, y + dy))
            .find(is_free)
        {
            canvas.text(&text, spot, HPos::Center, INK);
            taken.push((spot, half));
        }
    }
}
