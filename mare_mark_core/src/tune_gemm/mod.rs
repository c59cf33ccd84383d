//! Matrix multiplication, `C = A·B` in `f64`, as a worked example of something to tune.
//!
//! A [`Candidate`] is one way to compute the product: a choice of block sizes, packing and
//! microkernel. A [`Grid`] lists the candidates to search. [`Prepared`] holds what a candidate sets
//! up before the clock starts, and [`Prepared::run`] is the call to time.
//!
//! The product is computed in *blocks*, which are sized to fit a cache. Each block is computed in
//! *tiles*, which are sized to fit the registers. To *pack* an operand is to copy it into the order
//! in which the microkernel reads it.
//!
//! ```
//! use mare_mark::tune_gemm::{Grid, Prepared, Problem, Scale, reference};
//!
//! let problem = Problem::seeded(Scale::new(13, 17, 19), 42);
//! let candidate = Grid::default().candidates().next().unwrap();
//! let mut prepared = Prepared::new(&candidate, &problem)?;
//! assert!(prepared.run().agrees_with(&reference(&problem)));
//! # Ok::<(), mare_mark::tune_gemm::InvalidCandidate>(())
//! ```

mod blocked;
mod candidate;
mod grid;
mod kernel;
mod operand;
mod packing;
mod prepared;
mod problem;
mod scale;
#[cfg(test)]
mod tests;

pub use candidate::{Allocation, Candidate, InvalidCandidate, LoopOrder, Packing, TimingScope};
pub use grid::Grid;
pub use kernel::Microkernel;
pub use prepared::{Prepared, multiply};
pub use problem::{Problem, Product, reference, tolerance};
pub use scale::{Layout, Scale};
