//! The destinations that a run can send its events to.

use super::line;
use crate::model::Event;
use std::io::{self, BufWriter, Write};

/// A destination that receives a run's events in order. An error from it ends the run.
pub trait Sink {
    /// Receives one event.
    fn emit(&mut self, event: &Event) -> io::Result<()>;

    /// Writes out any events that the sink has buffered.
    fn flush(&mut self) -> io::Result<()>;
}

impl<S: Sink + ?Sized> Sink for &mut S {
    fn emit(&mut self, event: &Event) -> io::Result<()> {
        (**self).emit(event)
    }

    fn flush(&mut self) -> io::Result<()> {
        (**self).flush()
    }
}

impl<S: Sink + ?Sized> Sink for Box<S> {
    fn emit(&mut self, event: &Event) -> io::Result<()> {
        (**self).emit(event)
    }

    fn flush(&mut self) -> io::Result<()> {
        (**self).flush()
    }
}

/// A sink that keeps every event in memory.
#[derive(Debug, Default)]
pub struct MemorySink(Vec<Event>);

impl MemorySink {
    /// Creates an empty sink.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the events that were received so far.
    pub fn events(&self) -> &[Event] {
        &self.0
    }
}

impl Sink for MemorySink {
    fn emit(&mut self, event: &Event) -> io::Result<()> {
        self.0.push(event.clone());
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A sink that writes a record, with one JSON object on each line.
///
/// It buffers its output, passes only whole lines to the writer, and refuses an event that is too
/// long to be read back.
#[derive(Debug)]
pub struct JsonlSink<W: Write> {
    output: BufWriter<W>,
    line: Vec<u8>,
}

impl<W: Write> JsonlSink<W> {
    /// Creates a sink that writes to `output`.
    pub fn new(output: W) -> Self {
        Self {
            output: BufWriter::with_capacity(64 << 10, output),
            line: Vec::new(),
        }
    }

    /// Writes what is buffered, and returns the writer.
    pub fn into_inner(self) -> io::Result<W> {
        self.output
            .into_inner()
            .map_err(io::IntoInnerError::into_error)
    }
}

impl<W: Write> Sink for JsonlSink<W> {
    fn emit(&mut self, event: &Event) -> io::Result<()> {
        line::encode(event, &mut self.line)?;
        self.output.write_all(&self.line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// A sink that passes each event to a closure as it happens.
pub struct StreamingSink<F>(F);

impl<F: FnMut(&Event) -> io::Result<()>> StreamingSink<F> {
    /// Creates a sink that calls `callback` with each event.
    pub fn new(callback: F) -> Self {
        Self(callback)
    }
}

impl<F: FnMut(&Event) -> io::Result<()>> Sink for StreamingSink<F> {
    fn emit(&mut self, event: &Event) -> io::Result<()> {
        (self.0)(event)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A sink that sends each event to two sinks. The second receives it even when the first fails.
#[derive(Debug)]
pub struct TeeSink<A, B>(A, B);

impl<A: Sink, B: Sink> TeeSink<A, B> {
    /// Creates a sink that sends to `first` and then to `second`. To use either of them afterwards,
    /// pass it by `&mut`.
    pub fn new(first: A, second: B) -> Self {
        Self(first, second)
    }
}

impl<A: Sink, B: Sink> Sink for TeeSink<A, B> {
    fn emit(&mut self, event: &Event) -> io::Result<()> {
        self.0.emit(event).and(self.1.emit(event))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().and(self.1.flush())
    }
}
