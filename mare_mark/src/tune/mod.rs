//! Searches a space of candidates for the one to ship at each scale.
//!
//! Give a space to [`case`](macro@crate::case) as `candidates`, or to [`Case::candidates`](crate::Case::candidates).
//!
//! At each scale the [`Strategy`] visits candidates in small heats, racing drops the slower half again and again, and
//! the finalists meet in fresh rounds. The winner is then measured against the baseline, which is the first candidate
//! that works, on a [`Holdout`]. That measurement alone is reported as the gain, and a winner that shows neither a gain
//! nor a better secondary metric gives way to the baseline. A candidate that fails at one scale wins at none.
//!
//! ```
//! use mare_mark::tune::{Budget, CandidateSpace, Holdout, Objective, Strategy};
//!
//! let blocks = CandidateSpace::new((1..=512).map(|n| 8 * n))
//!     .constraint(|block| block % 1_024 != 0)
//!     .workspace(|&block: &u64, _scale: &usize| 8 * block * block)
//!     .strategy(Strategy::Neighbourhood)
//!     .budget(Budget::default().seconds(10.0))
//!     .objective(Objective::default().threshold(3.0).workspace_limit(1 << 20))
//!     .holdout(Holdout::measurements().and(Holdout::shapes([1_000])));
//! ```

mod confirm;
mod holdout;
mod narrow;
mod race;
mod ratings;
mod round;
mod search;
mod session;
mod settings;
mod space;
#[cfg(test)]
mod tests;

pub use holdout::Holdout;
pub use settings::{Budget, Objective, Strategy};
pub use space::{CandidateSpace, IntoCandidateSpace};

pub(crate) use round::{Datasets, Outcome, Round, RoundResult, RoundRunner, Stopped};
pub(crate) use search::{SearchDefaults, search};
pub(crate) use session::MAX_CANDIDATES_PER_ROUND;
pub(crate) use space::{SearchSpace, TuneError};
