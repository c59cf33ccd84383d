//! The identity of one thing that is measured.

/// The index of the build that is running now. Every other build of a run is a baseline.
pub const CURRENT_BUILD: usize = 0;

/// One implementation in one build.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Participant {
    /// An index into the current build's list of implementations, also for a baseline.
    pub implementation: usize,
    /// An index into the run's builds.
    pub build: usize,
}

impl Participant {
    /// Returns an implementation of the current build.
    pub fn current(implementation: usize) -> Self {
        Self {
            implementation,
            build: CURRENT_BUILD,
        }
    }

    pub fn is_current(self) -> bool {
        self.build == CURRENT_BUILD
    }

    /// Returns the same implementation in another build.
    pub fn in_build(self, build: usize) -> Self {
        Self { build, ..self }
    }
}
