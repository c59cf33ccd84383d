//! The supervisor's connection to one worker process. It sends requests and waits for the replies.
//! When no reply comes, it finds out whether the worker died or hung, and in which code.

use super::backtrace::trim_backtraces;
use super::capture::{CapturedOutput, MAX_CAPTURED_BYTES, OutputPipes, OutputReader};
use super::faults;
use super::live_workers::LiveWorkers;
use super::platform::{
    self, ExitNotifier, Interrupts, MemoryUse, ProcessGroup, WaitSet, WorkerSocket,
};
use super::progress::SharedProgress;
use super::shared_core::SharedCore;
use super::turns::{TurnTaker, Turns};
use super::watchdog::Watchdog;
use super::worker_process::WorkerProcess;
use crate::model::{Memory, OutcomeKind, json};
use crate::runner::connection::{Connection, WorkerError};
use crate::runner::payload::Fault;
use crate::runner::wire::{self, Hello, Reply, Request};
use serde::de::DeserializeOwned;
use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// How long to wait for the rest of a dead worker's output. The wait needs a limit because a
/// descendant that left the worker's process group may be holding the pipes open.
const FINAL_OUTPUT_TIMEOUT: Duration = Duration::from_millis(200);
/// How long a worker that is done may take to run its exit handlers.
const EXIT_TIMEOUT: Duration = Duration::from_secs(10);
/// The end of the line that the standard library prints before it aborts on a stack overflow.
const STACK_OVERFLOW_MESSAGE: &str = "has overflowed its stack";

/// The state that all the connections of a run share.
pub(super) struct SharedState {
    pub interrupts: Interrupts,
    pub live_workers: LiveWorkers,
    pub turns: Turns,
    /// Whether what workers print is also copied to standard error as it arrives.
    pub forwards_output: bool,
    /// What the workers printed. Each connection adds its worker's output when it is dropped.
    pub output: Rc<RefCell<CapturedOutput>>,
    /// Whether a worker has failed to exit in time. Later ones are then killed without a wait.
    pub has_exit_hung: Cell<bool>,
}

/// A connection to a worker process. Dropping it lets an idle worker exit, and then kills whatever is
/// left of the worker and of what it started.
///
/// A call has three steps: `send`, then `register` and a wait, then `try_receive`. None of the
/// three methods waits for the worker, so one `WaitSet` can wait for several workers at once.
pub(super) struct ProcessConnection {
    child: WorkerProcess,
    /// The worker's process group, or `None` once the worker has been killed.
    group: Option<ProcessGroup>,
    /// The worker's part in the turns, or `None` once the worker has been killed.
    turn_taker: Option<Rc<RefCell<TurnTaker>>>,
    exit: ExitNotifier,
    socket: WorkerSocket,
    output: OutputReader,
    progress: SharedProgress,
    watchdog: Watchdog,
    shared: Rc<SharedState>,
    /// Holding this keeps the supervisor on the workers' core for as long as this worker lives.
    core: Option<Rc<SharedCore>>,
    /// Whether the request of the next call has been sent already.
    is_sent_ahead: bool,
    /// Whether the worker has said that it can trace and sample itself.
    pub can_be_inspected: bool,
    /// Whether the worker is of another build than the supervisor.
    pub is_baseline: bool,
}

impl ProcessConnection {
    /// Takes charge of a worker that has just been started. On an error, the worker is killed.
    pub fn new(
        mut child: WorkerProcess,
        pipes: OutputPipes,
        socket: WorkerSocket,
        progress: SharedProgress,
        shared: Rc<SharedState>,
    ) -> io::Result<Self> {
        let group = shared
            .live_workers
            .add(&child)
            .inspect_err(|_| child.kill_and_wait())?;
        let output = OutputReader::new(pipes, MAX_CAPTURED_BYTES, shared.forwards_output);
        match (output, child.exit_notifier()) {
            (Ok(output), Ok(exit)) => Ok(Self {
                turn_taker: Some(TurnTaker::new(child.id())),
                child,
                group: Some(group),
                exit,
                socket,
                output,
                progress,
                watchdog: Watchdog::new(Instant::now()),
                shared,
                core: None,
                is_sent_ahead: false,
                can_be_inspected: false,
                is_baseline: false,
            }),
            (Err(error), _) | (_, Err(error)) => {
                shared.live_workers.kill(&mut child, group);
                Err(error)
            }
        }
    }

    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    pub fn socket(&self) -> &WorkerSocket {
        &self.socket
    }

