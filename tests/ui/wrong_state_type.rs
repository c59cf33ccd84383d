#[mare_mark::generator(id = "words", version = 1)]
fn words(cx: &mut mare_mark::Context) -> Vec<u64> {
    vec![0; cx.scale()]
}

#[mare_mark::fixture(id = "text", version = 1)]
fn text(v: &[u64]) -> String {
    format!("{v:?}")
}

#[mare_mark::case(input = words, scales = [4], fixture = text)]
fn count(v: &[u64]) -> usize {
    v.len()
}

fn main() {}
