//! The setup processes of one build: the one that workers are forked from now, and spare ones.
//!
//! Rounds that must be independent each need another run of `main`. Those runs are kept while they
//! are small, so that they too only move forward through `main` from one case to the next.

use super::setup_process::SetupProcess;
use crate::runner::connection::StartOrder;
use std::mem;

/// The most spare processes, which is enough for exploration and for three looks at the evidence.
const MAX_SPARES: usize = 16;
/// The most memory that the spare processes may hold together.
const MAX_SPARE_BYTES: u64 = 12 << 20;

/// The runs of one build's `main`.
#[derive(Default)]
pub(super) struct SetupPool {
    pub current: SetupProcess,
    spares: Vec<SetupProcess>,
    /// Whether `main` has turned out to hold more than memory in the present case.
    pub cannot_fork: bool,
}

impl SetupPool {
    pub fn is_empty(&self) -> bool {
        !self.current.is_running() && self.spares.is_empty()
    }

    /// Forgets what belonged to the last case. A traced process goes first, since the case needs one
    /// anyway, and the others then stay unused for the rounds that must be independent.
    pub fn begin_case(&mut self) {
        if self.spares.iter().any(|it| it.is_traced) {
            self.require_traced();
        }
        self.cannot_fork = false;
        self.current.end_snapshots();
        self.current.is_used = false;
        for spare in &mut self.spares {
            spare.is_used = false;
        }
    }

    /// Has the process that workers are forked from traced. If it is running already and is not traced,
    /// it is replaced.
    pub fn require_traced(&mut self) {
        if self.current.is_running() && !self.current.is_traced {
            let traced = self.spares.iter().position(|it| it.is_traced);
            let next = traced.map_or_else(SetupProcess::default, |at| self.spares.remove(at));
            self.replace_current(next);
        }
        self.current.is_traced = true;
    }

    /// Changes to a process that no worker of the present case has come from.
    pub fn renew(&mut self, order: StartOrder) {
        if !self.current.is_used {
            return;
        }
        let unused = self.spares.iter().position(|it| !it.is_used);
        let next = unused.map_or_else(SetupProcess::default, |at| self.spares.remove(at));
        let implementations = self.replace_current(next);
        if order == StartOrder::Any {
            self.current.expected = implementations;
        }
    }

    /// Changes to `next`, and keeps the previous process as a spare if there is room. Returns the
    /// implementations that the previous process had snapshots of.
    fn replace_current(&mut self, next: SetupProcess) -> Vec<String> {
        let mut previous = mem::replace(&mut self.current, next);
        let implementations = previous.end_snapshots();
        let spare_bytes: u64 = self.spares.iter().map(SetupProcess::memory_bytes).sum();
        if previous.is_running()
            && self.spares.len() < MAX_SPARES
            && spare_bytes + previous.memory_bytes() <= MAX_SPARE_BYTES
        {
            self.spares.push(previous);
        }
        implementations
    }
}