    /// Records whether this process only waits to fork workers.
    pub fn set_waiting(&self, is_waiting: bool) {
        let workers = &self.shared.live_workers;
        workers.set_waiting(self.process_id(), is_waiting);
    }

    pub fn memory_use(&self) -> Option<MemoryUse> {
        self.group.as_ref()?;
        MemoryUse::of(self.process_id())
    }

    /// Makes the worker wait for its requests on `core`, and moves the supervisor there.
    pub fn share_core(&mut self, core: Rc<SharedCore>) {
        core.pin_supervisor();
        self.progress.set_waiting_core(core.number);
        self.core = Some(core);
    }

    /// Waits for the line that a worker sends when it starts, and checks its protocol version.
    pub fn wait_for_hello(&mut self, timeout: Duration) -> Result<(), WorkerError> {
        self.watchdog.restart(timeout, Instant::now());
        let Hello {
            version,
            can_be_inspected,
        } = self.receive()?;
        self.can_be_inspected = can_be_inspected;
        if version == wire::VERSION {
            return Ok(());
        }
        Err(self.fail(faults::aborted(format!(
            "it was built with a mare_mark that this one cannot work with (message format \
             {version}, not {}); build it again",
            wire::VERSION
        ))))
    }

    /// Starts sending `request`. The worker may spend up to `timeout` on each step of it.
    fn send(&mut self, request: &Request, timeout: Duration) -> Result<(), WorkerError> {
        if self.shared.interrupts.has_arrived() {
            return Err(WorkerError::Interrupted);
        }
        let mut line = Vec::new();
        json::append(&mut line, request);
        line.push(b'\n');
        if let Some(taker) = &self.turn_taker {
            self.shared.turns.give_to(taker);
        }
        self.watchdog.restart(timeout, Instant::now());
        self.socket.send(line);
        Ok(())
    }

    /// Makes `set` wake whenever [`try_receive`](Self::try_receive) has something to do.
    fn register(&self, set: &mut WaitSet) {
        self.socket.register(set);
        self.output.register(set);
        self.exit.register(set);
        self.shared.interrupts.register(set);
        set.add_deadline(self.watchdog.next_check());
    }

    /// Returns the worker's next line, or `None` if the worker is still busy. It is an error if the
    /// worker has died or hung, or if the user has interrupted the run.
    fn try_receive(&mut self) -> Result<Option<Vec<u8>>, WorkerError> {
        if self.shared.interrupts.has_arrived() {
            return Err(WorkerError::Interrupted);
        }
        // The order of these three matters. A line that was sent before an exit is still received,
        // and whatever was printed before the line is captured.
        let status = self.child.try_wait();
        let line = match status {
            Ok(Some(_)) => self.socket.receive_after_exit(),
            _ => self.socket.try_receive(),
        };
        self.output.read_available();
        if line.is_some() {
            return Ok(line);
        }
        let fault = match status {
            Ok(Some(status)) => faults::ended(status),
            Err(error) => faults::aborted(format!("contact with its process was lost: {error}")),
            Ok(None) => {
                let count = self.progress.count();
                if !self.watchdog.has_expired(count, Instant::now()) {
                    return Ok(None);
                }
                faults::timed_out(self.watchdog.timeout())
            }
        };
        Err(self.fail(fault))
    }

    /// Blocks until the worker has sent a line.
    fn receive_line(&mut self) -> Result<Vec<u8>, WorkerError> {
        loop {
            let mut set = WaitSet::default();
            self.register(&mut set);
            set.wait();
            if let Some(line) = self.try_receive()? {
                return Ok(line);
            }
        }
    }

    /// Blocks until the worker has sent a line, and decodes it.
    fn receive<T: DeserializeOwned>(&mut self) -> Result<T, WorkerError> {
        let line = self.receive_line()?;
        json::from_str(&String::from_utf8_lossy(&line)).map_err(|error| {
            self.fail(faults::aborted(format!(
                "the reply of its process cannot be read: {error}"
            )))
        })
    }

