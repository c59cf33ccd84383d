//! Forks the workers of a large suite from a process that has already built their cases.
//!
//! A fresh worker runs all the code that adds cases in order to find its own. The time for a suite would
//! then grow with the square of their number.

use super::connection::ProcessConnection;
use super::executable::BenchExecutable;
use super::starter::Starter;
use crate::model::{CasePlan, CompactSort};
use crate::runner::connection::Connection;
use crate::runner::wire::{Job, Reply, Request};
use std::time::Duration;

/// With fewer cases than this, forking saves too little to matter.
const MIN_CASES: usize = 100;
/// The most cases that one process holds, because a fork takes time in proportion to its memory.
const CASES_PER_PROCESS: usize = 500;

/// The processes that workers are forked from, of which one is alive at a time.
#[derive(Default)]
pub(super) struct ForkServer {
    /// The ids of the cases that no process has built yet, with the next to run at the end.
    later: Vec<String>,
    /// The waiting process, with the sorted ids of its cases.
    current: Option<(ProcessConnection, Vec<String>)>,
}

impl ForkServer {
    /// Prepares to serve `cases`, which will run in this order.
    pub fn new(cases: &[CasePlan]) -> Self {
        let mut server = Self::default();
        if cases.len() >= MIN_CASES {
            for case in cases.iter().rev() {
                server.later.push(case.id.clone());
            }
        }
        server
    }

    /// Forks a worker for `case`. If this returns `None`, the caller starts an ordinary worker, which
    /// also reports whatever went wrong.
    pub fn fork(
        &mut self,
        starter: &Starter,
        executable: &BenchExecutable,
        case: &str,
        timeout: Duration,
    ) -> Option<ProcessConnection> {
        let has_case = |ids: &[String]| ids.binary_search_by(|id| id.as_str().cmp(case)).is_ok();
        if !self.current.as_ref().is_some_and(|(_, ids)| has_case(ids)) {
            self.current = None;
            let end = self.later.iter().rposition(|id| id == case)? + 1;
            self.later.truncate(end);
            let mut ids = self.later.split_off(end.saturating_sub(CASES_PER_PROCESS));
            ids.compact_sort_by(Ord::cmp);
            let Some(process) = start(starter, executable, ids.clone(), timeout) else {
                self.later.clear();
                return None;
            };
            self.current = Some((process, ids));
        }
        let forked = starter.fork(&mut self.current.as_mut()?.0, timeout).ok();
        if forked.is_none() {
            *self = Self::default();
        }
        forked
    }
}

/// Starts a process that builds these cases and waits. One that then holds more than memory exits.
fn start(
    starter: &Starter,
    executable: &BenchExecutable,
    prebuilt_cases: Vec<String>,
    timeout: Duration,
) -> Option<ProcessConnection> {
    let mut process = starter.start(executable, false, timeout).ok()?;
    let request = Request::Open(Job {
        prebuilt_cases,
        ..Job::default()
    });
    let Ok(Reply::Waiting { .. }) = process.call(&request, timeout) else {
        return None;
    };
    process.set_waiting(true);
    Some(process)
}
