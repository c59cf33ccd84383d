//! A worker's end of the connection: it receives the supervisor's requests and sends the replies.
//!
//! Nothing here starts a thread, because a second thread would put the system allocator on its
//! slower path, which takes locks.

use super::platform::{self, PinGuard, WorkerStreams};
use super::progress::SharedProgress;
use crate::model::json;
use crate::runner::payload::{Activity, Host, Position, Sampler};
use crate::runner::wire::{self, Hello, Reply, Request};
use crate::runner::worker::Service;
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{env, panic, process, thread};

/// The first argument of a process that is started as a worker. The second is the path of its
/// progress file. Kept builds rely on both, so they are part of the worker protocol.
pub(super) const WORKER_ARGUMENT: &str = "--mare-mark-worker";
/// The variable that holds that path instead, so that a worker can have the user's own arguments.
/// Not every kept build reads it. One that does is recognised by having this name among its bytes.
pub(super) static WORKER_VARIABLE: &str = "MARE_MARK_WORKER_PROGRESS_FILE";

/// The source location of the first panic since this was last taken.
static PANIC_SITE: Mutex<Option<String>> = Mutex::new(None);

/// Which of the two processes a call of [`SupervisorConnection::fork`] has returned in.
pub(crate) enum Forked {
    Parent { child: u32 },
    Child,
}

/// A worker's connection to its supervisor.
pub(crate) struct SupervisorConnection {
    socket: BufReader<File>,
    progress: Arc<SharedProgress>,
    /// The buffer for the line that is being read or written.
    line: Vec<u8>,
    /// This keeps the worker on the shared core while it answers a request for a concurrent batch.
    concurrent_pin: Option<PinGuard>,
    /// Whether the latest job asked for a trace.
    is_traced: bool,
}

impl SupervisorConnection {
    /// Connects to the supervisor, or returns `None` if this process was not started as a worker.
    pub fn open() -> Option<Self> {
        let mut arguments = env::args_os().skip(1);
        let path = match arguments.next() {
            Some(first) if first == WORKER_ARGUMENT => PathBuf::from(arguments.next()?),
            // A process that a worker starts inherits the variable, but the file is gone by then.
            _ => Some(PathBuf::from(env::var_os(WORKER_VARIABLE)?)).filter(|it| it.exists())?,
        };
        Some(Self::connect(&path).unwrap_or_else(|error| exit_disconnected(&error)))
    }

    fn connect(progress_path: &Path) -> io::Result<Self> {
        let progress = SharedProgress::open(progress_path)?;
        record_panic_sites();
        Self::greet(platform::connect_to_supervisor(progress_path)?, progress)
    }

    fn greet(socket: File, progress: SharedProgress) -> io::Result<Self> {
        let mut connection = Self {
            socket: BufReader::new(socket),
            progress: Arc::new(progress),
            line: Vec::new(),
            concurrent_pin: None,
            is_traced: false,
        };
        connection.send(&Hello {
            version: wire::VERSION,
            can_be_inspected: platform::CAN_INSPECT,
        })?;
        Ok(connection)
    }

    /// The services that this process offers to the code that runs payloads.
    pub fn host(&self) -> Box<dyn Host> {
        Box::new(ProcessHost(Arc::clone(&self.progress)))
    }

    /// Answers requests with `service` until the supervisor closes the socket or goes away.
    pub fn serve(mut self, service: &mut dyn Service) -> ! {
        loop {
            let reply = service.answer(&self.receive());
            self.reply(&reply);
        }
    }

    /// Waits for the next request, on the core that the supervisor chose. If the supervisor has
    /// gone away, the process exits.
    pub fn receive(&mut self) -> Request {
        loop {
            self.line.clear();
            match self.receive_rest_of_line() {
                // The trace belongs to the process, whatever it serves.
                Request::Trace => self.reply(&Reply::Traced(platform::trace())),
                request => return request,
            }
        }
    }

