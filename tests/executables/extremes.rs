//! Benchmarks at the edges: no time, much memory, many files, a runtime to drop on, and plans past the limits.
//!
//! Each checks for itself what the harness promises it, and panics if that does not hold.

use mare_mark::{
    BenchSpec, Case, Context, ExecutionOutcome, Implementation, black_box, case, fixture, generator,
};
use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{env, thread};
use tokio::runtime::{Handle, Id};

mare_mark::main!(spec = planned);

#[case]
fn empty() {}

#[case(manual, scales = [0, 1, 1_000], elements = |_| 0)]
fn timeless(_calls: u64, _scale: u64) -> Duration {
    Duration::ZERO
}

#[case(manual)]
fn endless(_calls: u64) -> Duration {
    Duration::MAX
}

#[case(manual, scales = [-1, 64, 2, 10])]
fn signed(calls: u64, _scale: i32) -> Duration {
    Duration::from_micros(calls)
}

#[generator(id = "sized", version = 1)]
fn sized(_: &mut Context) -> Vec<u8> {
    // A copy of the executable stands for a build whose generator was edited.
    vec![
        1;
        if env::current_exe().unwrap().ends_with("edited") {
            9
        } else {
            8
        }
    ]
}

#[generator(id = "large", version = 1)]
fn large(_: &mut Context) -> String {
    "x".repeat(16 << 20)
}

#[case(input = large, scales = [1])]
fn large_input(text: &mut String) -> Option<char> {
    text.pop()
}

#[case]
fn large_output() -> Vec<u8> {
    vec![1; 16 << 20]
}

#[fixture(id = "opened", version = 1)]
fn opened() -> File {
    File::open("/dev/null").unwrap()
}

#[case(fixture = opened)]
fn file_state(file: &mut File) -> bool {
    black_box(file);
    true
}

#[generator(id = "handle", version = 1)]
fn handle(_: &mut Context) -> File {
    opened()
}

#[case(input = handle)]
fn file_input(file: &File) -> File {
    file.try_clone().unwrap()
}

static IS_LITTERED: AtomicBool = AtomicBool::new(false);

#[case]
fn litters() -> bool {
    if !IS_LITTERED.swap(true, Relaxed) {
        thread::spawn(|| while black_box(true) {});
    }
    true
}

#[case]
fn after_litter() {
    assert!(!IS_LITTERED.load(Relaxed));
}

/// Knows the runtime that it was made on, and needs it to drop.
struct Bound(Id);

impl Bound {
    fn here() -> Self {
        Self(Handle::current().id())
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        assert_eq!(Handle::current().id(), self.0);
    }
}

#[generator(id = "bound", version = 1)]
async fn bound(_: &mut Context) -> Bound {
    Bound::here()
}

#[fixture(id = "rebound", version = 1)]
async fn rebound(_: &Bound) -> Bound {
    Bound::here()
}

#[case(input = bound, fixture = rebound)]
async fn one_runtime(state: &mut Bound, input: &Bound) -> Bound {
    let spawned = tokio::spawn(async { Bound::here() }).await.unwrap();
    assert_eq!([state.0, input.0], [spawned.0; 2]);
    spawned
}

#[case(input = sized, scales = [1])]
fn resized(bytes: &[u8]) -> usize {
    bytes.len()
}

#[case]
fn verbose_panic() {
    panic!("{}", "\u{1}".repeat(4 << 20));
}

#[case(check = |_, _| false)]
fn verbose_result() -> String {
    "\u{1}".repeat(4 << 20)
}

#[case]
fn verbose_trap() -> ExecutionOutcome<u8> {
    ExecutionOutcome::trapped("x".repeat(20 << 20))
}

#[case]
fn verbose_excuse() -> ExecutionOutcome<u8> {
    ExecutionOutcome::unsupported("x".repeat(20 << 20))
}

/// `PLAN` gives the number of cases, of the scales of each, and of the characters in a scale.
fn planned(spec: BenchSpec) -> BenchSpec {
    let Ok(plan) = env::var("PLAN") else {
        return spec;
    };
    let [cases, scales, width] =
        [0, 1, 2].map(|at| plan.split(' ').nth(at).unwrap().parse::<usize>().unwrap());
    (0..cases).fold(spec, |spec, id| {
        let case = Case::<String, _, _>::of_scales(format!("planned{id}"));
        let case = case.scales((0..scales).map(|scale| format!("{scale}{}", "x".repeat(width))));
        spec.case(case.implementation(Implementation::new("length", String::len)))
    })
}
