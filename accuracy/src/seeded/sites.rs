//! Finds the places in a source file where code can be inserted. It works on tokens, so it also
//! finds those in the definition of a macro.

use crate::error::Result;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// The body of a function that is not `const`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Site {
    /// The file's path within the crate.
    pub file: String,
    pub function: String,
    line: usize,
    /// The bytes between its braces.
    pub body: Range<usize>,
}

impl Site {
    pub fn is_in_library(&self) -> bool {
        self.file.starts_with("src")
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {}:{}", self.function, self.file, self.line)
    }
}

/// Calls `visit` with the tokens of `stream`, and with those of every group in it.
fn walk(stream: TokenStream, visit: &mut impl FnMut(&[TokenTree])) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    visit(&tokens);
    for token in tokens {
        if let TokenTree::Group(group) = token {
            walk(group.stream(), visit);
        }
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn inside(group: &Group) -> Range<usize> {
    group.span_open().byte_range().end..group.span_close().byte_range().start
}

/// The sites in `text`, which is that of `file`.
pub fn functions(file: &str, text: &str) -> Result<Vec<Site>> {
    let mut sites = Vec::new();
    walk(text.parse()?, &mut |tokens| {
        for (index, pair) in tokens.windows(2).enumerate() {
            let TokenTree::Ident(name) = &pair[1] else {
                continue;
            };
            let qualifiers = &tokens[index.saturating_sub(2)..index];
            if !is_word(&pair[0], "fn") || qualifiers.iter().any(|it| is_word(it, "const")) {
                continue;
            }
            let mut rest = tokens[index..]
                .iter()
                .take_while(|it| !is_punctuation(it, ';'));
            let body = rest.find_map(|token| match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    Some(inside(group))
                }
                _ => None,
            });
            // Nothing may come before an inner attribute.
            let body = body.filter(|body| !text[body.clone()].trim_start().starts_with("#!"));
            sites.extend(body.map(|body| Site {
                file: file.to_owned(),
                function: name.to_string(),
                line: name.span().start().line,
                body,
            }));
        }
    });
    Ok(sites)
}

/// The bodies of the closures that a bench times: the last closure in each call of `b.iter` or of a
/// method whose name starts like it.
pub fn routines(text: &str) -> Result<Vec<Range<usize>>> {
    let mut bodies = Vec::new();
    walk(text.parse()?, &mut |tokens| {
        for call in tokens.windows(4) {
            let [
                receiver,
                _,
                TokenTree::Ident(method),
                TokenTree::Group(arguments),
            ] = call
            else {
                continue;
            };
            if !is_word(receiver, "b") || !method.to_string().starts_with("iter") {
                continue;
            }
            let tokens: Vec<TokenTree> = arguments.stream().into_iter().collect();
            let Some(bar) = tokens.iter().rposition(|it| is_punctuation(it, '|')) else {
                continue;
            };
            let comma = tokens[bar..].iter().find(|it| is_punctuation(it, ','));
            let end = comma.map_or(inside(arguments).end, |it| it.span().byte_range().start);
            bodies.push(tokens[bar].span().byte_range().end..end);
        }
    });
    Ok(bodies)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bodies_that_can_take_any_statement_are_sites() {
        let text = "// µ\nconst fn a() {} trait T { fn b(); fn c(f: fn(u8)) -> [u8; 1] {[1]} }\n\
                    macro_rules! m { () => { fn d() {2} } } fn e() { #![allow(unused)] }";
        let sites = functions("lib.rs", text).unwrap();
        let found: Vec<_> = sites
            .iter()
            .map(|it| (&*it.function, &text[it.body.clone()]))
            .collect();
        assert_eq!(found, [("c", "[1]"), ("d", "2")]);
    }

    #[test]
    fn a_routine_leaves_out_its_setup() {
        let text = "b.iter(|| f(1, 2)); b.iter_batched(|| g(), |x| h(x), Size); v.iter();";
        let bodies: Vec<_> = routines(text)
            .unwrap()
            .into_iter()
            .map(|it| &text[it])
            .collect();
        assert_eq!(bodies, [" f(1, 2)", " h(x)"]);
    }
}
