fn words(cx: &mut mare_mark::Context<String>) -> Vec<u64> {
    vec![0; cx.scale().len()]
}

#[mare_mark::case(id = "sum", input = words, scales = ["four"])]
fn first(v: &[u64]) -> u64 {
    v.iter().sum()
}

#[mare_mark::case(against = first)]
fn second(v: &[u64]) -> u64 {
    v.iter().rev().sum()
}

fn main() {}
