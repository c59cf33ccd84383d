//! Describing what to measure: the public builder, and the plan that it compiles to.
//!
//! The builder's types are checked by the compiler and then erased, a case at a time, to [`CaseSpec`]. The attributes
//! build the same `CaseSpec` from the same parts.

mod candidates;
mod case;
mod checks;
mod erased;
mod implementation;
mod judge;
mod member;
mod plan;
mod scale;
mod source;

pub use case::Case;
pub use erased::CaseSpec;
pub use implementation::Implementation;
pub use judge::Judge;
pub use member::Member;
pub use plan::{BenchSpec, ValidatedBenchPlan};
pub use scale::{IntoScale, Labeled, Scales, labeled};
pub use source::{Render, Source};

pub(crate) use candidates::SearchSpaces;
pub(crate) use member::MemberInfo;
pub(crate) use scale::Scale;
pub(crate) use source::{DatasetRequest, Store, shrink_known};
