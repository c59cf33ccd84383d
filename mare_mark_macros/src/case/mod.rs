//! Expands `#[case]` and `#[oracle]`.
//!
//! `attributes` parses the options, and `function` checks them against the signature. `instances`
//! lists the instantiations of a generic function, `adapter` writes the code that calls each of
//! them, and `register` submits that code to the library. For the first function of a case, `first`
//! also writes the code that builds the case, and declares the `key` by which others join it.

mod adapter;
mod attributes;
mod first;
mod function;
mod instances;
mod key;
mod register;

pub use attributes::{expand_case, expand_oracle};
pub use key::stub;
