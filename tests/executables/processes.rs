//! Benchmarks that misuse their process, and external commands that end in every way.

use mare_mark::generator::Generator;
use mare_mark::{BenchSpec, Case, Context, ExternalCommand, Implementation, black_box, case};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io, thread};

mare_mark::main!(spec = with_commands);

#[case]
fn first() -> u8 {
    black_box(1)
}

#[case]
fn reads_stdin() -> usize {
    let read = io::read_to_string(io::stdin()).unwrap().len();
    assert_eq!(read, 0);
    read
}

#[case]
fn floods() {
    (0..4_000).for_each(|_| println!("{:1000}", "out"));
    (0..4_000).for_each(|_| eprintln!("{:1000}", "err"));
    print!("last words");
    panic!("drowned");
}

#[case]
fn exits() {
    std::process::exit(0);
}

#[case]
fn segfaults() -> u8 {
    // SAFETY: none. The fault is what this benchmark is for.
    unsafe { black_box(std::ptr::dangling::<u8>()).read_volatile() }
}

#[case]
fn overflows() -> u64 {
    if black_box(true) {
        black_box([overflows(); 64])[7]
    } else {
        0
    }
}

#[case]
fn introspects() -> u8 {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| fs::write("status", fs::read("/proc/self/status").unwrap()).unwrap());
    black_box(1)
}

/// Starts a daemon, which has a session of its own, no parent and a child.
#[case]
fn daemonises() -> u8 {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let daemon = "sleep 600 >&- & printf '%s %s ' $$ $! >> pids; exec sleep 600 >&-";
        // Its output ends once it has left its ids.
        Command::new("setsid")
            .args(["--fork", "sh", "-c", daemon])
            .stderr(Stdio::null())
            .output()
            .unwrap();
    });
    black_box(1)
}

#[case]
fn after_daemons() {
    for id in fs::read_to_string("pids").unwrap().split_whitespace() {
        assert!(!fs::exists(format!("/proc/{id}")).unwrap());
    }
}

/// Starts a child, says so, and never returns.
#[case]
fn lingers() {
    let mut child = Command::new("sleep").arg("600").spawn().unwrap();
    fs::write("pids.tmp", format!("{} {}", std::process::id(), child.id())).unwrap();
    fs::rename("pids.tmp", "pids").unwrap();
    child.wait().unwrap();
    thread::sleep(Duration::MAX);
}

fn with_commands(spec: BenchSpec) -> BenchSpec {
    let text = || Generator::canonical("text", 1, |cx: &mut Context| "x".repeat(cx.scale()));
    let length = || Implementation::new("native", String::len);
    let shell = |script: &str| ExternalCommand::<String>::new("sh").arg("-c").arg(script);
    let number = |output: &str| output.trim().parse::<usize>();
    let by_argument = shell(r#"test "$PWD$MARK" = /! && echo "${#0}""#)
        .current_dir("/")
        .env("MARK", "!");
    let sound = Case::new("sound", text())
        .scales([5])
        .implementation(length())
        .implementation(
            ExternalCommand::new("wc")
                .arg("-c")
                .stdin(String::clone)
                .implementation("stdin", number),
        )
        .implementation(
            by_argument
                .args(|text| [text.clone()])
                .implementation("argument", number),
        );
    let echoed = ExternalCommand::new("cat").stdin(String::clone);
    let large = Case::new("large", text())
        .scales([2 << 20])
        .implementation(length())
        .implementation(echoed.binary_implementation("cat", |output| io::Result::Ok(output.len())));
    let unsound = Case::new("unsound", text())
        .scales([0])
        .implementation(length())
        .implementation(Implementation::new("chars", |text: &String| {
            text.chars().count()
        }))
        .implementation(shell("echo 9").implementation("wrong", number))
        .implementation(shell("echo out; echo err >&2; exit 4").implementation("exits", number))
        .implementation(shell("kill -TERM $$").implementation("dies", number))
        .implementation(shell("echo many").implementation("babbles", number))
        .implementation(
            shell("sleep 600")
                .timeout(Duration::from_millis(50))
                .implementation("hangs", number),
        )
        .implementation(ExternalCommand::new("./absent").implementation("absent", number));
    spec.case(sound).case(large).case(unsound)
}
