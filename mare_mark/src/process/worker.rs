//! Being a worker: the channel to the supervisor, and the loop that answers it.
//!
//! Nothing here starts a thread, because a second one puts the system allocator on its slower, locking path.

use super::marks::Marks;
use super::{WORKER_ARGUMENT, platform};
use crate::runner::payload::{Host, Position};
use crate::runner::wire::{self, Hello, Reply, Request};
use crate::runner::worker::Service;
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, panic, process};

static PANIC_SITE: Mutex<Option<String>> = Mutex::new(None);

struct ProcessHost(Arc<Marks>);

impl Host for ProcessHost {
    fn publish_position(&self, position: Position) {
        self.0.set(position);
    }

    fn take_panic_site(&self) -> Option<String> {
        PANIC_SITE
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }

    fn open_files(&self) -> Option<u32> {
        platform::open_files()
    }
}

/// A worker's connection to its supervisor.
pub(crate) struct Channel {
    socket: BufReader<File>,
    marks: Arc<Marks>,
    line: Vec<u8>,
}

impl Channel {
    /// The channel, if a supervisor started this process as a worker. Call it first thing: a process that was started
    /// to clean up after workers does that here, and never returns.
    pub fn to_supervisor() -> Option<Self> {
        let mut arguments = env::args_os().skip(1);
        let (first, second) = (arguments.next()?, arguments.next()?);
        platform::serve_as_helper(&first, &|| {
            second
                .to_string_lossy()
                .parse()
                .into_iter()
                .for_each(Marks::remove_all)
        });
        (first == WORKER_ARGUMENT)
            .then(|| Self::open(Path::new(&second)).unwrap_or_else(|error| quit(&error)))
    }

    fn open(marks_path: &Path) -> io::Result<Self> {
        let marks = Arc::new(Marks::open(marks_path)?);
        let mut channel = Self {
            socket: BufReader::new(platform::connect(marks_path)?),
            marks,
            line: Vec::new(),
        };
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if let Some(location) = info.location() {
                PANIC_SITE
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .get_or_insert_with(|| location.to_string());
            }
            report(info);
        }));
        channel.send(&Hello {
            version: wire::VERSION,
        })?;
        Ok(channel)
    }

    /// What a service needs from this process.
    pub fn host(&self) -> Box<dyn Host> {
        Box::new(ProcessHost(Arc::clone(&self.marks)))
    }

    /// Answers requests until the supervisor ends this process, or is gone.
    pub fn serve(mut self, service: &mut dyn Service) -> ! {
        loop {
            let reply = service.answer(&self.receive());
            self.reply(&reply);
        }
    }

    /// Waits for the next request. Without a supervisor, the process ends.
    pub fn receive(&mut self) -> Request {
        self.line.clear();
        let tether = self.marks.venue().and_then(platform::Tether::to);
        let read = self.socket.read_until(b'\n', &mut self.line);
        if let Some(_held) = tether {
            // Waking may have taken the core from the supervisor, which would take it back in the middle of a batch.
            std::thread::yield_now();
        }
        read.and_then(|_| {
            Ok(crate::model::json::from_str(&String::from_utf8_lossy(
                &self.line,
            ))?)
        })
        .unwrap_or_else(|error| quit(&error))
    }

    /// Answers the last request. Without a supervisor, the process ends.
    pub fn reply(&mut self, reply: &Reply) {
        // A worker is killed, so an unfinished line would be lost. User code may have closed the stream.
        let _ = io::stdout().flush();
        self.send(reply).unwrap_or_else(|error| quit(&error));
    }

    fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        crate::model::json::append(&mut self.line, message);
        self.line.push(b'\n');
        self.socket.get_mut().write_all(&self.line)
    }
}

fn quit(error: &io::Error) -> ! {
    let _ = writeln!(
        io::stderr(),
        "error: this worker cannot hear its supervisor: {error}"
    );
    process::exit(1)
}
