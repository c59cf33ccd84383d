//! What `bridge` is in WebAssembly, where the user's `main` can run only once.
//!
//! Each benchmark runs inside the call that declares it (`turn`, `inline_worker`), and its events are
//! put aside. When `main` is over (`exit`), every benchmark is known. The usual supervisor then takes
//! those events in place of measuring, and writes the record and the report.

#[path = "../borrowed_loop.rs"]
mod borrowed_loop;
mod exit;
mod inline_worker;
#[path = "../loading.rs"]
mod loading;
mod loop_launcher;
#[path = "../manifest.rs"]
mod manifest;
#[path = "../supervise.rs"]
mod supervise;
mod turn;

pub use crate::runner::schedule::ProfileLength;
pub use crate::runner::wire::MainProfile;
pub use borrowed_loop::{RunBatch, Work};
pub use exit::finish_at_exit;
pub use inline_worker::InlineWorker;
pub use loading::Loading;
pub use manifest::Description;
pub use supervise::{
    Invocation, Measured, Profiling, SupervisorOutcome, supervise, target_directory,
};
pub use turn::Turn;
