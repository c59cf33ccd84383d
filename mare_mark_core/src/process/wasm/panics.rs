//! Finds out which code a panic belongs to, where a panic cannot be caught.
//!
//! In WebAssembly the panic hook is the last code that runs. So every request and every position of a
//! worker is also noted where the hook can read it.

use crate::runner::payload::{Fault, Host, Position};
use crate::runner::schedule::FatalFault;
use crate::runner::wire::Job;
use std::cell::{Cell, RefCell};
use std::panic::{self, PanicHookInfo};
use std::rc::Rc;
use std::{process, thread};

/// Reports a fault, and returns the exit code.
type Handler = Box<dyn FnOnce(FatalFault) -> u8>;

thread_local! {
    /// The worker whose code is running.
    static RUNNING: RefCell<Option<Rc<WorkerState>>> = const { RefCell::new(None) };
    static HANDLER: Cell<Option<Handler>> = const { Cell::new(None) };
}

/// What one worker has been asked to do, and how far it has got.
pub(crate) struct WorkerState {
    pub job: RefCell<Job>,
    /// How many calls of each participant it has been asked for, apart from validation.
    pub calls: RefCell<Vec<u64>>,
    position: Cell<Position>,
}

impl WorkerState {
    pub fn new() -> Rc<Self> {
        Rc::new(Self {
            job: RefCell::default(),
            calls: RefCell::default(),
            position: Cell::new(Position::STARTUP),
        })
    }

    /// Runs `work`, and blames this worker for a panic in it.
    pub fn run<T>(self: &Rc<Self>, work: impl FnOnce() -> T) -> T {
        let outer = RUNNING.replace(Some(Rc::clone(self)));
        let result = work();
        RUNNING.set(outer);
        result
    }

    fn fatal_fault(&self, panic: &PanicHookInfo<'_>) -> FatalFault {
        let location = panic.location().map(|it| it.to_string());
        let mut fault = Fault::of_panic(panic.payload(), location);
        fault.position = self.position.get();
        let participant = fault.position.participant as usize;
        FatalFault {
            fault,
            job: self.job.borrow().clone(),
            calls: self.calls.borrow().get(participant).copied().unwrap_or(0),
        }
    }
}

impl Host for Rc<WorkerState> {
    fn publish_position(&self, position: Position) {
        self.position.set(position);
    }

    fn take_panic_site(&self) -> Option<String> {
        None
    }

    fn open_files(&self) -> Option<u32> {
        None
    }
}

/// Has `handler` report a panic in a worker, and then ends the process with the code that it returns.
/// The handler must run none of the user's code, because a second panic ends the process at once.
///
/// This does nothing if panics unwind, because workers then catch them, or if one is ending the run.
pub(crate) fn on_fatal_fault(handler: Handler) {
    if cfg!(panic = "unwind") || thread::panicking() || HANDLER.replace(Some(handler)).is_some() {
        return;
    }
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if let Some((worker, handler)) = RUNNING.take().zip(HANDLER.take()) {
            process::exit(handler(worker.fatal_fault(panic)).into());
        }
        match panic.payload().downcast_ref::<Fault>() {
            Some(fault) => eprintln!("error: {}", fault.cause.escape_debug()),
            None => previous_hook(panic),
        }
    }));
}
