//! Keeps the workers that wait for a request from using the processor while another is measured.
//!
//! A worker's *turn* lasts from a request to it until the first request to another worker. Its
//! *background threads* are all the threads of its process group but its main thread. If they go on
//! working after its turn, the group is stopped until its next turn. A worker that is the only one
//! to get requests is never disturbed.
//!
//! Threads that go to sleep by themselves, as those of a pool do, are left asleep. Stopping and
//! continuing them would wake them all just before a batch, and make some system calls fail with
//! `EINTR`.
//!
//! A stopped worker ends like any other, because `SIGKILL` ends a stopped process too.

use super::platform::{BackgroundThreads, ThreadWatch};
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::thread;
use std::time::{Duration, Instant};

/// An inspection lists a worker's background threads and reads their states, which takes about as
/// long as a batch. When a worker is new, or has started or ended a thread, it is inspected after
/// every turn until this many inspections in a row have found no background thread running.
const QUIET_INSPECTIONS: u32 = 4;
/// After that, it is inspected whenever its turns add up to this time. This finds the threads that
/// were woken later, and the processes whose parents have ended.
const INSPECTION_INTERVAL: Duration = Duration::from_millis(10);
/// How long threads are given to go to sleep. Those of a pool first look for more work.
const SLEEP_TIMEOUT: Duration = Duration::from_micros(500);
/// After its threads have failed to go to sleep this many times in a row, a worker is stopped at
/// the end of every turn, with no wait. One failure may only mean that they could not get a core.
const MAX_FAILURES_TO_SLEEP: u32 = 2;
/// The same happens if they wake between two turns and use the processor for longer than this, and
/// for more than the time between the turns divided by [`WAITING_CPU_DIVISOR`].
const MAX_WAITING_CPU_TIME: Duration = Duration::from_micros(100);
const WAITING_CPU_DIVISOR: u32 = 50;
/// How long to wait for a stop to take effect. Each thread must get a core first, which can be slow
/// on a busy machine. The wait needs a limit because a child that has changed its user cannot be
/// stopped.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_micros(20);

/// Knows which of a run's workers has its turn.
#[derive(Default)]
pub(super) struct Turns {
    current: RefCell<Weak<RefCell<TurnTaker>>>,
}

impl Turns {
    /// Gives the turn to `worker`. When this returns, it can run and the other workers are idle.
    pub fn give_to(&self, worker: &Rc<RefCell<TurnTaker>>) {
        match self.current.replace(Rc::downgrade(worker)).upgrade() {
            Some(previous) if Rc::ptr_eq(&previous, worker) => return,
            Some(previous) => previous.borrow_mut().end_turn(),
            None => {}
        }
        worker.borrow_mut().begin_turn();
    }
}

/// What was done with a worker at the end of its last turn.
enum Waiting {
    /// Nothing: it has no background threads, or it was not inspected.
    Unobserved,
    /// Its background threads were all asleep at `since`, and had used `cpu_time` by then.
    Asleep {
        threads: BackgroundThreads,
        since: Instant,
        cpu_time: Duration,
    },
    /// It was stopped while `running_count` of its background threads were running.
    Stopped {
        threads: BackgroundThreads,
        running_count: usize,
    },
}

/// One worker's part in the turns. Drop it when the worker is killed, since the system may then
/// give the worker's id to another process.
pub(super) struct TurnTaker {
    process: u32,
    watch: ThreadWatch,
    last_reading: u64,
    waiting: Waiting,
    turn_began: Instant,
    /// The total length of its turns since it was last inspected.
    uninspected_time: Duration,
    quiet_inspections: u32,
    failures_to_sleep: u32,
    /// Whether its background threads are known to work between its turns.
    works_while_waiting: bool,
    /// This becomes false if a stop times out, so that the wait is not repeated after every turn.
    can_be_stopped: bool,
}

impl TurnTaker {
    /// `process` is the id of a worker that leads its own process group.
    pub fn new(process: u32) -> Rc<RefCell<Self>> {
        Rc::new(RefCell::new(Self {
            process,
            watch: ThreadWatch::new(process),
            last_reading: 0,
            waiting: Waiting::Unobserved,
            turn_began: Instant::now(),
            uninspected_time: Duration::ZERO,
            quiet_inspections: 0,
            failures_to_sleep: 0,
            works_while_waiting: false,
            can_be_stopped: true,
        }))
    }

    fn end_turn(&mut self) {
        self.uninspected_time += self.turn_began.elapsed();
        let reading = self.watch.reading();
        if std::mem::replace(&mut self.last_reading, reading) != reading {
            self.quiet_inspections = 0;
        }
        if self.works_while_waiting
            || self.quiet_inspections < QUIET_INSPECTIONS
            || self.uninspected_time >= INSPECTION_INTERVAL
        {
            self.uninspected_time = Duration::ZERO;
            self.quiet_inspections = self.quiet_inspections.saturating_add(1);
            if let Some(threads) = BackgroundThreads::of(self.process) {
                self.waiting = self.make_idle(threads);
            }
        }
    }

