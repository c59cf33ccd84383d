#[mare_mark::case(scales = [4])]
fn first(n: u64) -> u64 {
    n
}

#[mare_mark::case(against = first)]
fn second(n: u64) -> u64 {
    n
}

fn main() {}
