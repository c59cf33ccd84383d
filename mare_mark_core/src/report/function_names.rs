//! Makes the names of compiled functions readable: it shortens long ones, and describes those
//! that only hold the user's inlined code.

use super::escape::first_characters;
use crate::model::harness::is_harness_path;

/// A name with more characters than this is shortened.
const MAX_CHARACTERS: usize = 60;
/// A name that loses its middle keeps this many characters of its start.
const KEPT_START_CHARACTERS: usize = 20;

/// Returns what the reports say in place of a name that would mean nothing to a user. The time that
/// is spent in such a function is that of the user's code, which the compiler has inlined.
pub(super) fn description(function: &str) -> Option<&'static str> {
    if is_timed_loop(function) {
        Some("code inlined into the benchmark's loop")
    } else {
        // The standard library calls the closure of each spawned thread from this function.
        let starts_thread = function.contains("::__rust_begin_short_backtrace");
        starts_thread.then_some("code inlined into a spawned thread")
    }
}

/// Whether `function` is one of the harness's timed loops.
fn is_timed_loop(function: &str) -> bool {
    let path = function.trim_start_matches('<');
    // A benchmark may call these modules like any other library.
    is_harness_path(path)
        && !path.starts_with("mare_mark_core::generator::")
        && !path.starts_with("mare_mark_core::tune_gemm::")
}

/// Returns `function` as part of a sentence: its shortened name between backticks.
#[inline(never)]
pub(super) fn in_sentence(function: &str) -> String {
    match description(function) {
        Some(words) => words.to_owned(),
        None => format!("`{}`", shortened(function)),
    }
}

/// Shortens a long name, and no further than it needs. It loses the module paths inside its angle
/// brackets, then its generic arguments, and then its middle.
fn shortened(function: &str) -> String {
    let steps: [fn(&str) -> String; 3] = [without_inner_paths, without_arguments, without_middle];
    let mut name = function.to_owned();
    for step in steps {
        if name.chars().count() > MAX_CHARACTERS {
            name = step(&name);
        }
    }
    name
}

fn is_in_identifier(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Turns `<alloc::vec::Vec<T> as core::clone::Clone>::clone` into `<Vec<T> as Clone>::clone`.
fn without_inner_paths(name: &str) -> String {
    let (mut text, mut depth, mut previous) = (String::new(), 0usize, ' ');
    for character in name.chars() {
        match character {
            '<' => depth += 1,
            '>' if previous != '-' => depth = depth.saturating_sub(1),
            _ if depth > 0 && is_in_identifier(character) => {
                if let Some(path) = text.strip_suffix("::")
                    && path.ends_with(is_in_identifier)
                {
                    text.truncate(path.trim_end_matches(is_in_identifier).len());
                }
            }
            _ => {}
        }
        text.push(character);
        previous = character;
    }
    text
}

/// Turns `<Vec<T> as Clone>::clone` into `<Vec<…> as Clone>::clone`.
fn without_arguments(name: &str) -> String {
    // The depth counts only the brackets of arguments, and not those around `Type as Trait`.
    let (mut text, mut depth, mut previous) = (String::new(), 0usize, ' ');
    for character in name.chars() {
        if character == '<' && (depth > 0 || previous == ':' || is_in_identifier(previous)) {
            if depth == 0 {
                text.push_str("<…>");
            }
            depth += 1;
        } else if depth == 0 {
            text.push(character);
        } else if character == '>' && previous != '-' {
            depth -= 1;
        }
        previous = character;
    }
    text
}

/// Keeps the start of a long name, which has its crate, and its end, which has the function.
fn without_middle(name: &str) -> String {
    let end_characters = MAX_CHARACTERS - KEPT_START_CHARACTERS - 1;
    let before_end = first_characters(name, name.chars().count() - end_characters);
    let start = first_characters(name, KEPT_START_CHARACTERS);
    format!("{start}…{}", &name[before_end.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_shortened_no_further_than_it_needs() {
        for (name, expected) in [
            (
                "<alloc::vec::Vec<T> as core::clone::Clone>::clone",
                "<alloc::vec::Vec<T> as core::clone::Clone>::clone",
            ),
            (
                "<alloc::vec::Vec<T,A> as core::iter::traits::collect::Extend<T>>::extend",
                "<Vec<T,A> as Extend<T>>::extend",
            ),
            (
                "core::slice::sort::stable::drift::sort::<(u64, alloc::string::String), \
                 fn(&u64) -> core::option::Option<u8>, app::by_key::{closure#0}>",
                "core::slice::sort::stable::drift::sort::<…>",
            ),
            (
                "regex_automata::meta::strategy::reverse_inner::extraction::prefilter::größe::find",
                "regex_automata::meta…ner::extraction::prefilter::größe::find",
            ),
        ] {
            assert_eq!(shortened(name), expected);
        }
        for unbalanced in ["<", ">", "a<", "::é"] {
            assert!(shortened(&unbalanced.repeat(99)).chars().count() <= MAX_CHARACTERS);
        }
    }

    #[test]
    fn the_start_of_a_thread_is_described_and_not_named() {
        let start = "std::sys::backtrace::__rust_begin_short_backtrace";
        assert_eq!(in_sentence(start), "code inlined into a spawned thread");
        assert_eq!(in_sentence("app::backtrace"), "`app::backtrace`");
    }

    #[test]
    fn only_the_harness_has_timed_loops() {
        for (name, expected) in [
            ("mare_mark_core::runner::payload::window::run", true),
            ("<mare_mark_criterion::bencher::Bencher<M>>::iter", true),
            ("mare_mark_bencher::Bencher::iter", true),
            ("mare_mark_libtest::run", true),
            ("mare_mark_core::tune_gemm::kernel::x86::tile", false),
            ("mare_mark_extras::parse", false),
            ("app::run::<mare_mark_core::Context>", false),
        ] {
            assert_eq!(is_timed_loop(name), expected, "{name}");
        }
    }
}
