//! The *real suites*: the Criterion benches of published crates, run unedited under mare_mark and
//! under Criterion.

pub mod criterion;
pub mod explanation;
pub mod mare_mark;
pub mod report;
pub mod selection;
pub mod suites;
