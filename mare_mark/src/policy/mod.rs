//! Selection among measured candidates, and the policies that say which to ship at which scale.
//!
//! ```
//! use mare_mark::policy::{Policy, Winner};
//!
//! let policy = Policy::from_winners(&[Winner::new(64, "insertion"), Winner::new(512, "merge")]);
//! assert_eq!(policy.choice(511), Some("insertion"));
//! assert_eq!(policy.choice(1_000_000), Some("merge"));
//! ```

mod rules;
mod saved;
mod selection;
mod text;

pub use crate::model::{
    Confirmation, Evidence, Front, HoldoutKind, Policy, Region, Standing, Winner,
};
pub use saved::{LoadError, Tuning};
pub use selection::{pareto_front, select};
