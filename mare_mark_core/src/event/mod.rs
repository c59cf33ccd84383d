//! Writes a run's events as a record, and reads them back.
//!
//! ```
//! use mare_mark::event::{JsonlSink, Reader, Sink};
//!
//! let line = r#"{"type":"observation","implementation":"a","dataset_id":0,"elapsed_us":1.5}"#;
//! let mut sink = JsonlSink::new(Vec::new());
//! for event in Reader::new(line.as_bytes()) {
//!     sink.emit(&event?)?;
//! }
//! let written = sink.into_inner()?;
//! assert!(written.starts_with(br#"{"artifact_version":"mmka_1","type":"observation""#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fault;
mod line;
mod reader;
mod sink;
#[cfg(test)]
mod tests;

pub use fault::Fault;
pub use reader::{ReadError, ReadWarning, Reader};
pub use sink::{JsonlSink, MemorySink, Sink, StreamingSink, TeeSink};
