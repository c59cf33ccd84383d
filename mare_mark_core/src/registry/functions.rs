//! The registry of functions with `#[case]` or `#[oracle]`, and the group of them that forms a
//! case.

use super::key::GeneratorInfo;
use crate::model::SourceLocation;
use crate::runner::payload::ResultFamily;
use crate::runner::spec::{CaseSpec, FunctionSpec};
use std::any::{Any, TypeId};

/// What `#[case]` or `#[oracle]` registers for one function.
pub struct FunctionEntry {
    /// Where the function is in the source.
    pub location: SourceLocation,
    /// The path of the function's module.
    pub module: &'static str,
    /// Returns the id of its case's tag type, which all the functions of that case share.
    pub case_tag: fn() -> TypeId,
    /// Returns its instantiations as a `Vec<FunctionSpec<F>>`, where `F` is its case's family.
    pub instances: fn() -> Box<dyn Any>,
    /// The role of the function in its case.
    pub kind: FunctionKind,
}

inventory::collect!(FunctionEntry);

/// The role of a function in its case.
pub enum FunctionKind {
    /// The first implementation, whose attribute describes the case.
    First {
        /// The `id` option.
        id: Option<&'static str>,
        /// The function's name.
        function: &'static str,
        /// Builds the case, once for each generator and thread count.
        build: fn(RegisteredCase) -> Vec<CaseSpec>,
    },
    /// An implementation that joins a case with `against`.
    Joining,
    /// The oracle.
    Oracle,
}

/// The registered functions of one case. The expansion of the first function builds the case from
/// this, because only that code knows the case's types.
pub struct RegisteredCase {
    /// The case's id.
    pub id: String,
    pub(super) has_explicit_id: bool,
    /// The first function, and then the others in source order.
    pub(super) entries: Vec<&'static FunctionEntry>,
}

impl RegisteredCase {
    /// Returns the implementations and the oracles.
    pub fn functions<F: ResultFamily>(&self) -> (Vec<FunctionSpec<F>>, Vec<FunctionSpec<F>>) {
        let (mut implementations, mut oracles) = (Vec::new(), Vec::new());
        for entry in &self.entries {
            let mut instances = (entry.instances)()
                .downcast::<Vec<FunctionSpec<F>>>()
                .expect("one key has one family");
            match entry.kind {
                FunctionKind::Oracle => oracles.append(&mut instances),
                _ => implementations.append(&mut instances),
            }
        }
        (implementations, oracles)
    }

    /// Returns a copy of `case` for each combination of a generator and a thread count.
    ///
    /// A thread count adds `@tN` to the id. A generator adds `@GENERATOR` only if `is_list`, which
    /// says that the user wrote `input = […]`.
    pub fn variants(
        self,
        mut case: CaseSpec,
        (generators, is_list): (Vec<GeneratorInfo>, bool),
        thread_counts: Option<Vec<usize>>,
    ) -> Vec<CaseSpec> {
        case.has_explicit_id = self.has_explicit_id;
        if thread_counts.as_ref().is_some_and(Vec::is_empty) {
            let problem = "its list of `threads` is empty";
            case.problems.push(problem.to_owned());
        }
        if case.scales.is_none() && generators.iter().any(|generator| generator.reads_scale) {
            let problem =
                "its generator calls `cx.scale()`, but the case has no scales; add `scales = […]`";
            case.problems.push(problem.to_owned());
        }

        let thread_counts = thread_counts.unwrap_or_default();
        let mut variants = Vec::new();
        if generators.is_empty() {
            push_for_each_thread_count(case, &thread_counts, &mut variants);
            return variants;
        }
        for generator in generators {
            let mut variant = case.clone();
            if is_list && let Some(identity) = &generator.source.generator {
                variant.id = format!("{}@{}", case.id, identity.id);
            }
            variant.source = generator.source;
            variant.has_async_generator = generator.is_async;
            push_for_each_thread_count(variant, &thread_counts, &mut variants);
        }
        variants
    }
}

/// Adds a copy of `case` for each thread count, or the case itself if there are no counts.
fn push_for_each_thread_count(case: CaseSpec, counts: &[usize], variants: &mut Vec<CaseSpec>) {
    for &count in counts {
        let mut variant = case.clone();
        variant.id = format!("{}@t{count}", case.id);
        variant.threads = Some(count.try_into().unwrap_or(u32::MAX));
        variants.push(variant);
    }
    if counts.is_empty() {
        variants.push(case);
    }
}
