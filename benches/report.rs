//! Measures the time and memory that making the report takes: `cargo bench --bench report`. Reading
//! the memory needs Linux, and timing the page load needs Chromium.
//!
//! `-- records` or `-- pages` runs only that half. Each figure is the median of five runs, each in
//! a new process or page load.

use mare_mark::analysis::Analysis;
use mare_mark::event::Reader;
use mare_mark_workspace::synthetic::Run;
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

/// The variable that this executable sets when it starts a copy of itself. With `report` the copy
/// turns a record into a page, and with `suite` it runs one benchmark.
const ROLE: &str = "REPORT_BENCH_ROLE";
/// The shapes of the suites that are measured: a name, and the implementations and scales of a
/// case.
const SHAPES: [(&str, (usize, usize)); 2] =
    [("50 cases of 2 × 5", (2, 5)), ("500 cases of one", (1, 1))];

/// A suite of one benchmark. Running it refreshes the report, as every run does.
mod suite {
    mare_mark::main!();

    #[mare_mark::case]
    fn parse() -> Option<u32> {
        mare_mark::black_box("1234").parse().ok()
    }

    pub fn run() -> std::process::ExitCode {
        main()
    }
}

fn main() -> ExitCode {
    match env::var(ROLE).as_deref() {
        Ok("report") => report(Path::new(&env::args().nth(1).unwrap())),
        Ok(_) => return suite::run(),
        _ if env::args().any(|argument| argument == "--bench") => {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("report");
            let is_wanted = |part| {
                env::args().all(|word| word != "records" && word != "pages")
                    || env::args().any(|word| word == part)
            };
            fs::create_dir_all(&folder).unwrap();
            if is_wanted("records") {
                measure_records(&folder);
            }
            if is_wanted("pages") {
                SHAPES
                    .into_iter()
                    .for_each(|(name, shape)| measure_pages(&folder, name, shape));
            }
            fs::remove_dir_all(folder).unwrap();
        }
        _ => {}
    }
    ExitCode::SUCCESS
}

/// Reads a record, writes its page, and prints this process's peak memory in kB.
fn report(record: &Path) {
    let mut analysis = Analysis::default();
    Reader::new(BufReader::new(fs::File::open(record).unwrap()))
        .for_each(|event| analysis.push(&event.unwrap()));
    fs::write(
        record.with_extension("html"),
        mare_mark::report::html(&analysis.finish()),
    )
    .unwrap();
    let status = fs::read_to_string("/proc/self/status").unwrap();
    print!(
        "{}",
        status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
    );
}

fn median_secs(mut work: impl FnMut()) -> f64 {
    let mut times = [(); 5].map(|()| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[2]
}

/// Runs a copy of this executable in `role`, and returns its standard output.
fn run_self(role: &str, prepare: impl Fn(&mut Command) -> &mut Command) -> String {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = prepare(command.env(ROLE, role).stdin(Stdio::null()))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Prints a table of the time and memory that it takes to turn large records into pages.
fn measure_records(folder: &Path) {
    println!(
        "| Record | 100,000 observations | 1,000,000 | Growth in time, memory |\n\
         | --- | --- | --- | --- |"
    );
    // A round has 32 observations of each benchmark.
    let by_benchmarks = |times: usize| Run::uniform(1, 50 * times, (2, 5), 63).record();
    let by_rounds = |times: usize| Run::uniform(1, 2, (2, 1), 1_563 * times as u32).record();
    let by_blocks = |times| by_benchmarks(times).replace("\"round\":", "\"unread\":");
    let shapes: [(&str, &dyn Fn(usize) -> String); 3] = [
        ("50 or 500 benchmarks", &by_benchmarks),
        ("2 benchmarks", &by_rounds),
        ("50 or 500, with no rounds", &by_blocks),
    ];
    for (name, record) in shapes {
        let [small, large] = [1, 10].map(|times| {
            let (path, mut peak_mb) = (folder.join("record.jsonl"), 0.0);
            fs::write(&path, record(times)).unwrap();
            let secs = median_secs(|| {
                peak_mb =
                    run_self("report", |c| c.arg(&path)).parse::<f64>().unwrap() * 1024.0 / 1e6
            });
            (secs, peak_mb)
        });
        let cost = |(secs, peak_mb): (f64, f64)| format!("{secs:.2} s, {peak_mb:.0} MB");
        println!(
            "| {name} | {} | {} | {:.1}×, {:.1}× |",
            cost(small),
            cost(large),
            large.0 / small.0,
            large.1 / small.1
        );
    }
}

/// Makes a report of 500 benchmarks with 20 runs of each. Prints its size, the time that refreshing
/// it adds to a short run, and the time to open it.
fn measure_pages(folder: &Path, name: &str, shape: (usize, usize)) {
    let [full, empty] = ["full", "empty"].map(|state| folder.join(format!("{state}-{}", shape.0)));
    fs::create_dir_all(full.join("runs")).unwrap();
    for serial in 1..=20 {
        // Only the latest record needs its full size. The size of the others affects neither the
        // page nor a refresh, which reads their cached digests.
        let run = Run::uniform(serial, 500, shape, if serial == 20 { 32 } else { 3 });
        fs::write(full.join("runs").join(run.id() + ".jsonl"), run.record()).unwrap();
    }
    let bench = |home: &Path| {
        drop(run_self("suite", |c| {
            c.args(["--bench", "--budget", "0.05", "--no-baseline"])
                .env("MARE_MARK_HOME", home)
        }))
    };
    bench(&full);
    let (with, without) = (median_secs(|| bench(&full)), median_secs(|| bench(&empty)));
    let page = full.join("report.html");
    let size_mb = fs::metadata(&page).unwrap().len() as f64 / 1e6;
    println!(
        "{name}: {size_mb:.1} MB; a one-benchmark run takes {with:.2} s, \
         against {without:.2} s in an empty folder"
    );
    #[cfg(unix)]
    {
        let mut browser = mare_mark_workspace::chromium::Chromium::start(&folder.join("profile"));
        let opening = median_secs(|| {
            browser.open(&page);
            browser.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
        });
        println!("{name}: loaded and painted in {opening:.2} s");
    }
}
