//! Selects among measured candidates, and saves and loads the policies that say which candidate to
//! use at which scale.
//!
//! ```
//! use mare_mark::policy::{Policy, Winner};
//!
//! let policy = Policy::from_winners(&[Winner::new(64, "insertion"), Winner::new(512, "merge")]);
//! assert_eq!(policy.choice(511), Some("insertion"));
//! assert_eq!(policy.choice(1_000_000), Some("merge"));
//! ```

mod selection;
mod tuning;

pub use crate::model::tuning::pareto_front;
pub use crate::model::{
    Confirmation, Evidence, Front, HoldoutKind, Policy, Region, Standing, Winner,
};
pub use selection::select;
pub use tuning::{LoadError, Tuning};
