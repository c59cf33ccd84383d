//! Matrix multiplication, `C = A·B` in `f64`, as a domain to tune.
//!
//! A [`Grid`] lists [`Candidate`]s: ways to block, pack and compute the product. [`Prepared`] is what a candidate
//! keeps off the clock, and [`Prepared::run`] is the call to time.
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
