//! The worker's half of the protocol: it makes pools, validates results and times batches, one
//! request at a time.
//!
//! [`Worker`] answers the requests. For a job, it loads the case, generates a pool of datasets, and
//! binds the participants to that pool in a session, on which the later requests work.

mod case;
mod catalog;
mod datasets;
mod heap;
mod pool;
mod service;
mod session;
mod stack;
mod text;
mod timing;
mod validate;
mod verdict;

pub(crate) use catalog::Catalog;
pub(crate) use heap::HeapPadding;
pub(crate) use service::{Service, Worker};
pub(crate) use stack::with_stack_offset;
pub(crate) use text::truncate_for_record;
pub(crate) use timing::{BatchContext, measure_overhead, run_batch_request};
