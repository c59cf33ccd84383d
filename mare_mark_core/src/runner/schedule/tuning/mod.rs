//! Runs the rounds of a tuned case. The search in `crate::tune` decides which candidates each round
//! has, and this module validates and times them with the same steps as any other case.

mod candidate_rounds;
mod search;
mod steps;
mod voters;

pub(super) use search::{test_candidates, tune_case};
