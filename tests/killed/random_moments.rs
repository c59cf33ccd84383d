//! Tests that killing the supervisor or its workers with `SIGKILL`, at random moments, damages no
//! file and leaves no process behind.
//!
//! Each moment is a seeded fraction of the time that a run takes on this machine. So the code that
//! a kill interrupts varies, but the assertions hold whatever it was.

use mare_mark::event::Reader;
use mare_mark::generator::Rng;
use mare_mark_workspace::bench::{Bench, executable};
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::append;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, setsid};
use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

const ARGUMENTS: [&str; 7] = [
    "--exact",
    "work/1",
    "--baseline",
    "moving",
    "--save-baseline",
    "moving",
    "--fewest-rounds=1",
];

/// Gives the executable another hash, so that each run has a build to keep and one to prune.
fn rebuild(bench: &Bench, serial: u64) {
    // The file is replaced and not overwritten, because a killed process may still be running it.
    fs::remove_file(&bench.executable).unwrap();
    fs::copy(bench.folder.join("original"), &bench.executable).unwrap();
    append(&bench.executable, &format!("{serial:64}"));
}

/// Starts a run in a new session. The session id then identifies every process that it starts.
#[allow(unsafe_code)]
fn start(bench: &Bench) -> Child {
    let mut command = bench.measuring(&ARGUMENTS);
    // Running `cargo metadata` would take most of the run's time, so nearly every kill would happen
    // during it.
    command
        .env("CARGO", "absent")
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    // SAFETY: `setsid` is one system call, which is safe after a fork.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) }
        .spawn()
        .unwrap()
}

/// Returns the live processes in the session of `leader`.
fn session_processes(leader: u32) -> Vec<i32> {
    let ids = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let is_member = |id: &i32| {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        let fields: Vec<&str> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        fields.get(3) == Some(&&*leader.to_string()) && fields[0] != "Z"
    };
    ids.filter(is_member).collect()
}

/// Kills the workers that are alive, and says whether there were any.
fn kill_workers(leader: u32) -> bool {
    let is_worker = |id: &i32| {
        fs::read_to_string(format!("/proc/{id}/cmdline"))
            .is_ok_and(|line| line.contains("--mare-mark-worker"))
    };
    let workers = session_processes(leader)
        .into_iter()
        .filter(is_worker)
        .filter_map(Pid::from_raw);
    workers
        .filter(|&worker| kill_process(worker, Signal::KILL).is_ok())
        .count()
        > 0
}

/// Lists the files under `folder`, at any depth.
fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// Asserts that every record can be read and has not changed since it was first seen, that every
/// kept build has a complete executable, and that the report is complete.
fn assert_files_intact(bench: &Bench, records: &mut BTreeMap<PathBuf, Vec<u8>>) {
    let min_size = fs::metadata(bench.folder.join("original")).unwrap().len();
    for path in files(&bench.home.join("runs")) {
        let bytes = fs::read(&path).unwrap();
        let first_seen = records.entry(path).or_insert_with(|| {
            Reader::new(bytes.as_slice()).for_each(|event| drop(event.unwrap()));
            bytes.clone()
        });
        assert!(*first_seen == bytes);
    }
    let kept = ["builds", "baselines"]
        .map(|folder| files(&bench.home.join(folder)))
        .concat();
    let mut names = Vec::new();
    for path in kept.iter().filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    }) {
        let description: serde_json::Value = fs::read_to_string(path).unwrap().parse().unwrap();
        let copy = path.with_file_name(description["build"]["id"].as_str().unwrap());
        assert!(fs::metadata(copy).unwrap().len() >= min_size);
        names.extend(description["name"].as_str().map(str::to_owned));
    }
    names.sort();
    assert_eq!(names, ["fixed", "moving"]);
    assert!(
        fs::read_to_string(bench.home.join("report.html"))
            .unwrap()
            .trim_end()
            .ends_with("</html>")
    );
}

