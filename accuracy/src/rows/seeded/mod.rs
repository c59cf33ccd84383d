//! The rows on seeded edits to published crates.

pub mod causes;
pub mod causes_cost;
pub mod code_edits;
