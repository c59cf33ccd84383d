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

#[mare_mark::case(id = "square", scales = [4])]
fn multiplied(n: u64) -> u64 {
    n * n
}

#[mare_mark::case(against = square)]
fn raised(n: u64) -> u64 {
    n.pow(2)
}

fn main() {}
