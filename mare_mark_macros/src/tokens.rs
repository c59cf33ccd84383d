//! Names and small rewrites that every expansion uses.

use proc_macro2::{Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::ext::IdentExt;

/// The path to what the library keeps for expansions.
pub fn library() -> TokenStream {
    quote!(::mare_mark::__private)
}

/// The same path, so that an error about what follows it sits at `span`.
pub fn library_at(span: Span) -> TokenStream {
    quote_spanned!(located(span)=> ::mare_mark::__private)
}

/// A span that errors show at `span`, but that lints know for generated code.
pub fn located(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// A local variable that nothing of the user's can see or shadow.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The same, so that an error about it sits at `span`.
pub fn local_at(name: &str, span: Span) -> Ident {
    Ident::new(name, Span::mixed_site().located_at(span))
}

/// A name for an item beside the user's that no other expansion has, even one that a glob import brings in.
pub fn unique(what: &str) -> Ident {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format_ident!("__MareMark{what}{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// The attributes of an item that exists for other expansions alone.
pub fn hidden() -> TokenStream {
    quote!(#[doc(hidden)] #[allow(dead_code, non_camel_case_types, private_interfaces, unreachable_pub, unnameable_types)])
}

/// An item that registers `entry`.
pub fn submit(entry: &TokenStream) -> TokenStream {
    let library = library();
    quote!(#library::inventory::submit! { #entry })
}

/// A function's name as a user would say it.
pub fn name_of(function: &Ident) -> String {
    function.unraw().to_string()
}

/// Where a function is.
pub fn location(function: &Ident) -> TokenStream {
    let (file, line) = (
        quote_spanned!(function.span()=> ::core::file!()),
        quote_spanned!(function.span()=> ::core::line!()),
    );
    quote!(::mare_mark::__private::location(#file, #line))
}

/// Whether any identifier in `tokens` passes `test`.
pub fn mentions(tokens: impl ToTokens, test: &dyn Fn(&Ident) -> bool) -> bool {
    tokens
        .into_token_stream()
        .into_iter()
        .any(|token| match token {
            TokenTree::Ident(ident) => test(&ident),
            TokenTree::Group(group) => mentions(group.stream(), test),
            _ => false,
        })
}

/// `tokens` with each of `lifetimes` elided.
pub fn elide(tokens: impl ToTokens, lifetimes: &[Ident]) -> TokenStream {
    let mut after_quote = false;
    let rewrite = |token: TokenTree| {
        let is_lifetime = std::mem::replace(
            &mut after_quote,
            matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name) if is_lifetime && lifetimes.contains(&name) => {
                Ident::new("_", name.span()).into()
            }
            TokenTree::Group(group) => {
                let mut rewritten = Group::new(group.delimiter(), elide(group.stream(), lifetimes));
                rewritten.set_span(group.span());
                rewritten.into()
            }
            other => other,
        }
    };
    tokens
        .into_token_stream()
        .into_iter()
        .map(rewrite)
        .collect()
}

/// The family of a type whose elided lifetimes are those of a borrow.
pub fn family(elided: &TokenStream) -> TokenStream {
    quote!(fn(&()) -> ::core::marker::PhantomData<#elided>)
}

/// A type with `'static` for each elided lifetime, seen or not.
pub fn with_static(elided: &TokenStream) -> TokenStream {
    let (library, family) = (library(), family(elided));
    quote!(#library::Of<'static, #family>)
}

/// A type or a constant as a person would write it.
pub fn spelled(tokens: impl ToTokens) -> String {
    let mut text = String::new();
    let mut after_word = false;
    for token in tokens.into_token_stream() {
        let is_word = matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        if is_word && after_word {
            text.push(' ');
        }
        after_word = is_word;
        match &token {
            TokenTree::Group(group) => {
                let empty = Group::new(group.delimiter(), TokenStream::new()).to_string();
                let (open, close) = empty.split_at(empty.len() / 2);
                text += &format!(
                    "{}{}{}",
                    open.trim(),
                    spelled(group.stream()).trim_end(),
                    close.trim()
                );
            }
            TokenTree::Punct(mark)
                if matches!(mark.as_char(), ',' | ';') && mark.spacing() == Spacing::Alone =>
            {
                text += &format!("{mark} ")
            }
            other => text += &other.to_string(),
        }
    }
    text
}
