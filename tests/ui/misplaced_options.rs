#[mare_mark::generator(id = "words", version = 1)]
fn words(cx: &mut mare_mark::Context) -> Vec<u64> {
    vec![0; cx.scale()]
}

#[mare_mark::case(id = "sum", input = words, scales = [4])]
fn first(v: &[u64]) -> u64 {
    v.iter().sum()
}

#[mare_mark::case(against = first, scales = [8])]
fn second(v: &[u64]) -> u64 {
    first(v)
}

#[mare_mark::case]
fn unfed(n: u64) -> u64 {
    n
}

#[mare_mark::case]
fn generic<T: Default>() -> T {
    T::default()
}

#[mare_mark::fixture(id = "state", version = 1, setup = sometimes)]
fn state() {}

#[mare_mark::oracle(of = first)]
fn silent(_: &[u64]) {}

#[mare_mark::case(threads = 4)]
fn contended() {}

fn main() {}
