//! From the Plot IR to SVG. One frame and a few marks draw every kind of plot.

mod canvas;
mod frame;
mod marks;
mod ruler;

use super::{Plot, label};
use canvas::Canvas;
use frame::Frame;

impl Plot {
    /// The plot as an SVG document, which can also stand inside HTML. A point that an axis has no place for, such
    /// as zero on a logarithmic one, is left out.
    pub fn to_svg(&self) -> String {
        let frame = Frame::new(self);
        Canvas::svg(frame.size(), &label::fitted(&self.title, 200), &|canvas| {
            frame.draw(canvas);
            marks::draw(canvas, &frame, self);
        })
    }
}
