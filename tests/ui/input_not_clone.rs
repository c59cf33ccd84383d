struct Unique(u8);

#[mare_mark::generator(id = "unique", version = 1)]
fn unique() -> Unique {
    Unique(0)
}

#[mare_mark::case(input = unique)]
fn bump(input: &mut Unique) {
    input.0 += 1;
}

fn main() {}
