//! A bench executable for `tests/attributes.rs`. It has two mistakes that the compiler cannot see,
//! each beside a similar case that is valid.

use mare_mark::{Context, case, fixture, generator};

mare_mark::main!();

#[generator(id = "zeros", version = 1)]
fn zeros(context: &mut Context) -> Vec<u8> {
    vec![0; context.scale()]
}

#[generator(id = "word", version = 1)]
fn word(cx: &mut Context) -> u64 {
    let scale = 8;
    cx.rng().next_u64() / scale
}

#[case(input = zeros)]
fn unscaled(bytes: &[u8]) -> usize {
    bytes.len()
}

#[case(input = word)]
fn needs_no_scale(word: u64) -> u32 {
    word.count_ones()
}

#[fixture(id = "buffer", version = 1)]
fn buffer() -> String {
    String::new()
}

mod nested {
    use super::buffer as renamed;

    /// Declares a function that is not a fixture, although a fixture in the parent module has the
    /// same name. `#[case]` cannot see the attributes of a function that a macro writes.
    macro_rules! declare_buffer {
        () => {
            fn buffer() -> String {
                String::new()
            }
        };
    }
    declare_buffer!();

    #[mare_mark::case(fixture = buffer)]
    fn undeclared(text: &str) -> usize {
        text.len()
    }

    #[mare_mark::case(fixture = renamed)]
    fn declared(text: &str) -> usize {
        text.len()
    }
}
