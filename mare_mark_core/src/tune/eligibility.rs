//! Tracks which candidates can still be chosen at which scale.

use super::{candidate_set::CandidateSet, search_space::SearchSpace};

/// Which candidates can still be chosen.
///
/// A candidate is eligible at a scale unless it has failed at any scale, has been found to be
/// unsupported at that scale, or needs more workspace there than the objective allows.
pub(super) struct Eligibility<'a> {
    pub(super) space: &'a SearchSpace,
    failed: CandidateSet,
    /// The unsupported candidates, indexed by scale.
    unsupported: Vec<CandidateSet>,
}

impl<'a> Eligibility<'a> {
    pub(super) fn new(space: &'a SearchSpace) -> Self {
        let mut unsupported = Vec::new();
        for _ in &space.scales {
            unsupported.push(CandidateSet::default());
        }
        Self {
            space,
            failed: CandidateSet::default(),
            unsupported,
        }
    }

    pub(super) fn mark_failed(&mut self, candidates: &[usize]) {
        self.failed.insert_all(candidates);
    }

    pub(super) fn mark_unsupported(&mut self, candidates: &[usize], scale: usize) {
        self.unsupported[scale].insert_all(candidates);
    }

    /// The candidates that have given a wrong result, crashed or timed out, at any scale.
    pub(super) fn failed(&self) -> &CandidateSet {
        &self.failed
    }

    /// Whether `candidate` is eligible at `scale`.
    #[inline(never)]
    pub(super) fn allows(&self, candidate: usize, scale: usize) -> bool {
        !self.failed.contains(candidate)
            && !self.unsupported[scale].contains(candidate)
            && self.space.fits_workspace(candidate, scale)
    }

    /// Whether all of `candidates` are eligible at `scale`.
    pub(super) fn allows_all(&self, candidates: &[usize], scale: usize) -> bool {
        candidates
            .iter()
            .all(|&candidate| self.allows(candidate, scale))
    }

    /// Those of `candidates` that are eligible at `scale`, in the same order.
    #[inline(never)]
    pub(super) fn filter(&self, candidates: &[usize], scale: usize) -> Vec<usize> {
        let mut eligible = Vec::new();
        for &candidate in candidates {
            if self.allows(candidate, scale) {
                eligible.push(candidate);
            }
        }
        eligible
    }
}
