fn buffer() -> String {
    String::new()
}

#[mare_mark::case(id = "length", fixture = buffer)]
fn first(text: &str) -> usize {
    text.len()
}

mod nested {
    use super::buffer as renamed;

    #[mare_mark::case(against = super::first, fixture = renamed)]
    fn second(text: &str) -> usize {
        text.chars().count()
    }
}

fn main() {}
