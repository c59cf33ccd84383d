//! Divides a candidate's work between what is done beforehand and the call that is timed.

use super::{
    Allocation, Candidate, InvalidCandidate, Problem, Product, TimingScope,
    blocked::{Plan, Workspace},
};
use std::hint::black_box;

/// A candidate bound to a problem, with everything that its timing scope leaves off the clock already done.
#[derive(Debug)]
pub struct Prepared {
    candidate: Candidate,
    plan: Plan,
    problem: Problem,
    workspace: Option<Workspace>,
    product: Option<Product>,
}

impl Prepared {
    /// Does the work that is not timed.
    pub fn new(candidate: &Candidate, problem: &Problem) -> Result<Self, InvalidCandidate> {
        let plan = Plan::new(candidate, problem.scale())?;
        let mut prepared = Self {
            candidate: *candidate,
            plan,
            problem: problem.clone(),
            workspace: None,
            product: None,
        };
        if !prepared.starts_cold() {
            prepared.workspace = prepared
                .keeps_workspace()
                .then(|| prepared.plan.workspace(problem));
            prepared.product = prepared
                .keeps_output()
                .then(|| Product::zeros(problem.scale()));
        }
        Ok(prepared)
    }

    /// Does the work that is timed. An output that is not reused is freed by the next call.
    pub fn run(&mut self) -> &Product {
        if self.starts_cold() {
            self.product = None;
        }
        for _ in 1..self.candidate.uses_per_call(&self.problem.scale()) {
            black_box(self.use_once(false));
        }
        self.use_once(self.starts_cold())
    }

    fn use_once(&mut self, then_free: bool) -> &Product {
        if !self.keeps_output() {
            self.product = None;
        }
        let mut workspace = self
            .workspace
            .take()
            .unwrap_or_else(|| self.plan.workspace(&self.problem));
        let keep = self.keeps_workspace() && !then_free;
        let product = self
            .product
            .get_or_insert_with(|| Product::zeros(self.problem.scale()));
        self.plan.multiply(&self.problem, &mut workspace, product);
        self.workspace = keep.then_some(workspace);
        product
    }

    fn starts_cold(&self) -> bool {
        matches!(
            self.candidate.timing,
            TimingScope::EndToEnd | TimingScope::Amortised
        )
    }

    fn keeps_output(&self) -> bool {
        self.candidate.timing == TimingScope::ComputeOnly
            || self.candidate.allocation != Allocation::Fresh
    }

    fn keeps_workspace(&self) -> bool {
        self.candidate.timing == TimingScope::ComputeOnly
            || !matches!(
                self.candidate.allocation,
                Allocation::Fresh | Allocation::ReusedOutput
            )
    }
}

/// Allocates, packs and multiplies once, whatever the candidate's timing scope.
pub fn multiply(candidate: &Candidate, problem: &Problem) -> Result<Product, InvalidCandidate> {
    let plan = Plan::new(candidate, problem.scale())?;
    let mut product = Product::zeros(problem.scale());
    plan.multiply(problem, &mut plan.workspace(problem), &mut product);
    Ok(product)
}
