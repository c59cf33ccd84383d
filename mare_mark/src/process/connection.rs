//! The supervisor's end of one worker: asking it, and finding out why when no answer comes.

use super::backtrace;
use super::capture::Stream;
use super::launcher::Shared;
use super::marks::Marks;
use super::platform::{self, Group, Socket};
use super::venue::Venue;
use crate::model::OutcomeKind;
use crate::runner::connection::{Connection, WorkerError};
use crate::runner::payload::Fault;
use crate::runner::wire::{self, Hello, Reply, Request};
use serde::de::DeserializeOwned;
use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::process::ExitStatus;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Child;
use tokio::time::{Instant, Sleep};

/// The longest reply. Only a program that is no worker gets near it.
const MAX_REPLY: u64 = 1 << 30;
/// How long to wait for the last output of a dead worker, whose pipes an escaped descendant may hold open.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// What the standard library prints before it aborts.
const OVERFLOW: &str = "has overflowed its stack";

/// Why no line came.
enum Silence {
    Exited(io::Result<ExitStatus>),
    Hung,
    Interrupted,
}

/// Notices when a worker's marks stop moving.
///
/// It counts looks instead of reading the clock, so time spent suspended is not a hang, and one timer serves every call.
struct Watchdog {
    timer: Pin<Box<Sleep>>,
    period: Duration,
    seen: Option<u32>,
    stalled: Duration,
}

impl Watchdog {
    fn arm(&mut self, timeout: Duration) {
        (self.seen, self.stalled) = (None, Duration::ZERO);
        let period = (timeout / 16).clamp(Duration::from_millis(1), Duration::from_secs(1));
        if std::mem::replace(&mut self.period, period) != period {
            self.timer.as_mut().reset(Instant::now() + period);
        }
    }

    fn has_expired(&mut self, cx: &mut Context<'_>, marks: &Marks, timeout: Duration) -> bool {
        while self.timer.as_mut().poll(cx).is_ready() {
            let ticks = Some(marks.ticks());
            let has_moved = std::mem::replace(&mut self.seen, ticks) != ticks;
            self.stalled = if has_moved {
                Duration::ZERO
            } else {
                self.stalled + self.period
            };
            self.timer.as_mut().reset(Instant::now() + self.period);
        }
        self.stalled >= timeout
    }
}

pub(super) struct ProcessConnection {
    child: Child,
    /// `None` once it has been killed.
    group: Option<Group>,
    socket: BufReader<Socket>,
    /// Standard output, then standard error.
    streams: [Stream; 2],
    marks: Marks,
    watchdog: Watchdog,
    line: Vec<u8>,
    shared: Rc<Shared>,
    venue: Option<Rc<Venue>>,
}

impl ProcessConnection {
    pub fn new(
        shared: Rc<Shared>,
        child: Child,
        group: Group,
        socket: Socket,
        streams: [Stream; 2],
        marks: Marks,
    ) -> Self {
        let timer = Box::pin(tokio::time::sleep(Duration::ZERO));
        let watchdog = Watchdog {
            timer,
            period: Duration::ZERO,
            seen: None,
            stalled: Duration::ZERO,
        };
        let socket = BufReader::new(socket);
        shared.alive.set(shared.alive.get() + 1);
        Self {
            child,
            group: Some(group),
            socket,
            streams,
            marks,
            watchdog,
            line: Vec::new(),
            shared,
            venue: None,
        }
    }

    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Has the worker take its turns at `venue`.
    pub fn meet_at(&mut self, venue: Rc<Venue>) {
        self.marks.set_venue(venue.core);
        self.venue = Some(venue);
    }

    /// Waits for the worker's first words.
    pub fn greet(&mut self, timeout: Duration) -> Result<(), WorkerError> {
        self.line.clear();
        let Hello { version } = self.exchange(timeout)?;
        if version == wire::VERSION {
            return Ok(());
        }
        let cause = format!(
            "it speaks version {version} of the worker protocol, and this build {}",
            wire::VERSION
        );
        Err(self.blame(Fault::new(OutcomeKind::Aborted, cause)))
    }

    /// Sends `self.line`, which is empty before the greeting, and reads a line in its place.
    fn exchange<T: DeserializeOwned>(&mut self, timeout: Duration) -> Result<T, WorkerError> {
        let fault = match self.converse(timeout) {
            Ok(()) => match crate::model::json::from_str(&String::from_utf8_lossy(&self.line)) {
                Ok(message) => return Ok(message),
                Err(error) => Fault::new(
                    OutcomeKind::Aborted,
                    format!("its reply cannot be read: {error}"),
                ),
            },
            Err(Silence::Interrupted) => return Err(WorkerError::Interrupted),
            Err(Silence::Hung) => timed_out(timeout),
            Err(Silence::Exited(Ok(status))) => ended(status),
            Err(Silence::Exited(Err(error))) => {
                Fault::new(OutcomeKind::Aborted, format!("it was lost: {error}"))
            }
        };
        Err(self.blame(fault))
    }

