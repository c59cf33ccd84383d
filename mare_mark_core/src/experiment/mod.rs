//! Compares results to decide which are right, shrinks the inputs on which they are wrong, and
//! finds the scale at which one implementation overtakes another.

mod compare;
mod crossover;
mod difference;
mod shrink;
pub(crate) mod vote;

pub use compare::{Elements, Floats, close, unordered, within};
pub use crossover::Crossover;
pub(crate) use difference::{Difference, first_difference};
pub(crate) use shrink::Shrink;
