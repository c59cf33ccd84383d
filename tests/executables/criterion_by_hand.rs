//! A bench executable written for Criterion, with a hand-written `main` inside an async runtime. It
//! uses no macros, and calls neither `configure_from_args` nor `final_summary`.

use criterion::Criterion;
use std::time::Duration;

fn main() {
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(async {
            for cost in [1, 2] {
                let mut c = Criterion::default().with_filter("cost");
                c.bench_function(&format!("cost {cost}"), |b| {
                    b.iter_custom(|calls| Duration::from_micros(cost * calls))
                });
                c.bench_function("filtered out", |b| b.iter(|| ()));
            }
            assert!(!std::path::Path::new("broken").exists(), "the end of main");
        });
}
