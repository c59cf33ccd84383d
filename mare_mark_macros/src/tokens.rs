//! The paths, identifiers, spans and small token rewrites that all the expansions use.

use proc_macro2::{Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::ext::IdentExt;

/// Returns the path of the library's module for expansions.
pub fn library() -> TokenStream {
    quote!(::mare_mark::__private)
}

/// Like [`library`], but an error about the item that the path names points at `span`.
pub fn library_at(span: Span) -> TokenStream {
    quote_spanned!(generated_at(span)=> ::mare_mark::__private)
}

/// Returns a span that errors display at `span`, but that lints still recognise as generated code.
pub fn generated_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Returns the name of a local variable that the user's code can neither see nor shadow. Within one
/// expansion, the same `name` always gives the same variable.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Calls [`local`] on each of `names`.
pub fn locals<const N: usize>(names: [&str; N]) -> [Ident; N] {
    names.map(local)
}

/// Like [`local`], but an error about the variable points at `span`.
pub fn local_at(name: &str, span: Span) -> Ident {
    Ident::new(name, Span::mixed_site().located_at(span))
}

/// Returns a name for a generated item. No other expansion in the crate uses the same name, so it
/// does not clash even with what a glob import brings in.
pub fn unique_name(kind: &str) -> Ident {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format_ident!("__MareMark{kind}{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Returns the attributes for an item that exists only for other expansions to use.
pub fn hidden_attributes() -> TokenStream {
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_camel_case_types)]
        #[allow(private_interfaces, unreachable_pub, unnameable_types)]
    }
}

/// Writes an item that adds `entry` to the library's `inventory` registry. `function` is one that the
/// entry refers to, and that runs for every case.
///
/// The function around both is never called. It gives them a path that the comparison of builds skips,
/// so that adding a case does not count as a change to the others.
pub fn submit(function: &TokenStream, entry: &TokenStream) -> TokenStream {
    let library = library();
    quote!(fn __mare_mark_not_compared() {
        #function
        #library::inventory::submit! { #entry }
    })
}

/// Returns a function's name without any `r#` prefix.
pub fn name_of(function: &Ident) -> String {
    function.unraw().to_string()
}

/// Writes an expression that gives the file and the line of a function at run time. They are read from a
/// static that the comparison of builds skips, so that an edit further up does not change any code.
pub fn location(function: &Ident) -> TokenStream {
    let location = constant_location(function);
    quote!({
        static __MARE_MARK_NOT_COMPARED: ::mare_mark::model::SourceLocation = #location;
        *::core::hint::black_box(&__MARE_MARK_NOT_COMPARED)
    })
}

/// Writes a constant expression that gives the file and the line of a function.
pub fn constant_location(function: &Ident) -> TokenStream {
    let file = quote_spanned!(function.span()=> ::core::file!());
    let line = quote_spanned!(function.span()=> ::core::line!());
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

/// Returns `tokens` with each of `lifetimes` replaced by `'_`.
pub fn elide_lifetimes(tokens: impl ToTokens, lifetimes: &[Ident]) -> TokenStream {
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
                let mut rewritten = Group::new(
                    group.delimiter(),
                    elide_lifetimes(group.stream(), lifetimes),
                );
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

/// Writes the *family* of a type with elided lifetimes. The library uses a family to name the type
/// for any lifetime: `fn(&()) -> PhantomData<T>` ties the elided lifetimes of `T` to the argument.
pub fn family(elided: &TokenStream) -> TokenStream {
    quote!(fn(&()) -> ::core::marker::PhantomData<#elided>)
}

/// Writes a type with `'static` for each of its elided lifetimes, including those that its text
/// does not show, as in `Chars`.
pub fn with_static_lifetimes(elided: &TokenStream) -> TokenStream {
    let (library, family) = (library(), family(elided));
    quote!(#library::ResultType<'static, #family>)
}

/// Returns the text of a type or a constant with the spacing that a person would use.
pub fn display_text(tokens: impl ToTokens) -> String {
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
                    display_text(group.stream()).trim_end(),
                    close.trim()
                );
            }
            TokenTree::Punct(punct)
                if matches!(punct.as_char(), ',' | ';') && punct.spacing() == Spacing::Alone =>
            {
                text += &format!("{punct} ")
            }
            other => text += &other.to_string(),
        }
    }
    text
}
