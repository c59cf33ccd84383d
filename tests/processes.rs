//! Workers and external commands as processes: how they end, and that none outlives a run.

#![cfg(target_os = "linux")]

use mare_mark::model::{OutcomeKind, Validation};
use mare_mark_workspace::bench::Bench;
use mare_mark_workspace::tool::Ran;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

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

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    for _ in 0..6_000 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("a minute has passed");
}

/// A run that has measured `first`, and whose worker now waits for a child of its own.
fn lingering(bench: &Bench) -> Child {
    let mut command = bench.measuring(&["first|lingers"]);
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually(|| bench.folder.join("pids").exists());
    child
}

fn stop(run: Child, signal: &str) -> Ran {
    Ran::of(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, signal, &run.id().to_string()]))
        .exited(0);
    run.wait_with_output().unwrap().into()
}

#[track_caller]
fn nothing_lingers(bench: &Bench) {
    for id in fs::read_to_string(bench.folder.join("pids"))
        .unwrap()
        .split(' ')
    {
        eventually(|| {
            fs::read_to_string(format!("/proc/{id}/stat"))
                .ok()
                .is_none_or(|stat| stat.contains(") Z "))
        });
    }
}

#[test]
fn each_death_is_named_and_the_rest_are_measured() {
    let bench = bench("deaths");
    let rows = bench.rows(
        &["^(reads_stdin|floods|exits|segfaults|overflows|introspects)$"],
        1,
    );
    assert_eq!(
        [
            &rows["reads_stdin"]["status"],
            &rows["introspects"]["status"]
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
    assert!(flood.stderr.unwrap().contains("drowned"));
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
    bench.rows(&["introspects", "--pin", core], 0);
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
        bench.rows(&["lingers", "--timeout", "1"], 1)["lingers"]["status"],
        "timeout"
    );
    nothing_lingers(&bench);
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
        let ran = stop(lingering(&bench), signal).exited(130);
        let results = bench.results();
        assert!(
            !results.complete
                && !results.has_failures()
                && results.benchmark("first").unwrap().time_ns.is_some()
        );
        assert!(bench.home.join("report.html").exists() && !ran.stderr.contains("panicked"));
        nothing_lingers(&bench);
    }
}

#[test]
fn a_killed_run_leaves_no_process_and_lets_the_next_one_start() {
    let bench = bench("killed");
    let first = lingering(&bench);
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
    let said = BufReader::new(second.stderr.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(stop(first, "KILL").code, None);
    assert!(said.starts_with("waiting for another run"), "{said}");
    nothing_lingers(&bench);
    assert!(second.wait().unwrap().success() && bench.results().complete);
}

#[test]
fn external_commands_are_validated_and_ranked() {
    let rows = bench("sound").rows(&["^sound", "^large"], 0);
    for name in ["sound/stdin/5", "sound/argument/5", "large/cat/2097152"] {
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
    let bench = bench("unsound");
    let rows = bench.rows(&["unsound"], 1);
    let status = |name: &str| {
        rows[&format!("unsound/{name}/0")]["status"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        ["native", "wrong", "exits", "hangs"].map(status),
        ["ok", "invalid", "crashed", "timeout"]
    );

    let of = |name: &str| failure(&bench, &format!("unsound/{name}/0"));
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
    let babbles = of("babbles");
    assert_eq!(
        (babbles.actual_kind, babbles.stdout.as_deref()),
        (Some(OutcomeKind::ParseFailure), Some("many\n"))
    );
    assert!(of("dies").reason.unwrap().contains("SIGTERM"));
    assert!(
        of("absent")
            .reason
            .unwrap()
            .contains("cannot run ./absent in /")
    );
}
