#[mare_mark::generator(id = "words", version = 1)]
fn words(cx: &mut mare_mark::Context) -> Vec<u64> {
    vec![0; cx.scale()]
}

#[mare_mark::case(id = "sum", input = words, scale = [4])]
fn first(v: &[u64]) -> u64 {
    v.iter().sum()
}

#[mare_mark::case(against = first)]
fn second(v: &[u64]) -> u64 {
    v.iter().rev().sum()
}

#[mare_mark::case(args = [4])]
fn as_in_divan(n: u64) -> u64 {
    n
}

fn main() {}
