//! A set of candidates, stored as one flag for each candidate index.

/// A set of candidate indices. The indices are dense, so a vector of flags serves as well as a
/// hash set and takes far less time to compile.
#[derive(Default)]
pub(super) struct CandidateSet {
    is_member: Vec<bool>,
    len: usize,
}

impl CandidateSet {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn contains(&self, candidate: usize) -> bool {
        self.is_member.get(candidate) == Some(&true)
    }

    /// Adds `candidate`, and returns whether it was new.
    #[inline(never)]
    pub(super) fn insert(&mut self, candidate: usize) -> bool {
        if self.contains(candidate) {
            return false;
        }
        if candidate >= self.is_member.len() {
            self.is_member.resize(candidate + 1, false);
        }
        self.is_member[candidate] = true;
        self.len += 1;
        true
    }

    pub(super) fn insert_all(&mut self, candidates: &[usize]) {
        for &candidate in candidates {
            self.insert(candidate);
        }
    }
}
