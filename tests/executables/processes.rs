//! A bench executable for `tests/processes.rs` and `tests/killed`. Its benchmarks crash, print too much
//! or start other processes, and its external commands end in every possible way.

mod moments;
mod pause;

use mare_mark::generator::Generator;
use mare_mark::{BenchSpec, Case, Context, ExternalCommand, Implementation, black_box, case};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io, thread};

mare_mark::main!(spec = with_commands);

#[case]
fn first() -> u8 {
    black_box(1)
}

#[case]
fn sleeps() {
    thread::sleep(Duration::from_millis(50));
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
    panic!("after the flood");
}

#[case]
fn exits() {
    std::process::exit(0);
}

#[case]
fn segfaults() -> u8 {
    // SAFETY: this is unsound on purpose. The benchmark exists to crash its worker.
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
fn saves_status() -> u8 {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| fs::write("status", fs::read("/proc/self/status").unwrap()).unwrap());
    black_box(1)
}

/// Leaves a folder in the temporary folder, as a `TempDir` in a static would, and writes two files there
/// under fixed names. It appends a line to the file `log` when it starts and when it exits, and prints
/// whether it runs under Valgrind.
#[case]
fn leaves_files() -> u8 {
    fn log(line: &str) {
        let file = fs::File::options().create(true).append(true).open("log");
        writeln!(file.unwrap(), "{line}").unwrap();
    }
    extern "C" fn log_exit() {
        log("exit");
    }
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> i32;
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        log("start");
        atexit(log_exit);
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        println!("under Valgrind: {}", maps.contains("vgpreload"));
        let folder = std::env::temp_dir();
        assert!(folder.join("earlier/input").exists());
        let mut names = fs::read_dir(&folder)
            .unwrap()
            .map(|it| it.unwrap().file_name());
        assert!(!names.any(|name| name.to_string_lossy().starts_with(".tmp")));
        fs::create_dir_all(folder.join(format!(".tmp{}/inner", std::process::id()))).unwrap();
        if fs::create_dir(folder.join("cache")).is_ok() {
            fs::write(folder.join("cache/inner"), "made once").unwrap();
        }
        fs::write(folder.join("draft"), "new").unwrap();
        fs::rename(folder.join("draft"), folder.join("replaced")).unwrap();
    });
    black_box(1)
}

/// Replaces the file `bench`, as a linker does.
#[case]
fn rebuilds() {
    fs::write("new", "").unwrap();
    fs::rename("new", "bench").unwrap();
}

#[case]
fn follows_rebuild() -> u8 {
    black_box(1)
}

/// Starts a daemon: a process in its own session, whose parent has exited. The daemon has a child
/// too. Both ids are appended to the file `pids`.
#[case]
fn daemonises() -> u8 {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let daemon = "sleep 600 >&- & printf '%s %s ' $$ $! >> pids; exec sleep 600 >&-";
        // The daemon closes its standard output after writing the ids, so `output` waits for that.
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

/// Starts a child process, writes both process ids to the file `pids`, and never returns.
#[case]
fn hangs_with_child() {
    let mut child = Command::new("sleep").arg("600").spawn().unwrap();
    fs::write("pids.tmp", format!("{} {}", std::process::id(), child.id())).unwrap();
    fs::rename("pids.tmp", "pids").unwrap();
    child.wait().unwrap();
    thread::sleep(Duration::MAX);
}

/// Waits for the test when the moment that the variable `PAUSE_AT` names has come.
#[case]
fn pauses() {
    static PAUSE: std::sync::Once = std::sync::Once::new();
    if !PAUSE.is_completed() && moments::has_come() {
        PAUSE.call_once(pause::pause);
    }
}

fn with_commands(spec: BenchSpec) -> BenchSpec {
    let text = || Generator::canonical("text", 1, |cx: &mut Context| "x".repeat(cx.scale()));
    let length = || Implementation::new("native", String::len);
    let shell = |script: &str| ExternalCommand::<String>::new("sh").arg("-c").arg(script);
    let number = |output: &str| output.trim().parse::<usize>();
    let by_argument = shell(r#"test "$PWD$MARK" = /! && echo "${#0}""#)
        .current_dir("/")
        .env("MARK", "!");
    let passing = Case::new("passing", text())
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
    let failing = Case::new("failing", text())
        .scales([0])
        .implementation(length())
        .implementation(Implementation::new("chars", |text: &String| {
            text.chars().count()
        }))
        .implementation(shell("echo 9").implementation("wrong", number))
        .implementation(shell("echo out; echo err >&2; exit 4").implementation("exits", number))
        .implementation(shell("kill -TERM $$").implementation("killed", number))
        .implementation(shell("echo many").implementation("unparsable", number))
        .implementation(
            shell("sleep 600")
                .timeout(Duration::from_millis(50))
                .implementation("hangs", number),
        )
        .implementation(ExternalCommand::new("./absent").implementation("absent", number));
    spec.case(passing).case(large).case(failing)
}
