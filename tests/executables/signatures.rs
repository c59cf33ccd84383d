//! A bench executable for `tests/attributes.rs`, with unusual but valid uses of the attributes.
//! Part of the test is that the generated code compiles under the strict lints below.
#![forbid(unsafe_code)]
#![deny(
    warnings,
    clippy::pedantic,
    rust_2018_idioms,
    unused_qualifications,
    unreachable_pub
)]

use mare_mark::{Context, ExecutionOutcome, case, fixture, generator, labeled, oracle};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

mare_mark::main!(init = || READY.store(true, Ordering::Relaxed));

static READY: AtomicBool = AtomicBool::new(false);

#[case(check = |(), ready| *ready)]
fn initialised() -> bool {
    READY.load(Ordering::Relaxed)
}

mod inputs {
    use mare_mark::{Context, generator};

    #[generator(id = "numbers", version = 1)]
    pub(crate) fn numbers(cx: &mut Context) -> Vec<u64> {
        (0..cx.scale()).map(|_| cx.rng().range(0..1_000)).collect()
    }

    #[generator(id = "rising", version = "b")]
    pub(crate) fn rising(cx: &mut Context) -> Vec<u64> {
        (0..cx.scale() as u64).collect()
    }
}
use inputs::numbers;

#[generator(id = "words", version = 1)]
fn words(cx: &mut Context) -> String {
    (0..cx.scale())
        .map(|_| if cx.rng().chance(0.2) { ' ' } else { 'x' })
        .collect()
}

// Scales.

#[case(scales = [0, labeled("max", u64::MAX)], bytes = 8, elements = |n| n.count_ones())]
fn digits(n: u64) -> String {
    n.to_string()
}

const TEXTS: &[&str] = &["a", "b c"];

#[case(scales = TEXTS, bytes = str::len, when = |text| !text.contains(' '))]
fn text(text: &str) -> &str {
    text.trim()
}

#[case(scales = ["dir/a.txt"])]
fn path(path: &Path) -> usize {
    path.components().count()
}

#[case(scales = [(1, 2), (3, 4)], when = |(a, _)| a < 3)]
fn shape((rows, columns): (usize, usize)) -> usize {
    rows * columns
}

#[case(scales = (1..3).map(|n| n * 2), when = |n| *n < 4)]
fn computed(n: i32) -> i32 {
    -n
}

#[derive(Clone, Copy, Debug)]
enum Mode {
    Plain,
}

#[generator(id = "by-mode", version = 1, fingerprint = |unhashable| unhashable.0)]
fn by_mode(cx: &mut Context<Mode>) -> Unhashable {
    Unhashable(cx.scale() as u8)
}

struct Unhashable(u8);

#[case(input = by_mode, scales = [Mode::Plain])]
fn moded(input: &Unhashable) -> Unhashable {
    Unhashable(input.0)
}

#[generator(id = "opaque", version = 1)]
fn opaque() -> Unhashable {
    Unhashable(3)
}

#[case(input = opaque)]
fn unscaled(input: &Unhashable) -> u8 {
    input.0
}

// Ways to take an input, and several inputs.

#[case(
    id = "sort",
    input = [numbers, inputs::rising],
    scales = [8],
    check = |_, sorted| sorted.is_sorted()
)]
fn std(v: &mut [u64]) {
    v.sort_unstable();
}

#[case(against = std, name = "by value", version = 2)]
fn consumed(mut v: Vec<u64>) -> Vec<u64> {
    v.sort_unstable();
    v
}

mod nested {
    #[allow(
        clippy::wildcard_imports,
        reason = "a glob must bring what the attributes need"
    )]
    use super::*;

    #[case(against = consumed, map = Vec::from)]
    fn copied(v: &[u64]) -> VecDeque<u64> {
        let mut v = v.to_vec();
        v.sort_unstable();
        v.into()
    }

    #[case(input = numbers, scales = [2])]
    fn r#loop(v: &[u64]) {
        mare_mark::black_box(v);
    }
}

