fn first(v: &[u64]) -> u64 {
    v.iter().sum()
}

#[mare_mark::case(against = first)]
fn second(v: &[u64]) -> u64 {
    first(v)
}

#[mare_mark::oracle(of = first)]
fn third(v: &[u64]) -> u64 {
    first(v)
}

#[mare_mark::case(scales = [4], oracle = doubled)]
fn shifted(n: u64) -> u64 {
    n << 1
}

fn main() {}
