//! Draws a [`Plot`](super::Plot) as SVG. Every kind of plot is drawn by the same code, from a frame
//! and a few kinds of marks.

mod axis_range;
mod canvas;
mod frame;
mod layout;
mod marks;
mod point_labels;
mod render;
mod ticks;
