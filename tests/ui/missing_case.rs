fn first(v: &[u64]) -> u64 {
    v.iter().sum()
}

#[mare_mark::case(against = first)]
fn second(v: &[u64]) -> u64 {
    first(v)
}

fn main() {}
