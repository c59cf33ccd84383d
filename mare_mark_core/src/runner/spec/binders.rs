//! Holds the code that binds a case's functions to a pool, with the type of their results erased.

use super::function::BindFn;
use crate::runner::payload::{
    Binding, Participant, ParticipantSet, ResultFamily, ResultOps, TypedParticipants,
};

/// Binds the functions of a case to a pool. Each function has one *binder*: the implementations'
/// come first, and then the oracle's.
pub(crate) trait Binders {
    /// Binds each participant with the binder whose index comes with it.
    fn bind<'i>(
        &'i self,
        participants: Vec<(usize, Participant<'i>, Binding<'i>)>,
    ) -> Box<dyn ParticipantSet<'i> + 'i>;
}

/// The binders of a case whose results are of the family `F`.
pub(super) struct TypedBinders<F: ResultFamily + ?Sized> {
    pub binders: Vec<BindFn<F>>,
    pub result_ops: ResultOps<F>,
}

impl<F: ResultFamily + ?Sized> Binders for TypedBinders<F> {
    fn bind<'i>(
        &'i self,
        participants: Vec<(usize, Participant<'i>, Binding<'i>)>,
    ) -> Box<dyn ParticipantSet<'i> + 'i> {
        let mut set = TypedParticipants::new(&self.result_ops);
        for (binder, participant, binding) in participants {
            set.push(participant, (self.binders[binder])(binding));
        }
        Box::new(set)
    }
}