#[case(against = std)]
#[ignore = "as a test is"]
fn ignored(v: &mut Vec<u64>) {
    *v = std::mem::take(v)
        .into_iter()
        .collect::<std::collections::BinaryHeap<_>>()
        .into_sorted_vec();
}

#[case(against = std, unchecked)]
fn approximate(v: &[u64]) -> usize {
    v.len()
}

// Results that borrow, or whose type cannot be named.

#[case(id = "split", input = words, scales = [40], bytes = |text| text.len())]
fn collected(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

#[allow(clippy::elidable_lifetime_names, clippy::needless_lifetimes)]
#[case(against = collected)]
fn named<'t>(text: &'t str) -> Vec<&'t str> {
    text.split(' ').filter(|word| !word.is_empty()).collect()
}

#[case(input = words, scales = [4])]
fn cow(text: &str) -> Cow<'_, str> {
    text.into()
}

#[case(input = words, scales = [4])]
fn lazy(text: &str) -> impl Iterator<Item = char> {
    text.chars()
}

#[case(input = words, scales = [4])]
fn boxed(text: &str) -> Box<dyn Iterator<Item = &str> + '_> {
    Box::new(text.split(' '))
}

#[case(scales = [2], check = |n, shown| shown.to_string() == n.to_string())]
fn shown(n: u8) -> impl std::fmt::Display {
    n
}

#[case(id = "mean", input = numbers, scales = [0], pool = 2)]
fn not_a_number(v: &[u64]) -> f32 {
    std::hint::black_box(0.0) / f32::from(u8::try_from(v.len()).unwrap_or(0))
}

#[oracle(of = not_a_number)]
fn also_not_a_number(v: &[u64]) -> f32 {
    not_a_number(v)
}

#[case(
    id = "close",
    scales = [0.1],
    compare = mare_mark::experiment::close(1e-9),
    budget = 2,
    timeout = 60.0,
    threshold = 4
)]
fn tripled(x: f64) -> f64 {
    x * 3.0
}

#[case(against = tripled)]
fn reported(x: f64) -> ExecutionOutcome<f64> {
    ExecutionOutcome::Value(x / (1.0 / 3.0) + 1e-12)
}

// Generics.

#[fixture(id = "filled", version = 1)]
fn filled<T: FromIterator<u64>>(keys: &[u64]) -> T {
    keys.iter().copied().collect()
}

#[case(
    id = "count",
    input = numbers,
    scales = [16],
    types = [HashSet<u64>, BTreeSet<u64>],
    fixture = filled::<T>
)]
fn walk<T>(set: &T) -> usize
where
    for<'s> &'s T: IntoIterator,
{
    set.into_iter().count()
}

#[case(input = numbers, scales = [4], types = [Vec<u64>, VecDeque<u64>])]
fn gather<T: FromIterator<u64>>(keys: &[u64]) -> T {
    filled(keys)
}

#[case(
    id = "total",
    input = numbers,
    scales = [4],
    types = [Vec<u64>, VecDeque<u64>],
    map = |all| all.into_iter().sum::<u64>()
)]
fn regather<T: FromIterator<u64>>(keys: &[u64]) -> T {
    filled(keys)
}

#[case(against = regather, consts = [1, 2])]
fn chunked<const N: usize>(keys: &[u64]) -> u64 {
    keys.chunks(N).map(|chunk| chunk.iter().sum::<u64>()).sum()
}

// A rival's `map` needs no type, for its parameter or for what it returns.

#[case(id = "mapped", input = numbers, scales = [4])]
fn number(keys: &[u64]) -> u64 {
    keys[0]
}

#[case(against = number, map = |text| text.parse().unwrap())]
async fn spelled(keys: &[u64]) -> String {
    std::future::ready(keys[0].to_string()).await
}

#[case(against = number, types = [Vec<u64>], map = |all| all.into_iter().take(1).sum())]
fn generic<T: FromIterator<u64>>(keys: &[u64]) -> T {
    filled(keys)
}