    /// Waits for the next request, and for the streams that come with a request to fork.
    pub fn receive_with_streams(&mut self) -> (Request, Option<WorkerStreams>) {
        self.line.clear();
        // The reader's buffer is empty, because a request is sent only after the last reply.
        let streams = WorkerStreams::receive(self.socket.get_ref(), &mut self.line)
            .unwrap_or_else(|error| exit_disconnected(&error));
        (self.receive_rest_of_line(), streams)
    }

    /// Whether a fork of this process would behave as this process does.
    pub fn can_fork(&self) -> bool {
        platform::holds_only_memory(self.socket.get_ref())
    }

    /// Forks this process. In the child, this becomes a new connection over `streams`.
    pub fn fork(
        &mut self,
        progress_path: &Path,
        streams: Option<WorkerStreams>,
    ) -> io::Result<Forked> {
        let streams =
            streams.ok_or_else(|| io::Error::other("no streams came with the request"))?;
        if let Some(child) = platform::fork_for_supervisor()? {
            return Ok(Forked::Parent { child });
        }
        let connect = || Self::greet(streams.install()?, SharedProgress::open(progress_path)?);
        *self = connect().unwrap_or_else(|error| exit_disconnected(&error));
        Ok(Forked::Child)
    }

    fn receive_rest_of_line(&mut self) -> Request {
        self.concurrent_pin = None;
        let pin = self.progress.waiting_core().and_then(PinGuard::pin_to);
        let read = self.socket.read_until(b'\n', &mut self.line);
        if matches!(read, Ok(0)) {
            // The worker is done. Exiting normally runs the exit handlers, which write the profiles of
            // coverage and of profile-guided optimisation.
            process::exit(0);
        }
        if pin.is_some() {
            // By waking up, this process may have preempted the supervisor before it went to sleep.
            // Let it finish now, or it would take the core back in the middle of a batch.
            thread::yield_now();
        }
        let request = read
            .and_then(|_| Ok(json::from_str(&String::from_utf8_lossy(&self.line))?))
            .unwrap_or_else(|error| exit_disconnected(&error));
        match &request {
            Request::Open(job) => self.is_traced = job.is_traced,
            Request::Time(_) if self.is_traced => platform::begin_timed_calls(),
            // A process that forks workers is traced, in case one of them is to be. The others, and the
            // process itself if it cannot fork, find out that they are not by their first piece of work.
            Request::Fork { .. } | Request::Trace | Request::Close => {}
            _ => platform::stop_tracing(),
        }
        if matches!(request, Request::Time(batch) if batch.is_concurrent) {
            platform::shorten_time_slices();
            self.concurrent_pin = pin;
        }
        request
    }

    /// Sends the reply to the last request. If the supervisor has gone away, the process exits.
    pub fn reply(&mut self, reply: &Reply) {
        // A worker may end by being killed, so an unfinished line of output could be lost unless it is
        // flushed now. Flushing fails if the user's code has closed the stream.
        let _ = io::stdout().flush();
        self.send(reply)
            .unwrap_or_else(|error| exit_disconnected(&error));
    }

    fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        json::append(&mut self.line, message);
        self.line.push(b'\n');
        self.socket.get_mut().write_all(&self.line)
    }
}

/// The [`Host`] of a worker that runs in its own process.
struct ProcessHost(Arc<SharedProgress>);

impl Host for ProcessHost {
    fn publish_position(&self, position: Position) {
        self.0.publish(position);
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

    fn core_wait(&self) -> Option<Duration> {
        platform::core_wait()
    }

    fn activity(&self) -> Option<Activity> {
        platform::activity()
    }

    fn sampler(&self) -> io::Result<Box<dyn Sampler>> {
        platform::sampler()
    }
}

/// Installs a panic hook that fills in [`PANIC_SITE`], and then prints the panic as usual.
fn record_panic_sites() {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if let Some(location) = info.location() {
            PANIC_SITE
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get_or_insert_with(|| location.to_string());
        }
        previous_hook(info);
    }));
}

/// Ends this process, because it cannot exchange messages with the supervisor.
fn exit_disconnected(error: &io::Error) -> ! {
    let _ = writeln!(
        io::stderr(),
        "error: this benchmark process cannot reach the run that started it: {error}"
    );
    process::exit(1)
}
