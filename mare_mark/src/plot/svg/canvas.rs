//! The few shapes that plots are made of, drawn through plotters, and their colours.
//!
//! The report's style sheet swaps these colours for its dark theme by their values.

use crate::plot::Tone;
use plotters::backend::SVGBackend;
use plotters::coord::Shift;
use plotters::drawing::{DrawingArea, IntoDrawingArea};
use plotters::element::{Circle, PathElement, Polygon, Rectangle, Text};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontDesc, FontFamily, FontStyle, RGBColor, TextStyle};
use unicode_width::UnicodeWidthStr;

pub(super) const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub(super) const INK: RGBColor = RGBColor(0x1B, 0x24, 0x30);
pub(super) const FAINT: RGBColor = RGBColor(0x5B, 0x66, 0x75);
pub(super) const GRID: RGBColor = RGBColor(0xE4, 0xE8, 0xED);
pub(super) const BETTER: RGBColor = RGBColor(0x00, 0x79, 0x6B);
pub(super) const WORSE: RGBColor = RGBColor(0xC2, 0x41, 0x0C);
/// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness, with a violet and a brown
/// in place of their yellow and black.
const PEERS: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x5D, 0x3F, 0xA8),
    RGBColor(0x8A, 0x70, 0x4A),
];

/// plotters rounds to whole units, so a pixel is several.
const UNITS_PER_PIXEL: f64 = 2.0;
/// The width of a column of text in a wide sans-serif font, in pixels.
pub(super) const COLUMN: f64 = 6.9;

/// A place in pixels.
pub(super) type Xy = (f64, f64);

pub(super) fn colour(tone: Tone) -> RGBColor {
    match tone {
        Tone::Peer(index) => PEERS[index % PEERS.len()],
        Tone::Better => BETTER,
        Tone::Worse => WORSE,
        Tone::Level | Tone::Muted => FAINT,
    }
}

pub(super) fn text_width(text: &str) -> f64 {
    let extra = |character| match character {
        'm' | 'w' | 'M' | 'W' | '…' | '%' | '@' => 0.6,
        'A'..='Z' => 0.25,
        _ => 0.0,
    };
    (text.width() as f64 + text.chars().map(extra).sum::<f64>()) * COLUMN
}

fn units((x, y): Xy) -> (i32, i32) {
    (
        (x * UNITS_PER_PIXEL).round() as i32,
        (y * UNITS_PER_PIXEL).round() as i32,
    )
}

/// Drawing into a string cannot fail, so no method has an error to return.
pub(super) struct Canvas<'s>(DrawingArea<SVGBackend<'s>, Shift>);

