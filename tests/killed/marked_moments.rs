//! Sends each signal to a run at each moment when its processes are arranged in a special way.
//!
//! A worker recognises the moment itself, and then waits for the test. So no test depends on how
//! long anything takes.

use mare_mark::analysis::RunResults;
use mare_mark_workspace::bench::Bench;
use mare_mark_workspace::command::{CommandResult, wait_until};
use mare_mark_workspace::files::{empty_folder, write};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

/// A run whose benchmark `first` is finished, and one of whose workers is waiting for the test.
struct PausedRun {
    bench: Bench,
    supervisor: Child,
    /// The contents of the record when the worker began to wait.
    record: Vec<u8>,
}

impl PausedRun {
    /// Starts the run in a process group of its own, as a shell does, and waits for the moment.
    fn start(bench: Bench, configure: &dyn Fn(&mut Command)) -> Self {
        let mut command = bench.measuring(&["--fewest-rounds=3"]);
        configure(&mut command);
        allow_suspending(&mut command);
        let mut supervisor = command
            .env("TMPDIR", empty_folder(bench.folder.join("tmp")))
            .env("CARGO", "absent")
            .process_group(0)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        wait_until(|| {
            let status = supervisor.try_wait().unwrap();
            assert!(status.is_none(), "the run ended before the moment came");
            bench.folder.join("paused").exists()
        });
        let record = fs::read(bench.record()).unwrap();
        Self {
            bench,
            supervisor,
            record,
        }
    }

    /// Sends the signal as a terminal or `kill` does. After Ctrl-Z, the run is continued to its end.
    fn send(&self, signal: Signal) {
        let id = Pid::from_child(&self.supervisor);
        match signal {
            Signal::INT | Signal::TSTP => kill_process_group(id, signal).unwrap(),
            _ => kill_process(id, signal).unwrap(),
        }
        if signal == Signal::TSTP {
            let stat = format!("/proc/{}/stat", self.supervisor.id());
            wait_until(|| fs::read_to_string(&stat).unwrap().contains(") T "));
            write(self.bench.folder.join("resume"), "");
            kill_process_group(id, Signal::CONT).unwrap();
        }
    }

    /// Asserts how the run ends, that nothing of it is left, and that its record has lost nothing.
    fn finish(self, code: Option<i32>) -> RunResults {
        let (bench, id) = (self.bench, self.supervisor.id());
        let result = CommandResult::from(self.supervisor.wait_with_output().unwrap());
        assert_eq!(result.code, code, "{}", result.stderr);
        // Only a supervisor that is killed leaves its work to the cleaner.
        if code.is_none() {
            wait_until(|| process_count(&bench) == 0);
        }
        assert_eq!(process_count(&bench), 0);
        assert_eq!(fs::read_dir(bench.folder.join("tmp")).unwrap().count(), 0);
        let prefix = format!("mare-mark-{id:08x}-");
        let mut shared = fs::read_dir("/dev/shm").into_iter().flatten().flatten();
        assert!(!shared.any(|it| it.file_name().to_string_lossy().starts_with(&prefix)));

        assert!(fs::read(bench.record()).unwrap().starts_with(&self.record));
        let results = bench.results();
        assert!(results.benchmark("first").unwrap().time_ns.is_some());
        assert!(!results.has_failures() && results.complete == (code == Some(0)));
        results
    }
}

/// Gives `SIGTSTP` its default action, because whatever started the tests may be ignoring it.
#[allow(unsafe_code)]
fn allow_suspending(command: &mut Command) {
    const DEFAULT_ACTION: usize = 0;
    unsafe extern "C" {
        fn signal(number: i32, action: usize) -> usize;
    }
    // SAFETY: `signal` may be called after a fork, and the default action is valid for this signal.
    unsafe {
        command.pre_exec(|| {
            signal(Signal::TSTP.as_raw(), DEFAULT_ACTION);
            Ok(())
        })
    };
}

/// Counts the processes of a run, whether running or stopped. All of them work in its folder.
fn process_count(bench: &Bench) -> usize {
    let folder = bench.folder.canonicalize().unwrap();
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries
        .filter(|entry| fs::read_link(entry.path().join("cwd")).is_ok_and(|it| it == folder))
        .count()
}

/// Makes a small copy of `example`. Hashing it and comparing its code would otherwise take most of
/// each run. Only the moments that belong to that comparison need its symbols.
fn stripped(example: &str, moment: &str) -> PathBuf {
    let bench = Bench::new(example, moment);
    let (copy, mut strip) = (bench.folder.join("stripped"), Command::new("strip"));
    strip.args(matches!(moment, "traced" | "sampled").then_some("--strip-debug"));
    CommandResult::of(strip.arg("-o").arg(&copy).arg(bench.executable)).assert_code(0);
    copy
}

/// Sends each signal to a run of `example` when it has `processes` processes, including the supervisor
/// and its cleaner. Returns the results of the run that was suspended and continued.
fn send_each_signal(
    (example, moment): (&str, &str),
    processes: usize,
    configure: &dyn Fn(&mut Command),
) -> RunResults {
    let executable = stripped(example, moment);
    let send = |name: &str, signal, code| {
        let mut bench = Bench::new(example, &format!("{moment}-{name}"));
        bench.executable.clone_from(&executable);
        let run = PausedRun::start(bench, configure);
        let count = process_count(&run.bench);
        run.send(signal);
        let results = run.finish(code);
        assert_eq!(count, processes);
        results
    };
    send("kill", Signal::KILL, None);
    send("interrupt", Signal::INT, Some(130));
    send("terminate", Signal::TERM, Some(130));
    send("suspend", Signal::TSTP, Some(0))
}

/// Does that for the case `pauses`, compared with its own build. Returns the schedule that it got.
fn send_each_signal_at(moment: &str, option: &str, workers: usize) -> serde_json::Value {
    let results = send_each_signal(("processes", moment), 2 + workers, &|command| {
        let own = command.get_program().to_owned();
        command
            .args(["--exact", "first", "pauses", option, "--baseline-exe"])
            .arg(own)
            .env("PAUSE_AT", moment);
    });
    let row = results.benchmark("pauses").unwrap();
    assert!(row.time_ns.is_some() && row.vs_build.is_some(), "{row:?}");
    serde_json::json!(row.schedule)
}

#[test]
fn while_a_waiting_worker_is_stopped() {
    let schedule = send_each_signal_at("stopped", "--schedule=interleaved", 2);
    assert_eq!(schedule, "interleaved");
}

#[test]
fn in_an_exclusive_round() {
    let schedule = send_each_signal_at("round", "--schedule=exclusive", 1);
    assert_eq!(schedule, "exclusive");
}

#[test]
fn in_a_concurrent_batch() {
    let schedule = send_each_signal_at("pinned", "--schedule=concurrent", 2);
    assert_eq!(schedule, "concurrent");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn while_a_worker_has_breakpoints() {
    send_each_signal_at("traced", "--no-explain", 1);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn while_a_worker_samples_its_stack() {
    send_each_signal_at("sampled", "--record-stacks", 1);
}

/// The processes are also `main`, a snapshot of it at each of two functions, and the forked worker.
#[test]
fn while_the_drop_in_has_forked_its_setup() {
    let results = send_each_signal(("criterion_setups", "forked"), 2 + 4, &|command| {
        command.env("SETUP", "pausing");
    });
    assert!(results.benchmark("pair/pauses").unwrap().time_ns.is_some());
}
