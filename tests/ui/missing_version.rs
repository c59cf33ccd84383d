#[mare_mark::generator(id = "words")]
fn words(cx: &mut mare_mark::Context<(usize, usize)>) -> Vec<u64> {
    vec![0; cx.scale().0]
}

#[mare_mark::case(id = "sum", input = words, scales = [(4, 2)], when = |(rows, _)| rows > 1)]
fn first(v: &[u64]) -> u64 {
    v.iter().sum()
}

fn main() {}
