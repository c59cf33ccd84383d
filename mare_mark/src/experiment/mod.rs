//! Deciding which results are right, and reducing the inputs on which they are not.

mod compare;
mod crossover;
mod difference;
mod shrink;
pub(crate) mod vote;

pub use compare::{Elements, Floats, close, unordered, within};
pub use crossover::Crossover;
pub(crate) use difference::first_difference;
pub(crate) use shrink::Shrink;
