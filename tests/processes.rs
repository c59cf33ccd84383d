//! Tests workers and external commands as processes: how each way of ending is reported, and that
//! no process outlives its run.

#![cfg(target_os = "linux")]

use mare_mark::model::{Event, OutcomeKind, Validation};
use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::{CommandResult, wait_until};
use mare_mark_workspace::files::{snapshot, write};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

fn bench(test: &str) -> Bench {
    Bench::new("processes", test)
}

fn failure(bench: &Bench, name: &str) -> Validation {
    let mut failures = bench
        .results()
        .cases
        .into_iter()
        .flat_map(|case| case.failures);
    failures
        .find(|failure| failure.name.as_deref() == Some(name))
        .unwrap()
        .validation
}

/// Makes a temporary folder for the runs of `bench`, which holds the file `earlier/input`.
fn temporary_folder(bench: &Bench) -> PathBuf {
    let folder = bench.folder.join("tmp");
    write(folder.join("earlier/input"), "kept");
    folder
}

/// Whether that folder is as it was made.
fn is_temporary_folder_unchanged(bench: &Bench) -> bool {
    let folder = bench.folder.join("tmp");
    fs::read_dir(&folder).unwrap().count() == 1
        && snapshot(&folder) == [(folder.join("earlier/input"), b"kept".to_vec())].into()
}

/// Returns `command` with the words of a runner before it.
fn through(runner: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(runner[0]);
    outer
        .args(&runner[1..])
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    outer
}

/// Starts a run, and returns once it has measured `first` and a worker hangs, waiting for a child
/// process.
fn start_hanging_run(bench: &Bench) -> Child {
    let mut command = bench.measuring(&["first|hangs_with_child"]);
    let child = command
        .env("TMPDIR", temporary_folder(bench))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| bench.folder.join("pids").exists());
    child
}

fn send_signal_and_wait(run: Child, signal: &str) -> CommandResult {
    CommandResult::of(Command::new("sh").args([
        "-c",
        r#"kill -s "$0" "$1""#,
        signal,
        &run.id().to_string(),
    ]))
    .assert_code(0);
    run.wait_with_output().unwrap().into()
}

/// Asserts that the processes in the file `pids` end.
#[track_caller]
fn assert_processes_ended(bench: &Bench) {
    for id in fs::read_to_string(bench.folder.join("pids"))
        .unwrap()
        .split(' ')
    {
        wait_until(|| {
            fs::read_to_string(format!("/proc/{id}/stat"))
                .ok()
                .is_none_or(|stat| stat.contains(") Z "))
        });
    }
}

#[test]
fn each_crash_is_named_and_the_rest_are_measured() {
    let bench = bench("deaths");
    let rows = bench.rows(
        &["^(reads_stdin|floods|exits|segfaults|overflows|saves_status)$"],
        1,
    );
    assert_eq!(
        [
            &rows["reads_stdin"]["status"],
            &rows["saves_status"]["status"]
        ],
        ["ok", "ok"]
    );
    for (name, cause) in [
        ("floods", "panicked at tests/executables/processes.rs:"),
        ("exits", "exited with code 0"),
        ("segfaults", "SIGSEGV"),
        ("overflows", "overflowed its stack"),
    ] {
        assert!(
            rows[name]["status"] == "crashed"
                && rows[name]["reason"].as_str().unwrap().contains(cause),
            "{}",
            rows[name]
        );
    }
    let flood = failure(&bench, "floods");
    let stdout = flood.stdout.unwrap();
    assert!(
        stdout.len() <= 64 << 10 && stdout.starts_with("[cut]") && stdout.ends_with("last words")
    );
    assert!(flood.stderr.unwrap().contains("after the flood"));
}

#[test]
fn a_worker_has_one_thread_and_can_be_pinned() {
    let bench = bench("status");
    let own = fs::read_to_string("/proc/self/status").unwrap();
    let cores = own
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:\t"))
        .unwrap();
    let core = cores.rsplit([',', '-']).next().unwrap();
    bench.rows(&["saves_status", "--pin", core], 0);
    let status = fs::read_to_string(bench.folder.join("status")).unwrap();
    assert!(
        status.contains("Threads:\t1\n")
            && status.contains(&format!("Cpus_allowed_list:\t{core}\n")),
        "{status}"
    );
}

#[test]
fn a_hang_is_ended_with_all_that_it_started() {
    let bench = bench("hang");
    assert_eq!(
        bench.rows(&["hangs_with_child", "--timeout", "1"], 1)["hangs_with_child"]["status"],
        "timeout"
    );
    assert_processes_ended(&bench);
}

#[test]
fn a_daemon_is_gone_before_the_next_case() {
    let bench = bench("daemon");
    assert_eq!(bench.rows(&["daemon"], 0).len(), 2);
    assert!(
        fs::read_to_string(bench.folder.join("pids"))
            .unwrap()
            .split_whitespace()
            .count()
            >= 4
    );
}

#[test]
fn an_interrupted_run_keeps_what_it_finished() {
    for signal in ["INT", "TERM"] {
        let bench = bench(signal);
        let result = send_signal_and_wait(start_hanging_run(&bench), signal).assert_code(130);
        let results = bench.results();
        assert!(
            !results.complete
                && !results.has_failures()
                && results.benchmark("first").unwrap().time_ns.is_some()
        );
        assert!(bench.home.join("report.html").exists() && !result.stderr.contains("panicked"));
        assert_processes_ended(&bench);
    }
}