    /// Kills the worker, and completes `fault` with the code that it was running and its output.
    fn fail(&mut self, mut fault: Fault) -> WorkerError {
        self.kill();
        self.output.read_to_end(FINAL_OUTPUT_TIMEOUT);
        fault.position = self.progress.position();
        self.attach_output(&mut fault);
        if fault.kind == OutcomeKind::Aborted
            && fault.stderr.as_deref().is_some_and(reports_stack_overflow)
        {
            fault.cause = format!("overflowed its stack and was {}", fault.cause);
            fault.site.clone_from(&fault.cause);
        }
        WorkerError::Failed(Box::new(fault))
    }

    /// Adds what the worker printed to `fault`. The fault of an external command may already hold
    /// that command's output, which is kept.
    fn attach_output(&mut self, fault: &mut Fault) {
        let captured = &mut self.output.captured;
        if fault.stdout.is_none() {
            fault.stdout = captured.stdout.text_for_record();
        }
        if fault.stderr.is_none() {
            let stderr = captured.stderr.text_for_record();
            fault.stderr = stderr.as_deref().map(trim_backtraces);
        }
    }

    /// Closes the socket of an idle worker, which makes it exit, and waits for that. A fork is left to be
    /// killed, because its exit handlers would clean up what its parent still uses.
    fn let_exit(&mut self) {
        let is_fork = matches!(self.child, WorkerProcess::Forked(_));
        if is_fork || self.is_sent_ahead || self.shared.has_exit_hung.get() {
            return;
        }
        let Some(taker) = &self.turn_taker else {
            return;
        };
        self.shared.turns.give_to(taker);
        if self.is_baseline {
            // The workers of 0.1.0 print an error when their socket closes.
            self.output.discard_rest();
        }
        self.socket.close();
        let deadline = Instant::now() + EXIT_TIMEOUT;
        while Instant::now() < deadline {
            let mut set = WaitSet::default();
            self.output.register(&mut set);
            self.exit.register(&mut set);
            self.shared.interrupts.register(&mut set);
            set.add_deadline(deadline);
            set.wait();
            let is_running = matches!(self.child.try_wait(), Ok(None));
            self.output.read_available();
            if !is_running || self.shared.interrupts.has_arrived() {
                return;
            }
        }
        self.shared.has_exit_hung.set(true);
    }

    fn kill(&mut self) {
        self.turn_taker = None;
        if let Some(group) = self.group.take() {
            self.shared.live_workers.kill(&mut self.child, group);
        }
    }
}

impl Connection for ProcessConnection {
    fn call(&mut self, request: &Request, timeout: Duration) -> Result<Reply, WorkerError> {
        if !std::mem::take(&mut self.is_sent_ahead) {
            self.send(request, timeout)?;
        }
        match self.receive()? {
            Reply::Failed(mut fault) => {
                self.attach_output(&mut fault);
                Err(WorkerError::Failed(fault))
            }
            reply => Ok(reply),
        }
    }

    fn send_ahead(&mut self, request: &Request, timeout: Duration) -> Result<(), WorkerError> {
        self.is_sent_ahead = true;
        self.send(request, timeout)
    }

    fn reset_peak_memory(&self) -> bool {
        self.group.is_some() && platform::reset_peak_memory(self.process_id())
    }

    fn peak_memory(&self) -> Option<Memory> {
        self.group.as_ref()?;
        platform::peak_memory(self.process_id())
    }

    fn private_memory_bytes(&self) -> Option<u64> {
        self.group.as_ref()?;
        match self.child {
            WorkerProcess::Started(_) => platform::private_memory_bytes(self.process_id()),
            WorkerProcess::Forked(_) => Some(self.memory_use()?.unshared_bytes),
        }
    }

    fn has_written_files(&self) -> bool {
        self.group.is_some() && platform::has_written_files(self.process_id())
    }
}

impl Drop for ProcessConnection {
    fn drop(&mut self) {
        self.let_exit();
        self.kill();
        let mut all_output = self.shared.output.borrow_mut();
        all_output.append(&mut self.output.captured);
    }
}

/// Whether the standard library's message about a stack overflow is in the last lines of `stderr`.
fn reports_stack_overflow(stderr: &str) -> bool {
    let mut last_lines = stderr.lines().rev().take(3);
    last_lines.any(|line| line.ends_with(STACK_OVERFLOW_MESSAGE))
}
