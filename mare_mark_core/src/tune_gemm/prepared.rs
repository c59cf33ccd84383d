//! Divides a candidate's work into what is done beforehand and what is done in the timed call.

use super::blocked::{Plan, Workspace};
use super::candidate::{Allocation, Candidate, InvalidCandidate, TimingScope};
use super::problem::{Problem, Product};
use std::hint::black_box;

/// A candidate that is ready to run on one problem. Everything that its timing scope leaves out of
/// the timed call has already been done.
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
        if !prepared.times_setup() {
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
        if self.times_setup() {
            self.product = None;
        }
        for _ in 1..self.candidate.uses_per_call(&self.problem.scale()) {
            black_box(self.use_once(false));
        }
        self.use_once(self.times_setup())
    }

    /// Multiplies the whole batch once. `then_free` frees the workspace afterwards, even if the
    /// allocation mode keeps it.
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

    /// Whether each timed call sets up the workspace and the output for itself.
    fn times_setup(&self) -> bool {
        matches!(
            self.candidate.timing,
            TimingScope::EndToEnd | TimingScope::Amortised
        )
    }

    /// Whether the output is kept from one use to the next.
    fn keeps_output(&self) -> bool {
        self.candidate.timing == TimingScope::ComputeOnly
            || self.candidate.allocation != Allocation::Fresh
    }

    /// Whether the packing buffers are kept from one use to the next.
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