    fn converse(&mut self, timeout: Duration) -> Result<(), Silence> {
        let Self {
            child,
            socket,
            streams,
            marks,
            watchdog,
            line,
            shared,
            ..
        } = self;
        let talk = async {
            if line.is_empty() {
                platform::accept(socket.get_ref()).await?;
            }
            socket.write_all(line).await?;
            line.clear();
            socket.take(MAX_REPLY).read_until(b'\n', line).await?;
            io::Result::Ok(line.ends_with(b"\n"))
        };
        // A channel that breaks says nothing of why. The exit does, or else the timeout.
        let answered = async {
            if !talk.await.unwrap_or(false) {
                std::future::pending::<()>().await;
            }
        };
        let (mut answered, mut exited) = (pin!(answered), pin!(child.wait()));
        watchdog.arm(timeout);
        shared.runtime.block_on(poll_fn(|cx| {
            if shared.interrupts.borrow_mut().has_come(cx) {
                return Poll::Ready(Err(Silence::Interrupted));
            }
            let answered = answered.as_mut().poll(cx).is_ready();
            // Whatever was printed before the answer is readable by now.
            streams
                .iter_mut()
                .for_each(|stream| _ = stream.poll_drain(cx));
            if answered {
                Poll::Ready(Ok(()))
            } else if let Poll::Ready(status) = exited.as_mut().poll(cx) {
                Poll::Ready(Err(Silence::Exited(status)))
            } else if watchdog.has_expired(cx, marks, timeout) {
                Poll::Ready(Err(Silence::Hung))
            } else {
                Poll::Pending
            }
        }))
    }

    /// Ends the worker, and completes `fault` with where it was and what it printed.
    fn blame(&mut self, mut fault: Fault) -> WorkerError {
        self.end(true);
        fault.position = self.marks.position();
        self.add_output(&mut fault);
        let last_lines = fault
            .stderr
            .iter()
            .flat_map(|text| text.lines().rev().take(3));
        if fault.kind == OutcomeKind::Aborted
            && last_lines.into_iter().any(|line| line.ends_with(OVERFLOW))
        {
            fault.cause = format!("overflowed its stack and was {}", fault.cause);
            fault.site.clone_from(&fault.cause);
        }
        WorkerError::Failed(Box::new(fault))
    }

    /// An external command's fault comes with its own streams.
    fn add_output(&mut self, fault: &mut Fault) {
        let [stdout, stderr] = &mut self.streams;
        fault.stdout = fault.stdout.take().or_else(|| stdout.tail.evidence());
        fault.stderr = fault
            .stderr
            .take()
            .or_else(|| Some(backtrace::trimmed(&stderr.tail.evidence()?)));
    }

    fn end(&mut self, reads_on: bool) {
        let Some(group) = self.group.take() else {
            return;
        };
        self.shared.groups.kill(group);
        // User code may have moved the worker out of its group. If it is dead already, so much the better.
        let _ = self.child.start_kill();
        let Self {
            child,
            streams,
            shared,
            ..
        } = self;
        shared.runtime.block_on(async {
            let _ = child.wait().await;
            shared.alive.set(shared.alive.get() - 1);
            if let (0, Some(strays)) = (shared.alive.get(), &shared.strays) {
                strays.end();
            }
            for stream in streams.iter_mut().filter(|_| reads_on) {
                let _ = tokio::time::timeout(LAST_WORDS, poll_fn(|cx| stream.poll_drain(cx))).await;
            }
        });
    }
}

impl Connection for ProcessConnection {
    fn call(&mut self, request: &Request, timeout: Duration) -> Result<Reply, WorkerError> {
        self.line.clear();
        crate::model::json::append(&mut self.line, request);
        self.line.push(b'\n');
        match self.exchange(timeout)? {
            Reply::Failed(mut fault) => {
                self.add_output(&mut fault);
                Err(WorkerError::Failed(fault))
            }
            reply => Ok(reply),
        }
    }
}

impl Drop for ProcessConnection {
    fn drop(&mut self) {
        self.end(false);
        let ([stdout, stderr], mut printed) = (&mut self.streams, self.shared.printed.borrow_mut());
        printed.stdout.append(&mut stdout.tail);
        printed.stderr.append(&mut stderr.tail);
    }
}

/// The fault of a process that ended when it should not have, or as it should not have.
pub(super) fn ended(status: ExitStatus) -> Fault {
    let cause = platform::violent_end(status).map(|end| format!("killed by {end}"));
    let cause =
        cause.unwrap_or_else(|| format!("exited with code {}", status.code().unwrap_or_default()));
    Fault {
        exit_code: status.code(),
        ..Fault::new(OutcomeKind::Aborted, cause)
    }
}

/// The fault of a process that took too long. Its site leaves out the limit, which shrinking may lower.
pub(super) fn timed_out(timeout: Duration) -> Fault {
    let cause = format!(
        "did not finish within {} s",
        timeout.as_millis() as f64 / 1e3
    );
    Fault {
        site: "timeout".to_owned(),
        ..Fault::new(OutcomeKind::Timeout, cause)
    }
}