#[test]
fn a_killed_run_leaves_no_process_and_lets_the_next_one_start() {
    let bench = bench("killed");
    let first = start_hanging_run(&bench);
    assert!(
        bench
            .results()
            .benchmark("first")
            .unwrap()
            .time_ns
            .is_some()
    );
    let mut second = bench
        .measuring(&["first"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first_line = BufReader::new(second.stderr.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(send_signal_and_wait(first, "KILL").code, None);
    assert!(
        first_line.starts_with("waiting for another run"),
        "{first_line}"
    );
    assert_processes_ended(&bench);
    assert!(second.wait().unwrap().success() && bench.results().complete);
    wait_until(|| fs::read_dir(bench.folder.join("tmp")).unwrap().count() == 1);
    assert!(is_temporary_folder_unchanged(&bench));
}

#[test]
fn a_worker_that_is_done_exits_and_only_its_randomly_named_temporary_files_are_removed() {
    let bench = bench("exit");
    write(bench.folder.join("tmp/replaced"), "old");
    let mut run = bench.measuring(&["leaves_files"]);
    CommandResult::of(run.env("TMPDIR", temporary_folder(&bench))).assert_code(0);
    let log = fs::read_to_string(bench.folder.join("log")).unwrap();
    let workers = log.matches("start").count();
    assert!(
        workers > 1 && log == "start\nexit\n".repeat(workers),
        "{log}"
    );
    let folder = bench.folder.join("tmp");
    let kept = [
        ("earlier/input", "kept"),
        ("cache/inner", "made once"),
        ("replaced", "new"),
    ];
    let kept = kept.map(|(name, text)| (folder.join(name), text.into()));
    assert_eq!(snapshot(&folder), kept.into());
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
}

#[test]
#[ignore = "needs Valgrind"]
fn workers_run_under_the_emulator_of_the_supervisor() {
    for follows in ["--trace-children=no", "--trace-children=yes"] {
        let bench = bench("valgrind");
        let mut run = bench.command(&["leaves_files", "--nocapture"]);
        run.env("TMPDIR", temporary_folder(&bench));
        let valgrind = ["valgrind", "--tool=none", "-q", follows];
        let result = CommandResult::of(&mut through(&valgrind, &run)).assert_code(0);
        let printed = result.stdout + &result.stderr;
        assert!(printed.contains("under Valgrind: true"), "{printed}");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn a_rebuilt_executable_is_never_measured_in_place_of_the_running_one() {
    for (runner, code) in [(&["env"][..], 0), (&["valgrind", "--tool=none", "-q"], 1)] {
        let mut bench = bench("rebuilt");
        let link = bench.folder.join("bench");
        fs::hard_link(&bench.executable, &link).unwrap();
        bench.executable = link;
        let run = bench.command(&["rebuild"]);
        let result = CommandResult::of(&mut through(runner, &run)).assert_code(code);
        assert_eq!(
            result.stdout.contains("was rebuilt"),
            code == 1,
            "{}",
            result.stdout
        );
    }
}

/// A soft limit is raised. Under a hard one, the workers are alive one at a time.
#[test]
fn a_group_is_compared_though_its_workers_need_more_descriptors_than_the_limit() {
    for (option, schedule) in [("-Sn", "interleaved"), ("-n", "exclusive")] {
        let bench = Bench::new("criterion_interference", &format!("limit{option}"));
        let mut run = bench.measuring(&["^wide/f[0-5]$", "--budget=10", "--output-format=json"]);
        run.args(["--fail-on-regression", "--baseline-exe"])
            .arg(&bench.executable);
        let script = format!(r#"ulimit {option} 40 && exec "$0" "$@""#);
        let result = CommandResult::of(&mut through(&["sh", "-c", &script], &run)).assert_code(0);
        let rows = rows(&result.stdout);
        assert_eq!(rows.len(), 6);
        for row in rows.values() {
            assert_eq!(row["vs_build"]["decision"], "equivalent", "{row}");
            assert_eq!(row["schedule"], schedule, "{row}");
        }
    }
}

#[test]
fn stalls_are_recorded_unless_the_payload_waits_for_something() {
    let bench = bench("stalls");
    bench.rows(&["^first$", "^sleeps$"], 0);
    let has_stalls = |case: &str| {
        bench.events().iter().any(|event| match event {
            Event::Observation(batch) => batch.case == case && batch.stall_ns.is_some(),
            _ => false,
        })
    };
    assert_eq!(["first", "sleeps"].map(has_stalls), [true, false]);
}

#[test]
fn external_commands_are_validated_and_ranked() {
    let rows = bench("passing").rows(&["^passing", "^large"], 0);
    for name in ["passing/stdin/5", "passing/argument/5", "large/cat/2097152"] {
        assert_eq!(
            [
                &rows[name]["validation"],
                &rows[name]["vs_implementation"]["against"]
            ],
            ["passed", "native"]
        );
    }
}

#[test]
fn an_external_command_fails_with_its_evidence() {
    let bench = bench("failing");
    let rows = bench.rows(&["failing"], 1);
    let status = |name: &str| {
        rows[&format!("failing/{name}/0")]["status"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        ["native", "wrong", "exits", "hangs"].map(status),
        ["ok", "invalid", "crashed", "timeout"]
    );

    let of = |name: &str| failure(&bench, &format!("failing/{name}/0"));
    let Validation {
        exit_code,
        stdout,
        stderr,
        ..
    } = of("exits");
    assert_eq!(
        (exit_code, stdout.as_deref(), stderr.as_deref()),
        (Some(4), Some("out\n"), Some("err\n"))
    );
    let unparsable = of("unparsable");
    assert_eq!(
        (unparsable.actual_kind, unparsable.stdout.as_deref()),
        (Some(OutcomeKind::ParseFailure), Some("many\n"))
    );
    assert!(of("killed").reason.unwrap().contains("SIGTERM"));
    assert!(
        of("absent")
            .reason
            .unwrap()
            .contains("cannot run ./absent in /")
    );
}