impl Canvas<'_> {
    /// The SVG of what `draw` draws. `description` is for those who cannot see it.
    pub fn svg(size: Xy, description: &str, draw: &dyn Fn(&Canvas<'_>)) -> String {
        let (mut drawn, (width, height)) = (String::new(), units(size));
        let canvas = Canvas(
            SVGBackend::with_string(&mut drawn, (width as u32, height as u32)).into_drawing_area(),
        );
        canvas.rectangle((0.0, 0.0), size, PAPER, 1.0);
        draw(&canvas);
        drop(canvas);

        let description = description
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('"', "&quot;");
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" \
             role=\"img\" aria-label=\"{description}\" font-family=\"system-ui,sans-serif\" font-size=\"24\" \
             stroke-linejoin=\"round\">",
            size.0, size.1,
        );
        // Past its own root element, plotters puts each tag and each text on a line, with every default spelled out.
        // Those are half of a report's bytes. Text has its quotes escaped, so it cannot be taken for an attribute.
        for line in drawn.lines().skip(1) {
            let mut rest = line;
            while let Some(opening) = rest.find('"') {
                let end = rest[opening + 1..]
                    .find('"')
                    .map_or(rest.len(), |closing| opening + closing + 2);
                let piece = &rest[..end];
                svg += IMPLIED
                    .iter()
                    .find_map(|implied| piece.strip_suffix(implied))
                    .unwrap_or(piece);
                rest = &rest[end..];
            }
            svg += rest;
        }
        svg
    }

    pub fn line(&self, path: &[Xy], colour: RGBColor, width: f64) {
        let style = colour.stroke_width((width * UNITS_PER_PIXEL) as u32);
        let _ = self.0.draw(&PathElement::new(
            path.iter().copied().map(units).collect::<Vec<_>>(),
            style,
        ));
    }

    pub fn polygon(&self, corners: &[Xy], colour: RGBColor, opacity: f64) {
        let _ = self.0.draw(&Polygon::new(
            corners.iter().copied().map(units).collect::<Vec<_>>(),
            colour.mix(opacity),
        ));
    }

    pub fn rectangle(&self, from: Xy, to: Xy, colour: RGBColor, opacity: f64) {
        let _ = self.0.draw(&Rectangle::new(
            [units(from), units(to)],
            colour.mix(opacity).filled(),
        ));
    }

    fn disc(&self, at: Xy, radius: f64, colour: RGBColor) {
        let _ = self.0.draw(&Circle::new(
            units(at),
            (radius * UNITS_PER_PIXEL) as u32,
            colour.filled(),
        ));
    }

    /// Each tone has a shape of its own, so that nothing rests on colour alone.
    pub fn marker(&self, (x, y): Xy, tone: Tone) {
        let corners: &[Xy] = match tone {
            Tone::Peer(index) => SHAPES[index % SHAPES.len()],
            Tone::Worse => SHAPES[2],
            Tone::Better => SHAPES[4],
            Tone::Level | Tone::Muted => &[],
        };
        if corners.is_empty() {
            self.disc((x, y), 4.0, colour(tone));
        } else {
            self.polygon(
                &corners
                    .iter()
                    .map(|(dx, dy)| (x + dx, y + dy))
                    .collect::<Vec<_>>(),
                colour(tone),
                1.0,
            );
        }
        if tone == Tone::Muted {
            self.disc((x, y), 2.5, PAPER);
        }
    }

    pub fn text(&self, text: &str, at: Xy, anchor: HPos, colour: RGBColor) {
        self.styled_text(text, at, anchor, colour, FontStyle::Normal);
    }

    pub fn styled_text(
        &self,
        text: &str,
        at: Xy,
        anchor: HPos,
        colour: RGBColor,
        style: FontStyle,
    ) {
        // plotters divides a size by 1.24 on its way to SVG.
        let font = FontDesc::new(FontFamily::SansSerif, 24.0 * 1.24, style);
        let style = TextStyle {
            font,
            color: colour.to_backend_color(),
            pos: Pos::new(anchor, VPos::Center),
        };
        if !text.is_empty() {
            let _ = self.0.draw(&Text::new(text, units(at), style));
        }
    }
}

/// Attributes that SVG assumes, or that the root element sets.
const IMPLIED: [&str; 6] = [
    " opacity=\"1\"",
    " stroke=\"none\"",
    " stroke-width=\"1\"",
    " text-anchor=\"start\"",
    " font-family=\"sans-serif\"",
    " font-size=\"24\"",
];

/// The corners of each marker; none for a disc.
const SHAPES: [&[Xy]; 8] = [
    &[],
    &[(-3.5, -3.5), (3.5, -3.5), (3.5, 3.5), (-3.5, 3.5)],
    &[(0.0, -5.0), (5.0, 4.0), (-5.0, 4.0)],
    &[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)],
    &[(0.0, 5.0), (5.0, -4.0), (-5.0, -4.0)],
    &[(-4.0, -4.0), (4.0, -4.0), (-4.0, 4.0), (4.0, 4.0)],
    &[(5.0, 0.0), (-4.0, 5.0), (-4.0, -5.0)],
    &[
        (0.0, -6.0),
        (1.5, -1.5),
        (6.0, 0.0),
        (1.5, 1.5),
        (0.0, 6.0),
        (-1.5, 1.5),
        (-6.0, 0.0),
        (-1.5, -1.5),
    ],
];
