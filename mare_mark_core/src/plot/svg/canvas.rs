//! Draws lines, shapes and text through the SVG backend of plotters, and defines their colours.
//!
//! The report's style sheet finds these colours by their values, to replace them in its dark theme.
//!
//! The backend is called directly. The drawing areas and elements of plotters would draw the same,
//! but they are generic, and so add to the compile time of every user.

use crate::plot::ir::Tone;
use plotters::backend::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontDesc, FontFamily, FontStyle, RGBColor, TextStyle};
use unicode_width::UnicodeWidthStr;

const BACKGROUND: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub(super) const FOREGROUND: RGBColor = RGBColor(0x1B, 0x24, 0x30);
pub(super) const FAINT: RGBColor = RGBColor(0x5B, 0x66, 0x75);
pub(super) const GRID: RGBColor = RGBColor(0xE4, 0xE8, 0xED);
pub(super) const BETTER: RGBColor = RGBColor(0x00, 0x79, 0x6B);
pub(super) const WORSE: RGBColor = RGBColor(0xC2, 0x41, 0x0C);
/// The colours of [`Tone::Peer`]. They are Okabe and Ito's, which stay distinct under the common
/// kinds of colour blindness, with a violet and a brown in place of their yellow and black.
const PEER_COLOURS: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x5D, 0x3F, 0xA8),
    RGBColor(0x8A, 0x70, 0x4A),
];

/// The corners of each marker, relative to its centre. A marker without corners is a disc.
const MARKER_SHAPES: [&[Xy]; 8] = [
    &[],
    &[(-3.5, -3.5), (3.5, -3.5), (3.5, 3.5), (-3.5, 3.5)],
    TRIANGLE_UP,
    &[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)],
    TRIANGLE_DOWN,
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
const TRIANGLE_UP: &[Xy] = &[(0.0, -5.0), (5.0, 4.0), (-5.0, 4.0)];
const TRIANGLE_DOWN: &[Xy] = &[(0.0, 5.0), (5.0, -4.0), (-5.0, -4.0)];

/// The attributes that can be left out, because they are SVG's defaults or are set on the root.
const REDUNDANT_ATTRIBUTES: [&str; 6] = [
    " opacity=\"1\"",
    " stroke=\"none\"",
    " stroke-width=\"1\"",
    " text-anchor=\"start\"",
    " font-family=\"sans-serif\"",
    " font-size=\"24\"",
];

/// plotters takes only whole coordinates, so the SVG has several units per pixel for precision.
const UNITS_PER_PIXEL: f64 = 2.0;
/// The width of an average character in a wide sans-serif font, in pixels.
pub(super) const CHAR_WIDTH: f64 = 6.9;

/// A position in pixels from the top left corner, or a size in pixels.
pub(super) type Xy = (f64, f64);

pub(super) fn tone_colour(tone: Tone) -> RGBColor {
    match tone {
        Tone::Peer(index) => PEER_COLOURS[index % PEER_COLOURS.len()],
        Tone::Better => BETTER,
        Tone::Worse => WORSE,
        Tone::Level | Tone::Muted => FAINT,
    }
}

/// Estimates the width of `text` in pixels.
#[inline(never)]
pub(super) fn text_width(text: &str) -> f64 {
    let extra_width = |character| match character {
        'm' | 'w' | 'M' | 'W' | '…' | '%' | '@' => 0.6,
        'A'..='Z' => 0.25,
        _ => 0.0,
    };
    (text.width() as f64 + text.chars().map(extra_width).sum::<f64>()) * CHAR_WIDTH
}

fn to_units((x, y): Xy) -> (i32, i32) {
    (
        (x * UNITS_PER_PIXEL).round() as i32,
        (y * UNITS_PER_PIXEL).round() as i32,
    )
}

/// An SVG image that is being drawn. It is written to a string, which cannot fail, so the methods
/// ignore the backend's results.
pub(super) struct Canvas<'s> {
    backend: SVGBackend<'s>,
    /// The width and the height, in units.
    size: (i32, i32),
}

