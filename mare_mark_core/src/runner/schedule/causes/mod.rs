//! Explains a comparison of builds: whether a benchmark's code changed, and where its time goes.
//!
//! Each question is put to a worker of its own, which runs alone and whose times enter no verdict. If
//! such a worker fails, only the answer is missing.

mod code;
mod profiles;
mod reasons;

pub(super) use code::{CodeAnswers, compare_code};
pub(crate) use profiles::Profiling;
pub(super) use profiles::record_profiles;
pub(super) use reasons::Reasons;