    /// Waits for `threads` to go to sleep, or else stops them.
    fn make_idle(&mut self, threads: BackgroundThreads) -> Waiting {
        let running_count = threads.running_count();
        if running_count > 0 {
            self.quiet_inspections = 0;
        }
        if !self.works_while_waiting {
            if running_count == 0 || poll(SLEEP_TIMEOUT, &|| threads.running_count() == 0) {
                self.failures_to_sleep = 0;
                return Waiting::Asleep {
                    since: Instant::now(),
                    cpu_time: threads.cpu_time(),
                    threads,
                };
            }
            self.failures_to_sleep += 1;
            self.works_while_waiting = self.failures_to_sleep >= MAX_FAILURES_TO_SLEEP;
        }
        threads.stop();
        if self.can_be_stopped {
            self.can_be_stopped = poll(STOP_TIMEOUT, &|| threads.are_stopped());
        }
        Waiting::Stopped {
            threads,
            running_count,
        }
    }

    fn begin_turn(&mut self) {
        match std::mem::replace(&mut self.waiting, Waiting::Unobserved) {
            Waiting::Unobserved => {}
            Waiting::Asleep {
                threads,
                since,
                cpu_time,
            } => {
                let allowed = MAX_WAITING_CPU_TIME.max(since.elapsed() / WAITING_CPU_DIVISOR);
                self.works_while_waiting = threads.cpu_time() > cpu_time + allowed;
            }
            Waiting::Stopped {
                threads,
                running_count,
            } => {
                // Continuing wakes every thread. Those that were asleep must go back to sleep
                // before the batch starts.
                threads.resume();
                poll(SLEEP_TIMEOUT, &|| threads.running_count() <= running_count);
            }
        }
        self.turn_began = Instant::now();
    }
}

/// Waits until `condition` holds or `timeout` has passed, and returns whether it holds. It sleeps
/// between checks, because the threads that it waits for may need this core.
fn poll(timeout: Duration, condition: &dyn Fn() -> bool) -> bool {
    let deadline = Instant::now() + timeout;
    loop {
        let is_last_check = Instant::now() >= deadline;
        if condition() {
            return true;
        }
        if is_last_check {
            return false;
        }
        thread::sleep(POLL_INTERVAL);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::process::platform::kill_process_group;
    use std::fs;
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    const LONG: Duration = Duration::from_secs(60);
    const SPIN: &str = "while :; do :; done";

    /// A shell that stands for a worker. It runs the commands that it is sent.
    struct Shell {
        child: Child,
        taker: Rc<RefCell<TurnTaker>>,
    }

    impl Shell {
        fn start() -> Self {
            let child = Command::new("sh")
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let taker = TurnTaker::new(child.id());
            Self { child, taker }
        }

        fn send(&mut self, line: &str) {
            writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        }

        /// Runs `script` in a child that reads the shell's input, and returns the child's id.
        fn start_child(&mut self, script: &str) -> u32 {
            self.send(&format!("exec 3<&0; ({script}) <&3 & echo $!; wait"));
            let mut id = String::new();
            let mut output = BufReader::new(self.child.stdout.as_mut().unwrap());
            output.read_line(&mut id).unwrap();
            id.trim().parse().unwrap()
        }

        fn wait_until_child_has_worked(&self) {
            let threads = BackgroundThreads::of(self.child.id()).unwrap();
            let enough = threads.cpu_time() + Duration::from_millis(20);
            assert!(poll(LONG, &|| threads.cpu_time() > enough));
        }
    }

    impl Drop for Shell {
        fn drop(&mut self) {
            kill_process_group(self.child.id()).unwrap();
            self.child.wait().unwrap();
        }
    }

    /// The letter by which the system describes a process: `T` if it is stopped, `S` if it sleeps.
    fn state(process: u32) -> char {
        let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
        stat.rsplit_once(") ").unwrap().1.chars().next().unwrap()
    }

    #[test]
    fn a_busy_child_runs_only_in_its_workers_turn_however_late_it_starts() {
        let (mut busy, plain, turns) = (Shell::start(), Shell::start(), Turns::default());
        for _ in 0..2 * QUIET_INSPECTIONS {
            turns.give_to(&busy.taker);
            turns.give_to(&plain.taker);
        }
        let child = busy.start_child(SPIN);
        busy.wait_until_child_has_worked();
        for _ in 0..2 * QUIET_INSPECTIONS {
            turns.give_to(&busy.taker);
            turns.give_to(&busy.taker);
            assert!(state(child) != 'T' && state(plain.child.id()) != 'T');
            turns.give_to(&plain.taker);
            assert_eq!(state(child), 'T');
        }
    }

    #[test]
    fn a_child_that_sleeps_is_left_alone_until_it_wakes_to_work() {
        let (mut waking, plain, turns) = (Shell::start(), Shell::start(), Turns::default());
        let child = waking.start_child(&format!("read _; {SPIN}"));
        assert!(poll(LONG, &|| state(child) == 'S'));
        turns.give_to(&waking.taker);
        turns.give_to(&plain.taker);
        assert_eq!(state(child), 'S');

        waking.send("");
        waking.wait_until_child_has_worked();
        turns.give_to(&waking.taker);
        turns.give_to(&plain.taker);
        assert_eq!(state(child), 'T');
    }
}
