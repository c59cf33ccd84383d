//! A bench executable written for Criterion, whose setup outside the closures is slow. The variable
//! `SETUP` chooses the setup. The benchmarks report their own times, so no verdict depends on the
//! machine.

mod pause;

use criterion::{Bencher, Criterion, criterion_group, criterion_main};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, process, thread};

/// Whether the word `edited` has been appended to this copy of the executable.
fn is_edited() -> bool {
    let (mut file, mut end) = (File::open(env::current_exe().unwrap()).unwrap(), [0; 6]);
    file.seek(SeekFrom::End(-6)).unwrap();
    file.read_exact(&mut end).unwrap();
    &end == b"edited"
}

/// The factor by which the edited build is slower.
fn work() -> u64 {
    1 + u64::from(is_edited())
}

/// Takes `milliseconds`, adds a byte to the file `setups`, and returns how many it now has.
fn set_up(milliseconds: u64) -> u64 {
    thread::sleep(Duration::from_millis(milliseconds));
    let options = File::options().create(true).append(true).clone();
    let mut file = options.open("setups").unwrap();
    file.write_all(b".").unwrap();
    file.metadata().unwrap().len()
}

/// Reports that each call takes as many microseconds as `cost` returns.
fn take(b: &mut Bencher, mut cost: impl FnMut() -> u64) {
    b.iter_custom(|calls| Duration::from_micros(calls * cost()));
}

/// Reports `cost` in milliseconds instead, and each call really takes 20 ms.
fn take_slowly(b: &mut Bencher, mut cost: impl FnMut() -> u64) {
    b.iter_custom(|calls| {
        thread::sleep(Duration::from_millis(20 * calls));
        Duration::from_millis(calls * cost())
    });
}

fn many(c: &mut Criterion) {
    let work = work();
    for index in 0..20 {
        set_up(1);
        c.bench_function(&format!("many {index}"), |b| take(b, || 10 * work));
    }
}

/// The first run of `main` after the two listings is slow, as one with an unlucky layout would be.
fn unlucky(c: &mut Criterion) {
    let cost = if set_up(20) == 3 { 12 } else { 10 };
    c.bench_function("unlucky", |b| take(b, || cost));
}

fn one_table(c: &mut Criterion) {
    set_up(20);
    let table = vec![10u8; 48 << 20];
    let mut group = c.benchmark_group("table");
    for (index, entry) in table.iter().enumerate().take(5) {
        group.bench_function(format!("{index}"), |b| take(b, || u64::from(*entry)));
    }
}

fn a_table_each(c: &mut Criterion) {
    set_up(20);
    let mut group = c.benchmark_group("table");
    for index in 0..5 {
        let table = vec![10u8; 48 << 20];
        group.bench_function(format!("{index}"), |b| take(b, || table[index].into()));
    }
}

/// A batch costs more if its write to a page that setup has filled causes a page fault.
fn written_table(c: &mut Criterion) {
    fn page_faults() -> u64 {
        let stat = fs::read_to_string("/proc/self/stat").unwrap();
        let fields = stat.rsplit(") ").next().unwrap();
        fields.split(' ').nth(7).unwrap().parse().unwrap()
    }
    set_up(20);
    let (mut table, mut at) = (vec![1u8; 48 << 20], 0);
    let mut cost = || {
        let before = page_faults();
        for _ in 0..64 {
            at = (at + 4_096) % table.len();
            std::hint::black_box(&mut table)[at] = 2;
        }
        if page_faults() - before < 32 { 10 } else { 50 }
    };
    c.bench_function("written", |b| take(b, &mut cost));
}

/// The benchmark asks a thread that the setup started.
fn with_thread(c: &mut Criterion) {
    set_up(700);
    let (sender, receiver) = mpsc::sync_channel(0);
    thread::spawn(move || while sender.send(10).is_ok() {});
    let cost = || receiver.recv_timeout(Duration::from_secs(20)).unwrap_or(50);
    c.bench_function("thread", |b| take(b, cost));
}

fn with_lock(c: &mut Criterion) {
    set_up(20);
    let (file, work) = (File::create("lock").unwrap(), work());
    file.try_lock().unwrap();
    let mut group = c.benchmark_group("pair");
    for cost in [10, 30] {
        group.bench_function(format!("{cost}"), |b| take(b, || cost * work));
    }
}

/// Each function's setup writes its cost to the same file.
fn with_one_file(c: &mut Criterion, is_slow: bool) {
    set_up(20);
    let mut group = c.benchmark_group("pair");
    for cost in [10, 30] {
        fs::write("cost", [(cost * work()) as u8]).unwrap();
        let read = || fs::read("cost").unwrap()[0].into();
        let take = if is_slow { take_slowly } else { take };
        group.bench_function(format!("{cost}"), |b| take(b, read));
    }
}

/// Each function has a file that is removed before the next function is declared.
fn with_removed_files(c: &mut Criterion) {
    set_up(20);
    let mut group = c.benchmark_group("pair");
    for cost in [10, 30] {
        let path = format!("scratch-{}-{cost}", process::id());
        fs::write(&path, [(cost * work()) as u8]).unwrap();
        let read = || fs::read(&path).unwrap()[0].into();
        group.bench_function(format!("{cost}"), |b| take(b, read));
        fs::remove_file(&path).unwrap();
    }
}

/// The calls are slow, and the setup writes nothing. Each run of it makes a folder.
fn slow_calls(c: &mut Criterion) {
    thread::sleep(Duration::from_millis(20));
    fs::create_dir_all(format!("runs/{}", process::id())).unwrap();
    let mut group = c.benchmark_group("pair");
    for cost in [10, 30] {
        group.bench_function(format!("{cost}"), |b| take_slowly(b, || cost));
    }
}

/// The group's second function waits for the test.
fn pausing(c: &mut Criterion) {
    c.bench_function("first", |b| take(b, || 10));
    set_up(20);
    let mut group = c.benchmark_group("pair");
    group.bench_function("ends", |b| take(b, || 10));
    group.bench_function("pauses", |b| {
        pause::pause();
        take(b, || 10);
    });
}

fn slow_start(c: &mut Criterion) {
    set_up(if is_edited() { 10_500 } else { 0 });
    c.bench_function("start", |b| take(b, || 10));
}

fn chosen(c: &mut Criterion) {
    match env::var("SETUP").as_deref() {
        Ok("many") => many(c),
        Ok("unlucky") => unlucky(c),
        Ok("one table") => one_table(c),
        Ok("a table each") => a_table_each(c),
        Ok("written table") => written_table(c),
        Ok("thread") => with_thread(c),
        Ok("lock") => with_lock(c),
        Ok("one file") => with_one_file(c, false),
        Ok("one file, slow calls") => with_one_file(c, true),
        Ok("slow calls") => slow_calls(c),
        Ok("removed files") => with_removed_files(c),
        Ok("pausing") => pausing(c),
        Ok("slow start") => slow_start(c),
        Ok("earlier target") => _ = c.bench_function("later", |b| take(b, || 10)),
        _ => {}
    }
}

/// A target with slow setup, for a filter to leave out.
fn earlier(c: &mut Criterion) {
    if env::var("SETUP").as_deref() == Ok("earlier target") {
        set_up(700);
        c.bench_function("earlier", |_| panic!("the filter leaves this out"));
    }
}

criterion_group!(benches, earlier, chosen);
criterion_main!(benches);
