#[mare_mark::generator(id = "words", version = 1)]
fn words(cx: &mut mare_mark::Context) -> Vec<u64> {
    vec![0; cx.scale()]
}

#[mare_mark::case(input = words, scales = ["four", "five"])]
fn count(v: &[u64]) -> usize {
    v.len()
}

#[mare_mark::case(scales = [16, 64])]
fn lacks_its_generator(v: &[u64]) -> usize {
    v.len()
}

fn main() {}
