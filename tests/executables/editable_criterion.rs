//! The payloads of `editable`, as Criterion benchmarks. With the variable `SLOW_SETUP`, their workers are
//! forked.

mod editable;

use criterion::{Criterion, criterion_group, criterion_main};
use std::hint::black_box;
use std::time::Duration;
use std::{env, thread};

fn benchmarks(c: &mut Criterion) {
    if env::var_os("SLOW_SETUP").is_some() {
        thread::sleep(Duration::from_millis(30));
    }
    c.bench_function("edited", |b| {
        b.iter(|| (editable::untouched(), editable::edited()))
    });
    c.bench_function("untouched", |b| b.iter(editable::untouched));
    c.bench_function("rarely", |b| b.iter(editable::rarely));
    c.bench_function("on_a_thread", |b| b.iter(editable::on_a_thread));
    c.bench_function("in_a_child", |b| b.iter(editable::in_a_child));
    let list = editable::make_list();
    c.bench_function("first", |b| b.iter(|| black_box(&list)[0]));
}

criterion_group!(all, benchmarks);
criterion_main!(all);