#[case(against = number, map = Box::new)]
fn behind_a_pointer(keys: &[u64]) -> u64 {
    keys[0]
}

#[case(against = collected, map = |words| words.filter(|word| !word.is_empty()).collect())]
fn borrowed(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ')
}

#[oracle(of = std, map = |heap| heap.into_sorted_vec().into_iter().collect())]
fn as_a_slice(v: &[u64]) -> std::collections::BinaryHeap<u64> {
    filled(v)
}

// Fixtures.

#[fixture(id = "pieces", version = 1)]
fn pieces(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

#[case(input = words, scales = [8], fixture = pieces)]
fn first_piece<'s>(pieces: &[&'s str]) -> &'s str {
    pieces[0]
}

#[fixture(id = "upto", version = 1, setup = per_iteration, timing = included)]
fn upto(n: u32) -> Vec<u32> {
    (0..n).collect()
}

#[case(id = "upto", scales = [5], fixture = upto, elements = |n| n)]
fn summed(all: Vec<u32>) -> u32 {
    all.into_iter().sum()
}

#[oracle(of = summed)]
fn formula(n: u32) -> u32 {
    n * (n - 1) / 2
}

#[fixture(id = "scratch", version = 1, setup = per_run, reset = Vec::clear)]
fn scratch<T>() -> Vec<T> {
    Vec::with_capacity(64)
}

fn refill(stack: &mut Vec<u64>, keys: &[u64]) {
    stack.clear();
    stack.extend(keys);
}

#[fixture(id = "stack", version = 1, reset = refill)]
fn stack(keys: &[u64]) -> Vec<u64> {
    keys.to_vec()
}

#[fixture(
    id = "queue",
    version = 1,
    setup = "per_iteration",
    timing = included,
    reset = |queue, keys| *queue = filled(keys)
)]
fn queue(keys: &[u64]) -> VecDeque<u64> {
    filled(keys)
}

#[case(id = "pop", input = numbers, scales = [3], fixture = stack, steps = 4)]
fn pop(stack: &mut Vec<u64>) -> Option<u64> {
    stack.pop()
}

#[case(against = pop, fixture = queue)]
fn pop_back(queue: &mut VecDeque<u64>) -> Option<u64> {
    queue.pop_back()
}

#[case(input = numbers, scales = [3], fixture = scratch::<u64>)]
fn reuse<'s>(buffer: &'s mut Vec<u64>, keys: &[u64]) -> &'s [u64] {
    refill(buffer, keys);
    buffer
}

// A fixture or a case may share a name with a crate.
#[fixture(id = "counter", version = 1)]
fn core() -> AtomicU64 {
    AtomicU64::new(core::hint::black_box(0))
}

#[case(fixture = core, threads = [1, 2], unchecked)]
fn contended(counter: &AtomicU64) -> u64 {
    counter.fetch_add(1, Ordering::Relaxed)
}

// Other timing loops, and async functions.

#[case(
    input = numbers,
    scales = [3],
    fold = (0, |sum: u64, one| sum.wrapping_add(one)),
    synchronize = || (),
    latency
)]
fn folded(keys: &[u64]) -> u64 {
    keys[0]
}

#[case(manual, scales = [7])]
fn scripted(iterations: u64, nanoseconds: u64) -> Duration {
    Duration::from_nanos(iterations * nanoseconds)
}

#[generator(id = "fetched", version = 1)]
async fn fetched(cx: &mut Context<u64>) -> u64 {
    std::future::ready(cx.scale()).await
}

#[fixture(id = "session", version = 1, setup = per_batch)]
async fn session(seed: &u64) -> Vec<u64> {
    std::future::ready(vec![*seed]).await
}

#[case(id = "await", input = fetched, scales = [9])]
async fn awaited(n: u64) -> u64 {
    std::future::ready(n).await
}

#[case(against = awaited, fixture = session)]
async fn in_session(session: &mut [u64]) -> u64 {
    std::future::ready(session[0]).await
}

#[case(against = awaited)]
fn plain(n: u64) -> u64 {
    n
}
