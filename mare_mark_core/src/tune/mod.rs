//! Searches a space of candidates for the one to ship at each scale.
//!
//! Give a space to `#[case]` as `candidates`, or to
//! [`Case::candidates`](crate::Case::candidates). The search has four stages at each scale:
//!
//! 1. **Screening** times the candidates that the [`Strategy`] picks, a few in each round.
//! 2. **Racing** repeatedly drops the slower half and times the rest again.
//! 3. **The final** times the remaining candidates in new rounds, and picks the winner.
//! 4. **Confirmation** measures the winner against the baseline on a [`Holdout`]. The baseline is
//!    the first candidate that works.
//!
//! Only the last measurement is reported as the gain. If the winner shows neither a gain nor a
//! better secondary metric, the baseline is chosen instead. A candidate that fails at one scale is
//! not chosen at any.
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

// What the user specifies.
mod error;
mod holdout;
mod search_space;
mod settings;
mod space;

// What the steps of a search share.
mod candidate_set;
mod eligibility;
mod exploration;
mod ratings;
mod round;
mod session;
mod spending;

// The steps of a search. `search` calls the others.
mod choice;
mod confirmation;
mod final_stage;
mod held_out_scales;
mod policy;
mod racing;
mod screening;
mod search;

#[cfg(test)]
mod tests;

pub use holdout::Holdout;
pub use settings::{Budget, Objective, Strategy};
pub use space::{CandidateSpace, IntoCandidateSpace};

pub(crate) use error::TuneError;
pub(crate) use round::{
    Datasets, MAX_CANDIDATES_PER_ROUND, Outcome, Round, RoundResult, RoundRunner, Stopped,
};
pub(crate) use search::{SearchDefaults, search};
pub(crate) use search_space::SearchSpace;
