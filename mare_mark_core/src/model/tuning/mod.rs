//! What a tuning run records: its steps, its evidence and the policy that it ends with.

mod escaped;
mod event;
mod evidence;
mod policy;
mod standing;

pub(crate) use escaped::Escaped;
pub use event::{Elimination, TuningEvent, TuningStage, TuningStep};
pub use evidence::{Confirmation, Evidence, HoldoutKind};
pub(crate) use policy::cover_every_scale;
pub use policy::{Policy, Region};
pub use standing::{Front, Standing, Winner, pareto_front};