#[test]
#[ignore = "takes half a minute"]
fn two_hundred_kills_damage_nothing_and_leave_nothing() {
    let mut bench = Bench::new("versions", "killed");
    // Symbols and debug information would only make each copy slow.
    let original = bench.folder.join("original");
    CommandResult::of(
        std::process::Command::new("strip")
            .arg("-o")
            .arg(&original)
            .arg(executable("versions")),
    )
    .assert_code(0);
    bench.executable = bench.folder.join("built");
    fs::copy(&original, &bench.executable).unwrap();
    bench.rows(&["steady", "--save-baseline", "fixed"], 0);
    let mut fixed = files(&bench.home.join("baselines"));
    fixed.push(bench.record());
    let contents = || {
        fixed
            .iter()
            .map(|path| fs::read(path).unwrap())
            .collect::<Vec<_>>()
    };
    let before = contents();
    bench.rows(&["work/1", "--save-baseline", "moving"], 0);

    let (mut rng, mut records, mut run_time) = (Rng::new(8), BTreeMap::new(), Duration::ZERO);
    let mut kills = 0;
    for serial in 0.. {
        rebuild(&bench, serial);
        let (began, run) = (Instant::now(), start(&bench));
        let (leader, runs_to_end) = (run.id(), serial % 20 == 0 || kills == 200);
        let mut hit_workers = false;
        if !runs_to_end {
            thread::sleep(run_time.mul_f64(rng.next_f64()));
            // 0 kills the workers, 1 the workers and the supervisor, 2 the supervisor alone, and 3
            // its process group.
            let (supervisor, kill_choice) = (Pid::from_child(&run), rng.range(0..4));
            hit_workers = kill_choice < 2 && kill_workers(leader);
            match kill_choice {
                0 => {}
                1 | 2 => kill_process(supervisor, Signal::KILL).unwrap(),
                _ => kill_process_group(supervisor, Signal::KILL).unwrap(),
            }
        }
        let result = CommandResult::from(run.wait_with_output().unwrap());
        let is_expected = result.code == Some(0)
            || (!runs_to_end && result.code.is_none())
            || (hit_workers && result.code == Some(1));
        assert!(
            is_expected && !result.stderr.contains("error"),
            "run {serial}: {result:?}"
        );
        if runs_to_end {
            run_time = began.elapsed();
            let results = bench.results();
            let comparison = results
                .benchmark("work/1")
                .unwrap()
                .vs_build
                .as_ref()
                .unwrap();
            assert!(
                results.complete && comparison.delta_pct == Some(0.0),
                "run {serial}: {comparison:?}"
            );
        }

        for waited in (0..).take_while(|_| !session_processes(leader).is_empty()) {
            assert!(
                waited < 30_000,
                "run {serial} left {:?}",
                session_processes(leader)
            );
            thread::sleep(Duration::from_millis(2));
        }
        let shared_memory_prefix = format!("mare-mark-{leader:08x}-");
        let mut shared = fs::read_dir("/dev/shm").into_iter().flatten().flatten();
        assert!(
            !shared.any(|entry| entry
                .file_name()
                .to_string_lossy()
                .starts_with(&shared_memory_prefix)),
            "run {serial}"
        );
        assert_files_intact(&bench, &mut records);
        if kills == 200 {
            break;
        }
        kills += u32::from(result.code.is_none() || hit_workers);
    }

    assert!(contents() == before);
    assert_eq!(
        ["builds", "baselines"].map(|folder| files(&bench.home.join(folder)).len()),
        [2 * 4, 2 * 2]
    );
    let all = files(&bench.home);
    assert!(
        all.iter()
            .all(|path| !path.to_string_lossy().contains("unfinished")),
        "{all:?}"
    );
    // Pruning keeps the first record, and the latest 20 each of those that got as far as the suite,
    // the case and the benchmark.
    assert!(files(&bench.home.join("runs")).len() <= 1 + 3 * 20);
}
