//! Runs the steps that turn a plot into an SVG document.

use super::canvas::Canvas;
use super::layout::Layout;
use super::{frame, marks, point_labels};
use crate::plot::ir::Plot;
use crate::plot::label;

// This method is not in `ir.rs`, so that the data types do not depend on the code that draws them.
impl Plot {
    /// Returns the plot as an SVG document, which can also be embedded in HTML. A point that an
    /// axis cannot show, such as zero on a logarithmic axis, is left out.
    pub fn to_svg(&self) -> String {
        let layout = Layout::new(self);
        let description = label::shorten(&self.title, 200);
        Canvas::svg(layout.size, &description, &|canvas| {
            frame::draw(canvas, &layout, self);
            marks::draw(canvas, &layout, self);
            point_labels::draw(canvas, &layout, self);
        })
    }
}