impl Canvas<'_> {
    /// Returns the SVG document of what `draw` draws. `description` is for screen readers.
    pub fn svg(size: Xy, description: &str, draw: &dyn Fn(&mut Canvas<'_>)) -> String {
        let (width, height) = to_units(size);
        let mut drawn = String::new();
        let mut canvas = Canvas {
            backend: SVGBackend::with_string(&mut drawn, (width as u32, height as u32)),
            size: (width, height),
        };
        canvas.rectangle((0.0, 0.0), size, BACKGROUND, 1.0);
        draw(&mut canvas);
        // Dropping the backend writes the closing tag.
        drop(canvas);

        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\" \
             font-family=\"system-ui,sans-serif\" font-size=\"24\" stroke-linejoin=\"round\">",
            size.0,
            size.1,
            escape_attribute(description),
        );
        // The first line is the backend's own root element, which the one above replaces.
        for line in drawn.lines().skip(1) {
            push_without_redundant_attributes(&mut svg, line);
        }
        svg
    }

    /// Converts a position to units. One that is outside the image is moved to its edge.
    #[inline(never)]
    fn clamped(&self, position: Xy) -> (i32, i32) {
        let (x, y) = to_units(position);
        (x.min(self.size.0).max(0), y.min(self.size.1).max(0))
    }

    fn clamped_path(&self, path: &[Xy]) -> Vec<(i32, i32)> {
        let mut clamped = Vec::with_capacity(path.len());
        for &position in path {
            clamped.push(self.clamped(position));
        }
        clamped
    }

    #[inline(never)]
    pub fn line(&mut self, path: &[Xy], colour: RGBColor, width: f64) {
        let style = colour.stroke_width((width * UNITS_PER_PIXEL) as u32);
        let path = self.clamped_path(path);
        let _ = self.backend.draw_path(path, &style);
    }

    #[inline(never)]
    pub fn polygon(&mut self, corners: &[Xy], colour: RGBColor, opacity: f64) {
        let style = colour.mix(opacity).filled();
        let corners = self.clamped_path(corners);
        let _ = self.backend.fill_polygon(corners, &style);
    }

    /// Fills the rectangle between any two opposite corners.
    #[inline(never)]
    pub fn rectangle(&mut self, from: Xy, to: Xy, colour: RGBColor, opacity: f64) {
        let ((x0, y0), (x1, y1)) = (self.clamped(from), self.clamped(to));
        let (top_left, bottom_right) = ((x0.min(x1), y0.min(y1)), (x0.max(x1), y0.max(y1)));
        let style = colour.mix(opacity).filled();
        let _ = self.backend.draw_rect(top_left, bottom_right, &style, true);
    }

    fn disc(&mut self, centre: Xy, radius: f64, colour: RGBColor) {
        let (centre, radius) = (self.clamped(centre), (radius * UNITS_PER_PIXEL) as u32);
        let style = colour.filled();
        let _ = self.backend.draw_circle(centre, radius, &style, true);
    }

    /// Draws the marker of a point. Tones differ in shape too, so no meaning depends on colour.
    #[inline(never)]
    pub fn marker(&mut self, (x, y): Xy, tone: Tone) {
        let shape = match tone {
            Tone::Peer(index) => MARKER_SHAPES[index % MARKER_SHAPES.len()],
            Tone::Worse => TRIANGLE_UP,
            Tone::Better => TRIANGLE_DOWN,
            Tone::Level | Tone::Muted => &[],
        };
        if shape.is_empty() {
            self.disc((x, y), 4.0, tone_colour(tone));
        } else {
            let mut corners = Vec::new();
            for (dx, dy) in shape {
                corners.push((x + dx, y + dy));
            }
            self.polygon(&corners, tone_colour(tone), 1.0);
        }
        if tone == Tone::Muted {
            self.disc((x, y), 2.5, BACKGROUND);
        }
    }

    pub fn text(&mut self, text: &str, position: Xy, anchor: HPos, colour: RGBColor) {
        self.styled_text(text, position, anchor, colour, FontStyle::Normal);
    }

    /// Draws text that is vertically centred on `position`.
    #[inline(never)]
    pub fn styled_text(
        &mut self,
        text: &str,
        position: Xy,
        anchor: HPos,
        colour: RGBColor,
        style: FontStyle,
    ) {
        if text.is_empty() {
            return;
        }
        let style = TextStyle {
            // The backend divides the font size by 1.24.
            font: FontDesc::new(FontFamily::SansSerif, 24.0 * 1.24, style),
            color: colour.to_backend_color(),
            pos: Pos::new(anchor, VPos::Center),
        };
        let position = self.clamped(position);
        let _ = self.backend.draw_text(text, &style, position);
    }
}

fn escape_attribute(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '"' => escaped.push_str("&quot;"),
            other => escaped.push(other),
        }
    }
    escaped
}

/// Appends one line of the backend's output to `svg`, without its `REDUNDANT_ATTRIBUTES`.
///
/// The backend puts each tag and each text on its own line, and writes out every default. Those
/// defaults would be half of a report's bytes. Quotes in text are escaped, so text cannot be
/// mistaken for an attribute.
fn push_without_redundant_attributes(svg: &mut String, line: &str) {
    let mut rest = line;
    while let Some(opening) = rest.find('"') {
        let closing = rest[opening + 1..].find('"');
        let end = closing.map_or(rest.len(), |closing| opening + closing + 2);
        let through_attribute = &rest[..end];
        let stripped = REDUNDANT_ATTRIBUTES
            .iter()
            .find_map(|redundant| through_attribute.strip_suffix(redundant));
        svg.push_str(stripped.unwrap_or(through_attribute));
        rest = &rest[end..];
    }
    svg.push_str(rest);
}
