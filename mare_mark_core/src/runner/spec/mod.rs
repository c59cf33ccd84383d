//! Describes what to measure: the public builder, and the plan that it compiles to.
//!
//! The compiler checks the types of a [`Case`], and they are then erased to give a [`CaseSpec`].
//! The attributes build the same `CaseSpec` from the same parts. A [`BenchSpec`] holds the cases of
//! a suite, and compiles to a [`ValidatedBenchPlan`].

mod bench_spec;
mod binders;
mod candidates;
mod case;
mod case_plan;
mod case_spec;
mod checks;
mod function;
mod implementation;
mod plan;
mod scale;
mod search_spaces;
mod source;

pub use bench_spec::BenchSpec;
pub use case::Case;
pub use case_spec::CaseSpec;
pub use function::FunctionSpec;
pub use implementation::Implementation;
pub use plan::ValidatedBenchPlan;
pub use scale::{IntoScale, Labeled, Scales, labeled};
pub use source::InputSource;

pub(crate) use function::FunctionInfo;
pub(crate) use scale::Scale;
pub(crate) use search_spaces::SearchSpaces;
pub(crate) use source::{DatasetRequest, InputStore, shrink_common_type};
