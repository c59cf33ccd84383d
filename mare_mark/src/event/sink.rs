//! Where a run's events go.

use super::line;
use crate::model::Event;
use std::io::{self, BufWriter, Write};

/// Takes a run's events in order. An error from it ends the run.
pub trait Sink {
    /// Takes one event.
    fn emit(&mut self, event: &Event) -> io::Result<()>;

    /// Passes on any events that it has held back.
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

/// Keeps every event.
#[derive(Debug, Default)]
pub struct MemorySink(Vec<Event>);

impl MemorySink {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// The events so far.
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

/// Writes a record. It buffers, hands the writer only whole lines, and refuses an event too long to be read back.
#[derive(Debug)]
pub struct JsonlSink<W: Write> {
    output: BufWriter<W>,
    line: Vec<u8>,
}

impl<W: Write> JsonlSink<W> {
    /// Writes to `output`.
    pub fn new(output: W) -> Self {
        Self {
            output: BufWriter::with_capacity(64 << 10, output),
            line: Vec::new(),
        }
    }

    /// Writes what is buffered, and gives the writer back.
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

/// Hands each event to a closure as it happens.
pub struct StreamingSink<F>(F);

impl<F: FnMut(&Event) -> io::Result<()>> StreamingSink<F> {
    /// Calls `take` with each event.
    pub fn new(take: F) -> Self {
        Self(take)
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

/// Sends each event to two sinks. The second gets it even when the first fails.
#[derive(Debug)]
pub struct TeeSink<A, B>(A, B);

impl<A: Sink, B: Sink> TeeSink<A, B> {
    /// Sends to `first`, then to `second`. Pass `&mut` a sink to keep it.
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
