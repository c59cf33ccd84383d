//! The items that the attributes expand to, and the code that turns the registered functions into a
//! [`BenchSpec`](crate::BenchSpec).
//!
//! Nothing here is public API. Expansions reach it as `mare_mark::__private`, and this crate
//! depends on one exact version of the macro crate.

mod adapter;
mod collect;
mod fixtures;
mod functions;
mod key;
mod probe;

pub use adapter::{
    Fold, InputFn, InputFnByValue, Number, ResetFn, any_value, apply, apply_two, bind, fresh_copy,
    location, outcome_value, result_ops_for, return_type_of, scale_as_input, thread_counts,
};
pub use fixtures::{FixtureEntry, FixtureOptions, FixtureType, use_fixture};
pub use functions::{FunctionEntry, FunctionKind, RegisteredCase};
pub use key::{
    ByRef, ByValue, CaseKey, ContextOf, GeneratorInfo, GeneratorKey, GeneratorTag, GeneratorTypes,
    InferredTypes, InvalidGenerator, Key, KnownTypes, Named, NoInput, NoReset, NotAGenerator,
    ResultOf, Unnamed, case_types, generator_info, is_generator, joinable,
};
pub use probe::{BlockOn, Fallback, PathLike, Probe, TypeHint};

pub(crate) use collect::{is_linked, registered};

pub use crate::fixture::Access;
pub use crate::runner::payload::{
    DynamicResult, MultiThreaded, NoResult, OwnedResult, ResultOps, ResultType, SingleThreaded,
    block_on, require_completed,
};
pub use crate::runner::spec::{CaseSpec, FunctionSpec, InputSource, Scales};
pub use inventory;
