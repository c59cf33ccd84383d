//! Tests a real worker's end of the worker protocol. The test acts as a supervisor that sends
//! random requests, cut into random pieces.

#![cfg(unix)]

use mare_mark::generator::Rng;
use mare_mark_workspace::bench::Bench;
use mare_mark_workspace::command::CommandResult;
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::{fd::OwnedFd, unix::net::UnixStream};
use std::process::Stdio;

/// Returns a random request. It is well formed, but may make no sense in the worker's state.
fn request(rng: &mut Rng) -> Value {
    let calls = json!({
        "participant": rng.range(0..3),
        "start": rng.range(0..9),
        "pinned": rng.chance(0.5),
        "warmup": rng.range(0..3),
        "iterations": rng.range(1..9),
        "chunk": rng.range(0..3),
        "later": [{}],
    });
    let job = json!({
        "case": "bits",
        "scale": rng.choose(&["1", "2", "1", "\n"]),
        "seed": rng.next_u64(),
        "implementations": &["ones", "zeros", "absent"][..rng.range(0..4)],
        "oracle": rng.chance(0.5),
        "datasets": rng.range(1..5),
        "shrinking": rng.chance(0.2).then(|| json!(["input", [rng.range(0..99)]])),
    });
    match rng.range(0..9) {
        0 => json!("describe"),
        1 => json!("close"),
        2 => json!({ "check": { "fingerprint_results": rng.chance(0.5) } }),
        3 => json!({ "time": calls }),
        4 => json!({ "count": calls }),
        5 => json!({ "laps": calls }),
        _ => json!({ "open": job }),
    }
}

/// Returns the name of a message's variant.
fn kind(message: &Value) -> &str {
    message
        .as_str()
        .or_else(|| Some(message.as_object()?.keys().next()?))
        .unwrap()
}

#[test]
fn each_request_gets_its_reply_however_it_is_cut_and_anything_else_ends_the_worker() {
    let bench = Bench::new("conventions", "channel");
    let mut answered = std::collections::BTreeSet::new();
    for seed in 0..40 {
        let (mut rng, (mut supervisor_end, worker_end)) =
            (Rng::new(seed), UnixStream::pair().unwrap());
        fs::write(bench.folder.join("mare-mark-marks"), [0; 24]).unwrap();
        let mut command = bench.command(&["--mare-mark-worker", "mare-mark-marks"]);
        let worker = command
            .stdin(OwnedFd::from(worker_end))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(command);

        let requests: Vec<Value> = (0..30).map(|_| request(&mut rng)).collect();
        let bytes = requests
            .iter()
            .map(|request| format!("{request}\n"))
            .collect::<String>()
            .into_bytes();
        bytes
            .chunks(rng.range(30..300))
            .for_each(|piece| supervisor_end.write_all(piece).unwrap());
        let mut replies = BufReader::new(supervisor_end.try_clone().unwrap())
            .lines()
            .map(|line| line.unwrap().parse::<Value>());
        let hello = replies.next().unwrap().unwrap();
        assert_eq!(hello["mare-mark-worker-protocol"], 1);
        for request in &requests {
            let reply = replies.next().unwrap().unwrap();
            let pairs = [
                "describe manifest",
                "close closed",
                "check checked",
                "time timed",
                "count counted",
            ];
            let pair = format!("{} {}", kind(request), kind(&reply));
            let is_expected =
                pairs.contains(&&*pair) || pair == "laps laps" || pair == "open opened";
            assert!(
                is_expected || reply == "absent",
                "seed {seed}: {request} {reply}"
            );
            answered.extend(is_expected.then_some(pair));
        }

        // Finish by sending nothing, part of a request, or random bytes.
        supervisor_end
            .write_all([&[][..], &bytes[..6], &rng.bytes(30)][seed as usize % 3])
            .unwrap();
        // If the random bytes contain a newline, the worker may have exited already.
        let _ = supervisor_end.shutdown(Shutdown::Write);
        let result = CommandResult::from(worker.wait_with_output().unwrap());
        // A socket that closes between two requests tells the worker that it is done.
        let result = if seed % 3 == 0 {
            result.assert_code(0)
        } else {
            result.assert_code(1).assert_stderr("cannot reach the run")
        };
        assert!(
            !result.stderr.contains("panicked"),
            "seed {seed}: {}",
            result.stderr
        );
    }
    assert_eq!(answered.len(), 7, "{answered:?}");
}
