//! What the attributes expand to, and how their registrations become a [`BenchSpec`](crate::BenchSpec).
//!
//! Nothing here is public API: expansions reach it as `mare_mark::__private`, and the macro crate's version is pinned
//! to this one's.

mod adapter;
mod collect;
mod key;
mod probe;

pub use adapter::{
    Amount, Fold, Maker, Restorer, TakesValue, absent, apply, apply_two, bind, counts, fresh_copy,
    judge_of, location, scale_of, type_of, use_fixture, value_of,
};
pub use collect::{Assembly, FixtureEntry, Kind, Registration};
pub use key::{
    ByRef, ByValue, CaseKey, ContextOf, Describe, Described, Generated, GeneratorKey, Given,
    Inferred, Key, Misdeclared, Named, NoInput, NoReset, NotAGenerator, ResultOf, Unnamed,
    described, is_generator, joinable, types,
};
pub use probe::{Awaited, Fallback, Probe, Shown};

pub(crate) use collect::registered;

pub use crate::fixture::Access;
pub use crate::runner::payload::{Dynamic, Nothing, Of, Owned, Solo, Threaded, block_on, settle};
pub use crate::runner::spec::{CaseSpec, Judge, Member, Scales, Source};
pub use inventory;
